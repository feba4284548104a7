use std::time::Duration;

use stackbout_engine::{Setting, parse, setting};

/// What an organiser decides about a ladder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LadderSettings {
    pub sign_up: bool,
    pub sign_up_rate: usize,
    pub bots_per_account: usize,
    /// In bytes.
    pub upload_size: usize,
    pub think_time: Duration,
    /// In percent of one core.
    pub cpu_share: u32,
    pub offer_after: Duration,
    /// In megabytes.
    pub recording_quota: u64,
}

impl Default for LadderSettings {
    fn default() -> Self {
        Self {
            sign_up: false,
            // A class behind one router.
            sign_up_rate: 40,
            bots_per_account: 5,
            upload_size: 2 << 20,
            think_time: Duration::from_millis(20),
            cpu_share: 25,
            offer_after: Duration::from_secs(10),
            recording_quota: 10_000,
        }
    }
}

impl LadderSettings {
    pub const SETTINGS: &'static [Setting<Self>] = &[
        setting!(sign_up, parse::switch, "Whether anyone may make an account on the site"),
        setting!(
            sign_up_rate,
            |it| parse::number(it, 1..=10_000),
            "Sign-ups an hour from one address; from all together, ten times as many"
        ),
        setting!(
            bots_per_account,
            |it| parse::number(it, 0..=1000),
            "Bots that a player may add or upload"
        ),
        setting!(
            upload_size,
            |it| parse::number(it, 1024..=64 << 20),
            "The largest model or weights file that a player may upload, in bytes"
        ),
        setting!(think_time, seconds, "Seconds that an uploaded bot may think about a placement"),
        setting!(
            cpu_share,
            |it| parse::number(it, 0..=100),
            "The percentage of one core in which hosted bots play each other; 0 for none"
        ),
        setting!(
            offer_after,
            seconds,
            "Seconds in the queue before an imitator or a hosted bot is offered"
        ),
        setting!(
            recording_quota,
            |it| parse::number(it, 0..=1 << 40),
            "Megabytes of rated matches' recordings, beyond which the oldest go; 0 for no limit"
        ),
    ];
}
