//! Another program's bot, for which we play the front end.
//!
//! Every turn is a whole `start`, `suggest` and `stop`. The protocol has no other way to tell of
//! garbage, and a bot that is stopped takes no core from its opponents.

use std::io::{BufReader, Read};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;
use stackbout_bots::{Bot, BotError, Seating, Weights, best_by};
use stackbout_engine::{Piece, Placement, Rules, Spin, View};

use super::messages::{self, FromBot, Move, Start, ToBot, WIDTH, line};
use crate::connection::{Command, Connection, Message, Reader, UNTIMED};

/// For how long a bot that suggests nothing is asked again. One that has no move never will.
const RETRY_TIME: Duration = Duration::from_secs(1);

impl Message for FromBot {
    /// Lines without a type are passed over, as unknown types are. A message that lacks a part is
    /// an error, since its sender will not send it again.
    fn listen(source: impl Read, reader: Reader<Self>) {
        let mut source = BufReader::new(source);
        loop {
            let passed_on = match messages::read::<Value>(&mut source) {
                Ok(None) => return,
                Ok(Some(Err(stray))) => {
                    tracing::info!("from a TBP bot, {stray}");
                    continue;
                }
                Ok(Some(Ok(line))) if !line["type"].is_string() => continue,
                Ok(Some(Ok(line))) => {
                    let refused = |error| messages::refusal(&line.to_string(), &error);
                    reader.messages.send(Self::deserialize(&line).map_err(refused)).is_ok()
                }
                Err(error) => return drop(reader.messages.send(Err(error.to_string()))),
            };
            if !passed_on {
                return;
            }
        }
    }
}

/// A program at play. It is started when first needed, and again after any failure.
pub(crate) struct TbpBot {
    command: Command,
    startup: Duration,
    thinking: Duration,
    connection: Option<Connection<FromBot>>,
    /// The randomizer that it has agreed to.
    agreed: Option<&'static str>,
    fallbacks: u64,
}

impl TbpBot {
    pub(crate) fn new(command: Command, startup: Duration, thinking: Duration) -> Self {
        Self { command, startup, thinking, connection: None, agreed: None, fallbacks: 0 }
    }

