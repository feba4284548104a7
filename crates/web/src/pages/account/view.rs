//! The account's page, and the pages that show a secret once.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use stackbout_ladder::{Account, Key, Kind, Player, Store};

use crate::pages::Page;
use crate::pages::parts::{Commands, command, name, player_link, player_url, time};
use crate::pages::player::progress;
use crate::pages::words::{counted, size};
use crate::problem::Problem;
use crate::session::LoggedIn;
use crate::site::Site;
use crate::visitor::Visitor;

/// A form that makes one `Change`.
fn form(change: &str, content: Markup) -> Markup {
    html! {
        form.inline method="post" action="/account" {
            input type="hidden" name="do" value=(change);
            (content)
        }
    }
}

/// Hides what cannot be undone behind a second step.
fn confirmed(title: &str, warning: &str, change: &str, content: Markup) -> Markup {
    html! { details { summary { (title) } p { (warning) } (form(change, content)) } }
}

pub(super) fn account_page(
    site: &Site,
    store: &Store,
    user: &LoggedIn,
    problem: Option<Problem>,
) -> Result<Response, Problem> {
    let player = store.player(&user.account.name)?;
    let account = &player.account;
    let status = problem.as_ref().map_or(StatusCode::OK, |problem| problem.status);
    let body = html! {
        div.prose {
            div.heading {
                h1 { (name(&account.name, account.kind)) }
                form method="post" action="/logout" { button { "Log out" } }
            }
            p.lead { "Only you see this page. Others see " a href=(player_url(&account.name)) { "your public one" } "." }
            @if account.kind == Kind::Person {
                p { a.button.primary href="/play?rated" { "Play a rated match" } }
            }
            @if let Some(problem) = problem { p.alert role="alert" { (problem.markup()) } }
            @if account.kind == Kind::Person {
                section.callout { h2 { "Your imitator" } (imitator(&player)) }
                section #bots.callout.plain { h2 { "Your bots" } (bots(&player.bots, store.settings().upload_size)) }
            }
            section.callout.plain {
                h2 { "Your key" }
                p { "The server keeps only a hash of it, and cannot show it again." }
                (form("make_link", html! { button { "Make a login link for another device" } }))
                (confirmed(
                    "Replace the key",
                    "The old key stops working, and other browsers are logged out.",
                    "replace_key",
                    html! { button.danger { "Replace it" } },
                ))
            }
            section.callout.plain {
                h2 { "Your data" }
                p { "Your results, recordings and models, in one archive." }
                form method="post" action="/account/download" { button { "Download" } }
                (confirmed(
                    "Delete the account",
                    "This also deletes your bots, your imitator and your recordings, and cannot be undone. Your opponents keep their results, without your name.",
                    "delete",
                    html! {
                        input name="name" placeholder="Your name, to confirm" aria-label="Your name, to confirm" autocomplete="off" autocapitalize="none" required;
                        button.danger { "Delete for ever" }
                    },
                ))
            }
        }
    };
    let page = Page::new("Account", body).under("/account").with_script("account.js");
    Ok((status, page.render(site)).into_response())
}

fn imitator(player: &Player) -> Markup {
    if !player.account.imitate {
        return html! {
            p {
                "The server can learn a bot from your rated matches, with your style, pace and mistakes. "
                "Others play it while you are away. It has its own rating, and yours is not touched."
            }
            (form("agree", html! { button.primary { "Learn my imitator" } }))
        };
    }
    html! {
        @if let Some(imitator) = &player.imitator {
            p {
                (player_link(&imitator.name, Some(Kind::Imitator))) " is playing. It was last learned "
                (time(imitator.learned)) ", from " (counted(imitator.placements, "placement", "placements")) "."
            }
        } @else {
            p { "You have agreed. " (progress(player)) }
            progress value=(player.placements) max=(player.placements_for_imitator) aria-label="Placements towards an imitator" {}
        }
        (confirmed(
            "Withdraw",
            "The imitator stops playing, and what it has learned is deleted.",
            "withdraw",
            html! { button.danger { "Remove my imitator" } },
        ))
    }
}

fn bots(bots: &[Account], upload_size: usize) -> Markup {
    html! {
        @if bots.is_empty() { p { "You have none yet. " a href="/bots" { "Writing one" } " takes a dozen lines." } }
        @for bot in bots {
            @let named = html! { input type="hidden" name="name" value=(bot.name); };
            div.bot {
                p {
                    (player_link(&bot.name, Some(bot.kind))) " "
                    span.quiet { @if bot.hosted { "version " (bot.version) ", played by the server" } @else { "plays from your machine" } }
                }
                @if !bot.hosted {
                    (confirmed("Replace its key", "The old key stops working.", "replace_bot_key", html! { (named) button.danger { "Replace it" } }))
                }
                (confirmed("Delete it", "Its rating and history go with it.", "delete_bot", html! { (named) button.danger { "Delete for ever" } }))
            }
        }
        h3 { "One that the server plays" }
        p.hint { "A model or a weights file of up to " (size(upload_size)) ". The name of one of your bots makes a new version." }
        form #upload.inline data-limit=(upload_size) {
            input name="name" placeholder="The bot's name" aria-label="The name of the bot to upload" autocapitalize="none" required;
            input type="file" name="file" aria-label="Its file" required;
            button disabled { "Upload" }
        }
        p #upload-status role="status" { noscript { "Uploading here needs JavaScript." } }
        h3 { "One that plays from your machine" }
        (form("add_bot", html! {
            input name="name" placeholder="The bot's name" aria-label="The name of the bot that gets a key" autocapitalize="none" required;
            button { "Get its key" }
        }))
    }
}

fn notice(site: &Site, title: &str, body: Markup) -> Response {
    let body = html! { div.prose { h1 { (title) } (body) } };
    Page::new(title, body).under("/account").render(site)
}

pub(in crate::pages) fn key_page(
    site: &Site,
    visitor: &Visitor,
    account: &Account,
    key: &Key,
) -> Response {
    let start = if account.kind == Kind::Person { "play" } else { r#"bot "exec:python3 bot.py""# };
    let body = html! {
        p.lead { "This is the key of " strong { bdi { (account.name) } } ". It is shown only now, and whoever has it can play under that name." }
        div #key { (command(key.expose())) }
        h2 { "Play a rated match" }
        (Commands::new(site, visitor).show(start, &format!("--key {} --rated", key.expose())))
        p.actions { a.button.primary href="/account" { "I have saved it" } }
    };
    notice(site, "Save this key", body)
}

pub(super) fn link_page(site: &Site, visitor: &Visitor, token: &Key) -> Response {
    let body = html! {
        p.lead { "Open this on the other device. It works once, and logs in whoever opens it." }
        div #link { (command(&format!("{}/login/{}", visitor.origin, token.expose()))) }
        p.actions { a.button href="/account" { "Back to your account" } }
    };
    notice(site, "Your login link", body)
}

pub(super) fn deleted_page(site: &Site) -> Response {
    let body = html! {
        p.lead { "So are your bots and your imitator. Thank you for playing." }
        p.actions { a.button href="/" { "Go to the front page" } }
    };
    notice(site, "Your account is deleted", body)
}
