//! Logging in and out, and signing up.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use maud::{Markup, html};
use serde::Deserialize;
use stackbout_ladder::{Key, Kind};

use super::{Page, account};
use crate::problem::Problem;
use crate::session::{self, Private, cookie};
use crate::site::{Shared, Site};
use crate::visitor::Visitor;

#[derive(Deserialize)]
pub(crate) struct KeyForm {
    key: String,
}

#[derive(Default, Deserialize)]
pub(crate) struct SignUpForm {
    name: String,
    imitate: Option<String>,
}

/// A page with one form, which is shown again with the problem if it is refused.
fn form_page(site: &Site, title: &str, problem: Option<Problem>, body: Markup) -> Response {
    let status = problem.as_ref().map_or(StatusCode::OK, |problem| problem.status);
    let body = html! {
        div.narrow {
            h1 { (title) }
            @if let Some(problem) = problem { p.alert role="alert" { (problem.markup()) } }
            (body)
        }
    };
    (status, Page::new(title, body).under("/account").render(site)).into_response()
}

fn is_open(site: &Site) -> bool {
    site.store().is_ok_and(|store| store.settings().sign_up)
}

fn login_page(site: &Site, problem: Option<Problem>) -> Response {
    let body = html! {
        p.lead { "Open the login link that you were sent, or paste your key." }
        form.panel.fields method="post" action="/login" {
            label { "Key" input type="password" name="key" autocomplete="current-password" required autofocus; }
            button.primary { "Log in" }
        }
        p.hint {
            @if is_open(site) { "New here? " a href="/signup" { "Sign up" } ". " }
            @else { "The organiser hands out accounts. " }
            "If you have lost your key, ask the organiser for a link."
        }
    };
    form_page(site, "Log in", problem, body)
}

pub(crate) async fn page(State(site): Shared, _: Private) -> Response {
    login_page(&site, None)
}

fn enter(site: &Site, visitor: &Visitor, session: Result<Key, Problem>) -> Response {
    match session {
        Ok(token) => (cookie(visitor, Some(&token)), Redirect::to("/account")).into_response(),
        Err(problem) => login_page(site, Some(problem.about_a_key())),
    }
}

pub(crate) async fn with_key(
    State(site): Shared,
    Private(visitor): Private,
    Form(KeyForm { key }): Form<KeyForm>,
) -> Response {
    let session =
        site.quick(move |_, store| Ok(store.start_session(store.authenticate(key.trim())?.id)?));
    enter(&site, &visitor, session.await)
}

/// Only the button uses the link up, since chat programs open links to preview them.
pub(crate) async fn link_page(State(site): Shared, _: Private) -> Response {
    let body = html! {
        p.lead { "This link works once, and keeps this browser logged in." }
        form method="post" { button.primary autofocus { "Log in" } }
    };
    form_page(&site, "Welcome", None, body)
}

pub(crate) async fn with_link(
    State(site): Shared,
    Private(visitor): Private,
    Path(token): Path<String>,
) -> Response {
    enter(&site, &visitor, site.quick(move |_, store| Ok(store.redeem_link(&token)?)).await)
}

pub(crate) async fn log_out(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    if let Some(token) = session::token(&headers) {
        site.quick(move |_, store| Ok(store.end_session(&token)?)).await?;
    }
    Ok((cookie(&visitor, None), Redirect::to("/")).into_response())
}

fn sign_up_form(site: &Site, typed: &SignUpForm, problem: Option<Problem>) -> Response {
    let body = html! {
        @if is_open(site) {
            p.lead { "An account is a name and a secret key. There is no password or e-mail." }
            form.panel.fields method="post" action="/signup" {
                label { "Name" input name="name" value=(typed.name) autocomplete="username" autocapitalize="none" required autofocus; }
                label.check {
                    input type="checkbox" name="imitate" checked[typed.imitate.is_some()];
                    span { "Learn an " a href="/imitators" { "imitator" } " from my rated matches, which others can play while I am away" }
                }
                button.primary { "Sign up" }
            }
            p.hint { "Your name, rating and rated matches are public. You can download or delete what is yours." }
        } @else {
            p.lead { "On this server the organiser hands out accounts. Ask for a link or a key, and then " a href="/login" { "log in" } "." }
        }
    };
    form_page(site, "Sign up", problem, body)
}

pub(crate) async fn sign_up_page(State(site): Shared, _: Private) -> Response {
    sign_up_form(&site, &SignUpForm::default(), None)
}

pub(crate) async fn sign_up(
    State(site): Shared,
    Private(visitor): Private,
    Form(typed): Form<SignUpForm>,
) -> Result<Response, Problem> {
    site.quick(move |site, store| {
        let (account, key) = match store.sign_up(typed.name.trim(), Kind::Person, visitor.address) {
            Ok(made) => made,
            Err(refusal) => return Ok(sign_up_form(site, &typed, Some(refusal.into()))),
        };
        if typed.imitate.is_some() {
            store.set_imitate(account.id, true)?;
        }
        let session = store.start_session(account.id)?;
        let page = account::key_page(site, &visitor, &account, &key);
        Ok((cookie(&visitor, Some(&session)), page).into_response())
    })
    .await
}
