//! Live rooms: the list, and one that is watched over the WebSocket.

use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use maud::{Markup, html};
use stackbout_engine::Name;
use stackbout_protocol::RoomInfo;

use super::Page;
use super::parts::Commands;
use super::words::{counted, encoded, flag};
use crate::problem::Problem;
use crate::site::Shared;
use crate::visitor::Visitor;

/// The list is rendered on the thread that carries WebSockets, so it stays short. The API has every room.
const LISTED: usize = 60;

pub(crate) async fn list_page(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
) -> Result<Response, Problem> {
    let rooms = site.rooms().await?;
    let body = html! {
        h1 { "Rooms" }
        p.lead { "Choose a room to watch it live." }
        div #rooms {
            (cards(&rooms[..rooms.len().min(LISTED)]))
            @if rooms.len() > LISTED {
                p.hint { "These are the busiest of " a href="/api/rooms" { (rooms.len()) " rooms" } "." }
            }
        }
        section.prose {
            h2 { "Open a room of your own" }
            (Commands::new(&site, &visitor).show("play", "--create --room NAME --players 4"))
        }
    };
    Ok(Page::new("Rooms", body).under("/rooms").render(&site))
}

pub(super) fn cards(rooms: &[RoomInfo]) -> Markup {
    html! {
        ul.cards {
            @for room in rooms {
                li { a.card href={ "/rooms/" (encoded(&room.name)) } {
                    span.title {
                        bdi { (room.name) }
                        @if room.playing { " " span.badge.live { "live" } }
                        @if room.locked { " " span.badge { "password" } }
                    }
                    span {
                        @for (index, member) in room.members.iter().enumerate() {
                            @if index > 0 { ", " }
                            bdi { (member.name) }
                        }
                        @if room.members.is_empty() { "Nobody is seated" }
                    }
                    span.quiet {
                        (rules(room)) " · " (room.members.len()) " of " (counted(room.seats.into(), "seat", "seats"))
                        @if room.watchers > 0 { " · " (room.watchers) " watching" }
                    }
                } }
            }
        }
    }
}

fn rules(room: &RoomInfo) -> String {
    room.rules.rules().map(|rules| rules.to_string()).unwrap_or_default()
}

pub(crate) async fn page(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
    Path(name): Path<String>,
) -> Result<Response, Problem> {
    let (rooms, name) = (site.rooms().await?, Name::lossy(&name));
    let room = rooms.iter().find(|room| Name::lossy(&room.name) == name).ok_or_else(|| {
        Problem::not_found("No room has this name now. A room closes when its last member leaves.")
    })?;
    let password = if room.locked { " --password PASSWORD" } else { "" };
    let is_full = room.members.len() >= room.seats as usize;
    let (title, command) =
        if is_full { ("Watch in a terminal", "watch") } else { ("Take a seat", "play") };
    let body = html! {
        h1 { bdi { (room.name) } }
        p.lead { (rules(room)) " · " span #status role="status" { "Connecting…" } }
        form #password.inline hidden {
            input type="password" name="password" placeholder="The room's password" aria-label="The room's password" autocomplete="off" required;
            button.primary { "Watch" }
        }
        div #room.panel.stage data-name=(room.name) data-locked[room.locked] {
            noscript { "Watching needs JavaScript." }
            p #waiting.quiet { "The boards show here when a match begins." }
            div #boards hidden {}
        }
        div.columns {
            section { h2 { "Seats" } ul #members.panel.lines {} }
            section { h2 { "Results and chat" } ul #log.panel.lines role="log" tabindex="0" {} }
        }
        section.prose {
            h2 { (title) }
            (Commands::new(&site, &visitor).show(command, &(flag("room", &room.name) + password)))
        }
    };
    let page = Page::new(format!("Room {}", room.name), body);
    Ok(page.under("/rooms").with_script("room.js").render(&site))
}
