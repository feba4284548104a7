//! Joining, watching and hosting.

use stackbout_client::{Address, Join, list_rooms};
use stackbout_engine::{Name, Pace, Preset, Rules, Settings};
use stackbout_protocol::{DEFAULT_PORT, RoomInfo};
use stackbout_server::RoomSettings;
use stackbout_tui::{Choice, Form, PlayOptions};

use super::opponents::{STRENGTHS, rules_choice, wins_choice};
use super::{Menu, absorb};
use crate::sections::General;
use crate::sitting::HomeMatch;

#[derive(Clone)]
enum Door {
    Room(Box<RoomInfo>),
    Quick,
    Create,
    Refresh,
}

/// The rows that describe a new room.
struct RoomRows {
    seats: Choice<usize>,
    pace: Choice<Pace>,
    wins: Choice<u32>,
    fill: Choice<&'static str>,
    rules: Choice<Preset>,
}

impl RoomRows {
    fn add_to(form: &mut Form<()>) -> Self {
        let paces = [("in step", Pace::Synchronized), ("free", Pace::Free)];
        let stand_ins = STRENGTHS.map(|(level, bot)| (format!("{level} bots"), bot));
        Self {
            seats: form.choice("Seats", "A match starts when all are taken and ready", (2..=8).map(|n| (n, n)), 0),
            pace: form.choice("Pace", "In step, everyone waits for the slowest. In free pace bots place one piece a second", paces, 0),
            wins: wins_choice(form),
            fill: form.choice(
                "Empty seats",
                "Bots step in five seconds after you are ready, and give way to newcomers",
                [("wait for players".to_owned(), "none")].into_iter().chain(stand_ins),
                0,
            ),
            rules: rules_choice(form),
        }
    }

    fn settings(&self, form: &Form<()>) -> Option<Settings> {
        let pace = form.chosen(&self.pace)?;
        Some(Settings::from_iter([
            ("preset", form.chosen(&self.rules)?.to_string()),
            ("players", form.chosen(&self.seats)?.to_string()),
            ("pace", pace.to_string()),
            ("bot_speed", u8::from(*pace == Pace::Free).to_string()),
            ("first_to", form.chosen(&self.wins)?.to_string()),
            ("fill", form.chosen(&self.fill)?.to_string()),
        ]))
    }
}

