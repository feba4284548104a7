//! The commands in `--help`, grouped by who uses them, as in the README.

/// A command that is in none of these comes last.
const GROUPS: [(&str, &str); 4] = [
    ("For players", "play replay review imitate rooms watch"),
    ("For bot authors", "check solo bot position tune tbp"),
    ("For organisers", "serve ladder tournament report standings verify merge"),
    ("For researchers", "demo train eval style study prove import export bench"),
];

pub(crate) fn grouped(cli: clap::Command) -> clap::Command {
    let names = || cli.get_subcommands().map(clap::Command::get_name);
    let is_grouped = |name: &&str| GROUPS.iter().any(|it| it.1.split(' ').any(|it| it == *name));
    let others = names().filter(|name| !is_grouped(name)).collect::<Vec<_>>().join(" ");
    let width = names().map(str::len).max().unwrap_or(0);
    let mut list = String::new();
    for (heading, names) in GROUPS.into_iter().chain([("Setting up", others.as_str())]) {
        let style = cli.get_styles().get_header();
        list += &format!("{style}{heading}:{style:#}\n");
        for command in names.split(' ').filter_map(|name| cli.find_subcommand(name)) {
            let (first, later) =
                (format!("  {:width$}  ", command.get_name()), " ".repeat(width + 4));
            let options =
                textwrap::Options::new(80).initial_indent(&first).subsequent_indent(&later);
            list += &textwrap::fill(&command.get_about().unwrap_or_default().to_string(), options);
            list += "\n";
        }
        list += "\n";
    }
    let style = *cli.get_styles().get_header();
    cli.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{list}{style}Options:{style:#}\n{{options}}{{after-help}}"
    ))
}
