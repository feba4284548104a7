//! `report.html` as text. A browser loads no module from a file, so the page holds them all.

use serde::Serialize;
use stackbout_viewer::ASSETS;

/// Each after those that it imports.
const MODULES: [&str; 7] = [
    include_str!("../assets/data.js"),
    include_str!("../assets/parts.js"),
    include_str!("../assets/standings.js"),
    include_str!("../assets/games.js"),
    include_str!("../assets/entrant.js"),
    include_str!("../assets/game.js"),
    include_str!("../assets/report.js"),
];

/// `data` is JSON and `batch` a script, both from [`embeddable`].
pub(crate) fn page(title: &str, data: &str, batch: &str) -> String {
    let of_kind = |ending| ASSETS.iter().filter(move |asset| asset.name.ends_with(ending));
    let viewer_style: String = of_kind(".css").map(|asset| asset.body).collect();
    let modules = of_kind(".js").map(|asset| asset.body).chain(MODULES);
    format!(
        include_str!("page.html"),
        title = title.replace('&', "&amp;").replace('<', "&lt;"),
        style = viewer_style + include_str!("../assets/report.css"),
        script = modules.map(without_imports).collect::<String>(),
        data = data,
        batch = batch,
    )
}

/// JSON that can stand in a script element: without `<`, no text in it can end the element.
pub(crate) fn embeddable(value: &impl Serialize) -> String {
    // Only a map with keys that are not text could fail.
    serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c")
}

/// In one module all names are in scope. Two that clash are a syntax error, which the tests see.
fn without_imports(module: &str) -> String {
    let mut is_import = false;
    let mut kept = String::new();
    for line in module.lines() {
        is_import |= line.starts_with("import ");
        if !is_import {
            kept.extend([line, "\n"]);
        }
        is_import &= !line.ends_with(';');
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_of_one_line_or_several_are_left_out() {
        let module = "import { a } from \"./a.js\";\r\nimport {\n  b,\n} from \"./b.js\";\nb(a);\n";
        assert_eq!(without_imports(module), "b(a);\n");
    }

    #[test]
    fn no_text_becomes_markup() {
        let text = "</title></script><b>&";
        let page = page(text, &embeddable(&text), "");
        assert!(page.contains("<title>&lt;/title>&lt;/script>&lt;b>&amp;</title>"));
        assert!(!page.contains("<b>"));
    }
}
