//! Finding, or opening, the room that a `join` asks for.

use std::time::Instant;

use stackbout_engine::{Name, NameError, Rules, match_seed, suggestion};
use stackbout_protocol::{Join, JoinOptions, Pairs, Refusal, VERSION};

use super::Hub;

use crate::outbox::{ConnectionId, refusal};
use crate::room::{Room, RoomId};
use crate::room_settings::{HostRights, RoomSpec, apply_asked};

impl Hub {
    pub(super) fn join(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        join: &Join,
        options: &JoinOptions,
    ) -> Result<RoomId, Refusal> {
        if join.version != VERSION {
            let theirs = join.version;
            let behind = if theirs < VERSION { "the client" } else { "the server" };
            let why = format!(
                "this server speaks protocol version {VERSION} and you {theirs}; upgrade {behind}"
            );
            return Err(Refusal { closing: true, ..refusal!(Version, "{why}") });
        }
        if let Some(token) = join.token.as_deref().filter(|token| !token.is_empty()) {
            let id = token.split_once('-').and_then(|(room, _)| room.parse().ok()).map(RoomId);
            if let Some(id) = id
                && let Some(room) = self.rooms.get_mut(&id)
                && room.readmit(now, conn, token, &mut self.shared)
            {
                return Ok(id);
            }
            let why =
                "no seat is kept for that token, or its grace period is over; join without one";
            return Err(refusal!(UnknownToken, "{why}"));
        }

        let name = self.name("name", &join.name)?;
        let room = join.room.as_deref().filter(|room| !room.is_empty());
        let id = match (room.map(|room| self.name("room", room)).transpose()?, &join.create) {
            (room, Some(settings)) => {
                let room = room.unwrap_or_else(|| self.unused_room_name(&name));
                let spec = self.created_spec(room, join, settings)?;
                options.admit(&spec.rules)?;
                self.create_room(now, spec)?
            }
            (Some(room), None) => self.find_room(&room).ok_or_else(|| {
                let names = self.rooms.values().take(20).map(|room| room.spec.name.as_str());
                let remedy = suggestion(room.as_str(), names);
                refusal!(NoSuchRoom, "there is no room `{room}`; {remedy}")
            })?,
            (None, None) if join.quick => self.any_room(now, join.watch, options)?,
            (None, None) => RoomId::MAIN,
        };
        let room = self.rooms.get_mut(&id);
        let room = room.ok_or_else(|| refusal!(Shutdown, "the server is stopping"))?;
        room.admit(now, conn, name, join, options, &mut self.shared).map(|()| id)
    }

    fn name(&self, key: &str, text: &str) -> Result<Name, Refusal> {
        let most = self.shared.config.limits.name_length;
        let why = match text.parse() {
            _ if text.trim().chars().count() > most => {
                format!("{} (the `name_length`)", NameError::TooLong(most))
            }
            Ok(name) => return Ok(name),
            Err(error) => NameError::to_string(&error),
        };
        Err(refusal!(BadName, "`{key}` is refused: {why}"))
    }

    fn find_room(&self, name: &Name) -> Option<RoomId> {
        let is_same = |it: &Name| it.as_str().eq_ignore_ascii_case(name.as_str()) || it == name;
        self.rooms.iter().find(|(_, room)| is_same(&room.spec.name)).map(|(id, _)| *id)
    }

    fn unused_room_name(&self, wanted: &Name) -> Name {
        wanted.distinct(|name| self.find_room(name).is_some())
    }

    /// For a player the public room that is nearest to starting, or else a new one. For a spectator
    /// one with a match.
    fn any_room(
        &mut self,
        now: Instant,
        watch: bool,
        options: &JoinOptions,
    ) -> Result<RoomId, Refusal> {
        let mut rooms = self.rooms.iter().filter(|it| options.admit(&it.1.spec.rules).is_ok());
        if watch {
            let busy = rooms.find(|(_, room)| room.is_playing() && room.spec.password.is_none());
            return Ok(busy.map_or(RoomId::MAIN, |(id, _)| *id));
        }
        let free_seats = |room: &Room| room.free_seats(now, &self.config().limits);
        let open = rooms.filter(|(_, room)| room.spec.open_to_all && free_seats(room) > 0);
        if let Some((id, _)) = open.min_by_key(|(_, room)| (free_seats(room), room.is_playing())) {
            return Ok(*id);
        }
        options.admit(&self.config().rules)?;
        let name = self.unused_room_name(&Name::lossy(&format!("quick-{}", self.rooms_opened)));
        self.open_room(now, self.public_spec(name, HostRights::Start))
    }

    pub(super) fn public_spec(&self, name: Name, host_rights: HostRights) -> RoomSpec {
        let rules = self.config().rules;
        let settings = self.config().room.clone();
        RoomSpec {
            name,
            password: None,
            rules,
            settings,
            open_to_all: true,
            host_rights,
            pairing: None,
        }
    }

    /// The server's own settings, changed as the client asks. Its rules start from a preset.
    fn created_spec(&self, name: Name, join: &Join, asked: &Pairs) -> Result<RoomSpec, Refusal> {
        if self.find_room(&name).is_some_and(|id| !self.rooms[&id].is_vacated()) {
            let remedy = "join it, or choose another name";
            return Err(refusal!(RoomExists, "room `{name}` exists; {remedy}"));
        }
        let bounds = &self.config().room;
        let (rules, settings) = apply_asked(asked, Rules::default(), bounds.clone())?;
        Ok(RoomSpec {
            name,
            password: join.password.clone().filter(|password| !password.is_empty()),
            rules,
            settings: settings.within(bounds),
            open_to_all: false,
            host_rights: HostRights::All,
            pairing: None,
        })
    }

    /// Opens a room, which takes over the name of a vacated one.
    fn create_room(&mut self, now: Instant, spec: RoomSpec) -> Result<RoomId, Refusal> {
        let namesake = self.find_room(&spec.name);
        let spare_name = self.unused_room_name(&spec.name);
        let id = self.open_room(now, spec)?;
        // Its members may only have lost their connections, and their tokens still lead to it.
        if let Some(vacated) = namesake.and_then(|id| self.rooms.get_mut(&id)) {
            vacated.spec.name = spare_name;
        }
        Ok(id)
    }

    pub(super) fn open_room(&mut self, now: Instant, spec: RoomSpec) -> Result<RoomId, Refusal> {
        let most = self.config().limits.rooms;
        // The limit on connections bounds the rated rooms, which strangers must not crowd out.
        if self.rooms.len() >= most + self.rated.rooms.len() {
            let why = format!("the server has its limit of {most} `rooms`; join one");
            return Err(refusal!(TooManyRooms, "{why}"));
        }
        if let Some(bot) = &spec.settings.fill {
            self.shared.house_bot(bot.as_str())?;
        }
        let id = RoomId(self.rooms_opened);
        // The main room's matches are those of `solo` and `tournament` with the same seed.
        let for_room = |seed: u64| if id == RoomId::MAIN { seed } else { match_seed(!seed, id.0) };
        let seed = self.config().seed.map(for_room);
        let seats = spec.settings.players.get();
        tracing::info!("room {} is open: {seats} seats, {}", spec.name, spec.rules);
        self.rooms.insert(id, Room::new(now, id, spec, seed));
        self.rooms_opened += 1;
        Ok(id)
    }
}
