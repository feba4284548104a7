//! The list of live rooms.

use axum::Extension;
use axum::extract::State;
use axum::response::Response;
use maud::{Markup, html};
use stackbout_protocol::RoomInfo;

use super::Page;
use super::parts::Commands;
use super::words::{counted, encoded};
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
        p.lead { "Take a free seat, or watch a match live." }
        div #rooms {
            (cards(&rooms[..rooms.len().min(LISTED)]))
            @if rooms.len() > LISTED {
                p.hint { "These are the busiest of " a href="/api/rooms" { (rooms.len()) " rooms" } "." }
            }
        }
        section.prose {
            h2 { "Open a room of your own" }
            p { a.button.primary href="/play?create" { "Open a room" } }
            p.hint { "Or from a terminal:" }
            (Commands::new(&site, &visitor).show("play", "--create --room NAME --players 4"))
        }
    };
    Ok(Page::new("Rooms", body).under("/rooms").render(&site))
}

pub(super) fn cards(rooms: &[RoomInfo]) -> Markup {
    html! {
        ul.cards {
            @for room in rooms {
                li.card {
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
                    span.ways {
                        @if has_free_seat(room) { a.button href={ "/play?room=" (encoded(&room.name)) } { "Play" } }
                        a.button href={ "/rooms/" (encoded(&room.name)) } { "Watch" }
                    }
                }
            }
        }
    }
}

/// Absent players and the bots of `fill` may give way.
fn has_free_seat(room: &RoomInfo) -> bool {
    let has_fill_bots = room.settings.get("fill").is_some();
    let staying = room.members.iter().filter(|it| !(it.away || (it.house && has_fill_bots)));
    staying.count() < room.seats as usize
}

pub(super) fn rules(room: &RoomInfo) -> String {
    room.rules.rules().map(|rules| rules.to_string()).unwrap_or_default()
}
