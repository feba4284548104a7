//! A game's options. A file leaves out those that have their default.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use stackbout_engine::{Preset, Rules, Settings};

/// Options that change play in ways that are not followed, each with the one value that is read.
/// An option that is unknown altogether shows in the totals, if it changes anything.
const FIXED: [(&str, &str); 22] = [
    ("allow_harddrop", "true"),
    ("are", "0"),
    ("boardbuffer", "20"),
    ("boardheight", "20"),
    ("can_undo", "false"),
    ("infinite_hold", "false"),
    ("infinite_movement", "false"),
    ("infinitemovement", "false"),
    ("inverted", "false"),
    ("kickset", "\"SRS+\""),
    ("lineclear_are", "0"),
    ("map", "\"\""),
    ("masterlevels", "false"),
    ("room_handling", "false"),
    ("stock", "0"),
    ("infinite_stock", "false"),
    ("survivalmode", "\"none\""),
    ("usebombs", "false"),
    ("usezenconfig", "false"),
    ("void_holes", "0"),
    ("zenith", "false"),
    ("zenlevels", "false"),
];

/// The same for games with garbage.
const FIXED_IN_VERSUS: [(&str, &str); 22] = [
    ("allclear_charges", "false"),
    ("allclears", "true"),
    ("b2bchaining", "false"),
    ("b2bextras", "false"),
    ("cancelmultiplier", "1"),
    ("combotable", "\"multiplier\""),
    ("garbageabsolutecap", "0"),
    ("garbageattackcap", "0"),
    ("garbageblocking", "\"combo blocking\""),
    ("garbagecapincrease", "0"),
    ("garbagefavor", "0"),
    ("garbageholesize", "1"),
    ("garbagephase", "0"),
    ("garbagequeue", "false"),
    ("garbagetargetbonus", "\"none\""),
    ("messiness_center", "false"),
    ("messiness_nosame", "false"),
    ("messiness_timeout", "0"),
    ("passthrough", "\"zero\""),
    ("receivemultiplier", "1"),
    ("roundmode", "\"down\""),
    ("shielded", "0"),
];

pub(super) struct Options {
    /// `league`, with whatever the game had otherwise.
    pub(super) rules: Rules,
    pub(super) seed: u64,
    pub(super) no_szo: bool,
    pub(super) handling: Handling,
    /// In rows a frame.
    pub(super) gravity: Rising,
    /// Whether gravity of over the board's height puts a piece on the floor at once.
    pub(super) instant_gravity: bool,
    pub(super) levels: Option<Levels>,
    pub(super) lock_frames: f64,
    pub(super) lock_resets: u32,
    /// Missing in solo games.
    pub(super) garbage: Option<GarbageOptions>,
}

/// The player's own settings. Times are in frames.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Handling {
    pub(super) das: f64,
    pub(super) arr: f64,
    /// For how long a rotation or a new piece stops the auto-shift of a piece at a wall.
    #[serde(default)]
    pub(super) dcd: f64,
    /// The factor of a soft drop; 41 stands for no limit.
    pub(super) sdf: f64,
    /// Whether hard drops are ignored just after a piece has locked by itself.
    #[serde(default)]
    pub(super) safelock: bool,
    /// Whether letting go of one direction starts the other's delay again.
    #[serde(default)]
    pub(super) cancel: bool,
    /// Whether an instant soft drop comes before each shift.
    #[serde(default)]
    pub(super) may20g: bool,
    #[serde(default)]
    pub(super) irs: Buffering,
    #[serde(default)]
    pub(super) ihs: Buffering,
}

/// What a rotation or hold key does to the next piece.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Buffering {
    /// It acts if it is still down.
    Hold,
    /// Nothing, since there is no pause between pieces in which to tap it.
    #[default]
    #[serde(other)]
    Other,
}

/// A number that grows steadily once the game has lasted for a while.
#[derive(Clone, Copy)]
pub(super) struct Rising {
    pub(super) value: f64,
    per_second: f64,
    from_frame: f64,
}

impl Rising {
    /// Adds a frame's share. TETR.IO adds them one by one, and the rounding shows.
    pub(super) fn tick(&mut self, frame: u32) {
        if f64::from(frame) > self.from_frame {
            self.value += self.per_second / 60.0;
        }
    }
}

