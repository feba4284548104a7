//! People's recordings, sorted by rules and player. No name or file name leaves this module.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use stackbout_engine::{Name, Rules};
use stackbout_imitate::{Corpus, ENOUGH};
use stackbout_learner::Episode;
use stackbout_record::{Games, Reading, Recording};

/// One in so many recordings is held out, of a player who has at least so many.
const HELD_OUT_EVERY: usize = 5;
const PLAYERS: usize = 3;

/// The recordings behind `--human`.
#[derive(Default, Serialize)]
pub(super) struct People {
    pub(super) groups: Vec<Group>,
    /// Files in folders that could not be read.
    pub(super) damaged: usize,
}

/// The recordings under one set of rules.
#[derive(Serialize)]
pub(super) struct Group {
    /// Without their starting level and their limits.
    #[serde(skip)]
    pub(super) rules: Rules,
    /// Each with whether it is one of those to hold out.
    #[serde(skip)]
    recordings: Vec<(Recording, bool)>,
    /// The largest first, and then perhaps the players of one game, together.
    pub(super) persons: Vec<Person>,
}

#[derive(Serialize)]
pub(super) struct Person {
    pub(super) label: String,
    pub(super) placements: u64,
    pub(super) is_split: bool,
    #[serde(skip)]
    names: Vec<Name>,
}

impl Person {
    pub(super) fn is_several(&self) -> bool {
        self.names.len() > 1
    }
}

/// Some of a person's games. Where they are too few to split, each part is all of them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Learned,
    HeldOut,
    All,
}

impl People {
    /// Studies no more than `most` recordings of each path.
    pub(super) fn read(paths: &[PathBuf], most: usize) -> Result<Self> {
        let mut people = Self::default();
        for path in paths {
            let mut index = 0;
            for reading in Games::open(std::slice::from_ref(path))? {
                match reading? {
                    Reading::Game { loaded, .. } => {
                        people.add(loaded.recording, index % HELD_OUT_EVERY == 0);
                        index += 1;
                    }
                    Reading::Damaged(_) => people.damaged += 1,
                    Reading::Duplicate { .. } | Reading::Summary { .. } => {}
                }
                if index == most {
                    break;
                }
            }
        }
        people.choose_persons();
        Ok(people)
    }

    fn add(&mut self, recording: Recording, is_held_out: bool) {
        let mut rules = recording.header().rules;
        (rules.level, rules.max_pieces, rules.max_lines) = (0, None, None);
        let recording = (recording, is_held_out);
        match self.groups.iter_mut().find(|group| group.rules == rules) {
            Some(group) => group.recordings.push(recording),
            None => self.groups.push(Group { rules, recordings: vec![recording], persons: vec![] }),
        }
    }

    fn choose_persons(&mut self) {
        self.groups.sort_by_key(|group| std::cmp::Reverse(group.recordings.len()));
        let mut presets = Vec::new();
        for group in &mut self.groups {
            let preset = group.rules.preset;
            presets.push(preset);
            group.choose_persons(&match presets.iter().filter(|it| **it == preset).count() {
                1 => preset.to_string(),
                number => format!("{preset} ({number})"),
            });
        }
    }
}

impl Group {
    fn choose_persons(&mut self, label: &str) {
        // Each game's placements, and whether it is one to hold out.
        let mut games = BTreeMap::<&Name, Vec<(u64, bool)>>::new();
        for (recording, is_held_out) in &self.recordings {
            for (player, last) in recording.header().players.iter().zip(recording.last()) {
                games.entry(&player.name).or_default().push((last.tally.pieces, *is_held_out));
            }
        }
        let person = |names: Vec<&Name>| {
            let own = || names.iter().flat_map(|name| &games[name]);
            let [learned, held] = [false, true]
                .map(|held| own().filter(|it| it.1 == held).map(|it| it.0).sum::<u64>());
            Person {
                label: format!("{label}, all of one game"),
                placements: learned + held,
                is_split: own().count() >= HELD_OUT_EVERY && held > 0 && learned >= ENOUGH,
                names: names.iter().copied().cloned().collect(),
            }
        };
        let mut persons: Vec<_> = games.keys().map(|name| person(vec![name])).collect();
        persons.sort_by_key(|person| std::cmp::Reverse(person.placements));
        persons.truncate(PLAYERS);
        for (number, person) in (1..).zip(&mut persons) {
            person.label = format!("{label}, player {number}");
        }
        let single = games.iter().filter(|it| it.1.len() == 1).map(|it| *it.0);
        persons.extend(Some(person(single.collect())).filter(Person::is_several));
        persons.retain(|person| person.placements >= ENOUGH);
        self.persons = persons;
    }

    fn recordings(&self, person: &Person, part: Part) -> impl Iterator<Item = &Recording> {
        let is_whole = part == Part::All || !person.is_split;
        let chosen = self.recordings.iter();
        chosen.filter(move |it| is_whole || it.1 == (part == Part::HeldOut)).map(|it| &it.0)
    }

    /// With everyone else as the other players.
    pub(super) fn corpus(&self, person: &Person, part: Part) -> Corpus {
        let mut corpus = Corpus::new(Vec::new());
        for recording in self.recordings(person, part) {
            let players = &recording.header().players;
            corpus.add_seats(recording, |seat| person.names.contains(&players[seat].name));
        }
        corpus
    }

    pub(super) fn episodes(&self, person: &Person, part: Part) -> Vec<Episode> {
        let is_theirs = |name: &Name| person.names.contains(name);
        self.recordings(person, part)
            .filter(|recording| recording.header().players.iter().any(|it| is_theirs(&it.name)))
            .flat_map(|recording| Episode::from_recording(&Name::lossy("a game"), recording))
            .filter(|episode| is_theirs(&episode.player))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::likeness::Teacher;

    #[test]
    fn only_a_player_of_many_games_has_some_held_out() {
        let [hasty, keeper, _, novice] = Teacher::all();
        let mut people = People::default();
        let teachers = [&novice; 10].into_iter().chain([&hasty, &keeper]);
        for (index, teacher) in (0..).zip(teachers) {
            people.add(teacher.record(&stackbout_bots::Fahey, index).unwrap(), index % 5 == 0);
        }
        people.choose_persons();
        let group = &people.groups[0];
        let parts = |person| {
            let games = |part| group.episodes(person, part).len();
            [Part::Learned, Part::HeldOut, Part::All].map(games)
        };
        let (largest, pooled) = (&group.persons[0], group.persons.last().unwrap());
        assert_eq!((largest.label.as_str(), parts(largest)), ("versus, player 1", [8, 2, 10]));
        assert_eq!((pooled.label.as_str(), parts(pooled)), ("versus, all of one game", [2; 3]));
    }
}
