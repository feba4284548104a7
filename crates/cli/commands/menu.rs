//! What `stackbout` opens without a command.

use stackbout_tui::{MenuConfig, Preferences, Session, has_terminal, own_games};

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
    };
    let games = config.folder(None, own_games::FOLDER)?;
    let open = async |session: &mut Session| {
        session.state = config.state_folder();
        session.menu(menu).await
    };
    Session::run(config.get(&Flags::default())?, config.person(None), games, open).map(drop)
}
