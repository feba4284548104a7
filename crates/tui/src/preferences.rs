//! How a person likes the screen and the keys, as named text for flags and files.

use std::time::Duration;

use stackbout_engine::{Setting, parse, setting, word_enum};
use stackbout_input::Handling;

use crate::keys::{Action, Bindings};

word_enum! {
    /// How many colours the screen uses.
    pub(crate) enum Colours {
        Auto = "auto",
        True = "truecolor",
        Indexed = "256",
        None = "none",
    }
}

word_enum! {
    /// Whether the terminal reports that a key has come up.
    pub(crate) enum KeyReleases {
        /// Not until it has reported one.
        Auto = "auto",
        On = "on",
        Off = "off",
    }
}

word_enum! {
    /// The help that a player gets, of which the NES gave none.
    #[derive(Default)]
    pub(crate) enum Aids {
        None = "none",
        Ghost = "ghost",
        HardDrop = "hard-drop",
        #[default]
        Both = "both",
    }
}

impl Aids {
    pub(crate) fn has_ghost(self) -> bool {
        matches!(self, Self::Ghost | Self::Both)
    }

    pub(crate) fn has_hard_drop(self) -> bool {
        matches!(self, Self::HardDrop | Self::Both)
    }
}

/// Keys, handling and looks. Change them through [`Preferences::SETTINGS`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preferences {
    pub(crate) bindings: Bindings,
    pub(crate) handling: Handling,
    pub(crate) key_releases: KeyReleases,
    pub(crate) release_tip: bool,
    pub(crate) ghost: bool,
    pub(crate) classic_aids: Aids,
    pub(crate) bell: bool,
    pub(crate) pile_stats: bool,
    pub(crate) colours: Colours,
    pub(crate) colour_blind: bool,
    pub(crate) ascii: bool,
    pub(crate) fill_with: String,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            bindings: Bindings::default(),
            handling: Handling::default(),
            key_releases: KeyReleases::Auto,
            release_tip: true,
            ghost: true,
            classic_aids: Aids::None,
            bell: false,
            pile_stats: false,
            colours: Colours::Auto,
            colour_blind: false,
            ascii: false,
            fill_with: "dellacherie".to_owned(),
        }
    }
}

/// Milliseconds such as `116.5`, or frames at 60 a second such as `7f`, as other games show them.
fn handling_time(text: &str) -> Result<Duration, String> {
    let text = text.to_ascii_lowercase();
    let micros = match text.strip_suffix('f') {
        Some(frames) => parse::decimal(frames.trim_end()).map(|it| (it * 1000 + 30) / 60),
        None => parse::decimal(text.trim_end_matches("ms").trim_end()),
    };
    let remedy = "give milliseconds from 0 to 1000, such as 116.5, or frames, such as 7f";
    micros.filter(|it| *it <= 1_000_000).map(Duration::from_micros).ok_or_else(|| remedy.to_owned())
}

/// A row of the table for a time in [`Handling`].
macro_rules! millis {
    ($field:ident, $help:literal) => {
        Setting {
            key: stringify!($field),
            help: $help,
            get: |it| parse::show_decimal(it.handling.$field.as_micros() as u64),
            set: |it, text| handling_time(text).map(|time| it.handling.$field = time),
        }
    };
}

/// A row of the table for an action's keys.
macro_rules! keys {
    ($key:literal, $action:ident, $help:literal) => {
        Setting {
            key: $key,
            help: $help,
            get: |it| it.bindings.get(Action::$action),
            set: |it, text| it.bindings.set(Action::$action, text),
        }
    };
}

