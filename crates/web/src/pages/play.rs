//! `/play`: the ways to play, and the browser's client.

mod client;
mod menu;
mod plan;

use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::response::Response;
use axum::{Extension, Json};
use stackbout_engine::{Name, Settings};
use stackbout_input::RuleData;

pub(super) use self::menu::imitator_offer;
use self::plan::{Plan, Wish};
use crate::problem::Problem;
use crate::session;
use crate::site::Shared;
use crate::visitor::Visitor;

/// With a wish in its address it is the client, and otherwise the menu.
pub(crate) async fn page(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
    Query(wish): Query<Wish>,
) -> Result<Response, Problem> {
    let account = session::person(&site, &visitor, &headers).await?.map(|account| account.name);
    let page = match wish.plan(&site, account.as_deref()).await? {
        Some(plan) => client::page(&site, &visitor, plan, account),
        None => menu::page(&site, &site.rooms().await?, account.as_deref()),
    };
    Ok(page.render(&site))
}

/// The client as a spectator.
pub(crate) async fn watch(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
    Path(name): Path<String>,
) -> Result<Response, Problem> {
    let (rooms, name) = (site.rooms().await?, Name::lossy(&name));
    let room = rooms.iter().find(|room| Name::lossy(&room.name) == name).ok_or_else(|| {
        Problem::not_found("No room has this name now. A room closes when its last member leaves.")
    })?;
    let account = session::person(&site, &visitor, &headers).await?.map(|account| account.name);
    Ok(client::page(&site, &visitor, Plan::watch(room), account).render(&site))
}

/// The shapes, kicks and timings of the rules that the query has, as `start` gives them.
pub(crate) async fn rules(
    Query(settings): Query<Vec<(String, String)>>,
) -> Result<Json<RuleData>, Problem> {
    let rules =
        Settings(settings).rules().map_err(|error| Problem::bad_request(error.to_string()))?;
    Ok(Json(RuleData::of(&rules)))
}
