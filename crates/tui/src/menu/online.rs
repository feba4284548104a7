//! Joining, watching and hosting.

use stackbout_client::{Address, Join, list_rooms};
use stackbout_engine::{Name, Pace, Preset, Rules, Settings};
use stackbout_protocol::{DEFAULT_PORT, RoomInfo};
use stackbout_server::RoomSettings;

use super::opponents::{STRENGTHS, rules_choice, wins_choice};
use super::{Menu, check, show_error};
use crate::form::{Choice, Form};
use crate::local_match::LocalMatch;
use crate::room_screen::PlayOptions;

#[derive(Clone)]
enum Selection {
    Room(Box<RoomInfo>),
    Quick,
    Create,
    Refresh,
}

/// The rows that describe a new room.
struct RoomRows {
    seats: Choice<u8>,
    pace: Choice<Pace>,
    wins: Choice<u32>,
    fill: Choice<&'static str>,
    rules: Choice<Preset>,
}

impl RoomRows {
    fn add_to(form: &mut Form<()>) -> Self {
        let paces = [("turn-based", Pace::Synchronized), ("free", Pace::Free)];
        let fill_bots = STRENGTHS.map(|(level, bot)| (format!("{level} bots"), bot));
        Self {
            seats: form.number("Seats", "A match starts when all are taken and ready", 2..=8, 2),
            pace: form.choice("Pace", "Turn-based, everyone waits for the slowest. In free pace bots place one piece a second", paces, 0),
            wins: wins_choice(form),
            fill: form.choice(
                "Empty seats",
                "Bots join five seconds after you are ready, and give way to newcomers",
                [("wait for players".to_owned(), "none")].into_iter().chain(fill_bots),
                0,
            ),
            rules: rules_choice(form),
        }
    }

    fn settings(&self, form: &Form<()>) -> Settings {
        let pace = form.chosen(&self.pace);
        Settings::from_iter([
            ("preset", form.chosen(&self.rules).to_string()),
            ("players", form.chosen(&self.seats).to_string()),
            ("pace", pace.to_string()),
            ("bot_speed", u8::from(pace == Pace::Free).to_string()),
            ("first_to", form.chosen(&self.wins).to_string()),
            ("fill", form.chosen(&self.fill).to_string()),
        ])
    }
}

impl Menu<'_> {
    /// Asks for a server, and browses its rooms to play or to watch.
    pub(super) async fn online(&mut self, watch: bool) -> anyhow::Result<()> {
        let mut form = Form::new(if watch { "Watch" } else { "Join a server" });
        form.button("Connect", "Shows the server's rooms", ());
        let help = "HOST or HOST:PORT; begin with udp:// for UDP";
        let field = form.field("Address", help, &self.config.server);
        form.focus(field);
        while self.session.ask(&mut form).await?.is_some() {
            let browsed = self.browse(form.text(field).to_owned(), watch).await;
            show_error(&mut form, browsed)?;
        }
        Ok(())
    }

    async fn browse(&mut self, typed: String, watch: bool) -> anyhow::Result<()> {
        let (address, mut earlier): (Address, _) = (typed.parse()?, Form::new(""));
        while let Some(rooms) =
            self.session.wait(format!("Asking {address}"), list_rooms(&address)).await?
        {
            if std::mem::replace(&mut self.config.server, typed.clone()) != typed {
                (self.config.store)(&Settings::from_iter([("server", &typed)]))?;
            }
            let mut form = rooms_form(&address, rooms, watch);
            form.resume(&earlier);
            let Some(selection) = self.session.ask(&mut form).await? else { break };
            let entered = self.enter(&address, selection, watch).await;
            show_error(&mut form, entered)?;
            earlier = form;
        }
        Ok(())
    }

    async fn enter(
        &mut self,
        address: &Address,
        selection: Selection,
        watch: bool,
    ) -> anyhow::Result<()> {
        let me = Join { person: true, ..Join::named(self.session.name.as_str()) };
        let join = match selection {
            Selection::Refresh => None,
            Selection::Quick => Some(Join { quick: true, ..me }),
            Selection::Create => self.ask_for_room(me).await?,
            Selection::Room(room) => {
                let join = Join { watch: watch || is_full(&room), room: Some(room.name), ..me };
                if room.locked { self.ask_for_password(join).await? } else { Some(join) }
            }
        };
        match join {
            Some(join) if join.watch => self.session.watch(address, join, None).await,
            Some(join) => self.session.join(address, join).await.and_then(check),
            None => Ok(()),
        }
    }

    async fn ask_for_password(&mut self, join: Join) -> anyhow::Result<Option<Join>> {
        let mut form = Form::new("This room has a password");
        form.button("Enter", "", ());
        let password = form.field("Password", "Ask whoever opened the room", "");
        form.focus(password);
        let entered = self.session.ask(&mut form).await?;
        Ok(entered.map(|()| Join { password: Some(form.text(password).to_owned()), ..join }))
    }

    async fn ask_for_room(&mut self, join: Join) -> anyhow::Result<Option<Join>> {
        let mut form = Form::new("Open a room");
        form.button("Open", "As its host you can also fill it with bots, or begin early", ());
        let name =
            form.field("Name", "What others look for in the list", self.session.name.as_str());
        let password = form.field("Password", "Leave it empty to let anyone in", "");
        let rows = RoomRows::add_to(&mut form);
        let opened = self.session.ask(&mut form).await?;
        Ok(opened.map(|()| Join {
            room: Some(form.text(name).to_owned()),
            password: Some(form.text(password).to_owned()),
            create: Some(rows.settings(&form).into()),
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

        while self.session.ask(&mut form).await?.is_some() {
            let settings = rows.settings(&form);
            let (interface, machine) = form.chosen(&reach);
            let Ok(port @ 1..) = form.text(port).parse::<u16>() else {
                form.complain("A port is a number from 1 to 65535");
                continue;
            };
            let local = LocalMatch {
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
            let played = self.session.host(local).await.and_then(check);
            show_error(&mut form, played)?;
        }
        Ok(())
    }
}

/// The server's own bots and absent players may give way, so only the others count.
fn is_full(room: &RoomInfo) -> bool {
    let has_fill_bots = room.settings.get("fill").is_some();
    room.members.iter().filter(|it| !(it.away || (it.house && has_fill_bots))).count()
        >= room.seats as usize
}

fn rooms_form(address: &Address, rooms: Vec<RoomInfo>, watch: bool) -> Form<Selection> {
    let mut form = Form::new(format!("Rooms at {address}"));
    for room in rooms {
        let state = if room.playing { "playing" } else { "waiting" };
        let mut detail = format!("{}/{}  {state}", room.members.len(), room.seats);
        detail.extend(room.locked.then_some(", password"));
        detail.extend((is_full(&room) && !watch).then_some(", full: watch"));
        let players: Vec<_> = room.members.iter().map(|member| member.name.as_str()).collect();
        let rules = room.rules.rules().map(|rules| rules.to_string()).unwrap_or_default();
        let help = format!("{rules}\n{}", players.join(", "));
        form.entry(&room.name.clone(), &detail, &help, Selection::Room(room.into()));
    }
    if !watch {
        form.button("Quick join", "A seat in any open room, or in a new one", Selection::Quick);
        form.button("Open a room", "With your own seats, pace and password", Selection::Create);
    }
    form.button("Refresh", "Asks for the list again", Selection::Refresh);
    form
}