impl Preferences {
    /// Every preference by name. No rule has one of these names.
    pub const SETTINGS: &'static [Setting<Self>] = &[
        millis!(
            das,
            "Milliseconds before a held key starts to shift the piece again; or frames, such as 7f"
        ),
        millis!(arr, "Milliseconds between the shifts of a held key; 0 goes straight to the wall"),
        millis!(soft_drop, "Milliseconds for each row of a soft drop; 0 goes straight down"),
        setting!(
            key_releases,
            parse::word,
            "Whether the terminal reports key releases, which das and arr need: auto, on or off"
        ),
        setting!(
            release_tip,
            parse::switch,
            "Whether a result has yet to say which terminals report key releases: true or false"
        ),
        setting!(
            classic_aids,
            parse::word,
            "What the menu's Classic has that the NES had not: none, ghost, hard-drop or both"
        ),
        setting!(
            bell,
            parse::switch,
            "Whether to ring when a game starts or ends, or four garbage rows come: true or false"
        ),
        setting!(ghost, parse::switch, "Whether to show where the piece would land: true or false"),
        setting!(
            pile_stats,
            parse::switch,
            "Whether to show stack height, bumpiness and closed holes from the start: true or false"
        ),
        setting!(colours, parse::word, "auto (by NO_COLOR and COLORTERM), truecolor, 256 or none"),
        setting!(
            colour_blind,
            parse::switch,
            "Whether to use a colour-blind palette, with letters on the pieces: true or false"
        ),
        setting!(ascii, parse::switch, "Whether to draw with ASCII only: true or false"),
        setting!(
            fill_with,
            parse::word,
            "The server's bot that a room's host asks for with key_fill"
        ),
        keys!("key_left", Left, "Keys that move left: characters or names, with commas between"),
        keys!("key_right", Right, "Keys that move right"),
        keys!("key_soft_drop", SoftDrop, "Keys that make the piece fall faster"),
        keys!("key_hard_drop", HardDrop, "Keys that drop and lock the piece"),
        keys!("key_clockwise", Clockwise, "Keys that rotate clockwise"),
        keys!("key_anticlockwise", Anticlockwise, "Keys that rotate anticlockwise"),
        keys!("key_hold", Hold, "Keys that put the piece aside, where the rules have hold"),
        keys!("key_pause", Pause, "Keys that pause a local game, and resume it"),
        keys!(
            "key_stats",
            Stats,
            "Keys that show or hide stack height, bumpiness and closed holes"
        ),
        keys!("key_ready", Ready, "Keys that say you are ready for a match or a rematch"),
        keys!("key_fill", Fill, "Keys with which a room's host gives the empty seats to bots"),
        keys!("key_begin", Begin, "Keys with which a room's host starts with those who are there"),
        keys!("key_quit", Quit, "Keys that quit; Ctrl-C always does"),
        // Last, so that no other key setting takes a key that was chosen for it.
        keys!(
            "key_180",
            Rotate180,
            "Keys that rotate by 180 degrees, where the rules allow it; may be empty"
        ),
        keys!("key_restart", Restart, "Keys that start a local game again at once; may be empty"),
        keys!("key_chat", Chat, "Keys that begin a line of chat in a room; may be empty"),
        keys!(
            "key_room_menu",
            RoomMenu,
            "Keys that open a room's menu, to spectate, take a seat or act as its host; may be empty"
        ),
        keys!("key_review", Review, "Keys that review your mistakes after a game; may be empty"),
    ];
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Rules, Settings};

    use super::*;

    #[test]
    fn preferences_survive_being_written_out() {
        let apply = |it: Settings| it.apply(Preferences::default(), Preferences::SETTINGS).unwrap();
        let typed = [("arr", "0"), ("colours", "256"), ("key-hold", "tab,V"), ("ascii", "on")];
        let odd = apply(Settings::from_iter(typed));
        assert_eq!((odd.handling.arr, odd.colours), (Duration::ZERO, Colours::Indexed));
        assert_eq!(apply(Settings::of(&odd, Preferences::SETTINGS)), odd);
    }

    #[test]
    fn handling_is_typed_in_milliseconds_or_frames() {
        let micros = |text| handling_time(text).ok().map(|time| time.as_micros());
        let typed = ["0", "133", "116.5", "7f", "0.5 F", "16 ms", "1000"];
        assert_eq!(
            typed.map(micros),
            [0, 133_000, 116_500, 116_667, 8333, 16_000, 1_000_000].map(Some)
        );
        assert_eq!(["", "f", "-1", "1001", "61f", "1,5"].map(micros), [None; 6]);
    }

    #[test]
    fn every_action_has_a_setting_and_no_setting_has_the_name_of_a_rule() {
        let defaults = Settings::of(&Preferences::default(), Preferences::SETTINGS);
        assert_eq!(defaults.known_to(Rules::SETTINGS), Settings::default());
        for &action in Action::ALL {
            let row = (format!("key_{action}"), Bindings::default().get(action));
            assert!(defaults.0.contains(&row), "{row:?}");
        }
    }
}
