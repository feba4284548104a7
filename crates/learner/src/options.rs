use std::fmt;
use std::str::FromStr;

use stackbout_engine::word_enum;

word_enum! {
    /// A way to learn from recordings.
    #[non_exhaustive]
    pub enum Method {
        /// The patterns, features and SVMs of Zhang, Cai and Nebel (2010).
        Paper = "paper",
        /// Ranking SVMs on wider features, with a look at the next piece.
        Rank = "rank",
        /// The same, corrected by boosted trees.
        Boost = "boost",
    }
}

/// How to train.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    pub method: Method,
    /// For the paper's method: whether to rule out placements with a pattern that the teacher never made.
    pub filter: bool,
    /// How much of the play is kept back to measure the similarity on.
    pub held_out: Share,
    /// Decides which games are held out and which placements are sampled.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { method: Method::Rank, filter: false, held_out: Share::FIFTH, seed: 0 }
    }
}

/// A part of the decisions, from none to a half.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Share(f64);

impl Share {
    pub const NONE: Self = Self(0.0);
    pub(crate) const FIFTH: Self = Self(0.2);

    pub(crate) fn of(self, whole: usize) -> usize {
        (self.0 * whole as f64) as usize
    }
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().parse() {
            Ok(share @ 0.0..=0.5) => Ok(Self(share)),
            _ => Err("give a share from 0 to 0.5, such as 0.2"),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_leaves_at_least_half_to_learn_from() {
        assert_eq!(["0", " 0.2"].map(str::parse), [Ok(Share::NONE), Ok(Share::FIFTH)]);
        for text in ["-0.1", "0.51", "20", "nan", "a fifth"] {
            assert!(text.parse::<Share>().is_err(), "{text}");
        }
    }
}
