//! What people try before they read the help, and what they meant by it.

use clap::error::{ContextKind, ContextValue, ErrorKind};

/// The tip for a word that the command, or the program itself, does not take.
fn tip(command: &str, typed: &str) -> Option<String> {
    let is_flag = typed.starts_with('-');
    let is_address = typed == "localhost" || typed.rsplit(':').next()?.parse::<u16>().is_ok();
    let meant = match (command, typed) {
        (_, "host" | "server") | ("play", "--host" | "--listen") => "stackbout serve".to_owned(),
        (_, "join" | "connect") => "stackbout play --connect HOST:PORT".to_owned(),
        ("serve", "--port" | "--host" | "--bind") => "--listen HOST:PORT".to_owned(),
        ("play" | "bot" | "watch" | "rooms", "--host" | "--port" | "--server") => {
            "--connect HOST:PORT".to_owned()
        }
        _ if is_flag => return None,
        ("serve", _) if is_address => format!("--listen {typed}"),
        ("play" | "bot" | "watch" | "rooms", _) if is_address => format!("--connect {typed}"),
        ("play", _) => format!("--vs {typed}"),
        ("bot" | "check" | "solo", _) if typed.ends_with(".py") => {
            format!("\"exec:python3 {typed}\", with the quotes")
        }
        _ => return None,
    };
    Some(format!("did you mean {meant}?"))
}

/// Gives clap's error a better tip, where there is one.
pub(crate) fn improve(mut error: clap::Error, command: &str) -> clap::Error {
    let typed = match error.kind() {
        ErrorKind::InvalidSubcommand => error.get(ContextKind::InvalidSubcommand),
        ErrorKind::UnknownArgument => error.get(ContextKind::InvalidArg),
        _ => return error,
    };
    let tip = typed.and_then(|typed| tip(command, &typed.to_string()));
    // Its advice to pass a mistyped flag as a value never helps here.
    error.remove(ContextKind::Suggested);
    if let Some(tip) = tip {
        error.remove(ContextKind::SuggestedArg);
        error.remove(ContextKind::SuggestedSubcommand);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
