//! From the address of `/play` to the `join` that the client sends.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stackbout_engine::{Name, Pace, Preset, Rules, SeatCount, Settings};
use stackbout_imitate::OPPONENTS;
use stackbout_ladder::Kind as AccountKind;
use stackbout_protocol::{Pairs, RoomInfo};

use crate::Guests;
use crate::pages::rooms;
use crate::problem::Problem;
use crate::site::Site;

/// The pieces of the game that a first imitator learns from: about a minute's.
pub(super) const FIRST_GAME: u64 = 50;

/// The rule that ends a game, and its value.
type Goal = Option<(&'static str, u64)>;

/// The games alone: the `mode`, a title, a line about it, a preset, and its goal.
pub(super) const SOLO: [(&str, &str, &str, Preset, Goal); 3] = [
    ("sprint", "40 lines", "as fast as you can", Preset::League, Some(("max_lines", 40))),
    ("ultra", "Ultra", "two minutes for points", Preset::League, Some(("max_time", 120))),
    ("classic", "Classic", "the NES game, without end", Preset::Nes, None),
];

/// The query. A key without a value, as in `?create`, is a switch.
#[derive(Deserialize)]
pub(crate) struct Wish {
    mode: Option<String>,
    vs: Option<String>,
    imitator: Option<String>,
    room: Option<String>,
    create: Option<String>,
    quick: Option<String>,
    rated: Option<String>,
    challenge: Option<String>,
    /// These two are for `vs` and `create`.
    rules: Option<String>,
    players: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    /// The first game of a new imitator.
    Imitate,
    /// Alone, or against the server's bots.
    Private,
    Create,
    Quick,
    Room,
    Watch,
    Rated,
}

#[derive(Serialize)]
pub(super) struct Plan {
    pub(super) kind: Kind,
    pub(super) title: String,
    /// What the page says to whoever follows a link to it.
    pub(super) about: String,
    /// Without the name, and what every `join` of the client has.
    pub(super) join: Value,
    /// Who gets the other seats.
    fill: Option<String>,
    /// The page from which friends can play the same opponent.
    link: Option<String>,
    /// Whether the room has a password.
    locked: bool,
    /// The settings of the room, if it has closed and the visitor opens it again.
    reopen: Option<Pairs>,
}

/// A slow turn costs a piece and not the match, and no bot outruns the people.
fn among_friends(rules: Rules, players: usize) -> Pairs {
    let room = Settings::from_iter([("on_timeout", "drop"), ("bot_speed", "2.5")]);
    rules.changes().and(&room).and(&Settings::from_iter([("players", players)])).into()
}

impl Plan {
    fn new(kind: Kind, title: impl Into<String>, join: Value) -> Self {
        let about = "A falling-block game in your browser. No account, and nothing to install.";
        Self {
            kind,
            title: title.into(),
            about: about.into(),
            join,
            fill: None,
            link: None,
            locked: false,
            reopen: None,
        }
    }

    pub(super) fn watch(room: &RoomInfo) -> Self {
        let plan = Self::new(Kind::Watch, &room.name, json!({"room": room.name, "watch": true}));
        Self { locked: room.locked, ..plan }
    }

    /// A room that is not listed may still have this visitor's seat, so the client finds that out.
    async fn room(site: &Site, name: &str) -> Result<Self, Problem> {
        let name = Name::lossy(name).to_string();
        let mut plan = Self::new(Kind::Room, &name, json!({"room": name}));
        if let Some(room) =
            site.rooms().await?.iter().find(|it| it.name.eq_ignore_ascii_case(&name))
        {
            if let Some(host) = room.members.iter().find(|member| member.host) {
                plan.title = format!("Play with {}", host.name);
            }
            plan.about = format!(
                "A falling-block match for {} players. Rules: {}.",
                room.seats,
                rooms::rules(room)
            );
            plan.locked = room.locked;
        }
        Ok(plan)
    }

    /// A room without clocks, which can be paused.
    fn private(kind: Kind, title: &str, rules: &Settings, players: usize, countdown: u8) -> Self {
        let room = [
            ("turn_time", "0"),
            ("bank", "0"),
            ("pausable", "true"),
            ("first_to", "1"),
            ("fill", "none"),
        ];
        let seats = Settings::from_iter([("players", players), ("countdown", countdown.into())]);
        let create = Pairs::from(Settings::from_iter(room).and(&seats).and(rules));
        Self::new(kind, title, json!({"create": create}))
    }

    fn against(title: &str, bot: String, rules: Rules, players: usize) -> Self {
        let plan =
            Self::private(Kind::Private, &format!("Against {title}"), &rules.changes(), players, 2);
        Self { fill: Some(bot), ..plan }
    }

    fn solo(site: &Site, mode: &str) -> Result<Self, Problem> {
        let with_goal =
            |preset: Preset, goal: Goal| preset.rules().changes().and(&Settings::from_iter(goal));
        if mode == "imitate" {
            site.guests()?;
            let rules = with_goal(Preset::League, Some(("max_pieces", FIRST_GAME)));
            return Ok(Self::private(Kind::Imitate, "Teach your imitator", &rules, 1, 0));
        }
        let (_, title, _, preset, goal) =
            SOLO.into_iter().find(|it| it.0 == mode).ok_or_else(|| {
                Problem::not_found("There is no such `mode`. Choose a game under Play.")
            })?;
        Ok(Self::private(Kind::Private, title, &with_goal(preset, goal), 1, 1))
    }

    /// Without an account, or against one's own imitator, the match is not rated.
    async fn challenge(
        site: &Arc<Site>,
        name: String,
        account: Option<&str>,
    ) -> Result<Self, Problem> {
        let account = account.map(str::to_owned);
        site.quick(move |_, store| {
            let player = store.player(&name)?;
            let teacher = player.account.owner.as_ref().unwrap_or(&player.account.name);
            let is_bot = player.account.kind == AccountKind::Bot;
            let is_rated = account.is_some_and(|account| is_bot || account != *teacher);
            let (kind, name) = match player.imitator {
                Some(imitator) => (AccountKind::Imitator, imitator.name),
                None => (player.account.kind, player.account.name),
            };
            match kind {
                AccountKind::Person => Err(Problem::not_found("This player has no imitator yet.")),
                _ if is_rated => {
                    let join = json!({"rated": true, "challenge": name});
                    let about = "It changes your rating, and leaving it is a loss.".to_owned();
                    Ok(Self {
                        about,
                        ..Self::new(Kind::Rated, format!("Rated match against {name}"), join)
                    })
                }
                AccountKind::Imitator => {
                    Ok(Self::against(&name, name.clone(), store.imitator_model(&name)?.rules(), 2))
                }
                _ => match OPPONENTS.iter().find(|it| name == format!("{} (built-in)", it.name)) {
                    Some(bot) => {
                        Ok(Self::against(bot.name, bot.name.into(), Preset::League.rules(), 2))
                    }
                    None => Err(Problem::log_in_first()),
                },
            }
        })
        .await
    }
}

impl Wish {
    /// None if nothing is asked for.
    pub(super) async fn plan(
        self,
        site: &Arc<Site>,
        account: Option<&str>,
    ) -> Result<Option<Plan>, Problem> {
        let preset = Settings::from_iter([("preset", self.rules.as_deref().unwrap_or("league"))]);
        let mut rules = preset.rules().map_err(|error| Problem::bad_request(error.to_string()))?;
        rules.pace = Pace::Free;
        let players = self.players.unwrap_or(2);
        if !(2..=SeatCount::MAX).contains(&players) {
            return Err(Problem::bad_request("A match has 2 to 8 `players`."));
        }
        Ok(Some(if site.has_one_room() {
            Plan::room(site, "main").await?
        } else if let Some(room) = &self.room {
            Plan { reopen: Some(among_friends(rules, players)), ..Plan::room(site, room).await? }
        } else if let Some(mode) = &self.mode {
            Plan::solo(site, mode)?
        } else if let Some(id) = self.imitator {
            let learned = site.guests()?.learned(&id)?;
            let title = format!("{}'s imitator", learned.name);
            let plan = Plan::against(&title, Guests::bot(&id), learned.model.rules(), 2);
            Plan { link: Some(format!("/imitators/{id}")), ..plan }
        } else if let Some(bot) = &self.vs {
            // The others have no pace of their own, and would end a match in a second.
            let bot = OPPONENTS.iter().find(|it| it.name == bot).ok_or_else(|| {
                Problem::not_found("There is no such opponent. Choose one under Play.")
            })?;
            Plan::against(bot.name, bot.name.into(), rules, players)
        } else if let Some(name) = self.challenge {
            Plan::challenge(site, name, account).await?
        } else if self.rated.is_some() {
            site.store()?;
            if account.is_none() {
                return Err(Problem::log_in_first());
            }
            Plan::new(Kind::Rated, "Rated match", json!({"rated": true}))
        } else if self.create.is_some() {
            Plan::new(Kind::Create, "Your room", json!({"create": among_friends(rules, players)}))
        } else if self.quick.is_some() {
            Plan::new(Kind::Quick, "Quick match", json!({"quick": true}))
        } else {
            return Ok(None);
        }))
    }
}
