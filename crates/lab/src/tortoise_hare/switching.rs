//! What the paper lacks: players with fingers, one of whom gives up escalation as the stack rises.

use std::time::Duration;

use stackbout_bots::{Bot, BotError, Weights};
use stackbout_engine::{Board, Falling, Placement, Preset, Twist, View, match_seed};

use crate::played::{Played, mean};
use crate::{Checkpoint, Findings};

pub(super) const TABLE: &str =
    "Beyond the paper: score at NES gravity with a limit on key presses, until the game is lost";
pub(super) const PLAYERS: [&str; 3] = ["always a hare", "always a tortoise", "switching"];
/// Key presses a second: about a casual player's, the NES's own repeat, and a fast tapper's.
const RATES: [u32; 3] = [5, 10, 15];
pub(super) const PARTS: u64 = RATES.len() as u64;

/// Plays as a hare on a stack up to `switch` high and as a tortoise above, as far as its keys allow.
#[derive(Clone)]
struct Tapper {
    hare: Weights,
    tortoise: Weights,
    switch: Option<usize>,
    press: Duration,
}

type Key = fn(Falling, &Board) -> Option<Falling>;

impl Tapper {
    /// Where the piece can land if it is rotated, then shifted one way, and then dropped, while
    /// gravity pulls between the presses.
    fn within_reach(&self, view: &View) -> Vec<Placement> {
        const CLOCKWISE: Key = |piece, board| piece.turn(board, Twist::Clockwise);
        const ANTICLOCKWISE: Key = |piece, board| piece.turn(board, Twist::Anticlockwise);
        let (board, mut reached) = (view.board(), Vec::new());
        let fall = view.rules().fall_time(view.game().tally.lines).unwrap_or(Duration::MAX);
        let rows_before = |press: u32| (self.press * press).as_nanos() / fall.as_nanos();
        for rotations in [&[][..], &[CLOCKWISE], &[ANTICLOCKWISE], &[CLOCKWISE, CLOCKWISE]] {
            for shift in [Falling::left as Key, Falling::right] {
                let mut piece = Some(Falling::spawn(view.rules(), board, view.piece()));
                for (press, key) in (0..).zip(rotations.iter().chain(std::iter::repeat(&shift))) {
                    let Some(at) = piece else { break };
                    if press as usize >= rotations.len() {
                        reached.push(at.landing(board));
                    }
                    // The first press comes at once. A piece that cannot fall when it must has locked.
                    let mut rows = rows_before(press.max(1) - 1)..rows_before(press);
                    piece = rows.try_fold(at, |at, _| at.down(board)).and_then(|at| key(at, board));
                }
            }
        }
        reached
    }
}

impl Bot for Tapper {
    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let is_low = self.switch.is_some_and(|switch| view.board().stack_height() <= switch);
        let mut weights = if is_low { self.hare } else { self.tortoise };
        let reached = self.within_reach(view);
        let best = weights.rank(view).into_iter().flatten().find(|drop| reached.contains(drop));
        Ok(best.unwrap_or_else(|| view.untouched()))
    }
}

pub(super) fn compare(
    [hare, tortoise]: [Weights; 2],
    (seed, quick): (u64, bool),
    checkpoint: &Checkpoint,
    found: &mut Findings,
) -> anyhow::Result<()> {
    let (mut rules, mut gains) = (Preset::Classic.rules(), Vec::new());
    rules.max_pieces = 3000.try_into().ok();
    let [practice, test] = if quick { [2, 10] } else { [50, 500] };
    for rate in RATES {
        let games = |switch, games, purpose| {
            let tapper = Tapper { hare, tortoise, switch, press: Duration::from_secs(1) / rate };
            Played::many(&tapper, rules, games, match_seed(!seed, purpose))
        };
        let play = || {
            let mut best = (0u64, 0);
            for switch in (4..=14).step_by(2) {
                let total = games(Some(switch), practice, 1)?.iter().map(|it| it.score).sum();
                best = best.max((total, switch));
            }
            let [hare, tortoise, both] =
                [Some(usize::MAX), None, Some(best.1)].map(|switch| games(switch, test, 2));
            Ok((best.1, [hare?, tortoise?, both?]))
        };
        let (switch, played) = checkpoint.part(format!("tapping {rate}"), play)?;
        let row = format!("{rate} presses a second");
        let scores = played.map(|games| mean(&games, |it| it.score));
        found.add_row(TABLE, &row, &PLAYERS, scores);
        found.add(TABLE, &row, "switches above", switch as f64);
        if scores[2].exceeds(scores[0]) && scores[2].exceeds(scores[1]) {
            gains.push(rate);
        }
    }
    found.claim(
        "Switching beats both pure strategies (ours; the paper only sees people switch)",
        gains.len() == RATES.len(),
        format!("it does at {gains:?} of {RATES:?} presses a second, with a height chosen on other seeds"),
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Game, Piece, Size};

    use super::*;

    #[test]
    fn the_walls_go_out_of_reach_as_gravity_and_the_stack_grow() {
        let columns = |level, stack| {
            let mut rules = Preset::Classic.rules();
            rules.level = level;
            let game = Game::on(
                Board::from_rows(Size::STANDARD, &vec!["#########."; stack]).unwrap(),
                [Piece::O],
            );
            let tapper = Tapper {
                hare: Weights::BCTS,
                tortoise: Weights::BCTS,
                switch: None,
                press: Duration::from_millis(100),
            };
            let reached = tapper.within_reach(&View::solo(&rules, &game).unwrap());
            (
                reached.iter().map(|it| it.x()).min().unwrap(),
                reached.iter().map(|it| it.x()).max().unwrap(),
            )
        };
        // On level 29 a piece falls six rows between two presses.
        assert_eq!(
            [columns(0, 16), columns(29, 0), columns(29, 10), columns(29, 16)],
            [(0, 8), (0, 8), (2, 6), (3, 5)]
        );
    }
}
