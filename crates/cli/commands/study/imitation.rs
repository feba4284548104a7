use std::path::Path;

use serde_json::json;
use stackbout_lab::imitation::{Plan, Point, Teacher, growth_picture, run as study, styles};
use stackbout_lab::style_picture;
use stackbout_record::prepare_folder;

use super::{Common, People};
use crate::commands::style::style_table;
use crate::destination::{replace, unwritable};

use crate::output::{csv, note, table};
use crate::progress::Progress;

pub(super) fn run(people: &People, common: &Common, folder: &Path) -> anyhow::Result<()> {
    prepare_folder(folder).map_err(unwritable(folder))?;
    // Other seeds than those of the teacher's own games.
    let plan = Plan { seed: !common.seed, ..if common.quick { Plan::QUICK } else { Plan::FULL } };
    let mut teachers = Vec::new();
    if !people.human.is_empty() {
        let episodes = people.teachers.episodes(&people.human)?;
        teachers.push(Teacher { name: "people".to_owned(), episodes, person: true });
    }
    teachers.push(Teacher::fahey(if common.quick { 100 } else { 1700 }, common.seed)?);

    let progress = Progress::new("studying", plan.steps() * teachers.len() as u64);
    let mut results = Vec::new();
    for teacher in teachers {
        let points = study(&teacher, &plan, &|| progress.add(1))?;
        let name = &teacher.name;
        anyhow::ensure!(!points.is_empty(), "the games of {name} hold too few placements to study");
        results.push((teacher, points));
    }
    drop(progress);

    let points: Vec<_> = results.iter().flat_map(|(_, points)| points).collect();
    let styles = styles(&results, &plan);
    let files = [
        ("imitation.csv", csv(&points)?),
        ("imitation-growth.svg", growth_picture(&results, &plan)?.into()),
        ("imitation-style.svg", style_picture(&styles)?.into()),
    ];
    files.iter().try_for_each(|(name, bytes)| replace(&folder.join(name), bytes))?;
    note(format_args!("wrote {} in {}", files.map(|file| file.0).join(", "), folder.display()));
    let header = [
        "teacher",
        "method",
        "slices",
        "decisions",
        "similarity",
        "wins against fahey",
        "solo pieces",
    ];
    let text = format!(
        "Figure 5, with 95% intervals\n{}\n\nFigure 6, of which the paper states no numbers\n{}",
        table(&header, 2, results.iter().flat_map(rows)),
        style_table(&styles)
    );
    let settings = json!({"seed": common.seed, "quick": common.quick});
    let found = json!({"points": points});
    super::publish("imitation", &settings, &found, (!common.json).then_some(text))
}

fn rows((teacher, points): &(Teacher, Vec<Point>)) -> Vec<Vec<String>> {
    let row = |it: &Point| {
        vec![
            it.teacher.clone(),
            it.method.to_owned(),
            it.slices.to_string(),
            it.decisions.to_string(),
            format!("{:.3} ({:.3} to {:.3})", it.similarity, it.similarity_low, it.similarity_high),
            format!("{:.2} ({:.2} to {:.2})", it.wins, it.wins_low, it.wins_high),
            format!("{:.0}", it.solo_pieces),
        ]
    };
    let (similarity, wins) = teacher.papers_figures();
    let wins = wins.map_or("-".to_owned(), |wins| format!("{wins:.2}"));
    let published =
        [&teacher.name, "as published", "120", "-", &format!("about {similarity:.2}"), &wins, "-"];
    points.iter().map(row).chain([published.map(str::to_owned).into()]).collect()
}