/// Gravity that follows the lines, as in Blitz.
#[derive(Clone, Copy)]
pub(super) struct Levels {
    pub(super) first: u16,
    /// The lines of each level, if all are alike.
    fixed_lines: Option<f64>,
    speed: f64,
    gravity_base: f64,
    gravity_step: f64,
}

impl Levels {
    pub(super) fn lines_of(&self, level: f64) -> f64 {
        self.fixed_lines.unwrap_or((level * self.speed * 5.0).ceil()).max(1.0)
    }

    pub(super) fn gravity(&self, level: f64) -> f64 {
        let seconds_a_row = (self.gravity_base - (level - 1.0) * self.gravity_step).max(1e-9);
        1.0 / 60.0 / seconds_a_row.powf(level - 1.0)
    }
}

#[derive(Clone, Copy)]
pub(super) struct GarbageOptions {
    pub(super) multiplier: Rising,
    /// The frames from an attack's confirmation until it can rise.
    pub(super) travel: u32,
    /// The chances of a new hole between attacks, and within one.
    pub(super) hole_change: (f64, f64),
    /// If rows enter one by one: the frames between them, and the pause after a clear.
    pub(super) gradual: Option<(u32, u32)>,
}

struct Stated<'a>(&'a Map<String, Value>);

impl Stated<'_> {
    fn get<T: DeserializeOwned>(&self, key: &str, default: T) -> Result<T, String> {
        self.0
            .get(key)
            .map_or(Ok(default), |value| T::deserialize(value).map_err(|_| self.refusal(key)))
    }

    fn refusal(&self, key: &str) -> String {
        let value = self.0.get(key).map_or("left at its default".into(), Value::to_string);
        format!("its option `{key}` is {value:.40}, which is not supported")
    }

    fn require(&self, fixed: &[(&str, &str)]) -> Result<(), String> {
        for (key, only) in fixed {
            // A program that saved the file again may have written 1 as 1.0.
            let is_same = |value: &Value| match value.as_f64() {
                Some(number) => only.parse() == Ok(number),
                None => value.to_string().as_str() == *only,
            };
            if self.0.get(*key).is_some_and(|value| !is_same(value)) {
                return Err(format!("{}; only games with {only} are read", self.refusal(key)));
            }
        }
        Ok(())
    }

    fn rising(&self, [value, increase, margin]: [&str; 3], default: f64) -> Result<Rising, String> {
        let (per_second, from_frame) = (self.get(increase, 0.0)?, self.get(margin, 0.0)?);
        Ok(Rising { value: self.get(value, default)?, per_second, from_frame })
    }

    fn levels(&self) -> Result<Levels, String> {
        let fixed_lines =
            self.get("levelstatic", false)?.then_some(self.get("levelstaticspeed", 10.0)?);
        Ok(Levels {
            first: self.get("startinglevel", 1)?,
            fixed_lines,
            speed: self.get("levelspeed", 1.0)?,
            gravity_base: self.get("levelgbase", self.get("gbase", 0.8)?)?,
            gravity_step: self.get("levelgspeed", self.get("gspeed", 0.007)?)?,
        })
    }

    fn garbage(&self) -> Result<GarbageOptions, String> {
        self.require(&FIXED_IN_VERSUS)?;
        let gradual = match self.get("garbageentry", "instant".to_owned())?.as_str() {
            "instant" => None,
            "continuous" => Some((self.get("garbageare", 5)?, self.get("garbagearebump", 12)?)),
            _ => return Err(self.refusal("garbageentry")),
        };
        Ok(GarbageOptions {
            multiplier: self
                .rising(["garbagemultiplier", "garbageincrease", "garbagemargin"], 1.0)?,
            travel: self.get("garbagespeed", 20)?,
            hole_change: (self.get("messiness_change", 1.0)?, self.get("messiness_inner", 0.0)?),
            gradual,
        })
    }

    /// A solo game sends nothing, so its options for attack are left aside.
    fn rules(&self, is_versus: bool) -> Result<Rules, String> {
        let (spins, all_spins) = match self.get("spinbonuses", "T-spins".to_owned())?.as_str() {
            "all-mini+" => (true, true),
            "T-spins" => (true, false),
            "none" => (false, false),
            _ => return Err(self.refusal("spinbonuses")),
        };
        if !["7-bag", "7bag"].contains(&self.get("bagtype", "7-bag".to_owned())?.as_str()) {
            return Err(self.refusal("bagtype"));
        }
        // Each is the option, the setting and its value.
        let mut changes = vec![
            ("boardwidth", "width", self.get("boardwidth", 10u8)?.to_string()),
            ("nextcount", "previews", self.get("nextcount", 5u8)?.max(1).to_string()),
            ("display_hold", "hold", self.get("display_hold", true)?.to_string()),
            ("allow180", "rotate_180", self.get("allow180", false)?.to_string()),
            ("clutch", "clutch", self.get("clutch", true)?.to_string()),
            ("spinbonuses", "spins", spins.to_string()),
            ("spinbonuses", "all_spins", all_spins.to_string()),
        ];
        if is_versus {
            changes.extend(self.attack_settings()?);
        }
        let mut settings = vec![("preset", Preset::League.to_string())];
        let mut rules = Preset::League.rules();
        for (option, setting, value) in changes {
            settings.push((setting, value));
            rules =
                Settings::from_iter(settings.clone()).rules().map_err(|_| self.refusal(option))?;
        }
        Ok(rules)
    }

    fn attack_settings(&self) -> Result<[(&'static str, &'static str, String); 6], String> {
        // Our surge is as many rows as the chain had back-to-backs.
        let surge_from =
            if self.get("b2bcharging", false)? { self.get("b2bcharge_at", 4u8)? } else { 0 };
        if surge_from > 0 && self.get("b2bcharge_base", 0u8)? != surge_from - 1 {
            return Err(self.refusal("b2bcharge_base"));
        }
        let perfect_counts = match self.get("allclear_b2b", 0u8)? {
            0 => false,
            1 if self.get("allclear_b2b_dupes", true)? => {
                return Err(self.refusal("allclear_b2b_dupes"));
            }
            1 if !self.get("allclear_b2b_sends", false)? => {
                return Err(self.refusal("allclear_b2b_sends"));
            }
            1 => true,
            _ => return Err(self.refusal("allclear_b2b")),
        };
        let cap = self.get("garbagecap", 8u8)?.min(self.get("garbagecapmax", 40)?);
        let bonus = u8::from(self.get("garbagespecialbonus", false)?);
        Ok([
            ("b2bcharge_at", "surge_from", surge_from.to_string()),
            ("allclear_b2b", "perfect_back_to_back", perfect_counts.to_string()),
            ("allclear_garbage", "perfect_rows", self.get("allclear_garbage", 10u8)?.to_string()),
            ("garbagespecialbonus", "garbage_clear_rows", bonus.to_string()),
            ("openerphase", "opener_pieces", self.get("openerphase", 0u8)?.to_string()),
            ("garbagecap", "garbage_cap", cap.to_string()),
        ])
    }
}

impl Options {
    pub(super) fn of(stated: &Map<String, Value>) -> Result<Self, String> {
        let stated = Stated(stated);
        let (version, is_versus) = (stated.get("version", 0u32)?, stated.get("hasgarbage", false)?);
        if version != 19 && (is_versus || !(15..19).contains(&version)) {
            return Err(format!(
                "it is of version {version}, and only version 19 is read, or 15 to 19 for solo games"
            ));
        }
        stated.require(&FIXED)?;
        Ok(Self {
            rules: stated.rules(is_versus)?,
            seed: stated.get("seed", None)?.ok_or("it states no `seed`")?,
            no_szo: stated.get("no_szo", false)?,
            handling: stated.get("handling", None)?.ok_or("it states no `handling`")?,
            gravity: stated.rising(["g", "gincrease", "gmargin"], 0.02)?,
            instant_gravity: stated.get("gravitymay20g", version >= 17)?,
            levels: stated.get("levels", false)?.then(|| stated.levels()).transpose()?,
            lock_frames: stated.get("locktime", 30.0)?,
            lock_resets: stated.get("lockresets", 15u8)?.into(),
            garbage: is_versus.then(|| stated.garbage()).transpose()?,
        })
    }
}
