//! `--sandbox`, for the commands that run programs.

use std::path::PathBuf;

use stackbout_registry::{NamedBot, Sandbox, SandboxConfig, confine};

use crate::config::Config;
use crate::output::note;
use crate::sections::Flags;
use crate::wrong_use;

impl Flags<SandboxConfig> {
    /// Confines the programs among `bots`, if the flags or the files ask for that. They will see
    /// nothing of `private`, of the configuration or of the data folder.
    pub(crate) fn confine<'a>(
        &self,
        bots: &mut [NamedBot],
        config: &Config,
        private: impl IntoIterator<Item = &'a Option<PathBuf>>,
    ) -> anyhow::Result<()> {
        let settings = config.get(self)?;
        if !settings.sandbox {
            return match self.0.0.iter().find(|(key, _)| key != "sandbox") {
                Some((key, _)) => {
                    Err(wrong_use(format!("--{} needs --sandbox", key.replace('_', "-"))))
                }
                None => Ok(()),
            };
        }
        let private = private.into_iter().flatten().cloned().chain(config.own_paths());
        for remark in confine(bots, &Sandbox::new(&settings)?, &Vec::from_iter(private))? {
            note(format_args!("note: {remark}"));
        }
        Ok(())
    }
}
