//! An imitator's model file. It has the container of every model, and one frame of a kind that the
//! other models do not have. Once released, the types in that frame never change.

use std::sync::Arc;

use bincode::{Decode, Encode};
use stackbout_engine::{Name, SettingError, Settings};
use stackbout_record::container::{ContainerError, MODEL, push_frame};

use crate::Model;
use crate::adjustments::Adjustments;
use crate::policy::Policy;
use crate::think_time::ThinkTime;

const IMITATOR: u16 = 6;

/// Why bytes are not a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    #[error(transparent)]
    Container(#[from] ContainerError),
    #[error("its rules are unknown to this stackbout, which may need an upgrade: {0}")]
    Rules(#[from] SettingError),
    #[error(
        "it is damaged (its weights do not fit together); restore it from a copy, or make it again"
    )]
    Impossible,
}

#[derive(Encode, Decode)]
struct ImitatorFrame {
    players: Vec<String>,
    rules: Vec<(String, String)>,
    decisions: u64,
    fingerprints: Vec<u64>,
    policy: Policy,
    adjustments: Adjustments,
    think_time: Option<ThinkTime>,
}

impl Model {
    /// Whether the bytes are a model that `imitate` wrote, as far as their first frame tells.
    pub fn recognises(bytes: &[u8]) -> bool {
        let first = MODEL.frames(bytes).ok().and_then(|mut frames| frames.next()?.ok());
        first.is_some_and(|frame| frame.kind == IMITATOR)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let frame = ImitatorFrame {
            players: self.players.iter().map(Name::to_string).collect(),
            rules: self.rules.settings().0,
            decisions: self.decisions,
            fingerprints: self.fingerprints.clone(),
            policy: (*self.policy).clone(),
            adjustments: self.adjustments,
            think_time: self.think_time.as_deref().cloned(),
        };
        let mut file = MODEL.begin();
        push_frame(&mut file, IMITATOR, &frame);
        file
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let mut stored = None;
        for frame in MODEL.frames(bytes)? {
            match frame? {
                frame if frame.kind == IMITATOR => stored = Some(frame.decode::<ImitatorFrame>()?),
                frame => frame.skip()?,
            }
        }
        let stored = stored.ok_or(ContainerError::CutShort(bytes.len()))?;
        let is_sound = stored.policy.network.is_sound()
            && stored.adjustments.0.iter().all(|it| it.abs() < 10.0)
            && stored.think_time.as_ref().is_none_or(ThinkTime::is_sound);
        if !is_sound {
            return Err(ModelError::Impossible);
        }
        Ok(Self {
            players: stored.players.iter().map(|name| Name::lossy(name)).collect(),
            rules: Settings(stored.rules).rules()?,
            decisions: stored.decisions,
            fingerprints: stored.fingerprints,
            policy: Arc::new(stored.policy),
            adjustments: stored.adjustments,
            think_time: stored.think_time.map(Arc::new),
        })
    }
}
