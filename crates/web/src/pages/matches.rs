//! Finished matches: the list, and one with its replay.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;
use stackbout_ladder::{MatchInfo, SeatResult};
use stackbout_record::Recording;
use stackbout_viewer::ReplayData;

use super::Page;
use super::parts::{change, command, empty, player_link, player_url, rating, time};
use super::words::{encoded, grouped, minutes};
use crate::api::match_id;
use crate::problem::Problem;
use crate::site::Shared;

const ROWS: u64 = 30;
/// Players who are named in a row of the list.
const NAMED: usize = 3;
/// A recording of more bytes than this takes too long to replay on a page thread.
const LONG: usize = 100_000;

#[derive(Deserialize)]
pub(crate) struct Choice {
    player: Option<String>,
    before: Option<u64>,
}

pub(super) fn list_url(player: Option<&str>, before: Option<u64>) -> String {
    let player = player.map(|name| format!("player={}", encoded(name)));
    let query: Vec<_> = player.into_iter().chain(before.map(|id| format!("before={id}"))).collect();
    format!("/matches?{}", query.join("&")).trim_end_matches('?').to_owned()
}

pub(crate) async fn list_page(
    State(site): Shared,
    Query(Choice { player, before }): Query<Choice>,
) -> Result<Response, Problem> {
    site.quick(move |site, store| {
        let player = player.map(|name| store.account(&name)).transpose()?;
        let name = player.as_ref().map(|account| account.name.as_str());
        let found = store.matches(name, before, ROWS)?;
        let body = html! {
            h1 { "Matches" }
            p.lead {
                "Rated matches"
                @if let Some(name) = name { " of " a href=(player_url(name)) { bdi { (name) } } }
                ", newest first. Choose a match's time to see its replay."
            }
            (list(&found.matches, name))
            nav.pager aria-label="Pages" {
                @if before.is_some() { a.button href=(list_url(name, None)) { "← Newest" } }
                @if found.next.is_some() { a.button rel="next" href=(list_url(name, found.next)) { "Older →" } }
            }
        };
        Ok(Page::new("Matches", body).under("/matches").render(site))
    })
    .await
}

/// With a `player`, each row says how it went for them.
pub(super) fn list(matches: &[MatchInfo], player: Option<&str>) -> Markup {
    if matches.is_empty() {
        return empty(
            "No matches yet",
            html! { "Every rated match will be here, with its replay." },
        );
    }
    html! { ol.panel.matches { @for info in matches { (row(info, player)) } } }
}

fn row(info: &MatchInfo, player: Option<&str>) -> Markup {
    let own = info.standings.iter().find(|seat| Some(seat.name.as_str()) == player);
    let others: Vec<_> =
        info.standings.iter().filter(|it| Some(it.name.as_str()) != player).collect();
    let is_drawn = info.standings.iter().filter(|seat| seat.place == 1).count() > 1;
    html! {
        li {
            @if let Some(own) = own {
                @match (own.place, others.len()) {
                    (1, _) if is_drawn => span.outcome { "Drew" },
                    (1, _) => span.outcome.gain { "Won" },
                    (_, 1) => span.outcome.loss { "Lost" },
                    (place, _) => span.outcome { "#" (place) },
                }
            }
            span.sides {
                @for (index, seat) in others.iter().take(NAMED).enumerate() {
                    @match (index, own) {
                        (0, None) => {},
                        (0, Some(_)) => span.quiet { "against " },
                        (1, None) if is_drawn => span.quiet { " drew with " },
                        (1, None) => span.quiet { " beat " },
                        _ => ", ",
                    }
                    (player_link(&seat.name, seat.kind))
                }
                @if others.len() > NAMED { span.quiet { " and " (others.len() - NAMED) " more" } }
            }
            @if let Some(own) = own { (change(own.change)) }
            a.when href={ "/matches/" (info.id) } title={ "Match " (info.id) } { (time(info.ended)) " ›" }
        }
    }
}

pub(crate) async fn page(State(site): Shared, Path(id): Path<String>) -> Result<Response, Problem> {
    site.quick(move |site, store| {
        let info = store.match_info(match_id(&id)?)?;
        let id = info.id;
        let mut by_seat: Vec<_> = info.standings.iter().collect();
        by_seat.sort_by_key(|seat| seat.seat);
        let names: Vec<_> = by_seat.iter().map(|seat| seat.name.as_str()).collect();
        let body = html! {
            h1 { "Match " (id) }
            p.lead { (info.rules) " · " (minutes(info.duration_ms)) " · " (time(info.ended)) }
            @if info.recorded {
                div #replay.panel.stage data-source={ "/matches/" (id) "/replay" } data-names=(serde_json::json!(names)) {
                    noscript { "The replay needs JavaScript. You can download it instead." }
                }
                p.actions {
                    button #share type="button" hidden { "Copy a link to this move" }
                    a.button href={ "/api/matches/" (id) "/recording" } download { "Download the recording" }
                }
            } @else {
                (empty("The recording is gone", html! { "A recording goes when the server needs its space, or when a player in it deletes their account. The result stays." }))
            }
            section { h2 { "Result" } (result(&info.standings)) }
            @if info.recorded {
                p.hint { "To step through the download in a terminal:" }
                (command(&format!("stackbout replay match-{id}.sbr")))
            }
        };
        let page = Page::new(format!("Match {id}: {}", names.join(", ")), body);
        Ok(page.under("/matches").with_script("match.js").render(site))
    })
    .await
}

fn result(standings: &[SeatResult]) -> Markup {
    html! {
        div.panel { table {
            thead { tr {
                th.rank scope="col" { "#" }
                th.name scope="col" { "Player" }
                th.optional scope="col" { "Ending" }
                th.optional scope="col" { "Pieces" }
                th.optional scope="col" { "Lines" }
                th.optional scope="col" { "Attack" }
                th scope="col" { "Rating" }
            } }
            tbody {
                @for seat in standings {
                    tr {
                        td.rank { (seat.place) }
                        th.name scope="row" { (player_link(&seat.name, seat.kind)) }
                        td.optional.quiet { (seat.ending.replace('_', " ")) }
                        td.optional { (grouped(seat.pieces)) }
                        td.optional { (grouped(seat.lines)) }
                        td.optional { (grouped(seat.attack)) }
                        td.rating { (rating(seat.rating, seat.provisional)) " " (change(seat.change)) }
                    }
                }
            }
        } }
    }
}

/// What the replay viewer reads. Its form is not promised, so it is no part of the API.
pub(crate) async fn replay(
    State(site): Shared,
    Path(id): Path<String>,
) -> Result<Response, Problem> {
    let bytes = site.quick(move |_, store| Ok(store.recording(match_id(&id)?)?)).await?;
    let length = bytes.len();
    let counted = (length > LONG).then(|| site.reserve(length as u64)).transpose()?;
    let convert = move || {
        let recording = Recording::from_bytes(&bytes).map_err(Problem::internal)?;
        Ok(Json(ReplayData::of(&recording)).into_response())
    };
    match counted {
        Some(_counted) => site.slow(move |_, _| convert()).await,
        None => site.quick(move |_, _| convert()).await,
    }
}
