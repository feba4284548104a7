//! Printing a tournament's tables.

use std::path::Path;

use stackbout_arena::{PAGE, Report, Results, Standing, Verdict};

use crate::output::{note, print, print_json, table};

/// With more entrants the cross table is only in the files.
const WIDEST_CROSS: usize = 10;

/// Prints the tables, after writing them in `folder`.
pub(crate) fn publish(report: &Report, folder: Option<&Path>, json: bool) -> anyhow::Result<()> {
    let Results { standings, cross, sprt } = &report.results;
    if let Some(folder) = folder {
        report.write(folder)?;
        note(format_args!("the report is {}", folder.join(PAGE).display()));
    }
    for Standing { name, .. } in standings.iter().filter(|it| it.forfeits > 0 && it.risk == 0.0) {
        note(format_args!(
            "warning: {name} placed no piece, so its rating says nothing; try `stackbout check` on it"
        ));
    }
    if json {
        return Ok(print_json(report)?);
    }
    print(format_args!("{}\n\n{}", report.about, standings_table(standings)))?;
    if (3..=WIDEST_CROSS).contains(&standings.len()) {
        print(format_args!("\n{}", cross_table(standings, cross)))?;
    }
    let Some(test) = sprt else { return Ok(()) };
    let ([low, high], [floor, ceiling]) = (test.elo, test.bounds);
    let verdict = match test.verdict {
        Verdict::H0 => format!("H0: the first bot's lead is nearer {low} than {high}"),
        Verdict::H1 => format!("H1: the first bot's lead is nearer {high} than {low}"),
        Verdict::Undecided => "undecided; it needs more --games".to_owned(),
    };
    Ok(print(format!(
        "\nSPRT {verdict} (LLR {:.2}, bounds {floor:.2} and {ceiling:.2})",
        test.llr
    ))?)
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
    let any = |has: fn(&Standing) -> bool| standings.iter().any(has);
    // A title, whether it is shown, and its cells.
    type Column = (&'static str, bool, fn(&Standing) -> String);
    let columns: [Column; _] = [
        ("name", true, |it| it.name.clone()),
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
        ("ms/piece", true, |it| fixed(it.thinking_ms, 3)),
    ];
    let shown = || columns.iter().filter(|column| column.1);
    let header: Vec<_> = ["#"].into_iter().chain(shown().map(|column| column.0)).collect();
    let row = |(rank, line): (usize, _)| {
        [rank.to_string()].into_iter().chain(shown().map(|column| column.2(line))).collect()
    };
    table(&header, 2, (1..).zip(standings).map(row))
}
