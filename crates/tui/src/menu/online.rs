//! Joining, watching and hosting.

use stackbout_client::{AccountKey, Address, ClientError, Join, list_rooms};
use stackbout_engine::{Name, Rules, Settings};
use stackbout_protocol::{DEFAULT_PORT, RoomInfo};
use stackbout_server::RoomSettings;

use super::room_form::{self, RoomRows, Values};
use super::{Menu, check, show_error};
use crate::form::{Field, Form};
use crate::local_match::{Listen, LocalMatch};
use crate::play::without_pin;
use crate::room_screen::PlayOptions;
use crate::saved_keys::AccountChoice;

/// In the session's `state` folder.
const FORM_FILE: &str = "host.json";

#[derive(Clone)]
enum Selection {
    Room(Box<RoomInfo>),
    Quick,
    Rated,
    Create,
    Refresh,
}

impl Menu<'_> {
    /// Asks for a server, and browses its rooms to play or to watch.
    pub(super) async fn online(&mut self, watch: bool) -> anyhow::Result<()> {
        let mut form = Form::new(if watch { "Watch" } else { "Join a server" });
        form.button("Connect", "Shows the server's rooms", ());
        let help = "What the host's screen gives after \"Others join at\": HOST or HOST:PORT. It may also begin with tls:// or udp://";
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
        let mut failure = None::<String>;
        loop {
            let listed = self
                .session
                .wait(format!("Asking {}", without_pin(&address)), list_rooms(&address))
                .await;
            let rooms = match (listed, failure.take()) {
                // Why the last room ended says more than that its server is now gone.
                (Err(error), Some(why)) if error.is::<ClientError>() => anyhow::bail!(why),
                (listed, _) => listed?,
            };
            let Some(rooms) = rooms else { break };
            if std::mem::replace(&mut self.config.server, typed.clone()) != typed {
                (self.config.store)(&Settings::from_iter([("server", &typed)]))?;
            }
            let mut form = rooms_form(&address, rooms, watch);
            form.resume(&earlier);
            let Some(selection) = self.session.ask(&mut form).await? else { break };
            let entered = self.enter(&address, selection, watch).await;
            failure = entered.as_ref().err().map(ToString::to_string);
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
            Selection::Rated => return self.play_rated(address, me).await,
            Selection::Quick => Some(Join { quick: true, ..me }),
            Selection::Create => self.ask_for_room(me).await?,
            Selection::Room(room) => {
                let join = Join { watch: watch || is_full(&room), room: Some(room.name), ..me };
                if room.locked { self.ask_for_password(join).await? } else { Some(join) }
            }
        };
        match join {
            Some(join) if watch => self.session.watch(address, join, None).await,
            Some(join) => self.session.join(address, join).await.and_then(check),
            None => Ok(()),
        }
    }

    async fn play_rated(&mut self, address: &Address, join: Join) -> anyhow::Result<()> {
        let has_key = self.session.saved_key(address)?.is_some();
        let mut form = Form::new("Rated match");
        form.button(
            "Play",
            "If nobody comes, you are offered an imitator or a built-in opponent",
            (),
        );
        let help = match has_key {
            true => "Leave it empty to use the one that is remembered for this server",
            false => "Your account's, from the organiser or the server's site. It is remembered",
        };
        let key = form.field("Key", help, "");
        if !has_key {
            form.focus(key);
        }
        while self.session.ask(&mut form).await?.is_some() {
            let typed = form.text(key);
            if typed.is_empty() && !has_key {
                form.complain("Type or paste your account's key first");
                continue;
            }
            let key = (!typed.is_empty()).then(|| AccountKey::new(typed));
            self.session.account = AccountChoice { key, rated: true, ..AccountChoice::default() };
            let played = self.session.join(address, join.clone()).await.and_then(check);
            self.session.account = AccountChoice::default();
            if played.is_ok() {
                break;
            }
            show_error(&mut form, played)?;
        }
        Ok(())
    }

    async fn ask_for_password(&mut self, join: Join) -> anyhow::Result<Option<Join>> {
        let mut form = Form::new("This room has a password");
        form.button("Enter", "", ());
        let password = form.field("Password", "Ask whoever opened the room", "");
        form.focus(password);
        let entered = self.session.ask(&mut form).await?;
        Ok(entered.map(|()| Join { password: Some(form.text(password).to_owned()), ..join }))
    }

    /// What the host's form held when it was last used. If that is lost, `form` says so, since the
    /// room may have had a password.
    fn remembered(&self, form: &mut Form<()>) -> Values {
        let Some(folder) = &self.session.state else { return Values::new() };
        let file = folder.join(FORM_FILE);
        room_form::load(&file).unwrap_or_else(|error| {
            form.complain(format!("These are the defaults. {}: {error}", file.display()));
            Values::new()
        })
    }

    /// The room opens even if its form cannot be stored.
    fn remember(&self, settings: &Settings, others: &[(&str, &str)]) {
        if let Some(folder) = &self.session.state {
            let all = Settings::from_iter(others.iter().copied()).and(settings);
            let _ = room_form::store(&folder.join(FORM_FILE), all);
        }
    }

    async fn ask_for_room(&mut self, join: Join) -> anyhow::Result<Option<Join>> {
        let mut form = Form::new("Open a room");
        let last = self.remembered(&mut form);
        form.button("Open", "You will be its host, and can change all this between matches", ());
        let name = last.get("room").map_or(self.session.name.as_str(), String::as_str);
        let name = form.field("Name", "What others look for in the list", name);
        let password = password_field(&mut form, &last);
        let rows = RoomRows::add_to(&mut form, &last);
        if self.session.ask(&mut form).await?.is_none() {
            return Ok(None);
        }
        let (name, password, settings) =
            (form.text(name), form.text(password), rows.settings(&form));
        self.remember(&settings, &[("room", name), ("password", password)]);
        Ok(Some(Join {
            room: Some(name.to_owned()),
            password: Some(password.to_owned()),
            create: Some(settings.into()),
            ..join
        }))
    }

    pub(super) async fn host(&mut self) -> anyhow::Result<()> {
        let mut form = Form::new("Host a match");
        let last = self.remembered(&mut form);
        let help =
            "Friends open a link, or choose \"Join a server\". The room closes when you leave it";
        form.button("Open", help, ());
        let rows = RoomRows::add_to(&mut form, &last);
        let password = password_field(&mut form, &last);
        let machine = sysinfo::System::host_name()
            .map_or("ADDRESS".into(), |name| Name::lossy(&name).to_string());
        let reaches = [
            ("this machine", ("127.0.0.1", "localhost".to_owned())),
            ("the network", ("0.0.0.0", machine)),
        ];
        let was_open = last.get("interface").is_some_and(|it| it == "0.0.0.0");
        let help = "Choose the network for friends on other machines";
        let reach = form.choice("Open to", help, reaches, was_open.into());
        let port = last.get("port").cloned().unwrap_or(DEFAULT_PORT.to_string());
        let port = form.field(
            "Port",
            "Change it if another program is using this one. 0 takes any free port",
            &port,
        );

        while self.session.ask(&mut form).await?.is_some() {
            let settings = rows.settings(&form);
            let (interface, machine) = form.chosen(&reach);
            let Ok(port) = form.text(port).parse::<u16>() else {
                form.complain("A port is a number up to 65535");
                continue;
            };
            let password = form.text(password);
            let others =
                [("password", password), ("interface", interface), ("port", &port.to_string())];
            self.remember(&settings, &others);
            let local = LocalMatch {
                rules: settings.known_to(Rules::SETTINGS).rules()?,
                bots: Vec::new(),
                room: settings
                    .known_to(RoomSettings::SETTINGS)
                    .apply(RoomSettings::default(), RoomSettings::SETTINGS)?,
                seed: None,
                listen: Some(Listen {
                    address: format!("{interface}:{port}"),
                    machine,
                    serve_site: self.config.serve_site,
                }),
                options: PlayOptions {
                    password: (!password.is_empty()).then(|| password.to_owned()),
                    ..PlayOptions::default()
                },
            };
            let played = self.session.host(local).await.and_then(check);
            show_error(&mut form, played)?;
        }
        Ok(())
    }
}

