//! Printing a tournament's tables.

use std::io;
use std::path::Path;

use stackbout_arena::{PAGE, Report, Results, Standing, Test, Verdict};

use crate::output::{count, note, print, print_json, table};

/// With more entrants the cross table is only in the files.
const WIDEST_CROSS: usize = 10;

/// Prints the tables, after writing them in `folder`.
pub(crate) fn publish(report: &Report, folder: Option<&Path>, json: bool) -> anyhow::Result<()> {
    if let Some(folder) = folder {
        report.write(folder)?;
        note(format_args!("the report is {}", folder.join(PAGE).display()));
    }
    warn(&report.results);
    Ok(if json {
        print_json(report)
    } else {
        print_tables(&report.about, &report.results, folder)
    }?)
}

fn warn(Results { standings, sprt, .. }: &Results) {
    for line @ Standing { name, forfeits, .. } in standings {
        warn_of_fallbacks(name, line.fallbacks);
        if line.has_only_forfeited() {
            note(format_args!("warning: {name} placed no piece, so its rating says nothing"));
        } else if *forfeits > 0 && sprt.is_some() {
            let games = count(*forfeits, "game");
            note(format_args!("warning: {name} forfeited {games}, which the SPRT counts as lost"));
        }
    }
    if let Some(groups) = standings.iter().filter_map(|line| line.group).max() {
        note(format_args!(
            "warning: there are {groups} groups that never met; compare ratings only within a group"
        ));
    }
}

/// `folder` is where an undecided SPRT can be given more games.
pub(crate) fn print_tables(
    about: &str,
    results: &Results,
    folder: Option<&Path>,
) -> io::Result<()> {
    let Results { standings, cross, sprt } = results;
    print(format_args!("{about}\n\n{}", standings_table(standings)))?;
    if (3..=WIDEST_CROSS).contains(&standings.len()) {
        print(format_args!("\n{}", cross_table(standings, cross)))?;
    }
    let Some(test) = sprt else { return Ok(()) };
    let ([low, high], [floor, ceiling]) = (test.elo, test.bounds);
    let verdict = match test.verdict {
        Verdict::H0 => format!("H0: the first bot's lead is nearer {low} than {high}"),
        Verdict::H1 => format!("H1: the first bot's lead is nearer {high} than {low}"),
        Verdict::Undecided => "undecided".to_owned(),
    };
    let pairs = test.pairs.map(|pairs| pairs.to_string()).join(", ");
    print(format_args!("\nThe first bot's score: {}", score(test)))?;
    print(format_args!("Pairs of games with 0, 0.5, 1, 1.5 and 2 points: {pairs}"))?;
    print(format_args!(
        "SPRT {verdict} (LLR {:.2}, bounds {floor:.2} and {ceiling:.2})",
        test.llr
    ))?;
    match folder.filter(|_| test.verdict == Verdict::Undecided) {
        Some(folder) => {
            print(format!("It resumes with more --games and --out {}", folder.display()))
        }
        None => Ok(()),
    }
}

/// Such as `12-3-5 (67.5%)`, for games won, drawn and lost.
fn score(test: &Test) -> String {
    let [won, drawn, lost] = test.games;
    let share = test.score().map(|score| format!(" ({:.1}%)", 100.0 * score));
    format!("{won}-{drawn}-{lost}{}", share.unwrap_or_default())
}

/// For beside a progress bar, which may cut its end off.
pub(crate) fn sprt_status(test: &Test) -> String {
    let ([won, drawn, lost], percent) = (test.games, 100.0 * test.score().unwrap_or(0.5));
    format!("LLR {:.2}, {percent:.1}%, {won}-{drawn}-{lost}", test.llr)
}

fn cross_table(standings: &[Standing], cross: &[Vec<[u64; 3]>]) -> String {
    let numbers: Vec<_> = (1..=standings.len()).map(|number| number.to_string()).collect();
    let pair = |games: &[u64; 3]| match games {
        [0, 0, 0] => String::new(),
        [won, drawn, lost] => format!("{won}-{drawn}-{lost}"),
    };
    let row = |index: usize| {
        let mut cells = vec![numbers[index].clone(), standings[index].name.clone()];
        cells.extend(cross[index].iter().map(pair));
        cells
    };
    let mut header = vec!["#", "won-drawn-lost"];
    header.extend(numbers.iter().map(String::as_str));
    table(&header, 2, (0..standings.len()).map(row))
}

pub(crate) fn standings_table(standings: &[Standing]) -> String {
    // Halves go up, as they do on the page.
    fn fixed(value: f64, digits: usize) -> String {
        format!("{:.digits$}", value.next_up())
    }
    fn or_dash(value: Option<f64>, digits: usize) -> String {
        value.map_or("-".to_owned(), |value| fixed(value, digits))
    }
    let any = |has: fn(&Standing) -> bool| standings.iter().any(has);
    // A title, whether it is shown, and its cells.
    type Column = (&'static str, bool, fn(&Standing) -> String);
    let columns: [Column; _] = [
        ("name", true, |it| it.name.clone()),
        ("group", any(|it| it.group.is_some()), |it| or_dash(it.group.map(|it| it as f64), 0)),
        ("points", any(|it| it.points.is_some()), |it| it.points.unwrap_or(0.0).to_string()),
        ("rating", true, |it| fixed(it.rating, 0)),
        ("95%", true, |it| {
            it.rating_error.map_or("no games".into(), |it| format!("±{}", fixed(it, 0)))
        }),
        ("games", true, |it| it.games.to_string()),
        ("wins", true, |it| it.wins.to_string()),
        ("draws", true, |it| it.draws.to_string()),
        ("losses", true, |it| it.losses.to_string()),
        ("forfeits", any(|it| it.forfeits > 0), |it| it.forfeits.to_string()),
        ("fallbacks", any(|it| it.fallbacks > 0), |it| it.fallbacks.to_string()),
        ("attack", true, |it| fixed(it.attack, 1)),
        ("defence", true, |it| fixed(it.defence, 1)),
        ("risk", true, |it| fixed(it.risk, 1)),
        ("ms/piece", true, |it| or_dash(it.thinking_ms, 3)),
        ("nodes", any(|it| it.mean_nodes.is_some()), |it| or_dash(it.mean_nodes, 0)),
        ("depth", any(|it| it.mean_depth.is_some()), |it| or_dash(it.mean_depth, 1)),
    ];
    let shown = || columns.iter().filter(|column| column.1);
    let header: Vec<_> = ["#"].into_iter().chain(shown().map(|column| column.0)).collect();
    let row = |(rank, line): (usize, _)| {
        [rank.to_string()].into_iter().chain(shown().map(|column| column.2(line))).collect()
    };
    table(&header, 2, (1..).zip(standings).map(row))
}

pub(crate) fn warn_of_fallbacks(name: &str, fallbacks: u64) {
    if fallbacks > 0 {
        note(format_args!(
            "warning: {name} had no legal move for {}, and stackbout placed them: this result is \
             not its own. --log info gives each reason, and --strict makes it a forfeit",
            count(fallbacks, "piece")
        ));
    }
}
