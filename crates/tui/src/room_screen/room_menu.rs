//! The menu in a room: playing or spectating, and all that its host can do.

use std::fmt;

use crossterm::event::KeyCode;
use stackbout_engine::Name;
use stackbout_protocol::{Pairs, Request, RoomInfo};

use super::{RoomScreen, Stage};
use crate::form::{Answer, Field, Form};
use crate::keys::Action;
use crate::menu::room_form::RoomRows;

pub(super) struct RoomMenu {
    pub(super) form: Form<Item>,
    page: Page,
}

enum Page {
    List,
    Rules(RoomRows),
    Password(Field),
}

#[derive(Clone)]
pub(super) enum Item {
    Send(Request),
    Act(Action),
    OpenRules,
    OpenPassword,
    OpenRemoval,
    /// Sends what the page's rows say.
    Apply,
}

impl fmt::Debug for RoomMenu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RoomMenu").finish_non_exhaustive()
    }
}

impl RoomScreen {
    pub(super) fn room_menu(&self) -> Option<RoomMenu> {
        let (room, lobby) = (self.room.as_ref()?, self.lobby.as_ref()?);
        let mut form = Form::new("Room menu");
        let is_in_match = matches!(&self.stage, Stage::Playing(state) if state.seat.is_some());
        match self.member() {
            None => {
                let help = "If one is free. You then play from the next series";
                form.button("Take a seat", help, Item::Send(Request::TakeSeat));
            }
            Some(_) if is_in_match => form.note("You can give up your seat after this match."),
            Some(me) => {
                if me.ready && !lobby.in_series {
                    let not_ready = Item::Send(Request::Ready { ready: false });
                    form.button("I am not ready", "The next match waits for you", not_ready);
                }
                let help = "Frees your seat. You stay in the room, and can take a seat again";
                form.button("Spectate", help, Item::Send(Request::Spectate));
            }
        }
        if self.is_available(Action::Begin) {
            let help = "Plays without the empty seats, as soon as everyone is ready";
            form.button("Begin with whoever is here", help, Item::Act(Action::Begin));
            let help = "They stay until you remove them";
            form.button("Fill the empty seats with bots", help, Item::Act(Action::Fill));
        }
        if self.is_host() && lobby.configurable {
            if !room.playing {
                let help = "Everyone is then asked again whether they are ready";
                form.button("Change the rules or seats", help, Item::OpenRules);
            }
            let label = if room.locked { "Change the password" } else { "Set a password" };
            form.button(label, "Those who are here stay", Item::OpenPassword);
            let help = "A player, a bot or a spectator";
            form.button("Remove someone", help, Item::OpenRemoval);
        } else if let Some(host) = lobby.host.as_ref().filter(|_| lobby.configurable) {
            form.note(format!("Only the host, {}, can change the room.", Name::lossy(host)));
        }
        Some(RoomMenu { form, page: Page::List })
    }

    /// Takes a key. Returns the menu or its next page, unless the key has closed it.
    pub(super) fn use_menu(
        &mut self,
        mut menu: Box<RoomMenu>,
        key: KeyCode,
    ) -> Option<Box<RoomMenu>> {
        let item = match menu.form.handle_key(key) {
            None | Some(Answer::Changed) => return Some(menu),
            Some(Answer::Back) => return None,
            Some(Answer::Pressed(item)) => item,
        };
        match (item, &menu.page) {
            (Item::OpenRules, _) => return Some(rules_page(self.room.as_ref()?).into()),
            (Item::OpenPassword, _) => return Some(password_page().into()),
            (Item::OpenRemoval, _) => return self.removal_page().map(Box::new),
            (Item::Send(request), _) => self.outbox.push(request),
            (Item::Act(action), _) => self.act(action),
            (Item::Apply, Page::Rules(rows)) => {
                let settings = rows.changes(&menu.form).into();
                self.outbox.push(Request::Configure { settings, password: None });
            }
            (Item::Apply, Page::Password(field)) => {
                let password = Some(menu.form.text(*field).to_owned());
                self.outbox.push(Request::Configure { settings: Pairs::default(), password });
            }
            (Item::Apply, Page::List) => {}
        }
        None
    }

    fn removal_page(&self) -> Option<RoomMenu> {
        let (room, lobby) = (self.room.as_ref()?, self.lobby.as_ref()?);
        let players =
            room.members.iter().map(|it| (&it.name, if it.person { "player" } else { "bot" }));
        let spectators = lobby.spectators.iter().map(|name| (name, "spectator"));
        let others: Vec<_> = players.chain(spectators).filter(|it| *it.0 != self.name).collect();
        let mut form = Form::new("Remove someone");
        if others.is_empty() {
            form.note("Nobody else is here.");
        }
        for (name, role) in others {
            let help = "They can join again, unless you set a password that they do not know";
            let kick = Item::Send(Request::Kick { name: name.clone() });
            form.entry(Name::lossy(name).as_str(), role, help, kick);
        }
        Some(RoomMenu { form, page: Page::List })
    }
}

fn rules_page(room: &RoomInfo) -> RoomMenu {
    let mut form = Form::new("Change the rules or seats");
    form.button("Apply", "Ends a series that has begun. Wins so far are kept", Item::Apply);
    let current = room.rules.settings().and(&room.settings.settings());
    let rows = RoomRows::add_to(&mut form, &current.0.into_iter().collect());
    RoomMenu { form, page: Page::Rules(rows) }
}

fn password_page() -> RoomMenu {
    let mut form = Form::new("The room's password");
    form.button("Apply", "", Item::Apply);
    let field = form.field("Password", "Newcomers need it. Leave it empty to let anyone in", "");
    form.focus(field);
    RoomMenu { form, page: Page::Password(field) }
}
