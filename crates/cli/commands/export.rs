use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::anyhow;
use stackbout_engine::Name;
use stackbout_record::{Export, Recording, source_name};

use crate::output::{count, note};
use crate::{games, wrong_use};

/// Print the decisions of games as JSON Lines, one placement a line, or as fumen
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  stackbout export recordings > decisions.jsonl
  stackbout export match.ttrm --player ada --moves --opponents
  stackbout export game.sbr --fumen --from 120 --count 1")]
pub(crate) struct Args {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print a fumen string for each game and player, with a page for each placement
    #[arg(long)]
    fumen: bool,
    /// Begin at this placement of each player in each game
    #[arg(long, value_name = "N", default_value = "1")]
    from: NonZeroU64,
    /// Print at most this many placements of each player in each game [default: all]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroU64>,
    /// Print only this player's placements; may be repeated [default: everyone's]
    #[arg(long = "player", value_name = "NAME")]
    players: Vec<Name>,
    /// Add `placements` to each decision: every legal one, with hold and spin
    #[arg(long, conflicts_with = "fumen")]
    moves: bool,
    /// Add `opponents` to each decision: the other players' boards
    #[arg(long, conflicts_with = "fumen")]
    opponents: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let (mut out, mut names) = (BufWriter::new(io::stdout()), games::Names::default());
        let (mut longest, mut found) = (0, BTreeSet::new());
        games::for_each(&self.paths, |file, loaded| {
            // Two games of one name would be read back as one.
            let name = names.distinct(loaded.name);
            let (recording, wanted) = (&loaded.recording, self.wanted(&loaded.recording));
            let players = &recording.header().players;
            found.extend(players.iter().map(|player| player.name.clone()));
            if longest < self.from.get() {
                let chosen = recording.decisions().filter(|it| wanted.has_seat(it.seat));
                longest = chosen.map(|it| it.number).fold(longest, u64::max);
            }
            if !self.fumen {
                recording.export(name.as_str(), &wanted, &mut out)?;
                return Ok(out.flush()?);
            }
            for seat in (0..players.len()).filter(|seat| wanted.has_seat(*seat)) {
                let fumen = recording.fumen(seat, wanted.stretch.clone()).map_err(|error| {
                    anyhow!("{}: {error}; export it without --fumen", source_name(file))
                })?;
                if let Some(fumen) = fumen {
                    note(format_args!("game {name}, player {}:", players[seat].name));
                    writeln!(out, "{fumen}")?;
                    out.flush()?;
                }
            }
            Ok(())
        })?;
        games::require_players(&self.players, found.iter())?;
        if self.from.get() > longest.max(1) {
            let longest = count(longest, "placement");
            return Err(wrong_use(format!(
                "nobody has more than {longest}; choose a lower --from"
            )));
        }
        Ok(())
    }

    fn wanted(&self, recording: &Recording) -> Export {
        let start = self.from.get() - 1;
        let end = self.count.map_or(u64::MAX, |count| start.saturating_add(count.get()));
        let players = &recording.header().players;
        let is_chosen = |seat: &usize| {
            self.players.iter().any(|name| name.eq_ignore_case(&players[*seat].name))
        };
        let chosen = (0..players.len()).filter(is_chosen);
        let seats = (!self.players.is_empty()).then(|| chosen.collect());
        Export { stretch: start..end, seats, moves: self.moves, opponents: self.opponents }
    }
}
