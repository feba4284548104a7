//! A tournament's tables: printed, and as files.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use stackbout_arena::{
    Forfeited, PAGE, Results, ResultsLog, SHEET, STANDINGS, Standing, Verdict, page,
};
use stackbout_record::{Recording, load};

use crate::destination::replace;
use crate::output::{cell, csv, note, print, print_json, table};

/// Games that the page can replay.
pub(crate) const SHOWN_GAMES: usize = 24;
const SHOWN_FORFEITS: usize = 500;
/// With more entrants the cross table is only in the files.
const WIDEST_CROSS: usize = 10;

#[derive(Serialize)]
pub(crate) struct Report {
    pub(crate) about: String,
    pub(crate) seed: Option<u64>,
    #[serde(flatten)]
    pub(crate) results: Results,
}

impl Report {
    /// Prints a tournament's tables, and writes them in its folder.
    pub(crate) fn publish(
        ledger: &ResultsLog,
        folder: &Path,
        results: Results,
        json: bool,
    ) -> anyhow::Result<()> {
        let (plan, (rules, terms)) =
            (ledger.plan(), ledger.plan().settings().map_err(anyhow::Error::msg)?);
        let shard = if plan.shard == stackbout_arena::Shard::WHOLE {
            String::new()
        } else {
            format!("; shard {}", plan.shard)
        };
        let report = Self {
            about: format!("{} of {rules}; seed {}{shard}", terms.format, plan.seed),
            seed: Some(plan.seed),
            results,
        };
        // The first games are of different pairings.
        let (mut first, mut forfeits) = (BTreeSet::new(), BTreeSet::new());
        ledger.read(|result| {
            first.insert(result.game);
            if first.len() > SHOWN_GAMES {
                first.pop_last();
            }
            forfeits.extend(result.seats.into_iter().filter_map(|seat| {
                let (cause, name) = (seat.forfeit?, plan.entrants[seat.entrant].0.clone());
                Some(Forfeited { game: result.game + 1, name, cause })
            }));
            while forfeits.len() > SHOWN_FORFEITS {
                forfeits.pop_last();
            }
        })?;
        let shown = |game| {
            Some((
                format!("game {}", game + 1),
                load(&ledger.recording(game)).ok()?.pop()?.recording,
            ))
        };
        let games: Vec<_> = first.into_iter().filter_map(shown).collect();
        report.write(folder, &games, &Vec::from_iter(forfeits))?;
        for idle in report.results.standings.iter().filter(|it| it.forfeits > 0 && it.risk == 0.0) {
            note(format_args!(
                "warning: {} placed no piece, so its rating says nothing; try `stackbout check` on it",
                idle.name
            ));
        }
        Ok(report.print(json)?)
    }

    pub(crate) fn write(
        &self,
        folder: &Path,
        games: &[(String, Recording)],
        forfeits: &[Forfeited],
    ) -> anyhow::Result<()> {
        let row = |line: &Standing| Standing { name: cell(&line.name), ..line.clone() };
        let files = [
            (SHEET, csv(self.results.standings.iter().map(row))?),
            (PAGE, page(&self.about, &self.results, games, forfeits).into()),
            (STANDINGS, serde_json::to_vec(self)?),
        ];
        files.iter().try_for_each(|(name, bytes)| replace(&folder.join(name), bytes))?;
        note(format_args!("the report is {}", folder.join(PAGE).display()));
        Ok(())
    }

    pub(crate) fn print(&self, json: bool) -> std::io::Result<()> {
        if json {
            return print_json(self);
        }
        let Results { standings, cross, sprt } = &self.results;
        print(format_args!("{}\n\n{}", self.about, standings_table(standings)))?;
        if (3..=WIDEST_CROSS).contains(&standings.len()) {
            let numbers: Vec<_> = (1..=standings.len()).map(|number| number.to_string()).collect();
            let pair = |games: &[u64; 3]| {
                if *games == [0; 3] {
                    String::new()
                } else {
                    games.map(|it| it.to_string()).join("-")
                }
            };
            let row = |(index, line): (usize, &Vec<_>)| {
                [numbers[index].clone(), standings[index].name.clone()]
                    .into_iter()
                    .chain(line.iter().map(pair))
                    .collect()
            };
            let header: Vec<_> = ["#", "won-drawn-lost"]
                .into_iter()
                .chain(numbers.iter().map(String::as_str))
                .collect();
            print(format_args!("\n{}", table(&header, 2, cross.iter().enumerate().map(row))))?;
        }
        let Some(test) = sprt else { return Ok(()) };
        let verdict = match test.verdict {
            Verdict::H0 => {
                format!("H0: the first bot's lead is nearer {} than {}", test.elo[0], test.elo[1])
            }
            Verdict::H1 => {
                format!("H1: the first bot's lead is nearer {} than {}", test.elo[1], test.elo[0])
            }
            Verdict::Undecided => "undecided; it needs more --games".to_owned(),
        };
        print(format_args!(
            "\nSPRT {verdict} (LLR {:.2}, bounds {:.2} and {:.2})",
            test.llr, test.bounds[0], test.bounds[1]
        ))
    }
}

pub(crate) fn standings_table(standings: &[Standing]) -> String {
    let header = [
        "#",
        "name",
        "points",
        "rating",
        "95%",
        "games",
        "wins",
        "draws",
        "losses",
        "forfeits",
        "fallbacks",
        "attack",
        "defence",
        "risk",
        "ms/piece",
    ];
    let is_shown = |title: &&str| match *title {
        "points" => standings.iter().any(|it| it.points.is_some()),
        "forfeits" => standings.iter().any(|it| it.forfeits > 0),
        "fallbacks" => standings.iter().any(|it| it.fallbacks > 0),
        _ => true,
    };
    // Halves go up, as they do on the page.
    let fixed = |value: f64, digits: usize| format!("{:.digits$}", value.next_up());
    let row = |(index, it): (usize, &Standing)| {
        let error =
            it.rating_error.map_or("no games".to_owned(), |error| format!("±{}", fixed(error, 0)));
        let first = [
            (index + 1).to_string(),
            it.name.clone(),
            it.points.unwrap_or(0.0).to_string(),
            fixed(it.rating, 0),
            error,
        ];
        let counts = [it.games, it.wins, it.draws, it.losses, it.forfeits, it.fallbacks]
            .map(|count| count.to_string());
        let style = [it.attack, it.defence, it.risk].map(|value| fixed(value, 1));
        let cells = first.into_iter().chain(counts).chain(style).chain([fixed(it.thinking_ms, 3)]);
        cells.zip(header).filter(|(_, title)| is_shown(title)).map(|(cell, _)| cell).collect()
    };
    table(
        &header.into_iter().filter(is_shown).collect::<Vec<_>>(),
        2,
        standings.iter().enumerate().map(row),
    )
}
