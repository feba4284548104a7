use bincode::{Decode, Encode};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use stackbout_engine::{Rules, SettingError, Settings};

/// Named settings in a message, so that a new rule needs no new kind of message. In JSON it is an
/// object, whose numbers and switches are not quoted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Pairs(Vec<(String, String)>);

impl Pairs {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|pair| pair.0 == key).map(|pair| pair.1.as_str())
    }

    pub fn settings(&self) -> Settings {
        Settings(self.0.clone())
    }

    /// These settings as rules. One that this release does not know is refused by name.
    pub fn rules(&self) -> Result<Rules, SettingError> {
        self.settings().rules()
    }
}

impl From<Settings> for Pairs {
    fn from(settings: Settings) -> Self {
        Self(settings.0)
    }
}

impl Serialize for Pairs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, text)| match text.parse() {
            Ok(value @ (Value::Number(_) | Value::Bool(_))) => (key, value),
            _ => (key, text.as_str().into()),
        }))
    }
}

impl<'de> Deserialize<'de> for Pairs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pair = |(key, value)| match value {
            Value::Null => None,
            Value::String(text) => Some((key, text)),
            other => Some((key, other.to_string())),
        };
        Ok(Self(serde_json::Map::deserialize(deserializer)?.into_iter().filter_map(pair).collect()))
    }
}
