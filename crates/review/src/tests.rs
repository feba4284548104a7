//! The judge on whole games, with blunders planted in them.

use std::ops::Range;
use std::sync::Arc;

use stackbout_bots::{Bot, BotFactory, BotSpec, Seating, Weights};
use stackbout_engine::{
    Board, Game, Match, Piece, Placement, Preset, Rules, SeatCount, Size, Stream, View,
};
use stackbout_master::{Budget, Master};
use stackbout_models as shipped;
use stackbout_record::Decision;

use crate::{Judge, Mistake, SHOWN, worst_first};

/// The board of the cells drawn `#`, and the placement of those drawn with one of `marks`.
pub(crate) fn marked(rows: &[&str], marks: &str) -> (Board, Placement) {
    let mut cells = Vec::new();
    for (y, row) in (0..).zip(rows.iter().rev()) {
        cells.extend((0..).zip(row.chars()).filter(|it| marks.contains(it.1)).map(|it| [it.0, y]));
    }
    let plain = rows.iter().map(|row| row.replace(char::is_alphabetic, "."));
    let stack: Vec<_> = plain.skip_while(|row| !row.contains('#')).collect();
    (Board::from_rows(Size::STANDARD, &stack).unwrap(), Placement::from_cells(&cells).unwrap())
}

/// A bot's solo game, in which `instead` may replace each choice.
pub(crate) fn play(
    rules: Rules,
    seed: u64,
    pieces: usize,
    bot: &mut dyn Bot,
    mut instead: impl FnMut(&View, Placement) -> Option<Placement>,
) -> Vec<Decision> {
    let (mut playing, mut decisions) = (Match::new(rules, SeatCount::SOLO, seed), Vec::new());
    bot.start(&Seating::solo(rules, seed)).unwrap();
    while decisions.len() < pieces
        && let Some(view) = playing.view(0)
    {
        let chosen = bot.choose(&view).unwrap();
        let placement = instead(&view, chosen).unwrap_or(chosen);
        decisions.push(Decision::new(0, view.game().clone(), placement));
        playing.place(0, placement).unwrap();
    }
    decisions
}

/// The blunders that a position allows, by counting cells and with no bot's opinion: the drops that
/// cover two or more empty cells, where the player's own choice covers none.
fn blunders(view: &View, chosen: Placement) -> Vec<Placement> {
    let new_holes = |placement| {
        let mut after = *view.board();
        after.lock(placement, view.rules().overflow);
        after.holes().saturating_sub(view.board().holes())
    };
    if new_holes(chosen) > 0 {
        return Vec::new();
    }
    let is_blunder =
        |it: &Placement| new_holes(*it) >= 2 && view.game().check(view.rules(), *it).is_ok();
    view.board().drops(view.piece()).filter(is_blunder).collect()
}

#[derive(Debug, Default)]
struct Counts {
    planted: usize,
    /// Among the five mistakes shown.
    found: usize,
    /// The bot's own placements, those called mistakes, and those of them that are shown.
    others: usize,
    false_alarms: usize,
    false_alarms_shown: usize,
}

/// Reviews games of 100 pieces, each with three random blunders at least 20 pieces apart.
fn plant(preset: Preset, player: &dyn BotFactory, seeds: Range<u64>) -> Counts {
    let (rules, mut counts) = (preset.rules(), Counts::default());
    let judge = Judge::for_rules(&rules).unwrap();
    for seed in seeds {
        let (mut stream, mut planted) = (Stream::new(seed, 99), Vec::new());
        let due = [5, 35, 65].map(|first| first + stream.below(10) as u64);
        let decisions = play(rules, seed, 100, &mut *player.build(), |view, chosen| {
            let number = view.game().tally.pieces + 1;
            if number < *due.get(planted.len())? {
                return None;
            }
            let blunders = blunders(view, chosen);
            let blunder = *blunders.get(stream.below(blunders.len()))?;
            planted.push(number);
            Some(blunder)
        });
        let mut mistakes = judge.review(&decisions, || true);
        let others =
            |all: &[Mistake]| all.iter().filter(|it| !planted.contains(&it.number)).count();
        counts.false_alarms += others(&mistakes);
        worst_first(&mut mistakes, SHOWN, |it| it);
        counts.false_alarms_shown += others(&mistakes);
        counts.found += mistakes.len() - others(&mistakes);
        counts.planted += planted.len();
        counts.others += decisions.len() - planted.len();
    }
    counts
}

