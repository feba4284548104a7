//! What the tests of several modules need.

use std::sync::Arc;
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use stackbout_engine::{Game, Name, Placement, Rules, Settings};
use stackbout_protocol::{Place, Table};

use crate::Preferences;

pub(crate) const NAMES: [&str; 8] = ["ada", "bob", "cy", "dee", "eve", "flo", "gus", "hal"];

pub(crate) fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) fn rules(pairs: &[(&str, &str)]) -> Rules {
    Settings::from_iter(pairs.iter().copied()).rules().unwrap()
}

pub(crate) fn preferences(pairs: &[(&str, &str)]) -> Preferences {
    let settings = Settings::from_iter(pairs.iter().copied());
    settings.apply(Preferences::default(), Preferences::SETTINGS).unwrap()
}

pub(crate) fn table(games: &[Game]) -> Arc<Table> {
    Arc::new(Table::plain(&NAMES.map(Name::lossy), games))
}

pub(crate) fn placement(place: &Place) -> Placement {
    Placement::from_cells(&place.cells).unwrap().with_hold(place.hold)
}

/// What `draw` puts into a window of this size, as text.
pub(crate) fn drawn(width: u16, height: u16, draw: impl FnOnce(&mut Buffer)) -> String {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    draw(&mut buffer);
    let row = |y| (0..width).map(|x| buffer[(x, y)].symbol()).collect::<String>();
    (0..height).map(|y| format!("{}\n", row(y).trim_end())).collect()
}

/// A sample of one of the terminal's own files, which every later release must read.
pub(crate) fn stored(name: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../tests/stored/2/terminal", name].iter().collect()
}
