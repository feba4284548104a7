//! Who a room's host is, and what only the host may do.

use std::time::Instant;

use stackbout_engine::{Name, Rules, suggestion};
use stackbout_protocol::{Pairs, Refusal};

use super::member::{Hosting, Kind, Member};
use super::{Room, RoomId};
use crate::RoomSettings;
use crate::outbox::{Outbox, refusal};
use crate::room_settings::{HostRights, apply_asked};
use crate::shared::Shared;

impl Room {
    pub(super) fn host(&self) -> Option<&Member> {
        self.members.iter().find(|member| member.host.is_some())
    }

    /// The first player is the host until they leave. Then it is the person who has been here
    /// longest and has a seat. A bot stands in only while there is no such person, since it is
    /// unlikely to begin a match for the others.
    pub(super) fn appoint_host(&mut self, now: Instant, out: &mut Outbox) {
        let stays = |host: &Member| {
            !host.is_retired() && (host.kind == Kind::Person || host.host == Some(Hosting::First))
        };
        if self.spec.host_rights == HostRights::None || self.host().is_some_and(stays) {
            return;
        }
        let current = self.members.iter().position(|member| member.host.is_some());
        let players = self.members.iter().enumerate().filter(|(_, member)| member.is_player());
        let best = players.min_by_key(|(_, it)| (it.kind != Kind::Person, it.conn().is_none()));
        let best = best.map(|(index, _)| index);
        if best == current {
            return;
        }
        if let Some(index) = current {
            self.members[index].host = None;
        }
        self.room_updates.touch();
        let Some(index) = best else { return };
        let is_first = !std::mem::replace(&mut self.has_had_host, true);
        let host = &mut self.members[index];
        host.host = Some(if is_first { Hosting::First } else { Hosting::Inherited });
        if !is_first {
            let news = format!("{} is now the host", host.name);
            self.announce(now, news, out);
        }
    }

    pub(super) fn require_host(&self, index: usize, needed: HostRights) -> Result<(), Refusal> {
        let why = match (self.spec.host_rights, self.host()) {
            (HostRights::None, _) => "this room has no host; create a room of your own".to_owned(),
            (rights, _) if rights < needed => {
                "this room is open to all, so nobody may do that; create your own".to_owned()
            }
            _ if self.members[index].host.is_some() => return Ok(()),
            (_, Some(host)) => format!("only the host, {}, can do that", host.name),
            (_, None) => "only the host can do that; take a seat to become it".to_owned(),
        };
        Err(refusal!(NotAllowed, "{why}"))
    }

    /// Makes all of the changes, or refuses and makes none.
    pub(super) fn configure(
        &mut self,
        now: Instant,
        asked: &Pairs,
        password: Option<&str>,
        shared: &mut Shared,
    ) -> Result<(), Refusal> {
        let (rules, mut settings) =
            apply_asked(asked, self.spec.rules, self.spec.settings.clone())?;
        // Where the main room has a host, that is the organiser.
        if self.id != RoomId::MAIN {
            settings = settings.within(&shared.config.room);
        }
        if rules != self.spec.rules || settings != self.spec.settings {
            self.check_change(&rules, &settings, shared)?;
            self.change(now, rules, settings, shared);
        }
        let Some(password) = password else { return Ok(()) };
        let password = (!password.is_empty()).then(|| password.to_owned());
        if password != self.spec.password {
            let change = if password.is_some() { "set a" } else { "removed the" };
            self.spec.password = password;
            self.announce(now, format!("The host {change} password"), &mut shared.out);
        }
        Ok(())
    }

    fn check_change(
        &self,
        rules: &Rules,
        settings: &RoomSettings,
        shared: &Shared,
    ) -> Result<(), Refusal> {
        if self.is_playing() {
            return Err(refusal!(NotAllowed, "a match is on; change the room when it is over"));
        }
        if let Some(bot) = &settings.fill {
            shared.house_bot(bot.as_str())?;
        }
        let players = || self.members.iter().filter(|member| member.is_player());
        let seated = players().count();
        if seated > settings.players.get() {
            let remedy = "one must spectate or be removed first";
            return Err(refusal!(BadSettings, "{seated} players have seats; {remedy}"));
        }
        for player in players() {
            let revision = player.options.rules_revision;
            if let Some((key, value)) = revision.and_then(|it| rules.first_unknown_to(it)) {
                let name = &player.name;
                let why = format!("{name}'s program is too old for `{key}` {value}");
                return Err(refusal!(Version, "{why}; choose other rules"));
            }
        }
        Ok(())
    }

    /// Nobody has agreed to the new terms yet, so a series ends and people are asked again.
    fn change(&mut self, now: Instant, rules: Rules, settings: RoomSettings, shared: &mut Shared) {
        self.end_series();
        self.begun = false;
        for member in &mut self.members {
            member.ask_if_ready();
            member.active_at = now;
        }
        let news = match rules == self.spec.rules {
            true => "The host changed the room's settings".to_owned(),
            false => format!("The host changed the rules to {}", rules.preset),
        };
        let fill_changes = settings.fill != self.spec.settings.fill;
        self.remove_house_bots(now, shared, |bot| fill_changes && bot.kind == Kind::FillerBot);
        self.spec.rules = rules;
        self.spec.settings = settings;

        let seats = self.spec.settings.players.get();
        let players = self.members.iter().filter(|member| member.is_player()).count();
        let bots = self.members.iter().filter(|it| it.kind == Kind::RequestedBot);
        let surplus: Vec<_> = bots.skip(seats - players).map(|bot| bot.token.clone()).collect();
        self.remove_house_bots(now, shared, |bot| surplus.contains(&bot.token));

        // No player is among these, as was checked.
        for member in &self.members {
            if let Err(refusal) = member.options.admit(&rules) {
                shared.out.dismiss(member.conn(), refusal);
            }
        }
        self.remove(now, shared, "cannot follow the rules", |it| it.options.admit(&rules).is_err());
        tracing::info!("room {} now has {seats} seats, {rules}", self.spec.name);
        self.announce(now, news, &mut shared.out);
    }

    pub(super) fn kick(
        &mut self,
        now: Instant,
        name: &str,
        shared: &mut Shared,
    ) -> Result<(), Refusal> {
        let wanted = Name::lossy(name);
        let present = || self.members.iter().filter(|member| !member.is_retired());
        let Some(member) = present().find(|member| member.name == wanted) else {
            let remedy = suggestion(wanted.as_str(), present().take(20).map(|it| it.name.as_str()));
            return Err(refusal!(BadName, "`{wanted}` is not in the room; {remedy}"));
        };
        if member.host.is_some() {
            return Err(refusal!(NotAllowed, "that is you; spectate or leave instead"));
        }
        let token = member.token.clone();
        let news = format!("The host removed {}", member.name);
        if member.kind.is_house_bot() {
            self.remove_house_bots(now, shared, |bot| bot.token == token);
        } else {
            shared
                .out
                .dismiss(member.conn(), refusal!(Kicked, "the host removed you from the room"));
            self.remove(now, shared, "was removed by the host", |it| it.token == token);
        }
        self.announce(now, news, &mut shared.out);
        Ok(())
    }
}
