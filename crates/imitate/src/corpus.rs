//! What is kept of the recordings to learn from. Its memory is bounded, however many there are.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::time::Duration;

use fnv::FnvHasher;
use stackbout_engine::{Event, Game, Name, Placement, Rules, match_seed};
use stackbout_record::{Change, Decision, Recording};

use crate::conditions::Script;
use crate::figures::is_death;
use crate::{Conditions, Figures};

/// The most decisions that are kept of the teacher, and of everyone else, on a board 10 wide.
const TEACHER_SAMPLE: usize = 32_000;
const OTHERS_SAMPLE: usize = 12_000;
/// Decisions are kept or dropped in stretches of this many.
const STRETCH: usize = 50;
/// The most games whose scripts and fingerprints are kept, the most rows of garbage in a script,
/// and the most sets of rules and other players that are told apart.
const GAMES: usize = 2000;
const GARBAGE_ROWS: usize = 2000;
const RULES: usize = 16;
const PLAYERS: usize = 64;

/// Some consecutive decisions of one game.
pub(crate) struct Stretch {
    pub(crate) rules: Rules,
    /// Among the other players, from 1; the teacher is 0.
    pub(crate) player: usize,
    /// Stands for the pieces dealt, which the seats of a match share.
    pub(crate) deal: u64,
    pub(crate) steps: Vec<(Game, Placement, Duration)>,
}

/// A uniform sample of stretches: those whose random keys are lowest.
#[derive(Default)]
pub(crate) struct Sample {
    pub(crate) stretches: BTreeMap<(u64, u64), Stretch>,
    offered: u64,
    cells: usize,
}

impl Sample {
    fn offer(&mut self, stretch: Stretch, most: usize) {
        let size = |stretch: &Stretch| stretch.steps.len() * stretch.rules.size.width().max(10);
        self.cells += size(&stretch);
        self.offered += 1;
        self.stretches.insert((match_seed(0, self.offered), self.offered), stretch);
        while self.cells > 10 * most {
            self.cells -= self.stretches.pop_last().map_or(self.cells, |(_, last)| size(&last));
        }
    }
}

/// The teacher's games under one set of rules.
pub(crate) struct Played {
    /// Of the first such game.
    pub(crate) rules: Rules,
    pub(crate) figures: Figures,
    scripts: Vec<Script>,
    pub(crate) fingerprints: Vec<u64>,
}

pub struct Corpus {
    teachers: Vec<Name>,
    limit: u64,
    takes_others: bool,
    pub(crate) teacher: Sample,
    pub(crate) others: Sample,
    other_names: Vec<Name>,
    played: Vec<Played>,
    /// The first of the teacher's names that were met.
    pub(crate) names: Vec<Name>,
}

/// Whether two games were played by the same rules, but for where they start and end.
pub(crate) fn are_alike(one: &Rules, other: &Rules) -> bool {
    let mut one = one.without_goal();
    one.level = other.level;
    one == other.without_goal()
}

/// Stands for a game's first boards and placements, whatever its file and player are called.
pub(crate) fn fingerprint<'a>(decisions: impl Iterator<Item = (&'a Game, Placement)>) -> u64 {
    let mut hasher = FnvHasher::default();
    for (game, placement) in decisions.take(STRETCH) {
        hasher.write(&[placement.shape().index(), placement.x(), placement.y()].map(|it| it as u8));
        hasher.write_u8(game.board.stack_height() as u8);
    }
    hasher.finish()
}

/// One seat of a recording, as it is read.
#[derive(Default)]
struct Seat {
    steps: Vec<(Game, Placement, Duration)>,
    figures: Figures,
    garbage: Vec<(u64, stackbout_engine::Garbage)>,
    fingerprint: Option<u64>,
    is_cut: bool,
}

impl Corpus {
    /// `teachers` are the names of the one to imitate, in any case; with none, everyone is.
    pub fn new(teachers: Vec<Name>) -> Self {
        Self {
            teachers,
            limit: u64::MAX,
            takes_others: true,
            teacher: Sample::default(),
            others: Sample::default(),
            other_names: Vec::new(),
            played: Vec::new(),
            names: Vec::new(),
        }
    }

    /// Takes only the teacher's first so many placements.
    #[must_use]
    pub fn with_limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    /// Learns nothing from the other players in the recordings.
    #[must_use]
    pub fn without_others(self) -> Self {
        Self { takes_others: false, ..self }
    }

    pub fn add(&mut self, recording: &Recording) {
        let players = &recording.header().players;
        let is_named = |name: &Name| {
            self.teachers.is_empty() || self.teachers.iter().any(|it| it.eq_ignore_case(name))
        };
        let teachers: Vec<_> = players.iter().map(|player| is_named(&player.name)).collect();
        self.add_seats(recording, |seat| teachers[seat]);
    }

