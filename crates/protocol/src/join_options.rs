use serde::Deserialize;
use stackbout_engine::{Rules, Settings};

use crate::request::null_as_false;
use crate::{AccountKey, Code, Encoding, Pairs, Refusal};

/// What `join` has gained since [`Join`](crate::Join) was released. In JSON these are more keys of
/// the same object.
///
/// ```
/// use stackbout_protocol::{Join, JoinOptions, Request};
///
/// let mut options = JoinOptions::current();
/// options.all_moves = true;
/// let request = Request::JoinWith { join: Join::named("ada").into(), options };
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct JoinOptions {
    /// The latest [`Rules::REVISION`] that the client can follow. With none, any rules will do.
    pub rules_revision: Option<u32>,
    /// Each turn lists every legal placement.
    #[serde(deserialize_with = "null_as_false")]
    pub all_moves: bool,
    /// The client gets [`Lobby`](crate::Lobby) and [`Chat`](crate::Chat) messages.
    #[serde(deserialize_with = "null_as_false")]
    pub lobby: bool,
    /// The client gets the other players' [`FallingPiece`](crate::FallingPiece)s.
    #[serde(deserialize_with = "null_as_false")]
    pub falling: bool,
    /// The client plays under this account's name.
    pub key: Option<AccountKey>,
    /// The ladder finds the client's matches. It needs a `key`.
    #[serde(deserialize_with = "null_as_false")]
    pub rated: bool,
    /// Each rated match is against this hosted bot, or this person's imitator.
    pub challenge: Option<String>,
    /// Lets a client send the `key` where others could read it. The server is not told.
    #[serde(skip)]
    pub key_in_clear: bool,
}

impl JoinOptions {
    /// For a client that follows the rules with this release's engine.
    pub fn current() -> Self {
        Self { rules_revision: Some(Rules::REVISION), ..Self::default() }
    }

    /// What a `join` without options means. A bincode client that sends none has the first
    /// release's engine, which would pass over a rule that it does not know.
    pub fn implied_by(encoding: Encoding) -> Self {
        Self { rules_revision: (encoding == Encoding::Bincode).then_some(1), ..Self::default() }
    }

    /// A challenge is rated too.
    pub fn is_rated(&self) -> bool {
        self.rated || self.challenge.is_some()
    }

    /// Refuses rules that the client cannot follow.
    pub fn admit(&self, rules: &Rules) -> Result<(), Refusal> {
        match self.rules_revision.and_then(|revision| rules.first_unknown_to(revision)) {
            None => Ok(()),
            Some((key, value)) => Err(Refusal::new(
                Code::Version,
                format!(
                    "this room plays with `{key}` set to {value}, which your program does not \
                     know; update it, or join another room"
                ),
            )),
        }
    }

    /// As named text, so that a further option needs no new kind of message.
    pub(crate) fn pairs(&self) -> Pairs {
        let revision = self.rules_revision.map(|it| ("rules_revision", it.to_string()));
        let switches =
            [("all_moves", self.all_moves), ("lobby", self.lobby), ("falling", self.falling)];
        let switches = switches.map(|(key, is_on)| (key, is_on.to_string()));
        let ladder = [
            self.key.as_ref().map(|key| ("key", key.expose().to_owned())),
            self.rated.then(|| ("rated", "true".to_owned())),
            self.challenge.clone().map(|name| ("challenge", name)),
        ];
        revision
            .into_iter()
            .chain(switches)
            .chain(ladder.into_iter().flatten())
            .collect::<Settings>()
            .into()
    }

    /// An option from a later release is ignored, as an unknown JSON key is.
    pub(crate) fn from_pairs(pairs: &Pairs) -> Self {
        Self {
            rules_revision: pairs.get("rules_revision").and_then(|text| text.parse().ok()),
            all_moves: pairs.get("all_moves") == Some("true"),
            lobby: pairs.get("lobby") == Some("true"),
            falling: pairs.get("falling") == Some("true"),
            key: pairs.get("key").map(AccountKey::new),
            rated: pairs.get("rated") == Some("true"),
            challenge: pairs.get("challenge").map(str::to_owned),
            key_in_clear: false,
        }
    }
}
