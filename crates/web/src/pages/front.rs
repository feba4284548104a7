//! The front page.

use axum::Extension;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use stackbout_ladder::{Kind, Store};
use stackbout_protocol::RoomInfo;

use super::parts::{Commands, command, heading, key_hint};
use super::{Page, guides, matches, rooms, standings};
use crate::problem::Problem;
use crate::site::{Shared, Site};
use crate::visitor::Visitor;

const ROWS: u64 = 8;
const CARDS: usize = 4;
const ROOMS: usize = 6;

pub(crate) async fn page(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
) -> Result<Response, Problem> {
    if site.has_one_room() {
        return Ok(Redirect::to("/play").into_response());
    }
    let rooms = site.rooms().await?;
    let commands = Commands::new(&site, &visitor);
    if site.config.ladder.is_none() {
        return Ok(Page::new("Falling-block matches", without_ladder(&site, &commands, &rooms))
            .render(&site));
    }
    site.quick(move |site, store| {
        Ok(Page::new("Ladder", with_ladder(site, store, &commands, &rooms)?).render(site))
    })
    .await
}

fn with_ladder(
    site: &Site,
    store: &Store,
    commands: &Commands,
    rooms: &[RoomInfo],
) -> Result<Markup, Problem> {
    let mut opponents = store.opponents(None)?;
    opponents.sort_by_key(|opponent| opponent.kind != Kind::Imitator);
    opponents.truncate(CARDS);
    Ok(html! {
        (hero(site))
        section {
            (heading("Ready to play now", "All opponents", "/imitators"))
            (guides::opponent_cards(&opponents))
        }
        div.columns {
            section {
                (heading("Standings", "Whole table", "/standings"))
                (standings::table(&store.standings(None, 0, ROWS)?.standings))
            }
            section {
                (heading("Latest matches", "All matches", "/matches"))
                (matches::list(&store.matches(None, None, ROWS)?.matches, None))
            }
        }
        (live(rooms))
        (terminal(html! { (commands.show("play", "--key KEY --rated")) (key_hint(site)) }))
    })
}

fn without_ladder(site: &Site, commands: &Commands, rooms: &[RoomInfo]) -> Markup {
    html! { (hero(site)) (live(rooms)) (terminal(commands.show("play", ""))) }
}

fn hero(site: &Site) -> Markup {
    html! {
        section.hero {
            div {
                @if site.guests().is_ok() {
                    h1 { "Play for a minute, and meet a bot that plays like you" }
                    p.lead {
                        "Your " a href="/imitators" { "imitator" } " learns your style, pace and mistakes. "
                        "Play against it, and send it to your friends, who can then play you while you are away."
                    }
                    p.actions {
                        a.button.primary.large href="/play?mode=imitate" { "Play now" }
                        a.button.large href="/play?create" { "Play a friend" }
                        a.more href="/play" { "More ways to play →" }
                    }
                } @else {
                    h1 { "Falling-block matches for people and bots" }
                    p.lead { "Up to eight play one match, from a browser or a terminal." }
                    p.actions { a.button.primary.large href="/play" { "Play now" } }
                }
                p.hint { "No account, and nothing to install." }
            }
            (picture())
        }
    }
}

fn terminal(command_here: Markup) -> Markup {
    html! {
        section.prose {
            h2 { "From a terminal" }
            p { "Terminals, browsers and " a href="/bots" { "your own bots" } " meet in the same matches." }
            (command_here)
            details.hint {
                summary { "Getting the stackbout program" }
                p { "Ask the organiser for it, or install Rust and run this in a copy of its source:" }
                (command("cargo install --locked --path ."))
            }
        }
    }
}

fn live(rooms: &[RoomInfo]) -> Markup {
    html! {
        section {
            (heading("Live rooms", "All rooms", "/rooms"))
            (rooms::cards(&rooms[..rooms.len().min(ROOMS)]))
        }
    }
}

/// Two boards that are stacked alike, as an illustration.
const BOARDS: &str = "
    .......... ..........
    .......... .........I
    .......... .........I
    .........I .........I
    .........I .........I
    .........I ..........
    .........I ..........
    .......... ..........
    .......... ..........
    OO........ .....OO...
    OOZZ...... ..ZZ.OO...
    JJJZZSS.L. JJJZZSS.L.
    OOJTSSLLL. OOJTSSLLL.
    OOTTTIIII. OOTTTIIII.";

fn picture() -> Markup {
    let board = |side: usize| {
        let rows = BOARDS.split_whitespace().skip(side).step_by(2);
        html! {
            svg viewBox="-2 -2 104 144" {
                @for (y, row) in rows.enumerate() {
                    @for (x, letter) in row.char_indices().filter(|(_, letter)| *letter != '.') {
                        rect class={ "piece-" (letter) } x=(x * 10) y=(y * 10) width="9.4" height="9.4" rx="1.6" {}
                    }
                }
            }
        }
    };
    html! {
        div.picture aria-hidden="true" {
            figure { (board(0)) figcaption { "you" } }
            figure { (board(1)) figcaption { "you " span.badge.imitator { "imitator" } } }
        }
    }
}