impl Menu<'_> {
    /// Asks for a server, and browses its rooms to play or to watch.
    pub(super) async fn online(&mut self, watch: bool) -> anyhow::Result<()> {
        let mut form = Form::new(if watch { "Watch" } else { "Join a server" });
        form.button("Connect", "Shows the server's rooms", ());
        let field =
            form.field("Address", "HOST or HOST:PORT; begin with udp:// for UDP", &self.server);
        form.focus(field);
        while self.sitting.console.ask(&mut form).await?.is_some() {
            let browsed = self.browse(form.text(field).to_owned(), watch).await;
            absorb(&mut form, browsed)?;
        }
        Ok(())
    }

    async fn browse(&mut self, typed: String, watch: bool) -> anyhow::Result<()> {
        let (address, mut earlier): (Address, _) = (typed.parse()?, Form::new(""));
        while let Some(rooms) =
            self.sitting.wait(format!("Asking {address}"), list_rooms(&address)).await?
        {
            if std::mem::replace(&mut self.server, typed.clone()) != typed {
                self.config.keep::<General>(&Settings::from_iter([("server", &typed)]))?;
            }
            let mut form = rooms_form(&address, rooms, watch);
            form.resume(&earlier);
            let Some(door) = self.sitting.console.ask(&mut form).await? else { break };
            let entered = self.enter(&address, door, watch).await;
            absorb(&mut form, entered)?;
            earlier = form;
        }
        Ok(())
    }

    async fn enter(&mut self, address: &Address, door: Door, watch: bool) -> anyhow::Result<()> {
        let me = Join { person: true, ..Join::named(self.sitting.name.as_str()) };
        let join = match door {
            Door::Refresh => None,
            Door::Quick => Some(Join { quick: true, ..me }),
            Door::Create => self.ask_for_room(me).await?,
            Door::Room(room) => {
                let join = Join { watch: watch || is_full(&room), room: Some(room.name), ..me };
                if room.locked { self.ask_for_password(join).await? } else { Some(join) }
            }
        };
        match join {
            Some(join) if join.watch => self.sitting.watch(address, join, None).await,
            Some(join) => self.sitting.visit(address, join).await?.checked().map(drop),
            None => Ok(()),
        }
    }

    async fn ask_for_password(&mut self, join: Join) -> anyhow::Result<Option<Join>> {
        let mut form = Form::new("This room has a password");
        form.button("Enter", "", ());
        let password = form.field("Password", "Ask whoever opened the room", "");
        form.focus(password);
        let entered = self.sitting.console.ask(&mut form).await?;
        Ok(entered.map(|()| Join { password: Some(form.text(password).to_owned()), ..join }))
    }

    async fn ask_for_room(&mut self, join: Join) -> anyhow::Result<Option<Join>> {
        let mut form = Form::new("Open a room");
        form.button("Open", "As its host you can also fill it with bots, or begin early", ());
        let name =
            form.field("Name", "What others look for in the list", self.sitting.name.as_str());
        let password = form.field("Password", "Leave it empty to let anyone in", "");
        let rows = RoomRows::add_to(&mut form);
        let opened = self.sitting.console.ask(&mut form).await?;
        let (room, password) =
            (Some(form.text(name).to_owned()), Some(form.text(password).to_owned()));
        Ok(opened.map(|()| Join {
            room,
            password,
            create: rows.settings(&form).map(Into::into),
            ..join
        }))
    }

    pub(super) async fn host(&mut self) -> anyhow::Result<()> {
        let mut form = Form::new("Host a match");
        form.button("Open", "The server runs until you quit the match", ());
        let rows = RoomRows::add_to(&mut form);
        let machine = sysinfo::System::host_name()
            .map_or("ADDRESS".into(), |name| Name::lossy(&name).to_string());
        let reaches = [
            ("this machine", ("127.0.0.1", "localhost".to_owned())),
            ("the network", ("0.0.0.0", machine)),
        ];
        let reach =
            form.choice("Open to", "Choose the network for friends on other machines", reaches, 0);
        let port = form.field("Port", "For TCP and UDP", &DEFAULT_PORT.to_string());

        while self.sitting.console.ask(&mut form).await?.is_some() {
            let (Some(settings), Some((interface, machine))) =
                (rows.settings(&form), form.chosen(&reach))
            else {
                continue;
            };
            let Ok(port @ 1..) = form.text(port).parse::<u16>() else {
                form.complain("A port is a number from 1 to 65535");
                continue;
            };
            let home = HomeMatch {
                rules: settings.known_to(Rules::SETTINGS).rules()?,
                bots: Vec::new(),
                room: settings
                    .known_to(RoomSettings::SETTINGS)
                    .apply(RoomSettings::default(), RoomSettings::SETTINGS)?,
                seed: None,
                listen: Some(format!("{interface}:{port}")),
                options: PlayOptions {
                    note: Some(format!("Others join at {machine}:{port}")),
                    ..PlayOptions::default()
                },
            };
            let played = self.sitting.host(home).await.and_then(|played| played.checked());
            absorb(&mut form, played)?;
        }
        Ok(())
    }
}

/// The server's own bots and absent players may give way, so only the others count.
fn is_full(room: &RoomInfo) -> bool {
    let has_stand_ins = room.settings.get("fill").is_some();
    room.members.iter().filter(|it| !(it.away || (it.house && has_stand_ins))).count()
        >= room.seats as usize
}

fn rooms_form(address: &Address, rooms: Vec<RoomInfo>, watch: bool) -> Form<Door> {
    let mut form = Form::new(format!("Rooms at {address}"));
    for room in rooms {
        let mut detail = format!(
            "{}/{}  {}",
            room.members.len(),
            room.seats,
            if room.playing { "playing" } else { "waiting" }
        );
        detail.extend(room.locked.then_some(", password"));
        detail.extend((is_full(&room) && !watch).then_some(", full: watch"));
        let players: Vec<_> = room.members.iter().map(|member| member.name.as_str()).collect();
        let rules = room.rules.rules().map(|rules| rules.to_string()).unwrap_or_default();
        form.entry(
            &room.name.clone(),
            &detail,
            &format!("{rules}\n{}", players.join(", ")),
            Door::Room(room.into()),
        );
    }
    if !watch {
        form.button("Quick join", "A seat in any open room, or in a new one", Door::Quick);
        form.button("Open a room", "With your own seats, pace and password", Door::Create);
    }
    form.button("Refresh", "Asks for the list again", Door::Refresh);
    form
}