/// The judge's constants were chosen on seeds below 2000. `REVIEW_SEEDS` gives other seeds.
fn seeds() -> Range<u64> {
    let wanted = std::env::var("REVIEW_SEEDS").ok();
    let (first, end) = wanted.as_deref().unwrap_or("2000..2003").split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

/// The bots search less than they can, unless `REVIEW_FULL` names the one preset to play at full strength.
#[test]
fn planted_blunders_are_found_and_a_strong_bots_own_moves_are_seldom_faulted() {
    let full = std::env::var("REVIEW_FULL").ok();
    let seeds = seeds();
    let (mut planted, mut found, mut others, mut false_alarms) = (0, 0, 0, 0);
    for (preset, name, file) in [
        (Preset::Versus, "champion", shipped::CHAMPION),
        (Preset::Modern, "champion", shipped::CHAMPION_MODERN),
        (Preset::League, "champion", shipped::CHAMPION_MODERN),
        (Preset::Classic, "hare", shipped::HARE),
        (Preset::Nes, "hare", shipped::HARE),
        (Preset::Research, "tortoise", shipped::TORTOISE),
        // This one shares no weights with any judge.
        (Preset::Research, "bcts", &BotSpec::from(Weights::BCTS).to_string()),
    ] {
        let mut player: BotSpec = file.parse().unwrap();
        match &full {
            None => (player.plan, player.search.breadth) = (None, player.search.breadth.min(8)),
            Some(full) if full != preset.word() => continue,
            Some(_) => {}
        }
        let counts = plant(preset, &*player.factory(), seeds.clone());
        println!("{preset}, {name}: {counts:?}");
        (planted, found) = (planted + counts.planted, found + counts.found);
        (others, false_alarms) = (others + counts.others, false_alarms + counts.false_alarms);
    }
    assert!(planted >= 2 * seeds.count() && 10 * found >= 9 * planted, "{found} of {planted}");
    assert!(20 * false_alarms < others, "{false_alarms} of {others}");
}

#[test]
fn planted_blunders_are_found_in_masters_own_games() {
    let master = Master::new(Budget::nodes(1000), Arc::new(Weights::BCTS));
    for preset in [Preset::Modern, Preset::League] {
        let counts = plant(preset, &master, seeds());
        println!("{preset}, master: {counts:?}");
        assert!(counts.planted > 0 && 4 * counts.found >= 3 * counts.planted, "{counts:?}");
        assert!(20 * counts.false_alarms < counts.others, "{counts:?}");
    }
}

fn verdict(rules: Rules, rows: &[&str], next: &[Piece]) -> Option<Mistake> {
    let (board, played) = marked(rows, "p");
    let game = Game::on(board, [played.piece()].iter().chain(next).copied());
    Judge::for_rules(&rules).unwrap().mistake(&[Decision::new(0, game, played)], 0)
}

#[test]
fn equal_moves_are_not_mistakes() {
    use Piece::*;
    for preset in Preset::ALL {
        let rules = preset.rules();
        let next = &[J, L, T, I, Z][..rules.previews.into()];
        let equals: [&[&str]; 6] = [
            &["pp........", "pp........"],
            &["........pp", "........pp"],
            &["pppp......"],
            &["......pppp"],
            // A well on either side.
            &["pp........", "pp........", "#########.", "#########."],
            &["........pp", "........pp", ".#########", ".#########"],
        ];
        for rows in equals {
            assert_eq!(verdict(rules, rows, next), None, "{preset}");
        }
    }
}

#[test]
fn a_covered_well_is_a_mistake_and_the_advice_names_the_hold_and_the_clear() {
    use Piece::*;
    let (rules, well) = (Preset::League.rules(), "#########.");
    let rows = ["........pp", "........pp", well, well, well, well, "#.########"];
    let mut mistake = verdict(rules, &rows, &[I, S, Z, J, L]).unwrap();
    assert_eq!(mistake.reason.to_string(), "covers the well");
    assert_eq!(mistake.game.check(&rules, mistake.better), Ok(()));
    let quad = Placement::from_cells(&[[9, 1], [9, 2], [9, 3], [9, 4]]).unwrap();
    mistake.better = quad.with_hold(true);
    assert_eq!(mistake.advice(&rules), "hold, and put the I in column 10 for a quad");
}

#[test]
fn a_top_out_is_a_mistake_only_if_it_could_be_avoided() {
    let on = |row, height| [vec!["pp........"; 2], vec![row; height]].concat();
    let avoidable = verdict(Rules::default(), &on("##........", 19), &[Piece::T]).unwrap();
    assert_eq!((avoidable.reason.to_string(), avoidable.cost), ("tops out".to_owned(), 20.0));
    assert_eq!(verdict(Rules::default(), &on("#########.", 19), &[Piece::T]), None);
}

#[test]
fn the_last_pieces_of_a_finished_sprint_may_leave_any_mess() {
    let (board, played) = marked(&[".p........", ".ppp......", ".#......##", "##......##"], "p");
    let mut decision = Decision::new(0, Game::on(board, [played.piece(), Piece::O]), played);
    let mut rules = Rules::default();
    rules.max_lines = 40.try_into().ok();
    let judge = Judge::for_rules(&rules).unwrap();
    assert!(judge.mistake(std::slice::from_ref(&decision), 0).is_some());
    let mut last = decision.clone();
    (last.game.tally.lines, last.lines, decision.game.tally.lines) = (39, 1, 39);
    assert_eq!(judge.mistake(&[decision, last], 0), None);
}
