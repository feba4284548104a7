//! The pieces that several pages share.

use maud::{Markup, html};
use stackbout_ladder::Kind;

use super::words::{ago, encoded, flag};
use crate::site::Site;
use crate::visitor::Visitor;

pub(super) fn player_url(name: &str) -> String {
    format!("/players/{}", encoded(name))
}

/// A name with its badge. The badge takes the place of an ending that says the same.
pub(super) fn name(name: &str, kind: Kind) -> Markup {
    let badge = match kind {
        Kind::Person => return html! { bdi { (name) } },
        Kind::Bot => "bot",
        Kind::Imitator => "imitator",
        Kind::BuiltIn => "built-in",
    };
    let stem = name.strip_suffix(&format!(" ({badge})")).unwrap_or(name);
    html! { bdi { (stem) } " " span.badge.(badge) { (badge) } }
}

/// A deleted player has no kind, and no page.
pub(super) fn player_link(text: &str, kind: Option<Kind>) -> Markup {
    match kind {
        Some(kind) => html! { a.player href=(player_url(text)) { (name(text, kind)) } },
        None => html! { span.quiet { (text) } },
    }
}

pub(super) fn rating(rating: f64, provisional: bool) -> Markup {
    html! {
        (rating.round() as i64)
        @if provisional { abbr.provisional title="Provisional: too few recent matches to be sure" { "?" } }
    }
}

pub(super) fn change(points: f64) -> Markup {
    match points.round() as i64 {
        0 => html! { span.quiet { "0" } },
        points @ 1.. => html! { span.gain { "+" (points) } },
        points => html! { span.loss { "−" (points.unsigned_abs()) } },
    }
}

pub(super) fn time(unix_time: i64) -> Markup {
    let stamp = jiff::Timestamp::from_second(unix_time).unwrap_or_default();
    html! {
        time datetime=(stamp) title=(stamp.strftime("%Y-%m-%d %H:%M UTC")) {
            (ago(unix_time, jiff::Timestamp::now().as_second()))
        }
    }
}

/// Text to copy. The script adds the button. Lines break only between words, where they can.
pub(super) fn command(text: &str) -> Markup {
    html! {
        div.copyable { pre { code {
            @for (index, word) in text.split(' ').enumerate() {
                @if index > 0 { " " }
                span { (word) }
            }
        } } }
    }
}

/// A link to hand on, with the site's address as others reach it. The script makes its buttons work.
pub(super) fn link_to_send(site: &Site, visitor: &Visitor, path: &str) -> Markup {
    let origin = site.origin_for(visitor);
    html! {
        div.send {
            label { "Send a friend this link" input readonly value={ (origin) (path) }; }
            button.copy type="button" { "Copy" }
            button.share type="button" hidden { "Share" }
        }
        @if origin.is_loopback() {
            p.hint {
                "It works only on this machine, "
                @if site.is_local { "until the server is opened to the network." }
                @else { "unless you put the machine's name or address in it." }
            }
        }
    }
}

pub(super) fn empty(title: &str, help: Markup) -> Markup {
    html! { div.empty { strong { (title) } p { (help) } } }
}

/// A section's heading, with a link to more of the same.
pub(super) fn heading(title: &str, more: &str, address: &str) -> Markup {
    html! { div.heading { h2 { (title) } a.more href=(address) { (more) " →" } } }
}

/// Commands with this server's address, as one visitor reaches it.
pub(super) struct Commands {
    connect: String,
    is_out_of_reach: bool,
}

impl Commands {
    pub(super) fn new(site: &Site, visitor: &Visitor) -> Self {
        Self {
            connect: flag("connect", &site.address_for(visitor)),
            is_out_of_reach: site.game_is_local() && !visitor.address.is_loopback(),
        }
    }

    /// `stackbout`, then `start`, this server, and `end`.
    pub(super) fn show(&self, start: &str, end: &str) -> Markup {
        html! {
            (command(format!("stackbout {start} {} {end}", self.connect).trim_end()))
            @if self.is_out_of_reach {
                p.hint { "This works only on the server's own machine, until its organiser opens it with " code { "--listen" } "." }
            }
        }
    }

    pub(super) fn challenge(&self, opponent: &str) -> Markup {
        self.show("play", &format!("--key KEY {}", flag("challenge", opponent)))
    }
}

/// Where the `KEY` of a command comes from.
pub(super) fn key_hint(site: &Site) -> Markup {
    let is_open = site.config.ladder.as_ref().is_some_and(|store| store.settings().sign_up);
    html! {
        p.hint {
            code { "KEY" } " is your account's key: "
            @if is_open { a href="/signup" { "sign up" } " to get one." } @else { "ask the organiser for one." }
            " The terminal remembers it."
        }
    }
}
