//! Every address of the site.

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post, put};
use axum::{Router, middleware};

use crate::pages::{
    account, front, guides, imitator, login, matches, play, player, rooms, standings,
};
use crate::problem::Problem;
use crate::site::Site;
use crate::{api, assets, guard, websocket};

pub(crate) fn router(site: &Arc<Site>) -> Router {
    Router::new()
        .route("/", get(front::page))
        .route("/standings", get(standings::page))
        .route("/imitators", get(guides::imitators).post(imitator::learn))
        .route("/imitators/{id}", get(imitator::page).delete(imitator::delete))
        .route("/imitators/{id}/progress", get(imitator::progress))
        .route("/imitators/{id}/games", get(imitator::games))
        .route("/imitators/{id}/model", get(imitator::model))
        .route("/play", get(play::page))
        .route("/play/rules", get(play::rules))
        .route("/bots", get(guides::bots))
        .route("/api", get(guides::api))
        .route("/players/{name}", get(player::page))
        .route("/matches", get(matches::list_page))
        .route("/matches/{id}", get(matches::page))
        .route("/matches/{id}/replay", get(matches::replay))
        .route("/rooms", get(rooms::list_page))
        .route("/rooms/{name}", get(play::watch))
        .route("/login", get(login::page).post(login::with_key))
        .route("/login/{token}", get(login::link_page).post(login::with_link))
        .route("/signup", get(login::sign_up_page).post(login::sign_up))
        .route("/logout", post(login::log_out))
        .route("/account", get(account::page).post(account::change))
        .route("/account/bots/{name}", put(account::upload))
        .route("/account/download", post(account::download))
        .route("/api/tables", get(api::tables))
        .route("/api/standings", get(api::standings))
        .route("/api/players/{name}", get(api::player))
        .route("/api/opponents", get(api::opponents))
        .route("/api/matches", get(api::matches))
        .route("/api/matches/{id}", get(api::match_info))
        .route("/api/matches/{id}/recording", get(api::recording))
        .route("/api/rooms", get(api::rooms))
        .route("/api/bots/{name}", put(api::upload))
        .route("/ws", get(websocket::upgrade))
        .route("/assets/{version}/{name}", get(assets::get))
        .fallback(async || Problem::not_found("There is nothing at this address."))
        .layer(DefaultBodyLimit::max(site.config.limits.message_size))
        .layer(middleware::from_fn_with_state(Arc::clone(site), guard::guard))
        .with_state(Arc::clone(site))
}
