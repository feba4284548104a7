//! The pages that explain: imitators, entering a bot, and the API.

use axum::Extension;
use axum::extract::State;
use axum::response::Response;
use maud::{Markup, html};
use stackbout_ladder::{Kind, Opponent, Store};

use super::Page;
use super::parts::{Commands, command, empty, key_hint, name, player_url, rating};
use super::words::{counted, size};
use crate::problem::Problem;
use crate::site::{Shared, Site};
use crate::visitor::Visitor;

/// Opponents of each group that get a card.
const CARDS: usize = 60;

/// A bot that reads its standard input. A test plays it.
const EXAMPLE_BOT: &str = r#"import json, sys

def send(**message):
    print(json.dumps(message), flush=True)

def height(cells):
    return sum(y for x, y in cells)

send(type="join", name="lowest")
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "turn":
        lowest = min(message["moves"], key=height)
        send(type="place", turn=message["turn"], cells=lowest)"#;

pub(super) fn opponent_cards(opponents: &[Opponent]) -> Markup {
    if opponents.is_empty() {
        return empty(
            "Nobody yet",
            html! {
                "Be the first: agree to an imitator on " a href="/account" { "your account's page" }
                ", and play a few rated matches."
            },
        );
    }
    html! {
        ul.cards {
            @for opponent in opponents.iter().take(CARDS) {
                li { a.card href=(player_url(&opponent.name)) {
                    span.title { (name(&opponent.name, opponent.kind)) }
                    span.heading {
                        span.big { (rating(opponent.rating, opponent.provisional)) }
                        span.go { "Challenge →" }
                    }
                } }
            }
        }
        @if opponents.len() > CARDS {
            p.hint {
                "These are the strongest of " (counted(opponents.len() as u64, "opponent", "opponents")) ". "
                a href="/standings" { "Find a friend" } " to play theirs."
            }
        }
    }
}

pub(crate) async fn imitators(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
) -> Result<Response, Problem> {
    let commands = Commands::new(&site, &visitor);
    let page = |site: &Site, how: Markup| {
        let body = html! {
            h1 { "Imitators" }
            p.lead {
                "An imitator is a bot that has learned from one player's games. "
                "It has their style, strength, pace and mistakes."
            }
            @if site.guests().is_ok() { (super::play::imitator_offer()) }
            (how)
        };
        Page::new("Imitators", body).under("/imitators").render(site)
    };
    if site.config.ladder.is_some() {
        return site
            .quick(move |site, store| Ok(page(site, hosted(site, store, &commands)?)))
            .await;
    }
    let how = html! {
        section.prose {
            h2 { "Make one in the terminal" }
            p { "Play for five minutes there, which records your games. Then:" }
            (command("stackbout imitate --out me.sbm"))
            h2 { "Let it take your seat here" }
            (commands.show("bot me.sbm", ""))
        }
    };
    Ok(page(&site, how))
}

fn hosted(site: &Site, store: &Store, commands: &Commands) -> Result<Markup, Problem> {
    let (imitators, others): (Vec<_>, Vec<_>) =
        store.opponents(None)?.into_iter().partition(|it| it.kind == Kind::Imitator);
    let example = imitators.first().and_then(|it| it.owner.as_deref()).unwrap_or("NAME");
    Ok(html! {
        div.columns {
            section.callout {
                h2 { "Play a friend's" }
                p { "Choose it below. The match begins at once, whether or not they are here. From a terminal:" }
                (commands.challenge(example))
                (key_hint(site))
            }
            section.callout.plain {
                h2 { "Get one that lasts, with a rating" }
                ol {
                    li { "Agree to it on " a href="/account" { "your account's page" } "." }
                    li { "Play rated matches. It learns again as you play." }
                    li { "It gets a rating of its own, and is always marked as an imitator." }
                }
                p.hint { "You can withdraw at any time." }
            }
        }
        section { h2 { "Imitators" } (opponent_cards(&imitators)) }
        @if !others.is_empty() {
            section { h2 { "Bots that are always ready" } (opponent_cards(&others)) }
        }
    })
}

