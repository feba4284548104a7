//! Matches among hosted bots. They play while a rating is uncertain, and otherwise once a day.

use std::collections::HashMap;
use std::time::Duration;

use stackbout_arena::{Entrant, MatchConfig, Recorded, play_one};
use stackbout_bots::{Bot, BotError};
use stackbout_engine::Rules;

use crate::house::House;
use crate::key::random;
use crate::pairing::Recent;
use crate::store::Hosted;
use crate::{AccountId, MatchResult, Placing, Store};

const DAY: i64 = 86_400;
/// A rating with a deviation below this needs no more matches.
const SETTLED: f64 = 70.0;
/// A bot that wins or loses every match never settles, so a version gets at most this many.
const MOST_MATCHES: u32 = 60;
/// Besides the server's own rules, those that visitors have played by in the last week.
const TABLES: usize = 4;
/// How long a version that could not play is left out, in seconds.
const FAILURE_PAUSE: i64 = 3600;

/// What has happened to one version in one table since the server started.
#[derive(Default)]
struct Notes {
    matches: u32,
    recent: Recent,
    failed: Option<i64>,
}

/// Chooses the matches of one table. No I/O and no clock.
#[derive(Default)]
struct Schedule(HashMap<AccountId, (u32, Notes)>);

impl Schedule {
    fn notes(&mut self, hosted: &Hosted) -> &mut Notes {
        let (version, notes) = self.0.entry(hosted.account.id).or_default();
        if std::mem::replace(version, hosted.account.version) != hosted.account.version {
            *notes = Notes::default();
        }
        notes
    }

    /// The most uncertain of those that need a match, and its nearest opponent.
    fn next(&mut self, mut hosted: Vec<Hosted>, now: i64) -> Option<[Hosted; 2]> {
        hosted
            .retain(|it| self.notes(it).failed.is_none_or(|failed| now - failed >= FAILURE_PAUSE));
        let mut needs_match = |it: &&Hosted| {
            now - it.played >= DAY
                || (it.rating.deviation > SETTLED && self.notes(it).matches < MOST_MATCHES)
        };
        let needy = hosted.iter().filter(&mut needs_match);
        let first = needy.max_by(|a, b| a.rating.deviation.total_cmp(&b.rating.deviation))?;
        let recent = &self.notes(first).recent;
        // An opponent whose own rating is sure tells more.
        let cost = |it: &Hosted| {
            (it.rating.rating - first.rating.rating).abs()
                + it.rating.deviation
                + recent.cost(it.account.id)
        };
        let others = hosted.iter().filter(|it| it.account.household != first.account.household);
        let second = others.min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        Some([first.clone(), second.clone()])
    }

    fn count(&mut self, players: &[Hosted; 2]) {
        for player in players {
            let notes = self.notes(player);
            notes.matches += 1;
            notes.recent.push(players.iter().map(|it| it.account.id).collect());
        }
    }
}

pub(crate) struct BackgroundMatches {
    store: Store,
    house: House,
    /// For programs.
    turn_time: Duration,
    /// By rules.
    schedules: HashMap<String, Schedule>,
}

impl BackgroundMatches {
    pub(crate) fn new(store: Store, house: House, turn_time: Duration) -> Self {
        Self { store, house, turn_time, schedules: HashMap::new() }
    }

    /// Plays the match that is most needed, if any is.
    pub(crate) fn play_one(&mut self, now: i64) -> anyhow::Result<Option<MatchResult>> {
        for rules in self.store.rules_in_use(now - 7 * DAY, TABLES)? {
            let table = rules.to_string();
            let hosted = self.store.hosted(&table)?;
            let schedule = self.schedules.entry(table).or_default();
            let Some(players) = schedule.next(hosted, now) else { continue };
            let mut bots = Vec::new();
            for player in &players {
                let bot = self.house.bot(&player.account, rules);
                // A program that does not start has lost nothing, and its author should hear of it.
                let started = bot.and_then(|bot| Ok((bot.entrant(), bot.launch()?)));
                bots.push(started.map_err(|error| {
                    schedule.notes(player).failed = Some(now);
                    anyhow::anyhow!("{} is left out for an hour: {error}", player.account.name)
                })?);
            }
            schedule.count(&players);
            return self.play(rules, &players, bots).map(Some);
        }
        Ok(None)
    }

    fn play(
        &self,
        rules: Rules,
        players: &[Hosted; 2],
        bots: Vec<(Entrant, Box<dyn Bot>)>,
    ) -> anyhow::Result<MatchResult> {
        let turn_time = Some(self.turn_time);
        let config = MatchConfig { turn_time, ..MatchConfig::new(rules, random()? >> 11) };
        let bots = bots.into_iter().map(|(entrant, bot)| (entrant.name, entrant.kind, bot));
        let ended = play_one(bots.collect(), &config)?;
        for forfeit in ended.forfeits {
            match forfeit.cause {
                cause @ (BotError::Host(_) | BotError::Unsuited(_)) => return Err(cause.into()),
                cause => {
                    tracing::debug!("{} forfeits: {cause}", players[forfeit.seat].account.name)
                }
            }
        }
        let seats = players.iter().zip(&ended.games);
        let seats = seats.map(|(it, game)| Placing::new(it.account.id, it.account.version, game));
        let recording = ended.recording.and_then(Recorded::into_bytes);
        let mut result = MatchResult::new(rules, seats.collect(), recording)?;
        result.is_background = true;
        Ok(result)
    }
}

/// How long to rest after so much work, to use only this share of a core.
pub(crate) fn rest_after(work: Duration, percent: u32) -> Duration {
    work * (100 - percent.clamp(1, 100)) / percent.clamp(1, 100)
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU64;

    use super::*;
    use crate::LadderSettings;
    use crate::store::now;
    use crate::store::tests::ladder_with;

    #[test]
    fn hosted_bots_play_until_they_are_placed_and_again_for_a_new_version_or_day() {
        let (_dir, store) = ladder_with(LadderSettings::default());
        let mut rules = Rules::default();
        rules.max_pieces = NonZeroU64::new(40);
        store.set_default_rules(&rules).unwrap();
        let (owner, _) = store.add("ada", crate::Kind::Person, None).unwrap();
        store.enter("good", "bcts", None).unwrap();
        for name in ["bad", "worse"] {
            store.enter(name, "random", Some(owner.id)).unwrap();
        }
        let mut background = BackgroundMatches::new(
            store.clone(),
            House::new(store.clone(), Default::default(), &[]),
            Duration::from_secs(9),
        );
        let mut play_all = || {
            let mut played = 0;
            while let Some(result) = background.play_one(now()).unwrap() {
                let info = store.record(&[result]).unwrap().remove(0);
                assert!(info.recorded && info.standings.iter().any(|it| it.name == "good"));
                played += 1;
            }
            played
        };
        assert_eq!(play_all(), 2 * MOST_MATCHES);
        assert_eq!(store.standings(None, 0, 1).unwrap().standings[0].name, "good");
        store.enter("bad", "random", None).unwrap();
        assert_eq!(play_all(), MOST_MATCHES);
        assert!(background.play_one(now() + DAY).unwrap().is_some());
    }

    #[test]
    fn a_quarter_of_a_core_is_three_seconds_of_rest_for_one_of_work() {
        let second = Duration::from_secs(1);
        assert_eq!([25, 100].map(|share| rest_after(second, share).as_secs()), [3, 0]);
    }
}
