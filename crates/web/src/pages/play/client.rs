//! The elements of the browser's client. `play.js` shows and fills them.

use maud::{Markup, html};
use serde_json::json;
use stackbout_imitate::OPPONENTS;

use super::menu::{rules_field, seats_field};
use super::plan::{Kind, Plan};
use crate::assets;
use crate::pages::Page;
use crate::pages::parts::{Commands, link_to_send};
use crate::pages::words::flag;
use crate::site::Site;
use crate::visitor::Visitor;

/// The touch buttons of each thumb: a control, its name, and its icon.
const PADS: [[(&str, &str, &str); 4]; 2] = [
    [
        ("left", "Left", "M15 5l-7 7 7 7"),
        ("right", "Right", "M9 5l7 7-7 7"),
        ("hold", "Hold", ""),
        ("softDrop", "Soft drop", "M5 9l7 7 7-7"),
    ],
    [
        ("anticlockwise", "Rotate left", "M4 4v5h5M4.5 9A8 8 0 1 1 4.6 15"),
        ("clockwise", "Rotate right", "M20 4v5h-5M19.5 9A8 8 0 1 0 19.4 15"),
        ("rotate180", "180", ""),
        ("hardDrop", "Hard drop", "M12 3v13M6 10l6 6 6-6M5 21h14"),
    ],
];

fn icon(path: &str) -> Markup {
    html! { svg viewBox="0 0 24 24" aria-hidden="true" { path d=(path) {} } }
}

fn tool(id: &str, name: &str, path: &str) -> Markup {
    html! { button.tool id=(id) type="button" title=(name) aria-label=(name) { (icon(path)) } }
}

pub(super) fn page(site: &Site, visitor: &Visitor, plan: Plan, account: Option<String>) -> Page {
    let has_menu = !site.has_one_room();
    let origin = site.origin_for(visitor).to_string();
    let learns = site.guests().is_ok();
    let facts =
        json!({"account": account, "origin": origin, "learns": learns, "hasMenu": has_menu});
    let body = html! {
        div #client data-plan=(json!(plan)) data-site=(facts) {
            (bar(&plan))
            main {
                div #stage {
                    noscript { p.lead { "Playing needs JavaScript." } }
                    div #boards {}
                    p #banner role="status" {}
                    div.overlay #card hidden { (card(site, visitor, &plan)) }
                    div.overlay #notice hidden { (notice()) }
                    p #toast role="status" {}
                }
                aside #chat hidden aria-label="Chat" {
                    ul #log role="log" tabindex="0" {}
                    form #say { input name="text" maxlength="200" placeholder="Say something" aria-label="Chat" autocomplete="off"; }
                }
            }
            p #keys.sb-help {}
            div #pad hidden {
                @for side in PADS { div {
                    @for (control, name, path) in side {
                        button type="button" tabindex="-1" data-control=(control) aria-label=(name) {
                            @if path.is_empty() { (name) } @else { (icon(path)) }
                        }
                    }
                } }
            }
            (settings(account.is_some()))
        }
    };
    Page::new(plan.title, body).described(plan.about).for_client()
}

