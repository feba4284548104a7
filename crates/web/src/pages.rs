//! The site's pages. maud escapes all text, and nothing here inserts raw HTML.

pub(crate) mod account;
pub(crate) mod front;
pub(crate) mod guides;
pub(crate) mod imitator;
pub(crate) mod login;
pub(crate) mod matches;
mod parts;
pub(crate) mod play;
pub(crate) mod player;
mod plot;
pub(crate) mod rooms;
pub(crate) mod standings;
mod style;
mod words;

use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use crate::assets;
use crate::site::Site;

/// The links at the top of every page: address, text, and whether it needs a ladder.
const SECTIONS: [(&str, &str, bool); 7] = [
    ("/play", "Play", false),
    ("/standings", "Standings", true),
    ("/imitators", "Imitators", false),
    ("/matches", "Matches", true),
    ("/rooms", "Rooms", false),
    ("/bots", "Bots", false),
    ("/account", "Account", true),
];

pub(crate) struct Page {
    title: String,
    body: Markup,
    section: &'static str,
    script: Option<&'static str>,
    /// What a chat program shows under a link to it.
    description: Option<String>,
    /// Whether it is the browser's client, which has the window to itself.
    is_client: bool,
}

impl Page {
    pub(crate) fn new(title: impl Into<String>, body: Markup) -> Self {
        Self {
            title: title.into(),
            body,
            section: "",
            script: None,
            description: None,
            is_client: false,
        }
    }

    /// Marks one of the links at the top as the current one.
    fn under(self, section: &'static str) -> Self {
        Self { section, ..self }
    }

    fn with_script(self, script: &'static str) -> Self {
        Self { script: Some(script), ..self }
    }

    fn described(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }

    fn for_client(self) -> Self {
        Self { is_client: true, ..self.with_script("play.js") }
    }

    pub(crate) fn render(self, site: &Site) -> Response {
        let has_ladder = site.config.ladder.is_some();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    title { (self.title) " · stackbout" }
                    @if let Some(description) = &self.description {
                        meta property="og:title" content=(self.title);
                        meta name="description" property="og:description" content=(description);
                    }
                    link rel="icon" href=(assets::url("icon.svg"));
                    link rel="stylesheet" href=(assets::url("viewer.css"));
                    link rel="stylesheet" href=(assets::url("site.css"));
                    @if self.is_client {
                        link rel="stylesheet" href=(assets::url("play.css"));
                        // All at once, and not one round trip for each level of imports.
                        @for name in assets::client_modules() { link rel="modulepreload" href=(assets::url(name)); }
                    }
                    @for script in ["site.js"].into_iter().chain(self.script) {
                        script type="module" src=(assets::url(script)) {}
                    }
                }
                @if self.is_client { body { (self.body) } } @else { body {
                    a.skip href="#main" { "Skip to the content" }
                    header.top {
                        a.brand href="/" {
                            img src=(assets::url("icon.svg")) alt="" width="26" height="26";
                            "stackbout"
                        }
                        nav aria-label="Site" {
                            @for (address, text, needs_ladder) in SECTIONS {
                                @if has_ladder || !needs_ladder {
                                    a href=(address) aria-current=[(address == self.section).then_some("page")] { (text) }
                                }
                            }
                        }
                    }
                    main #main { (self.body) }
                    footer {
                        span { "stackbout " (env!("CARGO_PKG_VERSION")) }
                        a href="/api" { "JSON API" }
                    }
                } }
            }
        };
        Html(page.into_string()).into_response()
    }
}
