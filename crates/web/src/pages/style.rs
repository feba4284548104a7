//! How someone plays, alone or beside their imitator.

use maud::{Markup, html};
use stackbout_ladder::Style;

use super::words::percent;

struct Measure {
    label: &'static str,
    of: fn(&Style) -> Option<f64>,
    /// What fills the bar, unless a value is higher still.
    full: f64,
    /// None for a share.
    decimals: Option<usize>,
}

const fn measure(
    label: &'static str,
    of: fn(&Style) -> Option<f64>,
    full: f64,
    decimals: Option<usize>,
) -> Measure {
    Measure { label, of, full, decimals }
}

const MEASURES: [Measure; 10] = [
    measure("Pieces a second", |it| it.pps, 4.0, Some(2)),
    measure("Attack a minute", |it| it.apm, 120.0, Some(1)),
    measure("Attack a piece", |it| Some(it.attack_per_piece), 1.0, Some(2)),
    measure("Stack height", |it| Some(it.stack_height), 20.0, Some(1)),
    measure("Holds", |it| Some(it.holds), 1.0, None),
    measure("Spins", |it| Some(it.spins), 0.25, None),
    measure("Singles", |it| Some(it.line_shares[0]), 1.0, None),
    measure("Doubles", |it| Some(it.line_shares[1]), 1.0, None),
    measure("Triples", |it| Some(it.line_shares[2]), 1.0, None),
    measure("Quads", |it| Some(it.line_shares[3]), 1.0, None),
];

/// One column for each style. The second, if there is one, is an imitator's.
pub(super) fn table(columns: &[(Markup, &Style)]) -> Markup {
    html! {
        div.panel { table.style {
            thead { tr { td {} @for (title, _) in columns { th scope="col" { (title) } } } }
            tbody {
                @for measure in &MEASURES {
                    @let values = || columns.iter().map(|(_, style)| (measure.of)(style));
                    @let full = values().flatten().fold(measure.full, f64::max);
                    tr {
                        th scope="row" { (measure.label) }
                        @for value in values() { td { (bar(value, full, measure.decimals)) } }
                    }
                }
            }
        } }
    }
}

pub(super) fn bar(value: Option<f64>, full: f64, decimals: Option<usize>) -> Markup {
    let text = match (value, decimals) {
        (None, _) => "–".to_owned(),
        (Some(share), None) => percent(share),
        (Some(value), Some(decimals)) => format!("{value:.decimals$}"),
    };
    let width = format!("{:.1}%", 100.0 * value.unwrap_or(0.0) / full);
    html! { div.bar { span { (text) } svg aria-hidden="true" { rect width=(width) height="100%" {} } } }
}
