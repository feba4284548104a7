//! The table of one set of rules.

use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;
use stackbout_ladder::Standing;

use super::Page;
use super::parts::{empty, player_link, player_url, rating};
use super::words::{counted, encoded, grouped, percent};
use crate::problem::Problem;
use crate::site::Shared;

const ROWS: u64 = 50;

#[derive(Deserialize)]
pub(crate) struct Choice {
    rules: Option<String>,
    page: Option<u32>,
    /// A name that was typed in the search box.
    find: Option<String>,
}

pub(crate) async fn page(
    State(site): Shared,
    Query(choice): Query<Choice>,
) -> Result<Response, Problem> {
    if let Some(name) = choice.find.as_deref().map(str::trim).filter(|name| !name.is_empty()) {
        return Ok(Redirect::to(&player_url(name)).into_response());
    }
    let number = u64::from(choice.page.unwrap_or(1).max(1));
    site.quick(move |site, store| {
        let shown = store.standings(choice.rules.as_deref(), (number - 1) * ROWS, ROWS)?;
        let last = shown.total.div_ceil(ROWS).max(1);
        if number > last {
            return Err(Problem::not_found(format!("This table ends on page {last}.")));
        }
        let tables = store.tables()?;
        let url = |rules: &str, page: u64| format!("/standings?rules={}&page={page}", encoded(rules));
        let body = html! {
            div.heading {
                h1 { "Standings" }
                form.inline action="/standings" role="search" {
                    input type="search" name="find" placeholder="A player's name" aria-label="A player's name" required;
                    button { "Find" }
                }
            }
            p.lead { (counted(shown.total, "player", "players")) " under " strong { (shown.rules) } " rules." }
            @if tables.len() > 1 {
                nav.tabs aria-label="Rules" {
                    @for it in &tables {
                        a href=(url(&it.rules, 1)) aria-current=[(it.rules == shown.rules).then_some("page")] { (it.rules) }
                    }
                }
            }
            (table(&shown.standings))
            @if last > 1 {
                nav.pager aria-label="Pages" {
                    @if number > 1 { a.button rel="prev" href=(url(&shown.rules, number - 1)) { "← Higher" } }
                    span { "Page " (number) " of " (last) }
                    @if number < last { a.button rel="next" href=(url(&shown.rules, number + 1)) { "Lower →" } }
                }
            }
            p.hint {
                "± is a rating's standard deviation, and a question mark says that it is provisional. "
                "Built-in bots hold the scale in place."
            }
        };
        Ok(Page::new("Standings", body).under("/standings").render(site))
    })
    .await
}

pub(super) fn table(rows: &[Standing]) -> Markup {
    if rows.is_empty() {
        return empty("Nobody is rated yet", html! { "A first rated match puts you here." });
    }
    html! {
        div.panel { table.standings {
            thead { tr {
                th.rank scope="col" { "#" }
                th.name scope="col" { "Player" }
                th scope="col" { "Rating" }
                th.optional scope="col" { abbr title="Standard deviation" { "±" } }
                th scope="col" { "Games" }
                th.optional scope="col" { "Won" }
            } }
            tbody {
                @for row in rows {
                    tr {
                        td.rank { (row.rank) }
                        th.name scope="row" { (player_link(&row.name, Some(row.kind))) }
                        td.rating { (rating(row.rating, row.provisional)) }
                        td.optional.quiet { (row.deviation.round()) }
                        td { (grouped(row.games)) }
                        td.optional { (won(row.wins, row.games)) }
                    }
                }
            }
        } }
    }
}

pub(super) fn won(wins: u64, games: u64) -> String {
    if games == 0 { "–".to_owned() } else { percent(wins as f64 / games as f64) }
}