pub(crate) async fn bots(State(site): Shared, Extension(visitor): Extension<Visitor>) -> Response {
    let commands = Commands::new(&site, &visitor);
    let ladder = site.config.ladder.as_ref().map(Store::settings);
    let bot = r#"bot "exec:python3 bot.py""#;
    let body = html! {
        div.prose {
            h1 { "Enter a bot" }
            p.lead { "A bot reads a line of JSON for each piece, and answers with where it goes. Any language will do." }
            h2 { "1. Write it" }
            p { "This is a whole bot, which drops each piece as low as it can. Save it as " code { "bot.py" } "." }
            div.copyable { pre #example.source tabindex="0" { code { (EXAMPLE_BOT) } } }
            h2 { "2. Check it" }
            (command(r#"stackbout check "exec:python3 bot.py""#))
            h2 { "3. Play here" }
            (commands.show(bot, ""))
            @if let Some(settings) = ladder {
                h2 { "4. Join the ladder" }
                p { "Give the bot a name on " a href="/account#bots" { "your account's page" } ", which gives it a key of its own. It is rated for as long as this runs:" }
                (commands.show(bot, "--key KEY --rated"))
                h2 { "Or let the server play it" }
                p {
                    "Upload a model or a weights file of up to " (size(settings.upload_size)) " on "
                    a href="/account#bots" { "your account's page" } ", or with your own key:"
                }
                (command(&format!(r#"curl -T mine.toml -H "Authorization: Bearer KEY" {}/api/bots/NAME"#, visitor.origin)))
                p.hint { code { "stackbout tune" } " and " code { "stackbout imitate" } " make such files. A new version keeps its history." }
            }
            h2 { "Without the stackbout program" }
            p {
                "Send the same messages to " code { (site.address_for(&visitor)) } ", one a line, or to the WebSocket at "
                code { (visitor.origin.websocket()) } ", one a frame. "
                code { "docs/protocol.md" } " in stackbout's source describes them all."
            }
        }
    };
    Page::new("Enter a bot", body).under("/bots").render(&site)
}

/// Each route's address, its parameters, what it gives, and whether it needs a ladder.
const ROUTES: [(&str, &str, &str, bool); 8] = [
    ("/api/standings", "rules, offset, limit", "One table, best first.", true),
    ("/api/tables", "", "The sets of rules that have a table.", true),
    ("/api/players/NAME", "", "Ratings, their history, style and imitator.", true),
    ("/api/opponents", "rules, offset, limit", "Everyone who can be challenged now.", true),
    (
        "/api/matches",
        "player, before, limit",
        "Results, newest first. For the next page, give 'next' as 'before'.",
        true,
    ),
    ("/api/matches/ID", "", "One result.", true),
    ("/api/matches/ID/recording", "", "Its recording, an .sbr file.", true),
    ("/api/rooms", "offset, limit", "The rooms that are open.", false),
];

pub(crate) async fn api(State(site): Shared, Extension(visitor): Extension<Visitor>) -> Response {
    let routes =
        ROUTES.iter().filter(|(.., needs_ladder)| site.config.ladder.is_some() || !needs_ladder);
    let body = html! {
        div.prose {
            h1 { "JSON API" }
            p.lead { "What the site shows, for programs. Reading needs no key." }
            (command(&format!("curl {}/api/rooms", visitor.origin)))
            dl.panel.routes {
                @for (address, parameters, gives, _) in routes {
                    div.route {
                        dt {
                            @if address.contains(char::is_uppercase) { code { (address) } }
                            @else { a href=(address) { code { (address) } } }
                        }
                        dd { (gives) @if !parameters.is_empty() { span.quiet { " Takes " (parameters) "." } } }
                    }
                }
            }
            p {
                "A page has 100 entries, or with " code { "limit" } " up to 500. A failure has a status from 400 and says why in "
                code { "error" } ". Keys may be added, but none is removed. "
                code { "docs/site.md" } " in stackbout's source lists them."
            }
        }
    };
    Page::new("JSON API", body).render(&site)
}
