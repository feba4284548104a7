//! Every rule by name. A new rule is a field in [`Rules`] and a row here.

use std::fmt::Display;
use std::num::NonZero;

use crate::{AttackTable, MAX_PREVIEWS, Preset, Rules, Setting, Settings, Size, parse, setting};

/// A row of the table for a number of which 0 means none.
macro_rules! optional {
    ($field:ident, $most:expr, $help:literal) => {
        Setting {
            key: stringify!($field),
            help: $help,
            get: |rules| rules.$field.map_or(0, NonZero::get).to_string(),
            set: |rules, text| {
                parse::number(text, 0..=$most).map(|n| rules.$field = NonZero::new(n))
            },
        }
    };
}

/// A row of the table for a part of the attack table.
macro_rules! earned {
    ($key:literal, $field:ident, $parse:expr, $help:literal) => {
        Setting {
            key: $key,
            help: $help,
            get: |rules| rules.attack_table.$field.to_string(),
            set: |rules, text| $parse(text).map(|rows| rules.attack_table.$field = rows),
        }
    };
}

impl Rules {
    /// Every rule by name.
    pub const SETTINGS: &'static [Setting<Self>] = &[
        Setting {
            key: "preset",
            help: "The defaults for all other rules: versus, classic, research, modern, league or nes",
            get: |rules| rules.preset.to_string(),
            set: |rules, text| parse::word(text).map(|preset: Preset| *rules = preset.rules()),
        },
        Setting {
            key: "width",
            help: "Columns, from 4 to 16",
            get: |rules| rules.size.width().to_string(),
            set: |rules, text| {
                let width = parse::number(text, Size::MIN_WIDTH..=Size::MAX_WIDTH)?;
                rules.resize(width, rules.size.height())
            },
        },
        Setting {
            key: "height",
            help: "Rows, from 1 to 40",
            get: |rules| rules.size.height().to_string(),
            set: |rules, text| {
                rules.resize(rules.size.width(), parse::number(text, 1..=Size::MAX_HEIGHT)?)
            },
        },
        setting!(pieces, parse::word, "The pieces that are dealt, such as ZIO"),
        setting!(
            randomizer,
            parse::word,
            "How pieces are chosen: uniform, bag, cycle, skewed, mild-skewed, nicetris, bust-head, adaptive or nes"
        ),
        Setting {
            key: "previews",
            help: "Coming pieces that are shown, from 0 to 32; with none, a preset has no hold",
            get: |rules| rules.previews.to_string(),
            set: |rules, text| {
                rules.previews = parse::number(text, 0..=MAX_PREVIEWS as u8)?;
                rules.hold &= rules.previews > 0;
                Ok(())
            },
        },
        Setting {
            key: "hold",
            help: "Whether a piece can be put aside: true or false",
            get: |rules| rules.hold.to_string(),
            set: |rules, text| {
                rules.hold = parse::switch(text)?;
                // A placement names its piece, so the one that replaces a held piece must be known.
                match rules.hold && rules.previews == 0 {
                    true => Err("hold needs `previews` of 1 or more".to_owned()),
                    false => Ok(()),
                }
            },
        },
        setting!(
            rotation,
            parse::word,
            "How pieces rotate: srs or srs+ (with wall kicks), or nes (without)"
        ),
        setting!(
            rotate_180,
            parse::switch,
            "Whether pieces can rotate by 180 degrees: true or false"
        ),
        setting!(
            movement,
            parse::word,
            "Legal placements: tucks (any that keys reach), drops or anywhere"
        ),
        setting!(
            overflow,
            parse::word,
            "A piece above the top loses before rows clear (strict), after (lenient), or if wholly above (partial); or only a blocked spawn does (block-out)"
        ),
        setting!(
            spawn,
            parse::word,
            "Where pieces start under block-out: above the top row, high (a row more) or inside"
        ),
        setting!(
            clutch,
            parse::switch,
            "Whether a clear lets a blocked piece start higher: true or false"
        ),
        setting!(
            scoring,
            parse::word,
            "Points: nes (40/100/300/1200 times level + 1), lines or modern"
        ),
        setting!(level, |text| parse::number(text, 0..=u8::MAX), "The starting level"),
        setting!(levels, parse::word, "When the level rises: every-ten lines, or as on the nes"),
        setting!(gravity, parse::word, "How people's pieces fall: nes (by level), steady or off"),
        setting!(
            lock_delay,
            |text| parse::number(text, 0..=10_000),
            "Milliseconds for which a person can still move a landed piece"
        ),
        setting!(pace, parse::word, "synchronized (everyone waits for the slowest) or free"),
        setting!(attack, parse::word, "Who receives attack rows: all, random, leader or nobody"),
        setting!(spins, parse::switch, "Whether T-spins count: true or false"),
        setting!(
            all_spins,
            parse::switch,
            "Whether any piece rotated to where it cannot move is a mini too: true or false"
        ),
        earned!("clear_rows", plain, parse::word, "Attack rows for clearing 1, 2, 3 and 4 rows"),
        earned!("spin_rows", spin, parse::word, "The same with a T-spin"),
        earned!("mini_rows", mini, parse::word, "The same with a mini spin"),
        earned!(
            "combo_rows",
            combo,
            parse::word,
            "More for the 1st, 2nd, ... clear in a row; the last number goes on"
        ),
        earned!(
            "multiply_combos",
            multiply_combos,
            parse::switch,
            "Whether each earlier clear of a combo adds a quarter to an attack: true or false"
        ),
        earned!(
            "back_to_back_rows",
            back_to_back,
            |text| parse::number(text, 0..=AttackTable::MOST),
            "More for a quad or spin if the last clear was one too"
        ),
        earned!(
            "surge_from",
            surge_from,
            |text| parse::number(text, 0..=AttackTable::MOST),
            "Breaking a chain of this many back-to-backs or more sends their number in rows; 0 for never"
        ),
        earned!(
            "garbage_clear_rows",
            garbage_clear,
            |text| parse::number(text, 0..=AttackTable::MOST),
            "More for a quad or spin that clears garbage"
        ),
        earned!(
            "perfect_rows",
            perfect,
            |text| parse::number(text, 0..=AttackTable::MOST),
            "More for leaving the board empty"
        ),
        earned!(
            "flat_perfect",
            flat_perfect,
            parse::switch,
            "Whether a perfect clear earns only `perfect_rows`: true or false"
        ),
        earned!(
            "perfect_back_to_back",
            perfect_back_to_back,
            parse::switch,
            "Whether a perfect clear counts for back-to-back as a quad does: true or false"
        ),
        setting!(
            holes,
            parse::word,
            "Holes in an attack's rows: spaced (as many as rows, up to 3) or single"
        ),
        setting!(
            garbage_delay,
            |text| parse::number(text, 0..=10),
            "Placements that a victim makes before an attack rises, up to 10"
        ),
        setting!(
            cancel,
            parse::switch,
            "Whether attacks first cancel incoming garbage: true or false"
        ),
        setting!(
            opener_pieces,
            |text| parse::number(text, 0..=u8::MAX),
            "First pieces whose attacks cancel double, while as many rows wait as were sent"
        ),
        optional!(
            garbage_cap,
            AttackTable::MOST,
            "The most garbage rows that rise at once; 0 for no limit"
        ),
        setting!(
            combo_blocking,
            parse::switch,
            "Whether garbage waits while placements clear rows: true or false"
        ),
        optional!(
            sudden_death,
            u32::MAX,
            "The round from which everyone gets garbage; 0 for never"
        ),
        optional!(max_pieces, 1 << 53, "End a game at this many pieces; 0 for no limit"),
        optional!(max_lines, 1 << 53, "End a game at this many lines; 0 for no limit"),
        optional!(
            max_time,
            1_000_000,
            "End a game in the terminal or on a server after this many seconds; 0 for no limit"
        ),
        Setting {
            key: "dig",
            help: "Start with this many garbage rows, and end the game when none is left; 0 for no rows",
            get: |rules| rules.dig.map_or(0, NonZero::get).to_string(),
            set: |rules, text| {
                let most = rules.size.height() as u8 - 1;
                parse::number(text, 0..=most).map(|rows| rules.dig = NonZero::new(rows))
            },
        },
    ];

    /// The preset and those rules that differ from it.
    pub fn changes(&self) -> Settings {
        let changed = Settings::changed(self, &self.preset.rules(), Self::SETTINGS);
        Settings::from_iter([("preset", self.preset)]).and(&changed)
    }

    fn resize(&mut self, width: usize, height: usize) -> Result<(), String> {
        self.size = Size::new(width, height).map_err(|error| error.to_string())?;
        Ok(())
    }
}