fn password_field(form: &mut Form<()>, last: &Values) -> Field {
    let text = last.get("password").map_or("", String::as_str);
    form.field("Password", "Leave it empty to let anyone in", text)
}

/// The server's own bots and absent players may give way, so only the others count.
fn is_full(room: &RoomInfo) -> bool {
    let has_fill_bots = room.settings.get("fill").is_some();
    room.members.iter().filter(|it| !(it.away || (it.house && has_fill_bots))).count()
        >= room.seats as usize
}

fn rooms_form(address: &Address, rooms: Vec<RoomInfo>, watch: bool) -> Form<Selection> {
    let mut form = Form::new(format!("Rooms at {}", without_pin(address)));
    for room in rooms {
        let state = if room.playing { "playing" } else { "waiting" };
        let mut detail = format!("{}/{}  {state}", room.members.len(), room.seats);
        detail.extend(room.locked.then_some(", password"));
        detail.extend((is_full(&room) && !watch).then_some(", full: spectate"));
        let players: Vec<_> = room.members.iter().map(|member| member.name.as_str()).collect();
        let rules = room.rules.rules().map(|rules| rules.to_string()).unwrap_or_default();
        let help = format!("{rules}\n{}", players.join(", "));
        form.entry(&room.name.clone(), &detail, &help, Selection::Room(room.into()));
    }
    if !watch {
        form.button("Quick join", "A seat in any open room, or in a new one", Selection::Quick);
        form.button("Open a room", "With your own rules, seats and password", Selection::Create);
        form.button(
            "Rated match",
            "On a server with a ladder; it needs an account's key",
            Selection::Rated,
        );
    }
    form.button("Refresh", "Asks for the list again", Selection::Refresh);
    form
}
