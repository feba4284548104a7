//! How the menu and the commands show an imitator beside its teacher.

use stackbout_imitate::{Figure, Imitation};

/// A figure's label, the teacher's value, the imitator's, and a mark if they differ.
pub fn row(imitation: &Imitation, figure: Figure) -> [String; 4] {
    let cell = |value: Option<f64>| match value {
        None => "-".to_owned(),
        Some(value) if figure == Figure::Speed => format!("{value:.2}"),
        Some(value) if value < 100.0 => format!("{value:.1}"),
        Some(value) => format!("{value:.0}"),
    };
    let mark = if imitation.differences().contains(&figure) { "differs" } else { "" };
    let (teacher, imitator) = (imitation.teacher.get(figure), imitation.imitator.get(figure));
    [figure.names().1.to_owned(), cell(teacher), cell(imitator), mark.to_owned()]
}
