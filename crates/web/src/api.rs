//! The JSON API. Its routes and keys are promised: add to them, but change and remove none.

use std::sync::Arc;

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::json;
use stackbout_ladder::{Account, Store};

use crate::problem::Problem;
use crate::session::Private;
use crate::site::{Shared, Site};
use crate::visitor::text;

const DEFAULT_LIMIT: u64 = 100;
const MAX_LIMIT: u64 = 500;

/// The query's parameters, of which each route reads some.
#[derive(Deserialize)]
pub(crate) struct Selection {
    rules: Option<String>,
    player: Option<String>,
    before: Option<u64>,
    #[serde(default)]
    offset: u64,
    limit: Option<u64>,
}

impl Selection {
    fn limit(&self) -> Result<u64, Problem> {
        match self.limit.unwrap_or(DEFAULT_LIMIT) {
            limit @ 1..=MAX_LIMIT => Ok(limit),
            _ => Err(Problem::bad_request(format!("Give a `limit` from 1 to {MAX_LIMIT}."))),
        }
    }

    fn page<'a, T>(&self, all: &'a [T]) -> Result<Vec<&'a T>, Problem> {
        let offset = self.offset.try_into().unwrap_or(usize::MAX);
        Ok(all.iter().skip(offset).take(self.limit()? as usize).collect())
    }
}

/// Reads and encodes on a page thread.
async fn answer<T: Serialize>(
    site: Arc<Site>,
    read: impl FnOnce(&Store) -> Result<T, Problem> + Send + 'static,
) -> Result<Response, Problem> {
    site.quick(|_, store| Ok(Json(read(store)?).into_response())).await
}

pub(crate) async fn tables(State(site): Shared) -> Result<Response, Problem> {
    answer(site, |store| Ok(json!({"tables": store.tables()?}))).await
}

pub(crate) async fn standings(
    State(site): Shared,
    Query(asked): Query<Selection>,
) -> Result<Response, Problem> {
    let limit = asked.limit()?;
    answer(site, move |store| Ok(store.standings(asked.rules.as_deref(), asked.offset, limit)?))
        .await
}

pub(crate) async fn player(
    State(site): Shared,
    Path(name): Path<String>,
) -> Result<Response, Problem> {
    answer(site, move |store| Ok(store.player(&name)?)).await
}

pub(crate) async fn opponents(
    State(site): Shared,
    Query(asked): Query<Selection>,
) -> Result<Response, Problem> {
    answer(site, move |store| {
        let all = store.opponents(asked.rules.as_deref())?;
        Ok(json!({"total": all.len(), "opponents": asked.page(&all)?}))
    })
    .await
}

pub(crate) async fn matches(
    State(site): Shared,
    Query(asked): Query<Selection>,
) -> Result<Response, Problem> {
    let limit = asked.limit()?;
    answer(site, move |store| Ok(store.matches(asked.player.as_deref(), asked.before, limit)?))
        .await
}

/// A match's number from an address.
pub(crate) fn match_id(text: &str) -> Result<u64, Problem> {
    text.parse().map_err(|_| Problem::not_found("There is no such match. Matches have numbers."))
}

pub(crate) async fn match_info(
    State(site): Shared,
    Path(id): Path<String>,
) -> Result<Response, Problem> {
    answer(site, move |store| Ok(store.match_info(match_id(&id)?)?)).await
}

pub(crate) async fn recording(
    State(site): Shared,
    Path(id): Path<String>,
) -> Result<Response, Problem> {
    let id = match_id(&id)?;
    let bytes = site.quick(move |_, store| Ok(store.recording(id)?)).await?;
    let disposition = format!("attachment; filename=\"match-{id}.sbr\"");
    Ok(([(header::CONTENT_DISPOSITION, disposition)], bytes).into_response())
}

pub(crate) async fn rooms(
    State(site): Shared,
    Query(asked): Query<Selection>,
) -> Result<Response, Problem> {
    let all = site.rooms().await?;
    Ok(Json(json!({"total": all.len(), "rooms": asked.page(&all)?})).into_response())
}

pub(crate) async fn upload(
    State(site): Shared,
    _: Private,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let unknown = || {
        let message = "Send your account's key in the header `Authorization: Bearer KEY`.";
        Problem::new(StatusCode::UNAUTHORIZED, message)
    };
    let key = match text(&headers, header::AUTHORIZATION).and_then(|it| it.split_once(' ')) {
        Some((scheme, key)) if scheme.eq_ignore_ascii_case("bearer") => key.trim().to_owned(),
        _ => return Err(unknown()),
    };
    let owner = site.quick(move |_, store| Ok(store.authenticate(&key)?)).await;
    let owner = owner.map_err(Problem::about_a_key)?;
    receive_bot(site, owner, name, body).await
}

/// Makes `body` the owner's bot of this name, or its next version.
pub(crate) async fn receive_bot(
    site: Arc<Site>,
    owner: Account,
    name: String,
    body: Body,
) -> Result<Response, Problem> {
    let limit = site.store()?.settings().upload_size;
    let _counted = site.reserve(limit as u64)?;
    let bytes = to_bytes(body, limit).await.map_err(|_| {
        let message =
            format!("The file is cut short, or beyond the `upload_size` of {limit} bytes.");
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    })?;
    let bot = site.slow(move |_, store| Ok(store.upload(owner.id, &name, &bytes)?)).await?;
    Ok(Json(bot).into_response())
}
