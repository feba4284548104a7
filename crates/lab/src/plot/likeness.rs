//! An imitator beside its teacher: two bars for each figure.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use stackbout_imitate::{Figure, Imitation};

use super::{COLOURS, FONT, TITLE, svg, text};
use crate::measured::rounded;

const WIDTH: i32 = 660;
const HEAD: i32 = 70;
const ROW: i32 = 40;
const LEFT: i32 = 210;
const BAR: f64 = 310.0;

/// Each pair of bars has a scale of its own, but for the percentages, which share one.
pub fn likeness_picture(teacher: &str, imitation: &Imitation) -> anyhow::Result<String> {
    let values = |figure| [&imitation.teacher, &imitation.imitator].map(|it| it.get(figure));
    let is_shown = |figure: &Figure| values(*figure).iter().flatten().any(|value| *value > 0.0);
    let figures: Vec<_> = Figure::ALL.into_iter().filter(is_shown).collect();
    svg((WIDTH as u32, (HEAD + ROW * figures.len() as i32 + 10) as u32), |root| {
        let bar = |left, y, length, colour: RGBColor| {
            root.draw(&Rectangle::new([(left, y - 7), (left + length, y + 7)], colour.filled()))
        };
        text(root, &format!("{teacher:.32} and the imitator"), (12, 20), TITLE, HPos::Left)?;
        for ((left, name), colour) in
            [(LEFT, "teacher"), (LEFT + 110, "imitator")].into_iter().zip(COLOURS)
        {
            bar(left, 50, 14, colour)?;
            text(root, name, (left + 20, 50), FONT, HPos::Left)?;
        }
        for (index, figure) in (0..).zip(figures) {
            let (top, (key, label)) = (HEAD + ROW * index, figure.names());
            let shade = if index % 2 == 0 { RGBColor(243, 243, 243) } else { WHITE };
            root.draw(&Rectangle::new([(0, top), (WIDTH, top + ROW)], shade.filled()))?;
            text(root, label, (LEFT - 12, top + ROW / 2), FONT, HPos::Right)?;
            let least = if key.ends_with("percent") { 100.0 } else { 1.0 };
            let most = values(figure).into_iter().flatten().fold(least, f64::max);
            for ((y, value), colour) in
                [top + 12, top + 28].into_iter().zip(values(figure)).zip(COLOURS)
            {
                let length = (BAR * value.unwrap_or(0.0) / most) as i32;
                bar(LEFT, y, length, colour)?;
                let value = value.map_or("-".to_owned(), rounded);
                text(root, &value, (LEFT + length + 6, y), FONT, HPos::Left)?;
            }
            if imitation.differences().contains(&figure) {
                let font = TextStyle::from(FONT).color(&COLOURS[4]);
                text(root, "differs", (WIDTH - 12, top + ROW / 2), font, HPos::Right)?;
            }
        }
        Ok(())
    })
}
