//! The payloads of a model's frames. Once released, these types never change: a new method, or
//! anything else that is new, gets a new kind of frame.

use std::sync::Arc;

use bincode::{Decode, Encode};
use stackbout_engine::{Name, Piece, Rules, SettingError, Settings, Size};
use stackbout_record::container::{ContainerError, Frame, MODEL, push_frame};

use self::ModelError::Impossible;
use crate::imitator::Policy;
use crate::paper::{Classifier, PackedInputs, Paper, Pattern, PatternSet, Svm};
use crate::rank::RankerFrame;
use crate::{Fingerprint, Imitator, Model, Source};

const HEADER: u16 = 1;
const PAPER: u16 = 2;
const RANKER: u16 = 3;
/// It comes before the policy, so that a file that is cut short cannot lose it unnoticed.
const ADJUSTMENT: u16 = 4;
/// Likewise. Only a model of the paper's method that ever holds has it.
const HOLDS: u16 = 5;

/// Why bytes are not a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    #[error(transparent)]
    Container(#[from] ContainerError),
    #[error("its rules are unknown to this stackbout, which may need an upgrade: {0}")]
    Rules(#[from] SettingError),
    #[error("it weighs a feature that is unknown to this stackbout, which may need an upgrade")]
    Feature,
    #[error("it is damaged ({0}); restore it from a copy, or train it again")]
    Impossible(&'static str),
}

#[derive(Encode, Decode)]
struct HeaderFrame {
    width: u8,
    /// Each once, since most games share theirs.
    rules: Vec<Vec<(String, String)>>,
    sources: Vec<StoredSource>,
}

#[derive(Encode, Decode)]
struct StoredSource {
    name: String,
    player: String,
    /// An index into [`HeaderFrame::rules`].
    rules: u64,
    decisions: u64,
    fingerprint: u64,
}

#[derive(Encode, Decode)]
struct PaperFrame {
    reads_preview: bool,
    /// By [`Piece::index`].
    classifiers: [Option<StoredClassifier>; 7],
}

#[derive(Encode, Decode)]
struct StoredClassifier {
    /// The patterns that the filter allows, a bit for each.
    filter: Option<[u64; 16]>,
    patterns: Vec<u16>,
    gamma: f32,
    /// PackedInputs and weight. As a number of varying length, the inputs would take a byte more.
    support: Vec<([u8; 8], f32)>,
}

impl Model {
    /// Whether the bytes begin as a model does.
    pub fn recognises(bytes: &[u8]) -> bool {
        MODEL.recognises(bytes)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = MODEL.begin();
        push_frame(&mut file, HEADER, &HeaderFrame::of(self));
        if let Some(adjustment) = &self.imitator.adjustment {
            let named: Vec<_> =
                adjustment.iter().map(|(feature, weight)| (feature.word(), weight)).collect();
            push_frame(&mut file, ADJUSTMENT, &named);
        }
        match &*self.imitator.policy {
            Policy::Paper(paper) => {
                if paper.holds.as_flattened().contains(&true) {
                    push_frame(&mut file, HOLDS, &paper.holds);
                }
                push_frame(&mut file, PAPER, &PaperFrame::of(paper));
            }
            Policy::Ranker(ranker) => push_frame(&mut file, RANKER, &RankerFrame::of(ranker)),
        }
        file
    }

    /// Reads a model file, which must be whole.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let (mut header, mut adjustment, mut policy) = (None, None, None);
        let mut holds = Default::default();
        for frame in MODEL.frames(bytes)? {
            let frame: Frame = frame?;
            match (frame.kind, &header, &policy) {
                (HEADER, None, _) => header = Some(frame.decode::<HeaderFrame>()?.restore()?),
                (ADJUSTMENT, Some(_), None) => {
                    let named = frame.decode::<Vec<(String, f32)>>()?.into_iter();
                    let weights: Option<_> =
                        named.map(|(name, weight)| Some((name.parse().ok()?, weight))).collect();
                    adjustment = Some(weights.ok_or(ModelError::Feature)?);
                }
                (HOLDS, Some(_), None) => holds = frame.decode()?,
                (PAPER, Some(_), None) => {
                    let paper = frame.decode::<PaperFrame>()?.restore(holds)?;
                    policy = Some(Policy::Paper(paper.into()));
                }
                (RANKER, Some(_), None) => {
                    let ranker = frame.decode::<RankerFrame>()?.restore();
                    let ranker = ranker.ok_or(Impossible("its weights do not fit together"))?;
                    policy = Some(Policy::Ranker(ranker.into()));
                }
                (HEADER | HOLDS | ADJUSTMENT | PAPER | RANKER, ..) => {
                    return Err(Impossible("its parts are out of order"));
                }
                _ => frame.skip()?,
            }
        }
        let ((width, sources), policy) =
            header.zip(policy).ok_or(ContainerError::CutShort(bytes.len()))?;
        if !Piece::ALL.into_iter().any(|piece| policy.knows(piece)) {
            return Err(Impossible("it knows no piece"));
        }
        Ok(Self { sources, imitator: Imitator { width, policy: Arc::new(policy), adjustment } })
    }
}

impl HeaderFrame {
    fn of(model: &Model) -> Self {
        let mut rules: Vec<Rules> = Vec::new();
        let store = |source: &Source| {
            let index = rules.iter().position(|it| *it == source.rules).unwrap_or_else(|| {
                rules.push(source.rules);
                rules.len() - 1
            });
            StoredSource {
                name: source.name.to_string(),
                player: source.player.to_string(),
                rules: index as u64,
                decisions: source.decisions,
                fingerprint: source.fingerprint.0,
            }
        };
        let sources = model.sources.iter().map(store).collect();
        let rules = rules.iter().map(|rules| rules.settings().0).collect();
        Self { width: model.imitator.width as u8, rules, sources }
    }

    fn restore(self) -> Result<(usize, Vec<Source>), ModelError> {
        let width = usize::from(self.width);
        if !(Size::MIN_WIDTH..=Size::MAX_WIDTH).contains(&width) {
            return Err(Impossible("no board has its width"));
        }
        let rules = self.rules.into_iter().map(|settings| Settings(settings).rules());
        let rules: Vec<Rules> = rules.collect::<Result<_, _>>()?;
        let restore = |stored: StoredSource| {
            Some(Source {
                name: Name::lossy(&stored.name),
                player: Name::lossy(&stored.player),
                rules: *rules.get(usize::try_from(stored.rules).ok()?)?,
                decisions: stored.decisions,
                fingerprint: Fingerprint(stored.fingerprint),
            })
        };
        let sources: Option<_> = self.sources.into_iter().map(restore).collect();
        Ok((width, sources.ok_or(Impossible("a game has no rules"))?))
    }
}

impl PaperFrame {
    fn of(paper: &Paper) -> Self {
        let classifiers = paper
            .classifiers
            .each_ref()
            .map(|classifier| classifier.as_ref().map(StoredClassifier::of));
        Self { reads_preview: paper.reads_preview, classifiers }
    }

    fn restore(self, holds: [[bool; 7]; 7]) -> Result<Paper, ModelError> {
        let mut paper =
            Paper { reads_preview: self.reads_preview, holds, classifiers: Default::default() };
        for (classifier, stored) in paper.classifiers.iter_mut().zip(self.classifiers) {
            *classifier = stored.map(StoredClassifier::restore).transpose()?;
        }
        Ok(paper)
    }
}

impl StoredClassifier {
    fn of(classifier: &Classifier) -> Self {
        let store = |&(inputs, weight): &(PackedInputs, f32)| (inputs.bits().to_le_bytes(), weight);
        Self {
            filter: classifier.filter.map(|allowed| allowed.0),
            patterns: classifier.patterns.iter().map(|pattern| pattern.code()).collect(),
            gamma: classifier.svm.gamma,
            support: classifier.svm.support.iter().map(store).collect(),
        }
    }

    fn restore(self) -> Result<Classifier, ModelError> {
        let patterns: Option<Vec<_>> = self.patterns.into_iter().map(Pattern::from_code).collect();
        let patterns = patterns.and_then(|patterns| patterns.try_into().ok());
        let restore =
            |(bits, weight)| Some((PackedInputs::from_bits(u64::from_le_bytes(bits))?, weight));
        let support: Option<_> = self.support.into_iter().map(restore).collect();
        let support = support.ok_or(Impossible("a support vector has impossible inputs"))?;
        Ok(Classifier {
            filter: self.filter.map(PatternSet),
            patterns: patterns.ok_or(Impossible("a piece lacks 20 valid patterns"))?,
            svm: Svm::new(self.gamma, support).ok_or(Impossible("a number is out of range"))?,
        })
    }
}

#[cfg(test)]
mod tests;
