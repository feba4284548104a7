//! What `stackbout` opens without a command.

use std::any::Any;
use std::net::SocketAddr;

use stackbout_server::{Background, Limits};
use stackbout_tui::{MenuConfig, Preferences, Session, has_terminal, own_games};
use stackbout_web::{SiteConfig, WebThread};

use crate::config::Config;
use crate::jobs::Jobs;
use crate::sections::{Flags, General};
use crate::wrong_use;

pub(crate) fn run(config: &Config) -> anyhow::Result<()> {
    if !has_terminal() {
        let cause = "the menu needs a terminal; `stackbout --help` lists the commands that do not";
        return Err(wrong_use(cause));
    }
    config.start_jobs(&Jobs::default())?;
    let menu = MenuConfig {
        models: config.folder(None, "models")?,
        trial: config.folder(None, "trial.csv")?,
        server: config.general().server,
        store: &|changed| {
            config.store::<Preferences>(changed)?;
            config.store::<General>(changed)
        },
        serve_site,
    };
    let games = config.folder(None, own_games::FOLDER)?;
    let open = async |session: &mut Session| {
        session.state = config.state_folder();
        session.menu(menu).await
    };
    Session::run(config.get(&Flags::default())?, config.person(None), games, open).map(drop)
}

/// On the port after the room's, so that one rule of a firewall goes on working, or else on any.
fn serve_site(server: &Background, limits: Limits) -> anyhow::Result<(u16, Box<dyn Any>)> {
    let thread = WebThread::start()?;
    let serve_on = |port| {
        let site = SiteConfig::plain(server.handle.clone(), server.address, limits);
        thread.serve(&SocketAddr::new(server.address.ip(), port).to_string(), site)
    };
    let address = serve_on(server.address.port().wrapping_add(1)).or_else(|_| serve_on(0))?;
    Ok((address.port(), Box::new(thread)))
}
