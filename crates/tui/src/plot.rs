//! A column chart, as rows of text.

/// The columns that the labels of the axis take, with the axis.
pub(crate) const AXIS_WIDTH: usize = 6;

/// The least of 1, 2, 3, 4, 6, 8 or 10 times a power of ten that is no less than `most`.
fn round_up(most: f64) -> f64 {
    let unit = 10f64.powf(most.max(1.0).log10().floor());
    let steps = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0].map(|step| step * unit);
    steps.into_iter().find(|top| *top >= most).unwrap_or(10.0 * unit)
}

/// The means of at most `most` runs of neighbours, all but the first equally long, and that length.
pub(crate) fn grouped(values: &[f64], most: usize) -> (Vec<f64>, usize) {
    let length = values.len().div_ceil(most).max(1);
    (values.rchunks(length).rev().map(mean).collect(), length)
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// `height` rows of columns from zero, and a row for the axis. `width` is without the axis's labels.
pub(crate) fn columns(values: &[f64], (width, height): (usize, usize), ascii: bool) -> Vec<String> {
    let (eighths, [upright, tick, corner, flat]) = match ascii {
        true => ([' ', '_', '_', '_', '=', '=', '=', '#', '#'], ['|', '+', '+', '-']),
        false => ([' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'], ['│', '┤', '└', '─']),
    };
    let top = round_up(values.iter().copied().fold(0.0, f64::max));
    let step = (width / values.len().max(1)).clamp(1, 4);
    let row = |y: usize| {
        let label = match y + 1 {
            edge if edge == height => format!("{top:>4} {tick}"),
            edge if 2 * edge == height => format!("{:>4} {tick}", top / 2.0),
            _ => format!("     {upright}"),
        };
        let cells = values.iter().map(|value| {
            let filled = (value / top * (8 * height) as f64).round() as usize;
            let bar = eighths[filled.saturating_sub(8 * y).min(8)].to_string();
            format!("{:step$}", bar.repeat((step - 1).max(1)))
        });
        format!("{label}{:width$}", cells.collect::<String>())
    };
    let axis = format!("   0 {corner}{}", flat.to_string().repeat(width));
    (0..height).rev().map(row).chain([axis]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_stand_on_zero_under_a_round_top() {
        let rows = columns(&[0.0, 0.75, 1.0, 1.9], (8, 4), false);
        let expected = [
            "   2 ┤      ▆ ",
            "     │      █ ",
            "   1 ┤  ▄ █ █ ",
            "     │  █ █ █ ",
            "   0 └────────",
        ];
        assert_eq!(rows, expected);
    }

    #[test]
    fn too_many_values_are_averaged_from_the_newest() {
        assert_eq!(grouped(&[9.0, 1.0, 3.0, 4.0, 6.0], 3), (vec![9.0, 2.0, 5.0], 2));
    }
}
