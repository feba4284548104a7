//! Drawing into a buffer of any size. Nothing here knows where the boards come from.

mod banner;
mod canvas;
mod comparison;
mod focus;
mod footer;
mod layout;
mod panel;
mod scene;
mod sidebar;
mod svg;
mod text;
mod theme;
mod well;

pub(crate) use canvas::Canvas;
pub(crate) use comparison::Comparison;
pub(crate) use focus::{Focus, Rates};
pub(crate) use footer::{Footer, Hint};
pub(crate) use panel::Panel;
pub(crate) use scene::Scene;
pub(crate) use svg::svg;
pub(crate) use text::{ordinal, pad, race_time};
pub(crate) use theme::{Theme, Tone};
pub(crate) use well::Sprite;

#[cfg(test)]
mod tests;
