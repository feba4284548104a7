//! What a replay says that its player did, against which our playing of it is checked.

use serde::Deserialize;
use stackbout_engine::{Clear, Spin};

use super::options::Options;

pub(super) const REMEDY: &str = "it was changed, or played under options that are not followed";

#[derive(Default, Deserialize)]
pub(super) struct Totals {
    #[serde(rename = "piecesplaced")]
    pub(super) pieces: usize,
    pub(super) lines: usize,
    pub(super) holds: usize,
    /// Whether the last hold brought a piece that could not start. Only some files count it.
    #[serde(skip)]
    pub(super) lost_by_hold: bool,
    clears: Clears,
    pub(super) garbage: GarbageTotals,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Clears {
    singles: usize,
    doubles: usize,
    triples: usize,
    quads: usize,
    tspinsingles: usize,
    tspindoubles: usize,
    tspintriples: usize,
    allclear: usize,
}

#[derive(Default, Deserialize)]
pub(super) struct GarbageTotals {
    pub(super) attack: usize,
    pub(super) sent: usize,
    pub(super) cleared: usize,
}

impl Totals {
    pub(super) fn count(&mut self, clear: &Clear) {
        self.pieces += 1;
        self.lines += clear.rows;
        let clears = &mut self.clears;
        clears.allclear += usize::from(clear.perfect);
        match (clear.spin, clear.rows) {
            (Spin::None, 1) => clears.singles += 1,
            (Spin::None, 2) => clears.doubles += 1,
            (Spin::None, 3) => clears.triples += 1,
            (Spin::None, 4) => clears.quads += 1,
            (Spin::Full, 1) => clears.tspinsingles += 1,
            (Spin::Full, 2) => clears.tspindoubles += 1,
            (Spin::Full, 3) => clears.tspintriples += 1,
            // The other clears are minis, which the lines then count.
            _ => {}
        }
    }

    fn named(&self, options: &Options) -> Vec<(&'static str, usize)> {
        let (clears, garbage) = (&self.clears, &self.garbage);
        let mut named = vec![
            ("pieces", self.pieces),
            ("lines", self.lines),
            ("holds", self.holds),
            ("singles", clears.singles),
            ("doubles", clears.doubles),
            ("triples", clears.triples),
            ("quads", clears.quads),
            ("T-spin singles", clears.tspinsingles),
            ("T-spin doubles", clears.tspindoubles),
            ("T-spin triples", clears.tspintriples),
            ("perfect clears", clears.allclear),
        ];
        if options.garbage.is_some() {
            named.extend([("rows of attack", garbage.attack), ("rows sent", garbage.sent)]);
            named.push(("garbage rows cleared", garbage.cleared));
        }
        named
    }

    pub(super) fn check(&self, stated: &Self, options: &Options) -> Result<(), String> {
        for ((name, ours), (_, theirs)) in
            self.named(options).into_iter().zip(stated.named(options))
        {
            let lacks_last_hold = name == "holds" && self.lost_by_hold && ours - 1 == theirs;
            if ours != theirs && !lacks_last_hold {
                return Err(format!(
                    "its keys give {ours} {name}, but it states {theirs}; {REMEDY}"
                ));
            }
        }
        Ok(())
    }
}
