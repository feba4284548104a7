//! Another program's bot, for which we play the front end.
//!
//! It keeps its search tree from move to move, and is paused outside its own turns, so that it
//! thinks for just the time that it is given.

use std::io::{BufReader, Read};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use stackbout_bots::{Bot, BotError, SearchStats, Seating, Weights, best_by};
use stackbout_engine::{Game, Piece, Placement, Rules, Spin, View};

use super::messages::{self, FromBot, Move, ToBot, WIDTH, line};
use super::session::Session;
use crate::command::Command;
use crate::connection::{Connection, Message, Reader, ReceiveError, UNTIMED};
use crate::error_output::ErrorOutput;
use crate::turn_clock::TurnClock;

/// For how long a bot that suggests nothing is asked again. One that has no move never will.
const RETRY_TIME: Duration = Duration::from_secs(1);

impl Message for FromBot {
    /// Lines without a type are passed over, as unknown types are. A message that lacks a part is
    /// an error, since its sender will not send it again.
    fn listen(source: impl Read, reader: Reader<Self>) {
        let mut source = BufReader::new(source);
        loop {
            let read = messages::read::<Value>(&mut source);
            reader.count();
            let passed_on = match read {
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
    /// Whether it forfeits where a fallback would be played.
    strict: bool,
    connection: Option<Connection<FromBot>>,
    errors: ErrorOutput,
    /// The randomizer that it has agreed to.
    agreed: Option<&'static str>,
    session: Session,
    time_used: Duration,
    fallbacks: u64,
    search: SearchStats,
}

impl TbpBot {
    pub(crate) fn new(
        command: Command,
        startup: Duration,
        thinking: Duration,
        strict: bool,
    ) -> Self {
        Self {
            command,
            startup,
            thinking,
            strict,
            connection: None,
            errors: ErrorOutput::default(),
            agreed: None,
            session: Session::default(),
            time_used: Duration::ZERO,
            fallbacks: 0,
            search: SearchStats::default(),
        }
    }

    pub(crate) fn connection(&mut self) -> Result<&mut Connection<FromBot>, BotError> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                let mut connection = Connection::spawn(&self.command, &self.errors)?;
                let is_info = |it| matches!(it, FromBot::Info { .. }).then_some(());
                connection.expect("`info`", &mut TurnClock::start(self.startup), is_info)?;
                (self.agreed, self.session) = (None, Session::default());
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
        let randomizer = messages::randomizer(rules);
        self.connection()?;
        if self.agreed.replace(randomizer) == Some(randomizer) {
            return Ok(());
        }
        self.stop();
        let mut clock = TurnClock::start(self.startup);
        let connection = self.connection()?;
        connection.send_line(line(&ToBot::Rules { randomizer: randomizer.into() }));
        connection.expect("`ready`", &mut clock, |answer| match answer {
            FromBot::Ready => Some(Ok(())),
            FromBot::Error { reason } => Some(Err(BotError::Unsuited(format!(
                "it refuses the randomizer `{randomizer}` ({:.40}); try --rules modern",
                stackbout_record::printable(&reason)
            )))),
            _ => None,
        })?
    }

    /// Has the bot drop its position, after which it has nothing to think about.
    fn stop(&mut self) {
        if let (Some(stop), Some(connection)) = (self.session.stop(), &mut self.connection) {
            connection.send_line(line(&stop));
            connection.set_paused(false);
        }
    }

    fn quit(&mut self) {
        self.stop();
        if let Some(connection) = self.connection.take() {
            connection.send_line(line(&ToBot::Quit));
        }
    }

    fn take_turn(&mut self, view: &View) -> Result<Placement, BotError> {
        let (rules, thinking) = (view.rules(), self.thinking);
        self.agree(rules)?;
        let (news, picture) = self.session.catch_up(rules, view.game());
        let connection = self.connection()?;
        connection.send_line(news.iter().flat_map(line).collect());
        connection.set_paused(false);
        let mut clock = TurnClock::start(view.time_left().unwrap_or(UNTIMED));
        let answer = ask(connection, thinking, &mut clock);
        let is_paused = answer.is_ok() && connection.set_paused(true);
        let within_limits = connection.require_within_limits();
        self.time_used = clock.used();
        let (moves, search) = answer?;
        within_limits?;
        self.search = self.search + search;
        if !is_paused {
            // It would think on in its opponent's time.
            self.stop();
        }
        let (placement, made) = self.pick(view, &moves)?;
        self.session.play(rules, (view.game().clone(), picture), placement, made);
        Ok(placement)
    }

    /// The first legal suggestion or else a fallback, and the same as the bot is to be told it.
    fn pick(&mut self, view: &View, moves: &[Move]) -> Result<(Placement, Move), BotError> {
        let judge = |placement| view.game().check(view.rules(), placement);
        let mut first = None;
        for suggested in moves {
            let Some(claimed) = suggested.placement(view.piece()) else { continue };
            let placement = with_counted_spin(view, claimed);
            if judge(placement).is_ok() {
                // Several locations can name the same cells, and a bot knows its own best.
                return Ok((placement, suggested.with_spin(placement.spin())));
            }
            first = first.or(Some(placement));
        }
        let why = match first.map(|suggested| (suggested, judge(suggested))) {
            Some((suggested, Err(why))) => format!("its first is {suggested}, but {why}"),
            _ if !moves.is_empty() => "none of its moves is on the board".to_owned(),
            _ => format!("it has none on a stack of {}", view.board().stack_height()),
        };
        if self.strict {
            let cause = format!("it suggests no legal move, which --strict forbids: {why}");
            return Err(BotError::Illegal(cause));
        }
        tracing::info!("a TBP bot suggests no legal move: {why}");
        self.fallbacks += 1;
        let fallback = match first.and_then(|suggested| nearest(view, suggested)) {
            Some(nearest) => nearest,
            None => { Weights::DELLACHERIE }.choose(view)?,
        };
        Ok((fallback, Move::of(fallback)))
    }
}

/// Lets the bot think, and returns its moves, of which there may be none.
fn ask(
    connection: &mut Connection<FromBot>,
    thinking: Duration,
    clock: &mut TurnClock,
) -> Result<(Vec<Move>, SearchStats), BotError> {
    const AWAITED: &str = "`suggestion`";
    let allowed = clock.allowed();
    let mut ask_at = thinking.min(allowed / 2);
    let last_try = (ask_at + RETRY_TIME).min(allowed * 3 / 4);
    let mut is_asked = false;
    loop {
        match connection.receive(clock, if is_asked { allowed } else { ask_at }) {
            Err(ReceiveError::Silent) if !is_asked => {
                connection.send_line(line(&ToBot::Suggest));
                is_asked = true;
            }
            Err(error) => return Err(connection.explain(error, AWAITED, allowed)),
            Ok(FromBot::Error { reason }) => {
                let cause = format!("it sent an `error`: {reason:.200}").replace('\n', " ");
                return Err(BotError::Failed(connection.with_error_output(&cause)));
            }
            Ok(FromBot::Suggestion { moves, move_info }) if is_asked => {
                if !moves.is_empty() || clock.used() >= last_try {
                    return Ok((moves, search_stats(&move_info)));
                }
                (ask_at, is_asked) = (clock.used() + Duration::from_millis(1), false);
            }
            Ok(_) => {}
        }
    }
}

fn search_stats(move_info: &Value) -> SearchStats {
    if !move_info.is_null() {
        tracing::debug!(
            "a TBP bot's move_info: {:.300}",
            stackbout_record::printable(&move_info.to_string())
        );
    }
    match ["nodes", "depth"].map(|key| move_info[key].as_f64().map(|number| number as u64)) {
        [None, None] => SearchStats::default(),
        [nodes, depth] => SearchStats::new(1, nodes.unwrap_or(0), depth.unwrap_or(0)),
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
        self.stop();
        (self.session, self.fallbacks, self.search) = Default::default();
        self.agree(&seating.rules).inspect_err(|_| self.connection = None)
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        self.take_turn(view).inspect_err(|_| self.quit())
    }

    fn fallbacks(&self) -> u64 {
        self.fallbacks
    }

    fn time_used(&self) -> Option<Duration> {
        Some(self.time_used)
    }

    fn search_stats(&self) -> SearchStats {
        self.search
    }

    fn take_error_output(&mut self) -> String {
        self.errors.take()
    }

    fn finish(&mut self, _games: &[Game]) {
        self.stop();
    }
}

impl Drop for TbpBot {
    fn drop(&mut self) {
        self.quit();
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
