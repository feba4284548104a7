use std::path::Path;

use serde_json::json;
use stackbout_arena::{MatchConfig, solo};
use stackbout_engine::Rules;
use stackbout_lab::imitation::{Plan, Point, Teacher, growth_picture, run as study};
use stackbout_lab::style_picture;
use stackbout_learner::Style;
use stackbout_program::Stderr;
use stackbout_record::prepare_folder;
use stackbout_registry::NamedBot;

use super::{Common, People};
use crate::commands::style::style_table;
use crate::destination::{replace, unwritable};
use crate::games::Teachers;
use crate::output::{csv, note, table};
use crate::progress::Progress;

pub(super) fn run(people: &People, common: &Common, folder: &Path) -> anyhow::Result<()> {
    prepare_folder(folder).map_err(unwritable(folder))?;
    // Other seeds than those of the teacher's own games.
    let plan = Plan { seed: !common.seed, ..if common.quick { Plan::QUICK } else { Plan::FULL } };
    let mut teachers = vec![fahey(if common.quick { 100 } else { 1700 }, common.seed)?];
    if !people.human.is_empty() {
        teachers.insert(
            0,
            Teacher {
                name: "people".to_owned(),
                episodes: people.teachers.lessons(&people.human)?,
                person: true,
            },
        );
    }

    let (progress, mut results) =
        (Progress::new("studying", plan.steps() * teachers.len() as u64), Vec::new());
    for teacher in teachers {
        let points = study(&teacher, &plan, &|| progress.add(1))?;
        anyhow::ensure!(
            !points.is_empty(),
            "the games of {} hold too few placements to study",
            teacher.name
        );
        results.push((teacher, points));
    }
    drop(progress);

    let (points, styles): (Vec<_>, _) =
        (results.iter().flat_map(|(_, points)| points).collect(), styles(&results, &plan));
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
    super::publish(
        "imitation",
        &settings,
        &json!({"points": points}),
        (!common.json).then_some(text),
    )
}

/// Ten games of Fahey's player. The paper's 6,774 lines are about 17,000 pieces.
fn fahey(pieces: u64, seed: u64) -> anyhow::Result<Teacher> {
    let (scratch, mut rules) = (tempfile::tempdir()?, Rules::default());
    rules.max_pieces = pieces.try_into().ok();
    let conditions =
        MatchConfig { rules, seed, turn_time: None, record: Some(scratch.path().to_owned()) };
    solo(&NamedBot::find("fahey", Stderr::Hide)?.entrant(), 10, &conditions, &|_| (), &|_| ())?;
    let mut episodes =
        Teachers { players: Vec::new() }.lessons(&[Path::to_owned(scratch.path())])?;
    // The files' names hold the time, which must not decide their order.
    episodes.sort_by_key(|episode| episode.deal);
    Ok(Teacher { name: "fahey".to_owned(), episodes, person: false })
}

/// Each teacher, and its imitators of the most data.
fn styles(results: &[(Teacher, Vec<Point>)], plan: &Plan) -> Vec<(String, Style)> {
    let of_teacher = |(teacher, points): &(Teacher, Vec<Point>)| {
        let fullest = points.iter().filter(|point| plan.slices.last() == Some(&point.slices));
        let imitators =
            fullest.map(|point| (format!("{}, by {}", teacher.name, point.method), point.style));
        [(teacher.name.clone(), Style::of_episodes(&teacher.episodes))]
            .into_iter()
            .chain(imitators)
            .collect::<Vec<_>>()
    };
    results.iter().flat_map(of_teacher).collect()
}

fn rows((teacher, points): &(Teacher, Vec<Point>)) -> Vec<Vec<String>> {
    let row = |it: &Point| {
        let similarity =
            format!("{:.3} ({:.3} to {:.3})", it.similarity, it.similarity_low, it.similarity_high);
        let wins = format!("{:.2} ({:.2} to {:.2})", it.wins, it.wins_low, it.wins_high);
        let sizes = [it.slices, it.decisions].map(|size| size.to_string());
        [
            vec![it.teacher.clone(), it.method.to_owned()],
            sizes.into(),
            vec![similarity, wins, format!("{:.0}", it.solo_pieces)],
        ]
        .concat()
    };
    let (similarity, wins) = teacher.papers_figures();
    let wins = wins.map_or("-".to_owned(), |wins| format!("{wins:.2}"));
    let published =
        [&teacher.name, "as published", "120", "-", &format!("about {similarity:.2}"), &wins, "-"];
    points.iter().map(row).chain([published.map(str::to_owned).into()]).collect()
}
