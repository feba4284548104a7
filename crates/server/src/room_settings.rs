use std::time::Duration;

use stackbout_engine::{Name, Rules, SeatCount, Setting, parse, setting, suggestion, word_enum};
use stackbout_protocol::{DEFAULT_RETRIES, Pairs, Refusal};

use crate::PairingId;
use crate::outbox::refusal;

word_enum! {
    /// What happens to a player whose time is up.
    pub enum OnTimeout {
        Forfeit = "forfeit",
        /// The piece falls straight down from where it appeared.
        Drop = "drop",
    }
}

/// What a room is opened with.
pub(crate) struct RoomSpec {
    pub(crate) name: Name,
    pub(crate) password: Option<String>,
    pub(crate) rules: Rules,
    pub(crate) settings: RoomSettings,
    /// Whether quick joins may be sent here.
    pub(crate) open_to_all: bool,
    pub(crate) host_rights: HostRights,
    /// The rated match that the room is for.
    pub(crate) pairing: Option<PairingId>,
}

/// What a room's host may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum HostRights {
    /// The room has no host.
    None,
    /// `fill` and `begin`. The room's players are strangers, and its rules the organiser's.
    Start,
    /// Also `configure` and `kick`.
    All,
}

/// These rules and room settings, changed as a client asks.
pub(crate) fn apply_asked(
    asked: &Pairs,
    rules: Rules,
    settings: RoomSettings,
) -> Result<(Rules, RoomSettings), Refusal> {
    let asked = asked.settings();
    let for_rules = asked.known_to(Rules::SETTINGS);
    let for_room = asked.known_to(RoomSettings::SETTINGS);
    let is_known = |pair| for_rules.0.contains(pair) || for_room.0.contains(pair);
    if let Some((key, _)) = asked.0.iter().find(|pair| !is_known(pair)) {
        let remedy = suggestion(key, keys(Rules::SETTINGS).chain(keys(RoomSettings::SETTINGS)));
        let key = Name::lossy(key);
        return Err(refusal!(BadSettings, "there is no setting `{key}`; {remedy}"));
    }
    let refuse = |error| refusal!(BadSettings, "{error}");
    let rules = for_rules.apply(rules, Rules::SETTINGS).map_err(refuse)?;
    let settings = for_room.apply(settings, RoomSettings::SETTINGS).map_err(refuse)?;
    Ok((rules, settings))
}

fn keys<T>(table: &[Setting<T>]) -> impl Iterator<Item = &'static str> {
    table.iter().map(|setting| setting.key)
}

/// How a room runs its matches, apart from their rules. A zero duration means none or no limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RoomSettings {
    pub players: SeatCount,
    pub first_to: u32,
    pub turn_time: Duration,
    pub bank: Duration,
    pub increment: Duration,
    pub on_timeout: OnTimeout,
    pub retries: u8,
    /// In thousandths of a piece a second.
    pub bot_speed: u64,
    pub countdown: Duration,
    pub rest: Duration,
    pub fill: Option<Name>,
    pub fill_after: Duration,
    pub pausable: bool,
}

impl Default for RoomSettings {
    fn default() -> Self {
        Self {
            players: SeatCount::DUEL,
            first_to: 1,
            turn_time: Duration::from_secs(10),
            bank: Duration::ZERO,
            increment: Duration::ZERO,
            on_timeout: OnTimeout::Forfeit,
            retries: DEFAULT_RETRIES,
            bot_speed: 0,
            countdown: Duration::from_secs(3),
            // Time for a bot that exits on `result` to be gone before it is seated again.
            rest: Duration::from_millis(100),
            fill: None,
            fill_after: Duration::from_secs(5),
            pausable: false,
        }
    }
}

impl RoomSettings {
    pub const SETTINGS: &'static [Setting<Self>] = &[
        Setting {
            key: "players",
            help: "Seats, from 1 to 8; a match starts when all are taken and ready",
            get: |room| room.players.get().to_string(),
            set: |room, text| {
                let players = SeatCount::new(parse::number(text, 1..=SeatCount::MAX)?);
                room.players = players.unwrap_or(room.players);
                Ok(())
            },
        },
        setting!(first_to, |it| parse::number(it, 1..=1_000_000), "Wins that take a series"),
        setting!(turn_time, seconds, "Seconds for each turn; 0 for no limit"),
        setting!(bank, seconds, "Seconds for all of a player's turns in a match; 0 for no bank"),
        setting!(increment, seconds, "Seconds added to the bank after each turn"),
        setting!(on_timeout, parse::word, "What a time-out means: forfeit, or drop (the piece)"),
        setting!(
            retries,
            |it| parse::number(it, 0..=20),
            "Illegal placements forgiven in a turn; one more counts as a time-out"
        ),
        Setting {
            key: "bot_speed",
            help: "The most pieces a second that a bot may place, such as 1.5; 0 for no cap",
            get: |room| parse::show_decimal(room.bot_speed),
            set: |room, text| {
                let speed = parse::decimal(text).filter(|speed| !(1..100).contains(speed));
                room.bot_speed =
                    speed.ok_or("give pieces a second from 0.1 up, or 0 for no cap")?;
                Ok(())
            },
        },
        setting!(countdown, seconds, "Seconds before a match in which a person plays"),
        setting!(rest, seconds, "The least seconds between two matches"),
        Setting {
            key: "fill",
            help: "A built-in bot that takes empty seats and gives way to newcomers, or none",
            get: |room| room.fill.as_ref().map_or("none".to_owned(), Name::to_string),
            set: |room, text| {
                let none = text.is_empty() || text.eq_ignore_ascii_case("none");
                room.fill = if none { None } else { Some(parse::word(&text.to_lowercase())?) };
                Ok(())
            },
        },
        setting!(
            fill_after,
            seconds,
            "Seconds that someone waits before `fill` takes the empty seats"
        ),
        setting!(pausable, parse::switch, "Whether a person who is playing may pause the match"),
    ];

    /// `turn_time`, if it is a limit.
    pub fn turn_limit(&self) -> Option<Duration> {
        Some(self.turn_time).filter(|time| !time.is_zero())
    }

    /// These settings, but no faster than the organiser's, which bound the disk that a room can fill.
    pub(crate) fn within(self, bounds: &Self) -> Self {
        let caps = [self.bot_speed, bounds.bot_speed].into_iter().filter(|cap| *cap > 0);
        let bot_speed = caps.min().unwrap_or(0);
        Self { bot_speed, rest: self.rest.max(bounds.rest), ..self }
    }

    /// The least time that a bot's turn takes.
    pub(crate) fn bot_turn(&self) -> Duration {
        Duration::from_micros(1_000_000_000u64.checked_div(self.bot_speed).unwrap_or(0))
    }
}
