//! A player's page: rating, imitator, style and matches.

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use stackbout_ladder::{Account, Kind, Player, PlayerRating, Store};

use super::parts::{
    Commands, empty, heading, key_hint, name, player_link, player_url, rating, time,
};
use super::words::{counted, encoded, grouped, percent};
use super::{Page, matches, plot, standings, style};
use crate::problem::Problem;
use crate::site::{Shared, Site};
use crate::visitor::Visitor;

const MATCHES: u64 = 10;

#[derive(Deserialize)]
pub(crate) struct Choice {
    rules: Option<String>,
}

pub(crate) async fn page(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
    Path(asked): Path<String>,
    Query(choice): Query<Choice>,
) -> Result<Response, Problem> {
    site.quick(move |site, store| {
        let player = store.player(&asked)?;
        let account = &player.account;
        let chosen = player.ratings.iter().find(|it| Some(&it.rules) == choice.rules.as_ref());
        let shown = chosen.or(player.ratings.first());
        let latest = store.matches(Some(&account.name), None, MATCHES)?.matches;
        let body = html! {
            h1 { (name(&account.name, account.kind)) }
            p.lead { (description(account)) }
            (challenge(site, &visitor, &player))
            @if let Some(shown) = shown {
                @if player.ratings.len() > 1 {
                    nav.tabs aria-label="Rules" {
                        @for PlayerRating { rules, .. } in &player.ratings {
                            a href={ "?rules=" (encoded(rules)) } aria-current=[(*rules == shown.rules).then_some("page")] { (rules) }
                        }
                    }
                }
                (figures(shown))
                @if let Some(plot) = plot::rating_plot(&shown.history) { (plot) }
            }
            div.columns {
                section { h2 { "Style" } (styles(store, &player, shown)) }
                section {
                    (heading("Matches", "All", &matches::list_url(Some(&account.name), None)))
                    (matches::list(&latest, Some(&account.name)))
                }
            }
            @if !player.bots.is_empty() {
                section {
                    h2 { "Bots" }
                    p.actions { @for bot in &player.bots { (player_link(&bot.name, Some(bot.kind))) } }
                }
            }
        };
        Ok(Page::new(&account.name, body).render(site))
    })
    .await
}

fn description(account: &Account) -> Markup {
    let owner = account.owner.as_ref().map(|it| html! { a href=(player_url(it)) { bdi { (it) } } });
    html! {
        @match (account.kind, owner) {
            (Kind::Person, _) => { "Joined " (time(account.created)) "." }
            (Kind::BuiltIn, _) => "A bot that comes with stackbout.",
            (Kind::Imitator, Some(owner)) => {
                "A bot, not a person. It has learned from the matches of " (owner)
                @if account.hosted { ", who agreed to that." } @else { ", and no longer plays." }
            }
            (_, owner) => {
                "A bot" @if let Some(owner) = owner { " by " (owner) }
                @if account.hosted { ", which this server plays. Version " (account.version) "." }
                @else { ", which plays from its author's machine." }
            }
        }
        @if account.suspended { " " strong.loss { "Suspended by the organiser." } }
    }
}

/// How to play this player, or their imitator, right now.
fn challenge(site: &Site, visitor: &Visitor, player: &Player) -> Markup {
    let account = &player.account;
    let how = html! {
        p { a.button.primary href={ "/play?challenge=" (encoded(&account.name)) } { "Play now" } }
        details {
            summary { "From a terminal" }
            (Commands::new(site, visitor).challenge(&account.name))
            (key_hint(site))
        }
    };
    html! {
        @match (account.kind, &player.imitator) {
            _ if account.suspended => {},
            (Kind::Person, Some(imitator)) => section.callout {
                h2 { "Play " bdi { (account.name) } "'s imitator" }
                p {
                    (player_link(&imitator.name, Some(Kind::Imitator))) " is always ready. It has learned from "
                    (counted(imitator.placements, "placement", "placements"))
                    @if let Some(share) = imitator.similarity {
                        ", and picks the same one as " bdi { (account.name) } " " (percent(share)) " of the time"
                    }
                    "."
                }
                (how)
            },
            (Kind::Person, None) => p.hint {
                @if account.imitate { (progress(player)) } @else { "This player has not agreed to an imitator." }
                " " a href="/imitators" { "Play another one" } "."
            },
            _ if !account.hosted => {},
            _ => section.callout { h2 { "Play it now" } (how) },
        }
    }
}

/// How near a first imitator is, for a player who has agreed to one.
pub(super) fn progress(player: &Player) -> String {
    match player.placements_for_imitator.saturating_sub(player.placements) {
        0 => "The imitator is being learned.".to_owned(),
        left => format!(
            "The imitator is learned after {} in rated matches.",
            counted(left, "more placement", "more placements")
        ),
    }
}

fn figures(shown: &PlayerRating) -> Markup {
    html! {
        dl.figures {
            div {
                dt { "Rating in " (shown.rules) }
                dd { (rating(shown.rating, shown.provisional)) small { " ± " (shown.deviation.round()) } }
            }
            div { dt { "Rank" } dd { (shown.rank.map_or("–".to_owned(), grouped)) } }
            div { dt { "Games" } dd { (grouped(shown.games)) } }
            div { dt { "Won" } dd { (standings::won(shown.wins, shown.games)) } }
        }
    }
}

/// A person stands beside their imitator on the pages of both.
fn styles(store: &Store, player: &Player, shown: Option<&PlayerRating>) -> Markup {
    let has_played = |it: &&PlayerRating| it.style.pieces > 0;
    let Some(shown) = shown.filter(has_played) else {
        return empty(
            "Nothing to measure yet",
            html! { "Speed, attack and clears show after a rated match." },
        );
    };
    let account = &player.account;
    let other = match account.kind {
        Kind::Imitator => account.owner.as_ref(),
        _ => player.imitator.as_ref().map(|imitator| &imitator.name),
    };
    let other = other.and_then(|name| store.player(name).ok());
    let mut columns = vec![(name(&account.name, account.kind), &shown.style)];
    if let Some(Player { account, ratings, .. }) = &other
        && let Some(theirs) = ratings.iter().filter(has_played).find(|it| it.rules == shown.rules)
    {
        let position = usize::from(account.kind == Kind::Imitator);
        columns.insert(position, (player_link(&account.name, Some(account.kind)), &theirs.style));
    }
    style::table(&columns)
}
