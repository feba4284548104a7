//! The front page.

use axum::Extension;
use axum::extract::State;
use axum::response::Response;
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
    let rooms = site.rooms().await?;
    let commands = Commands::new(&site, &visitor);
    if site.config.ladder.is_none() {
        return Ok(
            Page::new("Falling-block matches", without_ladder(&commands, &rooms)).render(&site)
        );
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
        section.hero {
            div {
                h1 { "Play your friends, even while they are away" }
                p.lead {
                    "This ladder learns an " a href="/imitators" { "imitator" }
                    " of everyone who agrees: a bot with their style, pace and mistakes. "
                    "Join the queue, and if nobody comes, you are offered the one nearest to your rating."
                }
                (commands.show("play", "--key KEY --rated"))
                (key_hint(site))
                (installing())
            }
            (picture())
        }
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
    })
}

fn without_ladder(commands: &Commands, rooms: &[RoomInfo]) -> Markup {
    html! {
        section.hero {
            div {
                h1 { "Falling-block matches for people and bots" }
                p.lead { "Up to eight play one match. Take a seat from your terminal, or watch here." }
                (commands.show("play", ""))
                p.hint {
                    "You can also " a href="/bots" { "enter a bot" } ", or send "
                    a href="/imitators" { "an imitator" } " that plays as you do."
                }
                (installing())
            }
            (picture())
        }
        (live(rooms))
    }
}

fn installing() -> Markup {
    html! {
        details.hint {
            summary { "Getting the stackbout program" }
            p { "Ask the organiser for it, or install Rust and run this in a copy of its source:" }
            (command("cargo install --locked --path ."))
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
