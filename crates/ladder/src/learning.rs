//! Learns a person's imitator from their latest rated matches.

use stackbout_imitate::{Corpus, Options, imitate};
use stackbout_record::Recording;

use crate::error::Result;
use crate::store::Learned;
use crate::{Account, Store};

/// Few enough that the imitator follows its teacher as they improve.
const RECENT_PLACEMENTS: u64 = 10_000;
const RECENT_MATCHES: u64 = 1000;

/// Learns the imitator that is most overdue, on rayon's current pool. Returns whether one was due.
pub(crate) fn learn_next(store: &Store, options: Options) -> Result<bool> {
    let Some((teacher, placements)) = store.next_teacher()? else { return Ok(false) };
    let corpus = corpus(store, &teacher)?;
    let learned = match imitate(&corpus, options, &|_, _| {}) {
        Ok(imitation) => {
            let placements = imitation.model.decisions();
            tracing::info!(
                "the imitator of {} has learned from {placements} placements",
                teacher.name
            );
            let similarity = imitation.held_out.map(|held_out| held_out.similarity);
            Some(Learned { model: imitation.model.to_bytes(), placements, similarity })
        }
        Err(error) => {
            tracing::warn!("the imitator of {} waits for more matches: {error}", teacher.name);
            None
        }
    };
    store.save_imitator(teacher.id, placements, learned).map(|()| true)
}

/// Only the teacher's own placements, since their opponents have agreed to nothing.
fn corpus(store: &Store, teacher: &Account) -> Result<Corpus> {
    let mut seats = store.recent_seats(teacher.id, RECENT_MATCHES)?;
    let mut placements = 0;
    seats.retain(|(_, _, pieces)| {
        placements += pieces;
        placements - pieces < RECENT_PLACEMENTS
    });
    let mut corpus = Corpus::new(Vec::new()).without_others();
    for (id, own_seat, _) in seats.into_iter().rev() {
        // The quota may just have dropped it.
        let bytes = store.recording(id).unwrap_or_default();
        if let Ok(recording) = Recording::from_bytes(&bytes) {
            corpus.add_seats(&recording, |seat| seat == own_seat);
        }
    }
    Ok(corpus)
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Rules;

    use super::*;
    use crate::store::tests::{duel, ladder_with};
    use crate::{Kind, LadderSettings};

    #[test]
    fn an_imitator_needs_consent_follows_its_teacher_and_goes_with_the_consent() {
        let (_dir, store) = ladder_with(LadderSettings::default());
        let [ada, bob] = ["ada", "bob"].map(|name| store.add(name, Kind::Person, None).unwrap().0);
        let play_enough = || {
            while store.player("ada").is_ok_and(|it| it.placements < it.placements_for_imitator) {
                store.record(&[duel(Rules::default(), [&ada, &bob])]).unwrap();
            }
        };
        let learn = || learn_next(&store, Options { practice: 500, ..Options::default() }).unwrap();
        play_enough();
        assert!(!learn());
        store.set_imitate(ada.id, true).unwrap();
        assert!(learn() && !learn());
        let player = store.player("ada").unwrap();
        assert_eq!(player.imitator.unwrap().placements, player.placements);
        let offered = store.opponents(None).unwrap().remove(0);
        assert_eq!((offered.kind, offered.rating), (Kind::Imitator, player.ratings[0].rating));

        play_enough();
        assert!(learn());
        store.rename(ada.id, "eve").unwrap();
        let imitator = store.account("eve (imitator)").unwrap();
        assert_eq!((imitator.version, imitator.owner.as_deref()), (2, Some("eve")));
        assert!(store.entry(&imitator).unwrap().bot().unwrap().has_pace());
        store.set_imitate(ada.id, false).unwrap();
        assert!(store.entry(&imitator).is_err() && store.opponents(None).unwrap().is_empty());
    }
}
