use std::ops::Index;

use stackbout_engine::{Clear, Game, Piece, Rules, Spin};

use crate::{Feature, FeatureSet};

/// What each [`Feature`] is worth. As a [`Bot`](crate::Bot), it makes the straight drop with the
/// highest weighted sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    values: [f32; Feature::COUNT],
    /// Those that weigh anything. The kernel measures no others.
    features: FeatureSet,
}

impl Weights {
    /// No weight is larger, so that no sum overflows.
    pub const LIMIT: f32 = 1e15;

    /// Pierre Dellacherie's, set by hand (2003).
    pub const DELLACHERIE: Self = Self::first(&[-1.0, 1.0, -1.0, -1.0, -4.0, -1.0]);
    /// Thiery and Scherrer's (2009).
    pub const BCTS: Self = Self::first(&[
        -12.629, 6.601974, -9.215815, -19.77356, -13.08335, -10.48747, -1.611863, -24.04087,
    ]);
    /// Gabillon, Ghavamzadeh and Scherrer's (2013), learned on 10x10. Holes do weigh positively.
    pub const DT_10: Self =
        Self::first(&[-2.18, 2.42, -2.17, -3.31, 0.95, -2.22, -0.81, -9.65, 1.27]);
    /// The same authors', learned on 10x20.
    pub const DT_20: Self =
        Self::first(&[-2.68, 1.38, -2.41, -6.32, 2.03, -2.71, -0.43, -9.48, 0.89]);

    const fn first(weights: &[f32]) -> Self {
        let mut values = [0.0; Feature::COUNT];
        values.split_at_mut(weights.len()).0.copy_from_slice(weights);
        Self { values, features: FeatureSet::run(Feature::ALL[0], Feature::ALL[weights.len() - 1]) }
    }

    #[inline(always)]
    pub fn features(&self) -> FeatureSet {
        self.features
    }

    pub fn iter(&self) -> impl Iterator<Item = (Feature, f32)> {
        self.features.iter().map(|feature| (feature, self[feature]))
    }

    /// What the features of [`FeatureSet::STREAK`] add for a clear by this piece.
    #[inline]
    pub(crate) fn bonus(&self, rules: &Rules, game: &Game, piece: Piece, mut clear: Clear) -> f32 {
        // It has a feature of its own.
        clear.perfect = false;
        let breaks = clear.rows > 0 && game.streak.back_to_back && !clear.back_to_back;
        let wastes = piece == Piece::T && (clear.rows == 0 || clear.spin != Spin::Full);
        self[Feature::Attack] * rules.attack_table.rows(&clear) as f32
            + self[Feature::BrokenChain] * f32::from(breaks)
            + self[Feature::WastedT] * f32::from(wastes)
    }

    /// The same for straight drops, in a form for the kernel: weights by the size of the clear,
    /// and a part that all drops share.
    pub(crate) fn for_drops(&self, rules: &Rules, game: &Game, piece: Piece) -> (Self, f32) {
        let bonus = |rows| {
            let mut clear = game.streak.clear(rows, Spin::None, false);
            if !clear.is_difficult() {
                clear.broken_chain = game.counters.back_to_backs.into();
            }
            self.bonus(rules, game, piece, clear)
        };
        let (mut weights, shared) = (*self, bonus(0));
        for (rows, size) in
            (1..).zip([Feature::Single, Feature::Double, Feature::Triple, Feature::Quad])
        {
            weights.values[size as usize] += bonus(rows) - shared;
            weights.features = weights.features.with(size);
        }
        (weights, shared)
    }
}

/// A later weight replaces an earlier. One beyond [`Weights::LIMIT`] is cut to it.
impl FromIterator<(Feature, f32)> for Weights {
    fn from_iter<I: IntoIterator<Item = (Feature, f32)>>(weights: I) -> Self {
        let mut values = [0.0; Feature::COUNT];
        for (feature, weight) in weights.into_iter().filter(|(_, weight)| !weight.is_nan()) {
            values[feature as usize] = weight.clamp(-Self::LIMIT, Self::LIMIT);
        }
        let features =
            Feature::ALL.iter().copied().filter(|it| values[*it as usize] != 0.0).collect();
        Self { values, features }
    }
}

impl Index<Feature> for Weights {
    type Output = f32;

    #[inline(always)]
    fn index(&self, feature: Feature) -> &f32 {
        &self.values[feature as usize]
    }
}
