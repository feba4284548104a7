//! All that is learned, and its file.

use std::sync::{Arc, LazyLock};

use stackbout_engine::{Movement, Rules};
use stackbout_models as shipped;

use crate::inputs;
use crate::network::{Dense, FIRST, Network, Row};
use crate::policy::{self, Policy};
use crate::state::WIDTH;

/// It is followed by the first layer as `i16`, and the other layers and the policy as `f32`, all
/// little-endian.
const MAGIC: &[u8] = b"stackbout master 1\n";
const FIRST_BYTES: usize = inputs::CASES * size_of::<Row>();
const BYTES: usize = FIRST_BYTES + size_of::<Dense>() + 4 * policy::CASES;

/// The network and the policy for one kind of rules.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) network: Network,
    pub(crate) policy: Policy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is not a whole network of this version of `master`; train it again")]
pub struct NotAModel;

impl Model {
    /// The shipped model for these rules, if they are like those that it has learned.
    pub fn shipped(rules: &Rules) -> Option<Arc<Self>> {
        type Shipped = LazyLock<Option<Arc<Model>>>;
        static MODERN: Shipped = Shipped::new(|| Model::shared(shipped::MASTER_MODERN));
        static LEAGUE: Shipped = Shipped::new(|| Model::shared(shipped::MASTER_LEAGUE));
        let is_usual_board = rules.size.width() == WIDTH && rules.size.height() >= 16;
        if !is_usual_board || !rules.spins || rules.movement == Movement::Drops {
            return None;
        }
        if rules.all_spins { LEAGUE.clone() } else { MODERN.clone() }
    }

    fn shared(bytes: &[u8]) -> Option<Arc<Self>> {
        Self::from_bytes(bytes).ok().map(Arc::new)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NotAModel> {
        let body = bytes.strip_prefix(MAGIC).filter(|body| body.len() == BYTES).ok_or(NotAModel)?;
        let (first, reals) = body.split_at(FIRST_BYTES);
        let row = |row: &[[u8; 2]; FIRST]| Row(row.map(i16::from_le_bytes));
        let rows = first.as_chunks().0.as_chunks().0.iter().map(row).collect();
        let reals: Vec<_> = reals.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect();
        if !reals.iter().all(|real| real.is_finite()) {
            return Err(NotAModel);
        }
        let (dense, policy) = reals.split_at(reals.len() - policy::CASES);
        let dense = dense.as_chunks().0.try_into().map_err(|_| NotAModel)?;
        Ok(Self { network: Network::new(rows, dense), policy: Policy(policy.to_vec()) })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        bytes.extend(self.network.rows.iter().flat_map(|row| row.0).flat_map(i16::to_le_bytes));
        let reals = self.network.dense.as_flattened().iter().chain(&self.policy.0);
        bytes.extend(reals.flat_map(|real| real.to_le_bytes()));
        bytes
    }
}
