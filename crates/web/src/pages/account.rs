//! What someone who is logged in can do with their account.

mod archive;
mod view;

use axum::Form;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;
use stackbout_ladder::{Kind, Store};

pub(crate) use self::archive::download;
pub(super) use self::view::key_page;
use self::view::{account_page, link_page};
use crate::api::receive_bot;
use crate::problem::Problem;
use crate::session::{LoggedIn, cookie};
use crate::site::{Shared, Site};

/// The forms of the account's page.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Change {
    Agree,
    Withdraw,
    ReplaceKey,
    MakeLink,
    AddBot {
        name: String,
    },
    ReplaceBotKey {
        name: String,
    },
    DeleteBot {
        name: String,
    },
    /// With the account's name, typed to confirm.
    Delete {
        name: String,
    },
}

pub(crate) async fn page(State(site): Shared, user: LoggedIn) -> Result<Response, Problem> {
    site.quick(move |site, store| account_page(site, store, &user, None)).await
}

pub(crate) async fn change(
    State(site): Shared,
    user: LoggedIn,
    Form(change): Form<Change>,
) -> Result<Response, Problem> {
    let is_slow = matches!(change, Change::Delete { .. } | Change::DeleteBot { .. });
    let job = move |site: &Site, store: &Store| {
        apply(site, store, &user, change).or_else(|it| account_page(site, store, &user, Some(it)))
    };
    if is_slow { site.slow(job).await } else { site.quick(job).await }
}

fn apply(site: &Site, store: &Store, user: &LoggedIn, change: Change) -> Result<Response, Problem> {
    let LoggedIn { visitor, account } = user;
    let back = Redirect::to("/account").into_response();
    let own_bot = |name: &str| match store.owns(account.id, name)? {
        bot if bot.kind == Kind::Bot && bot.id != account.id => Ok(bot),
        _ => Err(Problem::bad_request("That is none of your bots.")),
    };
    Ok(match change {
        Change::Agree | Change::Withdraw => {
            store.set_imitate(account.id, matches!(change, Change::Agree))?;
            back
        }
        Change::ReplaceKey => {
            let key = store.replace_key(account.id)?;
            // That has ended every session, this one too.
            let session = store.start_session(account.id)?;
            (cookie(visitor, Some(&session)), key_page(site, visitor, account, &key))
                .into_response()
        }
        Change::MakeLink => link_page(site, visitor, &store.login_link(account.id)?),
        Change::AddBot { name } => {
            let (bot, key) = store.add(name.trim(), Kind::Bot, Some(account.id))?;
            key_page(site, visitor, &bot, &key)
        }
        Change::ReplaceBotKey { name } => {
            let bot = own_bot(&name)?;
            key_page(site, visitor, &bot, &store.replace_key(bot.id)?)
        }
        Change::DeleteBot { name } => {
            store.delete(own_bot(&name)?.id)?;
            back
        }
        Change::Delete { name } if name.trim() == account.name => {
            store.delete(account.id)?;
            (cookie(visitor, None), view::deleted_page(site)).into_response()
        }
        Change::Delete { .. } => {
            return Err(Problem::bad_request("That is not your name, so nothing was deleted."));
        }
    })
}

pub(crate) async fn upload(
    State(site): Shared,
    user: LoggedIn,
    Path(name): Path<String>,
    body: Body,
) -> Result<Response, Problem> {
    receive_bot(site, user.account, name, body).await
}