    pub(crate) fn connection(&mut self) -> Result<&mut Connection<FromBot>, BotError> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                let mut connection = Connection::spawn(&self.command)?;
                let is_info = |it| matches!(it, FromBot::Info { .. }).then_some(());
                connection.expect(("`info`", Instant::now(), self.startup), is_info)?;
                self.agreed = None;
                connection
            }
        };
        Ok(self.connection.insert(connection))
    }

    pub(crate) fn agree(&mut self, rules: &Rules) -> Result<(), BotError> {
        if rules.size.width() != WIDTH {
            let cause = "the Tetris Bot Protocol knows only boards 10 wide; play with --width 10";
            return Err(BotError::Unsuited(cause.to_owned()));
        }
        let (randomizer, startup) = (messages::randomizer(rules), self.startup);
        self.connection()?;
        if self.agreed.replace(randomizer) == Some(randomizer) {
            return Ok(());
        }
        let connection = self.connection()?;
        connection.send_line(line(&ToBot::Rules { randomizer: randomizer.into() }));
        connection.expect(("`ready`", Instant::now(), startup), |answer| match answer {
            FromBot::Ready => Some(Ok(())),
            FromBot::Error { reason } => Some(Err(BotError::Unsuited(format!(
                "it refuses the randomizer `{randomizer}` ({reason:.40}); try --rules modern"
            )))),
            _ => None,
        })?
    }

    /// The bot's moves, of which there may be none.
    fn ask(&mut self, view: &View) -> Result<Vec<Move>, BotError> {
        self.agree(view.rules())?;
        let (asked, allowed) = (Instant::now(), view.time_left().unwrap_or(UNTIMED));
        let thinking = self.thinking.min(allowed / 2);
        let (connection, last_try) =
            (self.connection()?, (thinking + RETRY_TIME).min(allowed * 3 / 4));
        connection.send_line(line(&ToBot::Start(Start::of(view.rules(), view.game()))));
        std::thread::sleep(thinking);
        loop {
            connection.send_line(line(&ToBot::Suggest));
            let moves =
                connection.expect(("`suggestion`", asked, allowed), |answer| match answer {
                    FromBot::Suggestion { moves } => Some(moves),
                    _ => None,
                })?;
            if !moves.is_empty() || asked.elapsed() >= last_try {
                connection.send_line(line(&ToBot::Stop));
                return Ok(moves);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// The placement with as much of its claim of a spin as the rules count. Bots differ on what a spin
/// by another piece than T is, so such a claim never costs the move.
fn with_counted_spin(view: &View, placement: Placement) -> Placement {
    if view.rules().spins && placement.piece() == Piece::T {
        return placement;
    }
    let mini = placement.with_spin(placement.spin().min(Spin::Mini));
    if view.rules().reaches(view.board(), mini) { mini } else { placement.with_spin(Spin::None) }
}

/// The legal placement that is most like `suggested`: one that keeps the player in, makes no more
/// holes than need be, and shares the most cells with it.
pub(super) fn nearest(view: &View, suggested: Placement) -> Option<Placement> {
    let (rules, board) = (view.rules(), view.board());
    let hand = view.game().hands(rules).find(|hand| hand.piece == suggested.piece())?;
    let likeness = |legal: Placement| {
        let mut after = *board;
        after.lock(legal, rules.overflow);
        let shared = legal.cells().iter().filter(|cell| suggested.cells().contains(cell)).count();
        (shared == 4, !after.overflows(), std::cmp::Reverse(after.holes()), shared)
    };
    best_by(rules.placements(board, hand.piece), likeness).map(|it| it.with_hold(hand.hold))
}

impl Bot for TbpBot {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.fallbacks = 0;
        self.agree(&seating.rules).inspect_err(|_| self.connection = None)
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let moves = self.ask(view).inspect_err(|_| self.connection = None)?;
        let counted = |placement| with_counted_spin(view, placement);
        let mut suggestions = moves.iter().filter_map(|it| it.placement(view.piece())).map(counted);
        let first = suggestions.clone().next();
        if let Some(legal) = suggestions.find(|it| view.game().check(view.rules(), *it).is_ok()) {
            return Ok(legal);
        }
        self.fallbacks += 1;
        let height = view.board().stack_height();
        match first.map(|suggested| (suggested, view.game().check(view.rules(), suggested))) {
            Some((suggested, Err(why))) => {
                tracing::info!("a TBP bot's {suggested} is refused: {why}")
            }
            _ if !moves.is_empty() => {
                tracing::info!("a TBP bot suggests only moves that are no placements")
            }
            _ => tracing::info!("a TBP bot suggests nothing on a stack of {height}"),
        }
        first
            .and_then(|suggested| nearest(view, suggested))
            .map_or_else(|| { Weights::DELLACHERIE }.choose(view), Ok)
    }

    fn fallbacks(&self) -> u64 {
        self.fallbacks
    }
}

impl Drop for TbpBot {
    fn drop(&mut self) {
        if let Some(connection) = &self.connection {
            connection.send_line(line(&ToBot::Quit));
        }
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Game, Preset, Size};

    use super::*;

    #[test]
    fn a_spin_by_another_piece_than_t_counts_where_all_spins_do() {
        let board = Board::from_rows(Size::STANDARD, &["####..####", "###..#####"]).unwrap();
        let game = Game::on(board, [Piece::S]);
        let slot = Placement::from_cells(&[[3, 0], [4, 0], [4, 1], [5, 1]]).unwrap();
        let open = board.drops(Piece::S).next().unwrap();
        let counted = |preset: Preset, placement: Placement, claim| {
            let rules = preset.rules();
            with_counted_spin(&View::solo(&rules, &game).unwrap(), placement.with_spin(claim))
                .spin()
        };
        assert_eq!(counted(Preset::League, slot, Spin::Full), Spin::Mini);
        assert_eq!(counted(Preset::League, slot, Spin::None), Spin::None);
        assert_eq!(counted(Preset::League, open, Spin::Mini), Spin::None);
        assert_eq!(counted(Preset::Modern, slot, Spin::Full), Spin::None);
    }
}
