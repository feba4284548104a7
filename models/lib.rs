//! The shipped files, in a crate of their own because a crate can package only its own folder.

pub const CHAMPION: &str = include_str!("champion.toml");
pub const CHAMPION_MODERN: &str = include_str!("champion-modern.toml");
pub const HARE: &str = include_str!("hare.toml");
pub const TORTOISE: &str = include_str!("tortoise.toml");
pub const NES_EXPERT: &[u8] = include_bytes!("nes-expert.sbm");
pub const FAHEY_IMITATOR: &[u8] = include_bytes!("fahey-imitator.sbm");
pub const PRIOR: &[u8] = include_bytes!("prior.sbm");
pub const MASTER_MODERN: &[u8] = include_bytes!("master-modern.bin");
pub const MASTER_LEAGUE: &[u8] = include_bytes!("master-league.bin");
