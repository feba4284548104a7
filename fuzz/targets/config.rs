#![no_main]

use std::fmt::Display;

use config::Config;
use stackbout_fuzz::on_disk;

#[path = "../../crates/cli"]
#[allow(dead_code, reason = "only the readers of these modules are wanted")]
mod cli {
    pub(crate) mod config;
    #[path = "commands/tournament/file.rs"]
    pub(crate) mod file;
    pub(crate) mod sections;
}
use cli::{config, file, sections};

fn wrong_use(message: impl Display) -> anyhow::Error {
    anyhow::anyhow!("{message}")
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    let path = on_disk("config.toml", bytes);
    let _ = file::read(&path, &mut Config::default());
    if let Ok(config) = Config::load(Some(&path)) {
        let printed = config.to_toml().unwrap();
        let again = Config::load(Some(&on_disk("config.toml", printed.as_bytes()))).unwrap();
        assert_eq!(again.to_toml().unwrap(), printed);
    }
}
