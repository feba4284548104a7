//! What the menu and the commands say of an imitator beside its teacher.

use stackbout_imitate::{ENOUGH, Figure, Imitation};
use stackbout_record::count;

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

/// Names the figures in which the two differ.
pub fn verdict(imitation: &Imitation) -> String {
    let labels: Vec<_> = imitation.differences().iter().map(|figure| figure.names().1).collect();
    match labels.is_empty() {
        true => "It is close to its teacher in every figure.".to_owned(),
        false => format!("It differs from its teacher in: {}.", labels.join("; ")),
    }
}

/// What was wrong with the games.
pub fn warnings(imitation: &Imitation) -> Vec<String> {
    let (decisions, other_rules) = (imitation.model.decisions(), imitation.other_rules);
    let too_few = (decisions < ENOUGH).then(|| {
        format!("{decisions} placements are too little play; a likeness begins at {ENOUGH}")
    });
    let set_aside = (other_rules > 0).then(|| {
        let placements = count(other_rules, "placement");
        format!("games under other rules were set aside ({placements}), and count only as another player's")
    });
    too_few.into_iter().chain(set_aside).collect()
}