/// Such as `research, height 10`.
impl Display for Rules {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.preset)?;
        self.changes().0.iter().skip(1).try_for_each(|(key, value)| write!(f, ", {key} {value}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(pairs: &[(&str, &str)]) -> Result<Rules, String> {
        Settings::from_iter(pairs.iter().copied()).rules().map_err(|error| error.to_string())
    }

    #[test]
    fn a_preset_gives_only_defaults_wherever_it_stands() {
        let typed =
            [("Max-Pieces", " 9"), ("height", "5"), ("height", "10"), ("preset", "RESEARCH")];
        assert_eq!(rules(&typed).unwrap().to_string(), "research, height 10, max_pieces 9");
    }

    #[test]
    fn rules_survive_being_written_out() {
        let odd = rules(&[("preset", "classic"), ("pieces", "zio"), ("hold", "on")]).unwrap();
        assert_eq!(odd.settings().rules(), Ok(odd));
        assert_eq!(odd.changes().rules(), Ok(odd));
    }

    #[test]
    fn a_mistake_is_named_with_its_remedy() {
        let error = |key, value| rules(&[("previews", "0"), (key, value)]).unwrap_err();
        assert_eq!(error("hieght", "5"), "there is no setting \"hieght\"; did you mean `height`?");
        assert_eq!(
            error("width", "3"),
            "`width` cannot be \"3\": give a whole number from 4 to 16"
        );
        assert_eq!(error("pace", "x"), "`pace` cannot be \"x\": choose one of synchronized, free");
        assert_eq!(
            error("hold", "on"),
            "`hold` cannot be \"on\": hold needs `previews` of 1 or more"
        );
    }
}
