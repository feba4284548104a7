//! Sharing time and memory among methods, heights and subsets.

use std::fmt::Write;
use std::time::{Duration, Instant};

use stackbout_engine::{Piece, PieceSet, Size, word_enum};

use crate::Method;
use crate::position::{Key, MAX_PREVIEWS, Packing, mirror_set};
use crate::search::{Outcome, Search};

/// Can these pieces be played for ever, in whatever order they come?
#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub pieces: PieceSet,
    /// With the greatest height that may be used.
    pub size: Size,
    pub previews: usize,
    /// Whether a lower height is wanted, if there is one.
    pub least: bool,
}

impl Question {
    pub const MAX_PREVIEWS: usize = MAX_PREVIEWS;
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    pub bytes: usize,
}

word_enum! {
    pub enum Verdict {
        Playable = "playable",
        Lost = "lost",
        Undecided = "undecided",
    }
}

/// A strategy that never loses.
#[derive(Clone, Debug)]
pub struct Proof {
    pub height: usize,
    pub method: Method,
    pub boards: usize,
    /// The text of a [`Certificate`](crate::Certificate).
    pub certificate: String,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub verdict: Verdict,
    pub proof: Option<Proof>,
    /// The greatest height at which exhaustive search has shown the game lost, or 0.
    pub lost_up_to: usize,
    /// The pieces with which the adversary wins there, which may be fewer than all.
    pub lost_to: PieceSet,
    /// How many positions all searches stored.
    pub positions: u64,
}

/// Each round allows so many times more positions to each search than the last.
const GROWTH: usize = 8;
const FIRST_BUDGET: usize = 1 << 15;

/// One way to attack the question, and how far it has come.
struct Line {
    pieces: PieceSet,
    method: Method,
    /// Its moves lose at all heights below this.
    height: usize,
}

struct Prover<'a> {
    question: Question,
    limits: Limits,
    began: Instant,
    report: &'a dyn Fn(&str),
    answer: Answer,
    /// Whether the question is about the mirror images of `question.pieces`.
    mirrored: bool,
}

/// `report` is told what is being tried.
pub fn prove(mut question: Question, limits: Limits, report: &dyn Fn(&str)) -> Answer {
    // The methods are written for Z.
    let mirrored = question.pieces.contains(Piece::S) && !question.pieces.contains(Piece::Z);
    let flip = |pieces| if mirrored { mirror_set(pieces) } else { pieces };
    question.pieces = flip(question.pieces);
    question.previews = question.previews.min(MAX_PREVIEWS);
    let (all, proof) = (question.pieces, None);
    let answer =
        Answer { verdict: Verdict::Undecided, proof, lost_up_to: 0, lost_to: all, positions: 0 };
    let mut prover = Prover { question, limits, began: Instant::now(), report, answer, mirrored };

    let methods = Method::suited_to(all, question.size.width());
    let mut lines: Vec<_> =
        methods.into_iter().map(|method| Line { pieces: all, method, height: 1 }).collect();
    // A set loses if a subset does, and a pair is far cheaper to search.
    let pairs = all.iter().flat_map(|one| {
        all.iter().filter(move |other| one < *other).map(move |other| [one, other])
    });
    let pairs = pairs.filter_map(PieceSet::new).filter(|pair| *pair != all);
    lines.extend(pairs.map(|pieces| Line { pieces, method: Method::Exhaustive, height: 1 }));

    let mut budget = FIRST_BUDGET;
    while !lines.is_empty() && !prover.is_late() {
        lines.retain_mut(|line| prover.is_worth(line, budget) && prover.follow(line, budget));
        budget = budget.saturating_mul(GROWTH);
    }
    Answer { lost_to: flip(prover.answer.lost_to), ..prover.answer }
}

