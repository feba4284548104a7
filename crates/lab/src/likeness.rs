//! How like their teachers the bots of `imitate` play.

mod bars;
mod bots;
mod classifier;
mod games;
mod people;
mod person;
mod report;
mod scripts;
mod teacher;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use stackbout_engine::Preset;
use stackbout_imitate::{ENOUGH, Options};
use stackbout_record::count;

use self::people::People;
pub use self::teacher::Teacher;
use crate::{Checkpoint, Findings, Study};

const PRESETS: [Preset; 2] = [Preset::Versus, Preset::League];

#[derive(Serialize)]
pub struct Likeness {
    seed: u64,
    quick: bool,
    plan: Plan,
    people: People,
}

/// How much is measured.
#[derive(Clone, Copy, Serialize)]
struct Plan {
    /// For a bot's figures.
    games: u64,
    /// Against a teacher or its rival.
    duels: u64,
    /// The duels between two imitators.
    sparring: u64,
    /// For the figures of a person's imitator.
    placements: u64,
}

impl Likeness {
    /// Reads the people's games behind `human`.
    pub fn new(seed: u64, quick: bool, human: &[PathBuf]) -> Result<Self> {
        let plan = match quick {
            true => Plan { games: 4, duels: 4, sparring: 2, placements: 800 },
            false => Plan { games: 120, duels: 200, sparring: 80, placements: 15_000 },
        };
        let people = People::read(human, if quick { 15 } else { usize::MAX })?;
        Ok(Self { seed, quick, plan, people })
    }

    fn options(&self) -> Options {
        let usual = Options { seed: self.seed, ..Options::default() };
        if self.quick { Options { practice: 2400, ..usual } } else { usual }
    }

    fn teachers(&self) -> Vec<Teacher> {
        let is_studied = |teacher: &Teacher| !self.quick || teacher.name == "well-keeper";
        Teacher::all().into_iter().filter(is_studied).collect()
    }

    fn notes(&self) -> Vec<String> {
        let threads = count(rayon::current_num_threads(), "thread");
        let mut notes = vec![format!(
            "In this study the figures themselves decide a claim, not their intervals. Learning was timed on {threads}."
        )];
        for group in &self.people.groups {
            let whole = group.persons.iter().filter(|person| !person.is_split);
            let labels: Vec<_> = whole.map(|person| person.label.as_str()).collect();
            if !labels.is_empty() {
                let labels = labels.join("; ");
                notes.push(format!(
                    "Compared with the games learned from, which are too few to hold any out: {labels}."
                ));
            }
        }
        let small = self.people.groups.iter().filter(|group| group.persons.is_empty()).count();
        if small > 0 {
            let sets = count(small, "set");
            notes.push(format!("Under {sets} of rules nobody has {ENOUGH} placements to study."));
        }
        if self.people.damaged > 0 {
            let files = count(self.people.damaged, "file");
            notes.push(format!("{files} could not be read; `stackbout verify PATH` says why."));
        }
        notes
    }
}

impl Study for Likeness {
    fn parts(&self) -> u64 {
        let persons: usize = self.people.groups.iter().map(|group| group.persons.len()).sum();
        (2 * self.teachers().len() + PRESETS.len() + persons) as u64
    }

    /// One part runs at a time, on all threads, so that its times are those of `imitate`.
    fn run(&self, checkpoint: &Checkpoint) -> Result<Findings> {
        let (mut bots, mut opponents, mut people) = (Vec::new(), Vec::new(), Vec::new());
        for teacher @ Teacher { name, .. } in &self.teachers() {
            let taught = checkpoint.try_part(name.to_string(), || self.taught(teacher))?;
            let little = || self.taught_little(teacher);
            bots.push((*name, taught, checkpoint.try_part(format!("{name}, few"), little)?));
        }
        for preset in PRESETS {
            let name = format!("opponents, {preset}");
            opponents.push((preset, checkpoint.try_part(name, || self.opponents(preset))?));
        }
        for group in &self.people.groups {
            let compared = (group.persons.iter())
                .map(|it| checkpoint.try_part(it.label.clone(), || self.compare(group, it)));
            people.push((group, compared.collect::<Result<_>>()?));
        }
        let mut found = Findings { notes: self.notes(), ..Findings::default() };
        report::bots(&mut found, &bots);
        report::opponents(&mut found, &opponents);
        report::people(&mut found, &people);
        found.picture = report::picture(&found)?;
        Ok(found)
    }
}
