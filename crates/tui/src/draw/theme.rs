//! Colours and characters, for what the terminal can show and the person can tell apart.

use std::cell::RefCell;
use std::collections::BTreeMap;

use ratatui::style::{Color, Modifier, Style};
use stackbout_engine::{Piece, Tile};

use super::text;
use crate::keys::{Action, Bindings, Key};
use crate::preferences::{Colours, Preferences};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rgb(u32);

impl Rgb {
    pub(super) const SCREEN: Self = Self(0x12131a);
    pub(super) const PANEL: Self = Self(0x262a3a);
    /// The two shades of an empty board, column by column.
    pub(super) const WELL: [Self; 2] = [Self(0x07080c), Self(0x0f1118)];
    const GARBAGE: Self = Self(0x7b8090);
    pub(super) const MARKED: Self = Self(0xf4f6ff);
    /// In the order of [`Piece::ALL`].
    const PIECES: [u32; 7] = [0x2fc6e8, 0xf5d033, 0xb062e8, 0x5fd04a, 0xf0505a, 0x4a78f0, 0xf5922e];
    /// Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
    const SAFE: [u32; 7] = [0x56b4e9, 0xf0e442, 0xcc79a7, 0x009e73, 0xd55e00, 0x0072b2, 0xe69f00];

    fn channels(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }

    /// This colour at a part of its brightness.
    pub(super) fn dimmed(self, percent: u32) -> Self {
        Self(
            self.channels().iter().fold(0, |rgb, it| (rgb << 8) | (u32::from(*it) * percent / 100)),
        )
    }

    /// The nearest of xterm's 6x6x6 colours and 24 greys.
    fn index(self) -> u8 {
        thread_local! {
            /// A search for each cell would take most of a frame's time, and the colours are few.
            static FOUND: RefCell<BTreeMap<u32, u8>> = RefCell::default();
        }
        let [red, green, blue] = self.channels();
        let search = || anstyle_lossy::rgb_to_xterm(anstyle::RgbColor(red, green, blue)).index();
        FOUND.with_borrow_mut(|found| *found.entry(self.0).or_insert_with(search))
    }
}

/// What a text or a line is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Faint,
    Strong,
    Accent,
    Good,
    Danger,
    Wall,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Theme {
    /// Never `Auto`.
    colours: Colours,
    colour_blind: bool,
    pub(super) ascii: bool,
}

impl Theme {
    /// `variable` looks into the environment.
    pub(crate) fn new(
        preferences: &Preferences,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let colours = match (preferences.colours, variable("COLORTERM").as_deref()) {
            (Colours::Auto, _) if variable("NO_COLOR").is_some() => Colours::None,
            (Colours::Auto, Some("truecolor" | "24bit")) => Colours::True,
            (Colours::Auto, _) => Colours::Indexed,
            (chosen, _) => chosen,
        };
        Self { colours, colour_blind: preferences.colour_blind, ascii: preferences.ascii }
    }

    pub(super) fn has_colour(&self) -> bool {
        self.colours != Colours::None
    }

    /// Whether pieces carry their letters, because colour alone does not tell them apart.
    pub(super) fn has_letters(&self) -> bool {
        self.colour_blind || !self.has_colour()
    }

    /// Whether boards can be drawn in plain blocks, at any scale.
    pub(super) fn is_solid(&self) -> bool {
        !self.has_letters() && !self.ascii
    }

    pub(super) fn colour(&self, rgb: Rgb) -> Color {
        let [red, green, blue] = rgb.channels();
        match self.colours {
            Colours::True => Color::Rgb(red, green, blue),
            Colours::Auto | Colours::Indexed => Color::Indexed(rgb.index()),
            Colours::None => Color::Reset,
        }
    }

    pub(super) fn paint(&self, foreground: Rgb, background: Rgb) -> Style {
        Style::new().fg(self.colour(foreground)).bg(self.colour(background))
    }

    pub(super) fn tile(&self, tile: Tile) -> Rgb {
        let palette = if self.colour_blind { Rgb::SAFE } else { Rgb::PIECES };
        match tile {
            Tile::Piece(piece) => Rgb(palette[piece.index()]),
            Tile::Garbage => Rgb::GARBAGE,
        }
    }

    /// A style that leaves the background as it is.
    pub(super) fn style(&self, tone: Tone) -> Style {
        let like = |piece| self.tile(Tile::Piece(piece));
        let (foreground, modifier) = match tone {
            Tone::Plain => (Rgb(0xc8ccda), Modifier::empty()),
            Tone::Faint => (Rgb(0x8a90a6), Modifier::empty()),
            Tone::Wall => (Rgb(0x454b66), Modifier::empty()),
            Tone::Strong => (Rgb(0xffffff), Modifier::BOLD),
            Tone::Accent => (like(Piece::O), Modifier::BOLD),
            Tone::Good => (like(Piece::S), Modifier::empty()),
            Tone::Danger => (like(Piece::Z), Modifier::BOLD),
        };
        Style::new().fg(self.colour(foreground)).add_modifier(modifier)
    }

    pub(crate) fn either<T>(&self, unicode: T, ascii: T) -> T {
        if self.ascii { ascii } else { unicode }
    }

    pub(crate) fn key(&self, key: Key) -> String {
        self.either(key.arrow(), None).map_or_else(|| key.to_string(), str::to_owned)
    }

    /// The first key of each action, such as `←/→`.
    pub(crate) fn keys(&self, bindings: &Bindings, actions: &[Action]) -> String {
        let keys = actions.iter().filter_map(|action| bindings.keys(*action).first());
        keys.map(|key| self.key(*key)).collect::<Vec<_>>().join("/")
    }

    /// The text in at most `width` columns.
    pub(crate) fn shorten(&self, text: &str, width: usize) -> String {
        text::shorten(&self.printable(text), width, self.either('…', '~'))
    }

    /// The text with a `?` for whatever the terminal would act on or cannot show.
    pub(crate) fn printable(&self, text: &str) -> String {
        let is_safe = |c: char| !c.is_control() && (c.is_ascii() || !self.ascii);
        let shown = |c| match c {
            _ if is_safe(c) => c,
            '×' => 'x',
            _ => '?',
        };
        text.chars().map(shown).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_decides_the_colours_unless_they_are_chosen() {
        let colours = |colours, set: &[(&str, &str)]| {
            let variable =
                |name: &str| set.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
            Theme::new(&Preferences { colours, ..Preferences::default() }, variable).colours
        };
        let both = [("NO_COLOR", "1"), ("COLORTERM", "truecolor")];
        assert_eq!(colours(Colours::Auto, &both), Colours::None);
        assert_eq!(colours(Colours::Auto, &both[1..]), Colours::True);
        assert_eq!(colours(Colours::Auto, &[("NO_COLOR", "")]), Colours::Indexed);
        assert_eq!(colours(Colours::True, &both), Colours::True);
    }

    #[test]
    fn pieces_and_garbage_stay_distinct_in_256_colours() {
        assert_eq!([0xff0000, 0x5f87af, 0x121212].map(|it| Rgb(it).index()), [196, 67, 233]);
        for palette in [Rgb::PIECES, Rgb::SAFE] {
            let all = palette.into_iter().map(Rgb).chain([Rgb::GARBAGE]).map(Rgb::index);
            assert_eq!(all.collect::<std::collections::HashSet<_>>().len(), 8);
        }
    }
}