    /// The same, where the caller says which seats are the teacher's.
    pub fn add_seats(&mut self, recording: &Recording, is_teacher: impl Fn(usize) -> bool) {
        let header = recording.header();
        let mut seats: Vec<Seat> = header.players.iter().map(|_| Seat::default()).collect();
        let players: Vec<_> = (header.players.iter().enumerate())
            .map(|(seat, player)| self.number(&player.name, is_teacher(seat)))
            .collect();
        let mut deal = FnvHasher::default();
        for decision in recording.decisions().filter(|it| it.seat == 0).take(12) {
            deal.write_u8(decision.game.queue.last().map_or(7, |piece| piece.index() as u8));
        }
        let deal = deal.finish();

        for Decision { seat: number, game, placement, think, .. } in recording.decisions() {
            let (seat, Some(player)) = (&mut seats[number], players[number]) else { continue };
            if player == 0 {
                let Some(left) = self.limit.checked_sub(1) else {
                    seat.is_cut = true;
                    continue;
                };
                self.limit = left;
                seat.figures.note(&header.rules, &game, placement, think);
            }
            seat.steps.push((game, placement, think));
            if seat.steps.len() == STRETCH {
                self.keep(seat, header.rules, player, deal);
            }
        }

        let mut placed = vec![0; seats.len()];
        for entry in recording.entries() {
            let garbage = &mut seats[entry.seat].garbage;
            match entry.change {
                Change::Event(Event::Placed(_)) => placed[entry.seat] += 1,
                Change::Event(Event::Announced(row)) if garbage.len() < GARBAGE_ROWS => {
                    garbage.push((placed[entry.seat].max(1), row));
                }
                _ => {}
            }
        }
        for ((mut seat, player), last) in seats.into_iter().zip(players).zip(recording.last()) {
            if let Some(player) = player {
                self.keep(&mut seat, header.rules, player, deal);
            }
            let died = !seat.is_cut && last.finish.is_some_and(|finish| is_death(finish.ending));
            self.end_game(seat, header.rules, died);
        }
    }

    /// The player's number, unless they are left out.
    fn number(&mut self, name: &Name, is_teacher: bool) -> Option<usize> {
        if !is_teacher && !self.takes_others {
            return None;
        }
        let names = if is_teacher { &mut self.names } else { &mut self.other_names };
        if !names.contains(name) && names.len() < PLAYERS {
            names.push(name.clone());
        }
        if is_teacher { Some(0) } else { Some(1 + names.iter().position(|it| it == name)?) }
    }

    fn keep(&mut self, seat: &mut Seat, rules: Rules, player: usize, deal: u64) {
        let steps = std::mem::take(&mut seat.steps);
        if steps.is_empty() {
            return;
        }
        seat.fingerprint.get_or_insert_with(|| fingerprint(steps.iter().map(|it| (&it.0, it.1))));
        let stretch = Stretch { rules, player, deal, steps };
        match player {
            0 => self.teacher.offer(stretch, TEACHER_SAMPLE),
            _ => self.others.offer(stretch, OTHERS_SAMPLE),
        }
    }

    fn end_game(&mut self, mut seat: Seat, rules: Rules, died: bool) {
        let pieces = seat.figures.pieces();
        if pieces == 0 {
            return;
        }
        if !self.played.iter().any(|it| are_alike(&it.rules, &rules)) && self.played.len() < RULES {
            let (figures, scripts, fingerprints) = Default::default();
            self.played.push(Played { rules, figures, scripts, fingerprints });
        }
        let Some(played) = self.played.iter_mut().find(|it| are_alike(&it.rules, &rules)) else {
            return;
        };
        seat.figures.end_game(died);
        played.figures.merge(&seat.figures);
        seat.garbage.retain(|row| row.0 <= pieces);
        let script = Script { rules, pieces, died, garbage: seat.garbage };
        if played.scripts.len() < GAMES {
            played.scripts.push(script);
            played.fingerprints.extend(seat.fingerprint);
        } else {
            // Reservoir sampling, so that late games count as much as early ones.
            let games = played.figures.games();
            if let Some(kept) = played.scripts.get_mut((match_seed(1, games) % games) as usize) {
                *kept = script;
            }
        }
    }

    /// The games under the rules that the teacher has played most.
    pub(crate) fn usual(&self) -> Option<&Played> {
        self.played.iter().max_by_key(|played| played.figures.pieces())
    }

    /// The teacher's placements under any rules.
    pub fn decisions(&self) -> u64 {
        self.played.iter().map(|played| played.figures.pieces()).sum()
    }

    /// The teacher's figures and conditions, under the rules that they have played most.
    pub fn teacher(&self) -> Option<(&Figures, Conditions)> {
        self.usual().map(|played| (&played.figures, Conditions(played.scripts.clone())))
    }
}
