//! A request that cannot be answered, as a page or as JSON.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde_json::json;
use stackbout_ladder::LadderError;

use crate::pages::Page;
use crate::site::Site;

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) status: StatusCode,
    /// The cause and the remedy.
    pub(crate) message: String,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub(crate) fn log_in_first() -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "This match is rated, so it needs an account.")
    }

    /// The cause may name the server's files, so only the log gets it.
    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!("the site cannot answer a request: {cause}");
        let message = "The server failed, and its log says why. Try again, or tell the organiser.";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }

    /// For a refusal that came from checking a key or a link.
    pub(crate) fn about_a_key(self) -> Self {
        match self.status {
            StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND => {
                Self::new(StatusCode::UNAUTHORIZED, self.message)
            }
            _ => self,
        }
    }

    /// The message, with what it has in backticks as code.
    pub(crate) fn markup(&self) -> Markup {
        html! {
            @for (index, part) in self.message.split('`').enumerate() {
                @if index % 2 == 1 { code { (part) } } @else { (part) }
            }
        }
    }

    pub(crate) fn json(self) -> Response {
        (self.status, Json(json!({"error": self.message}))).into_response()
    }

    pub(crate) fn page(self, site: &Site) -> Response {
        let title = match self.status {
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::UNAUTHORIZED => "Not logged in",
            StatusCode::FORBIDDEN => "Not allowed",
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => "Too busy",
            status if status.is_server_error() => "Something went wrong",
            _ => "That did not work",
        };
        let body = html! {
            section.problem {
                p.status { (self.status.as_u16()) }
                h1 { (title) }
                p.lead { (self.markup()) }
                p.actions {
                    @if self.status == StatusCode::UNAUTHORIZED { a.button.primary href="/login" { "Log in" } }
                    a.button href="/play" { "Play" }
                    a.button href="/" { "Go to the front page" }
                }
            }
        };
        (self.status, Page::new(title, body).render(site)).into_response()
    }
}

impl From<LadderError> for Problem {
    fn from(error: LadderError) -> Self {
        match error {
            LadderError::NotFound(why) => Self::not_found(sentence(&why)),
            LadderError::Refused(why) => Self::bad_request(sentence(&why)),
            LadderError::TooFast(why) => Self::new(StatusCode::TOO_MANY_REQUESTS, sentence(&why)),
            LadderError::Storage(cause) => Self::internal(cause),
        }
    }
}

/// Messages are written for the terminal, without a capital or a full stop.
fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at_checked(1).unwrap_or(("", message));
    let end = if message.ends_with(['.', '?']) { "" } else { "." };
    format!("{}{rest}{end}", first.to_ascii_uppercase())
}

/// Only the guard knows whether a page or JSON is wanted, so it gives the response its body.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}
