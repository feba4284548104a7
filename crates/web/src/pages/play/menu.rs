//! The ways to play, as plain links and forms.

use maud::{Markup, html};
use stackbout_engine::{Preset, SeatCount};
use stackbout_imitate::OPPONENTS;
use stackbout_protocol::RoomInfo;

use super::plan::{FIRST_GAME, SOLO};
use crate::pages::parts::heading;
use crate::pages::{Page, rooms};
use crate::site::Site;

const ROOMS: usize = 12;

const PRESETS: [(Preset, &str); 6] = [
    (Preset::League, "today's online versus"),
    (Preset::Modern, "hold and T-spins"),
    (Preset::Versus, "no hold, one preview"),
    (Preset::Nes, "the NES game"),
    (Preset::Classic, "NES rotation"),
    (Preset::Research, "straight drops only"),
];

pub(super) fn rules_field(name: &str) -> Markup {
    html! {
        label.wide { "Rules" select name=(name) {
            @for (preset, about) in PRESETS { option value=(preset) { (preset) ": " (about) } }
        } }
    }
}

pub(super) fn seats_field() -> Markup {
    html! {
        label { "Players" select name="players" { @for seats in 2..=SeatCount::MAX { option { (seats) } } } }
    }
}

pub(crate) fn imitator_offer() -> Markup {
    html! {
        section.callout.offer {
            div {
                h2 { "Make your imitator" }
                p { "Place " (FIRST_GAME) " pieces, and a bot learns your style, pace and mistakes. Then play it, or send it to a friend." }
            }
            p.actions {
                a.button.primary.large href="/play?mode=imitate" { "Play now" }
                a.button.large #my-imitator hidden { "See mine" }
            }
        }
    }
}

pub(super) fn page(site: &Site, rooms: &[RoomInfo], account: Option<&str>) -> Page {
    let body = html! {
        h1 { "Play" }
        @if site.guests().is_ok() {
            (imitator_offer())
        }
        div.games {
            form.panel action="/play" {
                h2 { "With friends" }
                p.quiet { "Open a room and send them its link." }
                input type="hidden" name="create";
                div.choices { (rules_field("rules")) (seats_field()) }
                p.actions { button.primary { "Open a room" } }
            }
            form.panel action="/play" {
                h2 { "Against bots" }
                div.choices {
                    label.whole { "Opponent" select name="vs" {
                        @for bot in &OPPONENTS { option value=(bot.name) { (bot.name) ": " (bot.about) } }
                    } }
                    (rules_field("rules")) (seats_field())
                }
                p.actions { button.primary { "Start" } }
            }
            div.panel {
                h2 { "Against whoever is here" }
                @if site.config.ladder.is_some() {
                    p.quiet {
                        "A rated match finds someone of your strength, or else an imitator. "
                        @if let Some(name) = account { "You play as " bdi { (name) } "." } @else { "It needs an account." }
                    }
                } @else {
                    p.quiet { "Take a seat in any open room. If nobody comes, you can call in a bot." }
                }
                p.actions {
                    @if site.config.ladder.is_some() {
                        @if account.is_some() { a.button.primary href="/play?rated" { "Rated match" } }
                        @else { a.button href="/login" { "Log in" } }
                    }
                    a.button href="/play?quick" { "Quick match" }
                }
            }
            div.panel {
                h2 { "Alone" }
                ul.modes {
                    @for (mode, title, about, ..) in SOLO {
                        li { a.button href={ "/play?mode=" (mode) } { (title) } span.quiet { (about) } }
                    }
                }
            }
        }
        section {
            (heading("Live rooms", "All rooms", "/rooms"))
            div #rooms { (rooms::cards(&rooms[..rooms.len().min(ROOMS)])) }
        }
    };
    Page::new("Play", body).under("/play")
}
