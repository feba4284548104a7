//! The scripts, styles and icon, which are embedded in the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;
use stackbout_viewer::Asset;

use crate::problem::Problem;

macro_rules! asset {
    ($name:literal, $content_type:literal) => {
        Asset {
            name: $name,
            content_type: concat!($content_type, "; charset=utf-8"),
            body: include_str!(concat!("../assets/", $name)),
        }
    };
}

static OWN: [Asset; 9] = [
    asset!("icon.svg", "image/svg+xml"),
    asset!("site.css", "text/css"),
    asset!("site.js", "text/javascript"),
    asset!("account.js", "text/javascript"),
    asset!("match.js", "text/javascript"),
    asset!("imitator.js", "text/javascript"),
    asset!("preferences.js", "text/javascript"),
    asset!("my-imitator.js", "text/javascript"),
    asset!("play.css", "text/css"),
];

/// The modules that only the browser's client has.
static CLIENT: [Asset; 15] = [
    asset!("play.js", "text/javascript"),
    asset!("auto-repeat.js", "text/javascript"),
    asset!("chat.js", "text/javascript"),
    asset!("clock.js", "text/javascript"),
    asset!("connection.js", "text/javascript"),
    asset!("controls.js", "text/javascript"),
    asset!("falling.js", "text/javascript"),
    asset!("joining.js", "text/javascript"),
    asset!("live-match.js", "text/javascript"),
    asset!("lobby.js", "text/javascript"),
    asset!("local-player.js", "text/javascript"),
    asset!("notices.js", "text/javascript"),
    asset!("settings.js", "text/javascript"),
    asset!("sound.js", "text/javascript"),
    asset!("stage.js", "text/javascript"),
];

/// Every module that the client loads.
pub(crate) fn client_modules() -> impl Iterator<Item = &'static str> {
    let shared = ["board.js", "dom.js", "shapes.js", "preferences.js", "my-imitator.js"];
    CLIENT.iter().map(|asset| asset.name).chain(shared)
}

fn all() -> impl Iterator<Item = &'static Asset> {
    OWN.iter().chain(&CLIENT).chain(stackbout_viewer::ASSETS.iter())
}

/// Changes with any asset, so that a browser may keep them for ever.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let bodies: String = all().map(|asset| asset.body).collect();
    stackbout_record::digest(bodies.as_bytes())
});

pub(crate) fn url(name: &str) -> String {
    format!("/assets/{}/{name}", *VERSION)
}

pub(crate) async fn get(
    Path((version, name)): Path<(String, String)>,
) -> Result<impl IntoResponse, Problem> {
    let asset = all().find(|asset| asset.name == name && version == *VERSION);
    let asset =
        asset.ok_or_else(|| Problem::not_found("There is no such file. Reload the page."))?;
    let lasting = (header::CACHE_CONTROL, "public, max-age=31536000, immutable");
    Ok(([(header::CONTENT_TYPE, asset.content_type), lasting], asset.body))
}
