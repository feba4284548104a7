//! A visitor's imitator: asking for it, and its page, which is the link that they send on.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};
use stackbout_engine::{Name, NameError};
use stackbout_imitate::{ENOUGH, Figure};

use super::parts::{command, link_to_send};
use super::words::counted;
use super::{Page, style};
use crate::guests::{Claim, DAYS, Learned};
use crate::problem::Problem;
use crate::session;
use crate::site::{Shared, Site};
use crate::visitor::Visitor;

/// It leaves room for ` (imitator)` in any name.
const NAME_CHARS: usize = 32;

/// Each with its label, the value that fills its bar, and its decimals.
const FIGURES: [(Figure, &str, f64, usize); 7] = [
    (Figure::Speed, "Pieces a second", 3.0, 2),
    (Figure::Height, "Stack height", 20.0, 1),
    (Figure::NewHoles, "New holes in 100 pieces", 60.0, 0),
    (Figure::Holds, "Holds in 100 pieces", 60.0, 0),
    (Figure::Attack, "Attack in 100 pieces", 60.0, 0),
    (Figure::Singles, "% of lines in singles", 100.0, 0),
    (Figure::Quads, "% of lines in quads", 100.0, 0),
];

#[derive(Deserialize)]
pub(crate) struct Request {
    name: String,
    /// Of the visitor's seats, from `welcome`.
    tokens: Vec<String>,
    claim: Option<Claim>,
}

pub(crate) async fn learn(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
    Json(request): Json<Request>,
) -> Result<Json<Claim>, Problem> {
    let guests = site.guests()?;
    let account = session::person(&site, &visitor, &headers).await?;
    let typed = account.as_ref().map_or(&request.name, |account| &account.name);
    let name = match typed.trim().chars().count() > NAME_CHARS {
        true => Err(NameError::TooLong(NAME_CHARS)),
        false => typed.parse::<Name>(),
    };
    let name = name.map_err(|why| Problem::bad_request(format!("Choose another name: {why}.")))?;
    if account.is_none() && site.config.ladder.is_some() {
        let name = name.clone();
        site.quick(move |_, store| Ok(store.check_guest(name.as_str())?)).await?;
    }
    Ok(Json(guests.learn(name, &request.tokens, request.claim, visitor.address)?))
}

#[derive(Deserialize)]
pub(crate) struct Secret {
    secret: String,
}

pub(crate) async fn delete(
    State(site): Shared,
    Path(id): Path<String>,
    Json(Secret { secret }): Json<Secret>,
) -> Result<StatusCode, Problem> {
    site.guests()?.delete(&Claim { id, secret }).map(|()| StatusCode::NO_CONTENT)
}

pub(crate) async fn progress(
    State(site): Shared,
    Path(id): Path<String>,
) -> Result<Json<Value>, Problem> {
    let learning = site.guests()?.status(&id)?.learning;
    Ok(Json(json!(learning.map(|(ahead, done)| json!({"ahead": ahead, "done": done})))))
}

pub(crate) async fn games(
    State(site): Shared,
    Path(id): Path<String>,
) -> Result<Response, Problem> {
    let games = site.guests()?.learned(&id)?.games.clone();
    Ok(([(header::CONTENT_TYPE, "application/json")], games).into_response())
}

pub(crate) async fn model(
    State(site): Shared,
    Path(id): Path<String>,
) -> Result<Response, Problem> {
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"imitator.sbm\""),
    ];
    Ok((headers, site.guests()?.learned(&id)?.model.to_bytes()).into_response())
}

pub(crate) async fn page(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
    Path(id): Path<String>,
) -> Result<Response, Problem> {
    let status = site.guests()?.status(&id)?;
    let body = html! {
        div #imitator data-id=(id) data-name=(status.name) {
            @match (&status.learning, &status.learned) {
                (Some(_), _) => section.problem {
                    h1 { "Learning to play like " bdi { (status.name) } }
                    p.lead #stage role="status" { "This takes a few seconds." }
                    progress #learning aria-label="Learning" {}
                },
                (None, Some(learned)) => {
                    @if let Some(why) = &status.failure { p.alert.owner { (why) } }
                    (comparison(&site, &visitor, &id, learned))
                },
                (None, None) => section.problem {
                    h1 { "No imitator yet" }
                    p.lead { (status.failure.unwrap_or_default()) }
                    p { a.button.primary href="/play?mode=imitate" { "Play a game" } }
                },
            }
        }
    };
    let about = format!("A bot that has learned to play like {}. Can you beat it?", status.name);
    let page = Page::new(format!("{}'s imitator", status.name), body).described(about);
    Ok(page.under("/imitators").with_script("imitator.js").render(&site))
}

/// The script shows `.owner` to whoever made the imitator, and `.friend` to everyone else.
fn comparison(site: &Site, visitor: &Visitor, id: &str, learned: &Learned) -> Markup {
    let Learned { name, teacher, imitator, model, .. } = learned;
    html! {
        div.meeting {
            div {
                h1 { span.owner { "Meet your imitator" } span.friend { "Can you beat " bdi { (name) } "'s imitator?" } }
                p.lead {
                    "This bot has learned " span.owner { "your" } span.friend { bdi { (name) } "'s" }
                    " style, pace and mistakes from " (counted(teacher.pieces(), "piece", "pieces")) "."
                    @if teacher.pieces() < ENOUGH {
                        span.owner { " That is a first sketch: it comes closer with every game that you teach it." }
                    }
                }
                p.actions {
                    a.button.primary.large href={ "/play?imitator=" (id) } { "Play against it" }
                    a.button.large href="/play?mode=imitate" { span.owner { "Teach it more" } span.friend { "Make my own" } }
                }
                div.owner { (link_to_send(site, visitor, &format!("/imitators/{id}"))) }
            }
            div.side-by-side {
                div #pair {}
                p.hint {
                    "A game that it learned from, and its own game with the same pieces, at twice their speed. "
                    button #watch type="button" hidden {}
                }
            }
            div.panel { table.style {
                thead { tr { td {} th scope="col" { bdi { (name) } } th scope="col" { span.badge.imitator { "imitator" } } } }
                tbody {
                    @for (figure, label, full, decimals) in FIGURES {
                        @let values = [teacher.get(figure), imitator.get(figure)];
                        @let full = values.into_iter().flatten().fold(full, f64::max);
                        tr { th scope="row" { (label) } @for value in values { td { (style::bar(value, full, Some(decimals))) } } }
                    }
                }
            } }
        }
        section.prose.hint {
            p {
                "The imitator's figures are from " (counted(imitator.pieces(), "piece", "pieces")) " in new games. Its rules are "
                (model.rules()) ". The server keeps it for " (DAYS) " days after its last match, or until the server restarts."
            }
            details {
                summary { "Keep it, and play it in a terminal" }
                p { a href={ "/imitators/" (id) "/model" } { "Download the model" } ", and then:" }
                (command("stackbout play --vs imitator.sbm"))
            }
            p.owner { button.danger #delete type="button" { "Delete my imitator" } }
        }
    }
}
