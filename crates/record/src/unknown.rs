//! Saying what a file is that holds no games.

use infer::MatcherType;

/// Words that complete "it seems to be".
pub(crate) fn describe(bytes: &[u8]) -> String {
    let opening = &bytes[..bytes.len().min(8192)];
    let words = match opening {
        [0x89, b'S', b'B', b'M', ..] => "a stackbout model, which is a BOT and holds no games",
        [0x89, b'S', b'B', b'R', ..] => {
            "a recording whose line ends were changed on the way; copy it again as a binary file"
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "text in UTF-16; save it as UTF-8",
        _ => return by_signature(opening).unwrap_or_else(|| by_content(opening).to_owned()),
    };
    words.to_owned()
}

fn by_signature(opening: &[u8]) -> Option<String> {
    let kind = infer::get(opening)?;
    let ending = kind.extension();
    Some(match (kind.matcher_type(), ending) {
        (_, "html") => "a web page".to_owned(),
        (_, "xls" | "xlsx" | "ods") => format!("a spreadsheet (.{ending}); save it as CSV"),
        (_, "zip" | "tar" | "rar" | "7z" | "bz2" | "xz" | "zst") => {
            format!("an archive (.{ending}); unpack it first")
        }
        (MatcherType::Image, _) => format!("an image (.{ending})"),
        (MatcherType::Video, _) => format!("a video (.{ending})"),
        _ => format!("a .{ending} file"),
    })
}

fn by_content(opening: &[u8]) -> &'static str {
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let text = opening.trim_ascii_start();
    let is_table = |separator: &u8| {
        let mut lines = text.split(|byte| *byte == b'\n');
        let mut count = || lines.next().map(|it| it.iter().filter(|it| *it == separator).count());
        let (header, row) = (count(), count());
        header > Some(0) && header == row
    };
    if opening.iter().any(is_binary) {
        "binary data"
    } else if matches!(text, [b'{', ..] | [b'[', b'{' | b'[' | b'"' | b'\n' | b'\r', ..]) {
        "JSON of another kind"
    } else if b"\t,;".iter().any(is_table) {
        "a table of another kind"
    } else {
        "plain text"
    }
}