impl Prover<'_> {
    fn is_late(&self) -> bool {
        self.began.elapsed() >= self.limits.time
    }

    /// Once there is a proof, a lower one is worth only some seconds.
    fn is_worth(&self, line: &Line, budget: usize) -> bool {
        let rounds = if line.method == Method::NoHoles { 2 } else { 1 };
        self.answer.proof.is_none() || budget <= FIRST_BUDGET * GROWTH.pow(rounds)
    }

    /// The greatest height about which anything is still to be learned.
    fn ceiling(&self) -> usize {
        match &self.answer.proof {
            Some(proof) if self.question.least => proof.height - 1,
            Some(_) => 0,
            None => self.question.size.height(),
        }
    }

    /// Raises the line's height for as long as it loses within the budget. Returns whether a
    /// larger budget might tell more.
    fn follow(&mut self, line: &mut Line, budget: usize) -> bool {
        line.height = line.height.max(self.answer.lost_up_to + 1);
        while line.height <= self.ceiling() && !self.is_late() {
            match self.attempt(line, line.height, budget) {
                Err(could_grow) => return could_grow,
                Ok(true) => return false,
                Ok(false) => line.height += 1,
            }
        }
        false
    }

    /// Whether the line's moves are safe at this height; or if that stays open, whether it was for
    /// lack of a larger budget.
    fn attempt(&mut self, line: &Line, height: usize, budget: usize) -> Result<bool, bool> {
        let Line { pieces, method, .. } = *line;
        let size = Size::new(self.question.size.width(), height).map_err(|_| false)?;
        let mut search = Search::new(pieces, size, self.question.previews, method);
        let room = (self.limits.bytes / search.bytes_a_position()).min(u32::MAX as usize / 8);
        let outcome = search.run(|positions| {
            let pieces = if self.mirrored { mirror_set(pieces) } else { pieces };
            (self.report)(&format!("{pieces}, height {height}, {method}: {positions} positions"));
            positions >= budget.min(room) || self.is_late()
        });
        self.answer.positions += search.positions() as u64;
        match outcome {
            Outcome::Unfinished => Err(budget < room),
            Outcome::Lost => {
                if method == Method::Exhaustive {
                    (self.answer.lost_up_to, self.answer.lost_to) = (height, pieces);
                    if height == self.question.size.height() {
                        self.answer.verdict = Verdict::Lost;
                    }
                }
                Ok(false)
            }
            Outcome::Safe(keys, height) => {
                if pieces == self.question.pieces {
                    let certificate = self.certificate(search.packing, &keys, height);
                    self.answer.proof =
                        Some(Proof { height, method, boards: keys.len(), certificate });
                    self.answer.verdict = Verdict::Playable;
                }
                Ok(true)
            }
        }
    }

    fn certificate(&self, packing: Packing, keys: &[Key], height: usize) -> String {
        let Packing { size, previews, lanes, mirror } = packing;
        let pieces =
            if self.mirrored { mirror_set(self.question.pieces) } else { self.question.pieces };
        let (width, boards) = (size.width(), keys.len());
        let mut text = format!(
            "stackbout certificate 1\npieces {pieces}\nwidth {width}\nheight {height}\n\
             previews {previews}\nlanes {lanes}\nmirror {mirror}\nboards {boards}\n"
        );
        for position in keys.iter().map(|key| packing.unpack(key)) {
            let position = if self.mirrored { position.mirrored() } else { position };
            for column in position.board.columns() {
                // Writing to a string cannot fail.
                let _ = write!(text, "{column:x} ");
            }
            text.extend(position.known.iter().map(|piece| piece.letter()));
            text.truncate(text.trim_end().len());
            text.push('\n');
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Certificate;

    pub(crate) fn ask(
        pieces: &str,
        width: usize,
        height: Option<usize>,
        previews: usize,
    ) -> Answer {
        let size = Size::new(width, height.unwrap_or(20)).unwrap();
        let question =
            Question { pieces: pieces.parse().unwrap(), size, previews, least: height.is_none() };
        let answer = prove(question, Limits { time: Duration::MAX, bytes: 20 << 20 }, &|_| ());
        if let Some(proof) = &answer.proof {
            assert_eq!(Certificate::read(&proof.certificate).unwrap().check(), Ok(()), "{pieces}");
        }
        answer
    }

    #[test]
    fn the_least_heights_on_width_four_are_found_and_shown_to_be_least() {
        let alone = [("I", 1), ("O", 2), ("T", 3), ("Z", 4), ("L", 2), ("S", 4)]
            .map(|(it, least)| (it, 0, least));
        let pairs = [("IO", [3, 3]), ("IZ", [5, 5]), ("OS", [6, 6]), ("TL", [6, 4])];
        let pairs = pairs
            .into_iter()
            .flat_map(|(it, least)| [0, 1].map(|previews| (it, previews, least[previews])));
        for (pieces, previews, least) in pairs.chain(alone).chain([("JL", 1, 4)]) {
            let answer = ask(pieces, 4, None, previews);
            assert_eq!(
                (answer.proof.unwrap().height, answer.lost_up_to),
                (least, least - 1),
                "{pieces} {previews}"
            );
        }
    }

    #[test]
    fn a_loss_is_exhaustive_and_a_subset_s_is_the_whole_set_s() {
        assert_eq!(ask("JL", 4, Some(6), 0).verdict, Verdict::Lost);
        assert_eq!(ask("IOTSZJL", 4, Some(7), 1).verdict, Verdict::Lost);
        // Lanes cannot play I on four columns and one row, and that must not count.
        assert_eq!(ask("I", 4, Some(1), 0).verdict, Verdict::Playable);
        assert_eq!(ask("O", 5, Some(8), 0).verdict, Verdict::Lost);
    }

    #[test]
    fn a_search_that_runs_out_of_room_is_undecided() {
        let size = Size::STANDARD;
        let question = Question { pieces: "SZ".parse().unwrap(), size, previews: 0, least: false };
        let answer = prove(question, Limits { time: Duration::MAX, bytes: 1 << 18 }, &|_| ());
        assert!(
            answer.verdict == Verdict::Undecided && (1..8).contains(&answer.lost_up_to),
            "{answer:?}"
        );
    }

    #[test]
    fn lanes_settle_the_known_pairs_on_width_ten() {
        for (pieces, previews, height) in [("OL", 0, 5), ("IO", 0, 6), ("OJ", 0, 5), ("JL", 1, 7)] {
            assert_eq!(
                ask(pieces, 10, Some(height), previews).verdict,
                Verdict::Playable,
                "{pieces}"
            );
        }
    }

    #[test]
    fn every_change_to_a_certificate_that_breaks_its_promise_is_caught() {
        let text = ask("IZ", 4, None, 0).proof.unwrap().certificate;
        let check = |text: &str| {
            Certificate::read(text).and_then(|it| it.check()).map_err(|it| it.to_string())
        };
        for (from, to) in [
            ("height 5", "height 4"),
            ("pieces IZ", "pieces ISZ"),
            ("mirror false", "mirror true"),
            ("previews 0", "previews 1"),
            ("\n0 0 0 0\n", "\n1 0 0 0\n"),
        ] {
            assert!(text.contains(from) && check(&text.replace(from, to)).is_err(), "{to}");
        }
        // A board may be spare, if its move has another way to stay in the set. Most are not.
        let boards: Vec<_> = text.lines().skip(8).collect();
        let without =
            |board: &&&str| check(&text.replace(&format!("\n{board}\n"), "\n0 0 0 0\n")).is_err();
        assert!(2 * boards.iter().filter(without).count() > boards.len());
        assert!((0..text.trim_end().rfind('\n').unwrap()).all(|cut| check(&text[..cut]).is_err()));
        assert_eq!(
            check(&format!("\u{feff}{}", text.replace('\n', " \r\n\r\n").to_uppercase())),
            Ok(())
        );
    }
}