fn bar(plan: &Plan) -> Markup {
    html! {
        header {
            a.brand.leaves href="/" aria-label="Front page" { img src=(assets::url("icon.svg")) alt="" width="26" height="26"; }
            div { h1 #title dir="auto" { (plan.title) } span #status.quiet { "Connecting…" } }
            button #take-seat type="button" hidden { "Take a seat" }
            (tool("restart", "Restart", "M4 4v5h5M4.5 9A8 8 0 1 1 4.6 15"))
            (tool("pause", "Pause", "M8 5v14M16 5v14"))
            (tool("show-chat", "Chat", "M4 5h16v11H10l-4 4v-4H4z"))
            (tool("sound", "Sound", "M4 9v6h4l5 4V5L8 9zM17 8.5a5 5 0 0 1 0 7"))
            (tool("show-settings", "Settings", "M4 7h16M4 17h16M9 4v6M15 14v6"))
            a.tool.leaves #leave href="/play" title="Leave" aria-label="Leave" { (icon("M6 6l12 12M18 6L6 18")) }
        }
    }
}

/// What is shown between matches: the result, the lobby and the queue.
fn card(site: &Site, visitor: &Visitor, plan: &Plan) -> Markup {
    html! {
        section.panel aria-labelledby="heading" {
            h2 #heading dir="auto" {}
            p #summary.quiet {}
            table #standings hidden {}
            form #imitate hidden {
                label { "Your name" input name="name" maxlength="32" autocomplete="nickname" placeholder="So that friends know whose it is"; }
                button.primary.large { "Make my imitator" }
            }
            div #invite hidden { (link_to_send(site, visitor, "")) }
            ul #members hidden {}
            p.actions {
                button #ready type="button" hidden {}
                button #begin type="button" hidden { "Start now" }
                button #offer.primary type="button" hidden {}
                button #teach type="button" hidden {}
                a.button #see-imitator target="_blank" hidden { "See my imitator" }
                a.button #replay hidden { "Replay" }
                button #seat type="button" hidden {}
            }
            form #fill hidden {
                select name="bot" aria-label="Bot" { @for bot in &OPPONENTS { option { (bot.name) } } }
                button { "Fill the seats with bots" }
            }
            details #room-settings hidden {
                summary { "Change the room" }
                form.choices {
                    (rules_field("preset")) (seats_field())
                    label.wide { "Pace" select name="pace" {
                        option value="free" { "free: each at their own speed" }
                        option value="synchronized" { "turn-based: one piece each" }
                    } }
                    label { "First to" input name="first_to" type="number" min="1" max="99" required; }
                    label.whole { "Password" input name="password" placeholder="None" autocomplete="off"; }
                }
            }
            @if let Some(room) = plan.join["room"].as_str() {
                details {
                    summary { "From a terminal" }
                    (Commands::new(site, visitor).show(if plan.kind == Kind::Watch { "watch" } else { "play" }, &flag("room", room)))
                }
            }
        }
    }
}

/// For a question before joining, and for whatever ends the connection.
fn notice() -> Markup {
    html! {
        form.panel role="alertdialog" aria-labelledby="notice-title" aria-describedby="notice-text" {
            h2 #notice-title dir="auto" {}
            p #notice-text.quiet {}
            label { "Your name" input name="name" maxlength="32" autocomplete="nickname" required; }
            label { "The room's password" input name="password" type="password" autocomplete="off" required; }
            p.actions {}
        }
    }
}

fn settings(is_logged_in: bool) -> Markup {
    let times = [
        ("das", "DAS", "until a held key repeats"),
        ("arr", "ARR", "between repeats; 0 goes to the wall"),
        ("softDrop", "Soft drop", "for a row; 0 goes to the floor"),
    ];
    let switches = [
        ("sound", "Sound"),
        ("ghost", "Show where the piece will land"),
        ("colourBlind", "Colour-blind palette, with letters"),
        ("touch", "Touch buttons"),
    ];
    html! {
        dialog #settings.panel aria-labelledby="settings-title" {
            form method="dialog" {
                div.heading { h2 #settings-title { "Settings" } button.primary autofocus { "Done" } }
                div.columns {
                    div {
                        label.setting hidden[is_logged_in] {
                            span { "Name" small { "from the next room on" } }
                            input name="name" maxlength="32" autocomplete="nickname";
                        }
                        @for (name, label, about) in times {
                            label.setting {
                                span { (label) small { "ms " (about) } }
                                input name=(name) type="number" min="0" max="1000" step="any" required;
                            }
                        }
                        @for (name, label) in switches {
                            label.setting { span { (label) } input name=(name) type="checkbox"; }
                        }
                    }
                    div {
                        div #bindings {}
                        p #binding-help.hint role="status" {}
                        button #reset type="button" { "Reset keys and handling" }
                    }
                }
            }
        }
    }
}
