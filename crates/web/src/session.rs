//! The cookie that keeps a browser logged in. It holds a session's token, never a key.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use stackbout_ladder::{Account, Key, Kind};

use crate::problem::Problem;
use crate::site::Site;
use crate::visitor::Visitor;

const COOKIE: &str = "stackbout_session";
/// As long as the ladder keeps a session.
const SECONDS: u32 = 90 * 86_400;

pub(crate) fn token(headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).into_iter();
    // Another program on this host may have set cookies that are not ASCII.
    let cookies = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    let mut cookies = cookies.filter_map(|it| str::from_utf8(it).ok()?.trim().split_once('='));
    cookies.find(|(name, _)| *name == COOKIE).map(|(_, token)| token.to_owned())
}

/// The header that sets the cookie, or without a token removes it.
pub(crate) fn cookie(visitor: &Visitor, token: Option<&Key>) -> [(HeaderName, String); 1] {
    let (value, seconds) = token.map_or(("", 0), |token| (token.expose(), SECONDS));
    let secure = if visitor.origin.is_https { "; Secure" } else { "" };
    let attributes = format!("Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    [(header::SET_COOKIE, format!("{COOKIE}={value}; {attributes}"))]
}

/// The person who is logged in, if anyone is.
pub(crate) async fn person(
    site: &Arc<Site>,
    visitor: &Visitor,
    headers: &HeaderMap,
) -> Result<Option<Account>, Problem> {
    let can_log_in = visitor.may_log_in && site.config.ladder.is_some();
    let (Some(token), true) = (token(headers), can_log_in) else { return Ok(None) };
    let account = site.quick(move |_, store| Ok(store.session(&token)?)).await?;
    Ok(account.filter(|account| account.kind == Kind::Person))
}

/// A visitor whose connection is fit to carry a key.
pub(crate) struct Private(pub(crate) Visitor);

impl FromRequestParts<Arc<Site>> for Private {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Result<Self, Problem> {
        site.store()?;
        let message = "This connection is not encrypted, so others could read your key. \
            The organiser can serve the site with --https or behind a proxy that does, \
            or accept the risk with --insecure-login.";
        match request.extensions.get::<Visitor>() {
            Some(visitor) if visitor.may_log_in => Ok(Self(visitor.clone())),
            _ => Err(Problem::new(StatusCode::FORBIDDEN, message)),
        }
    }
}

/// A visitor who is logged in. Anyone else is sent to do so.
pub(crate) struct LoggedIn {
    pub(crate) visitor: Visitor,
    pub(crate) account: Account,
}

impl FromRequestParts<Arc<Site>> for LoggedIn {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Result<Self, Response> {
        let private = Private::from_request_parts(request, site).await;
        let Private(visitor) = private.map_err(IntoResponse::into_response)?;
        let token = token(&request.headers).unwrap_or_default();
        match site.quick(move |_, store| Ok(store.session(&token)?)).await {
            Ok(Some(account)) => Ok(Self { visitor, account }),
            Ok(None) if request.method.is_safe() => Err(Redirect::to("/login").into_response()),
            Ok(None) => {
                let message = "Your session has ended, so nothing was done. Log in again.";
                Err(Problem::new(StatusCode::UNAUTHORIZED, message).into_response())
            }
            Err(problem) => Err(problem.into_response()),
        }
    }
}
