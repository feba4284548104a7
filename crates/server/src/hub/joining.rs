//! Finding, or opening, the room that a `join` asks for.

use std::time::Instant;

use stackbout_engine::{Name, NameError, Rules, Setting, Settings, match_seed, suggestion};
use stackbout_protocol::{Code, Join, Pairs, Refusal, VERSION};

use super::Hub;
use crate::RoomSettings;
use crate::outbox::Conn;
use crate::room::{Charter, Room, RoomId};

impl Hub {
    pub(super) fn join(
        &mut self,
        now: Instant,
        conn: Conn,
        join: &Join,
    ) -> Result<RoomId, Refusal> {
        if join.version != VERSION {
            let behind = if join.version < VERSION { "the client" } else { "the server" };
            let why = format!(
                "this server speaks protocol version {VERSION} and you {}; upgrade {behind}",
                join.version
            );
            return Err(Refusal { closing: true, ..Refusal::new(Code::Version, why) });
        }
        if let Some(token) = join.token.as_deref().filter(|token| !token.is_empty()) {
            let id = token.split_once('-').and_then(|(room, _)| room.parse().ok()).map(RoomId);
            let back = id.filter(|id| {
                self.rooms
                    .get_mut(id)
                    .and_then(|room| room.readmit(now, conn, token, &mut self.shared))
                    .is_some()
            });
            let why =
                "no seat is kept for that token, or its grace period is over; join without one";
            return back.ok_or_else(|| Refusal::new(Code::UnknownToken, why));
        }

        let name = self.name("name", &join.name)?;
        let room = join
            .room
            .as_deref()
            .filter(|room| !room.is_empty())
            .map(|room| self.name("room", room))
            .transpose()?;
        let id = match (room, &join.create) {
            (room, Some(settings)) => {
                let charter = self.charter(
                    room.unwrap_or_else(|| self.unused_room_name(&name)),
                    join,
                    settings,
                )?;
                self.open_room(now, charter)?
            }
            (Some(room), None) => self.find_room(&room).ok_or_else(|| {
                let names = self.rooms.values().take(20).map(|room| room.charter.name.as_str());
                Refusal::new(
                    Code::NoSuchRoom,
                    format!("there is no room `{room}`; {}", suggestion(room.as_str(), names)),
                )
            })?,
            (None, None) if join.quick => self.any_room(now, join.watch)?,
            (None, None) => RoomId::MAIN,
        };
        let room = self
            .rooms
            .get_mut(&id)
            .ok_or_else(|| Refusal::new(Code::Shutdown, "the server is stopping"))?;
        room.admit(now, conn, name, join, &mut self.shared).map(|()| id)
    }

    fn name(&self, key: &str, text: &str) -> Result<Name, Refusal> {
        let most = self.shared.limits.name_length;
        let name = if text.trim().chars().count() > most {
            Err(NameError::TooLong(most))
        } else {
            text.parse()
        };
        let setting =
            if matches!(name, Err(NameError::TooLong(_))) { " (the `name_length`)" } else { "" };
        name.map_err(|error| {
            Refusal::new(Code::BadName, format!("`{key}` is refused: {error}{setting}"))
        })
    }

    fn find_room(&self, name: &Name) -> Option<RoomId> {
        let is_named = |room: &Room| room.charter.name.as_str().eq_ignore_ascii_case(name.as_str());
        self.rooms.iter().find(|(_, room)| is_named(room)).map(|(id, _)| *id)
    }

    fn unused_room_name(&self, wanted: &Name) -> Name {
        wanted.distinct(|name| self.find_room(name).is_some())
    }

    /// For a player the public room that is nearest to starting, or else a new one. For a watcher
    /// one with a match.
    fn any_room(&mut self, now: Instant, watch: bool) -> Result<RoomId, Refusal> {
        if watch {
            let busy = self
                .rooms
                .iter()
                .find(|(_, room)| room.is_playing() && room.charter.password.is_none());
            return Ok(busy.map_or(RoomId::MAIN, |(id, _)| *id));
        }
        let open = self.rooms.iter().filter(|(_, room)| {
            room.charter.open_to_all && room.free_seats(now, &self.shared.limits) > 0
        });
        match open
            .min_by_key(|(_, room)| (room.free_seats(now, &self.shared.limits), room.is_playing()))
        {
            Some((id, _)) => Ok(*id),
            None => {
                let name =
                    self.unused_room_name(&Name::lossy(&format!("quick-{}", self.rooms_opened)));
                self.open_room(now, self.public_charter(name))
            }
        }
    }

    /// The server's own settings, changed as the client asks. Its rules start from a preset.
    fn charter(&self, name: Name, join: &Join, asked: &Pairs) -> Result<Charter, Refusal> {
        if self.find_room(&name).is_some() {
            return Err(Refusal::new(
                Code::RoomExists,
                format!("room `{name}` exists; join it, or choose another name"),
            ));
        }
        let asked = asked.settings();
        let refuse = |error| Refusal::new(Code::BadSettings, error);
        let (for_rules, for_room) =
            (asked.known_to(Rules::SETTINGS), asked.known_to(RoomSettings::SETTINGS));
        if let Some((key, _)) =
            asked.0.iter().find(|pair| !for_rules.0.contains(pair) && !for_room.0.contains(pair))
        {
            let remedy = suggestion(key, keys(Rules::SETTINGS).chain(keys(RoomSettings::SETTINGS)));
            return Err(refuse(format!("there is no setting `{}`; {remedy}", Name::lossy(key))));
        }
        let settings = Settings::apply(&for_room, self.config.room.clone(), RoomSettings::SETTINGS);
        Ok(Charter {
            name,
            password: join.password.clone().filter(|password| !password.is_empty()),
            rules: for_rules.rules().map_err(|error| refuse(error.to_string()))?,
            settings: settings
                .map_err(|error| refuse(error.to_string()))?
                .within(&self.config.room),
            open_to_all: false,
        })
    }

    pub(super) fn open_room(&mut self, now: Instant, charter: Charter) -> Result<RoomId, Refusal> {
        let most = self.shared.limits.rooms;
        if self.rooms.len() >= most {
            return Err(Refusal::new(
                Code::TooManyRooms,
                format!("the server has its limit of {most} `rooms`; join one"),
            ));
        }
        if let Some(bot) = &charter.settings.fill {
            self.shared.house_bot(bot.as_str())?;
        }
        let id = RoomId(self.rooms_opened);
        // The main room's matches are those of `solo` and `tournament` with the same seed.
        let seed =
            if id == RoomId::MAIN { self.config.seed } else { match_seed(!self.config.seed, id.0) };
        tracing::info!(
            "room {} is open: {} seats, {}",
            charter.name,
            charter.settings.players.get(),
            charter.rules
        );
        self.rooms.insert(id, Room::new(now, id, charter, seed));
        self.rooms_opened += 1;
        Ok(id)
    }
}

fn keys<T>(table: &[Setting<T>]) -> impl Iterator<Item = &'static str> {
    table.iter().map(|setting| setting.key)
}
