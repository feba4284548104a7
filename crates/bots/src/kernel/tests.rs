//! The kernel against a plain reference that looks at one cell at a time.

use stackbout_engine::Stream;

use super::*;
use crate::best_by;

/// A feature of a placement, unless it loses.
fn reference(before: &Board, placement: Placement, overflow: Overflow) -> Option<Vec<f32>> {
    let mut board = *before;
    let full = board.lock(placement, overflow);
    if board.overflows() {
        return None;
    }
    let (width, brim) = (board.width() as i32, board.height() as i32);
    let height = overflow.ceiling(board.size()) as i32;
    let uncounted = if overflow == Overflow::BlockOut { height - brim } else { 0 };
    let filled =
        |x: i32, y: i32| y < 0 || x < 0 || x >= width || board.is_filled(x as usize, y as usize);
    let top = |x: i32| (0..height).rfind(|&y| filled(x, y)).map_or(0, |y| y + 1);
    let tops: Vec<i32> = (0..width).map(top).collect();
    let top = |x: i32| if (0..width).contains(&x) { tops[x as usize] } else { i32::MAX };
    let hole = |x, y| !filled(x, y) && y < top(x);
    let over_cells = |value: &dyn Fn(i32, i32) -> i32| -> i32 {
        (0..width).flat_map(|x| (0..height).map(move |y| value(x, y))).sum()
    };
    let over_columns = |value: &dyn Fn(i32) -> i32| -> i32 { (0..width).map(value).sum() };
    let holed_rows = || (0..height).filter(|&y| (0..width).any(|x| hole(x, y)));
    let steps = |tops: &[i32]| tops.windows(2).map(|it| it[1] - it[0]).collect::<Vec<_>>();
    let well = |x| (top(x - 1).min(top(x + 1)) - top(x)).max(0);
    let deepest = (0..width).max_by_key(|&x| well(x)).unwrap();
    let mut stack = tops.clone();
    stack[deepest as usize] += well(deepest);
    let lacks = |y| (0..width).filter(|&x| !filled(x, y)).count();
    let is_slot = |x, y| {
        let side = |x| filled(x, y - 1) && !filled(x, y);
        let roofed = |roof, open| filled(roof, y + 1) && top(open) <= y;
        top(x) < y && side(x - 1) && side(x + 1) && (roofed(x - 1, x + 1) || roofed(x + 1, x - 1))
    };
    let slots: Vec<_> = (1..height).filter(|&y| (1..width - 1).any(|x| is_slot(x, y))).collect();
    let is_ready = |&y: &i32| lacks(y) == 1 && !(0..width).any(|x| hole(x, y));
    let ready = (0..height).filter(is_ready).count().min(4) as i32;
    let (rows, tallest) = (full.count_ones() as i32, *tops.iter().max().unwrap());
    let own_cells = placement.cells().iter().filter(|(_, y)| full >> y & 1 == 1).count() as i32;
    let is_misfit = |piece: &&Piece| {
        // On a taller board, since room is no part of this feature.
        let lowest = *tops.iter().min().unwrap();
        let flat = Board::from_columns(
            Size::new(width as usize, 40).unwrap(),
            tops.iter().map(|top| (1 << (top - lowest).min(40)) - 1),
        );
        flat.drops(**piece).all(|drop| flat.with(drop).holes() > 0)
    };
    let value = |feature: &Feature| {
        use Feature::*;
        let count = match feature {
            LandingHeight => return (placement.y() + placement.top() - 1) as f32 / 2.0,
            WeightedHeight => return tallest as f32 * (tallest as f32).sqrt(),
            ErodedCells => rows * own_cells,
            RowTransitions => {
                over_cells(&|x, y| (filled(x, y) != filled(x + 1, y)).into())
                    + (0..height).filter(|&y| !filled(0, y)).count() as i32
                    - 2 * uncounted
            }
            ColumnTransitions => over_columns(&|x| {
                (0..=height).filter(|&y| filled(x, y) != filled(x, y - 1)).count() as i32
            }),
            Holes => over_cells(&|x, y| hole(x, y).into()),
            CumulativeWells => over_cells(&|x, y| {
                let empty = (0..=y).rev().take_while(|&y| !filled(x, y)).count() as i32;
                empty * i32::from(filled(x - 1, y) && filled(x + 1, y))
            }),
            HoleDepth => over_cells(&|x, y| (filled(x, y) && (0..y).any(|y| hole(x, y))).into()),
            RowsWithHoles => holed_rows().count() as i32,
            PatternDiversity => (-2..=2).filter(|it| steps(&tops).contains(it)).count() as i32,
            RowsCleared => rows,
            Single => (rows == 1).into(),
            Double => (rows == 2).into(),
            Triple => (rows == 3).into(),
            Quad => (rows == 4).into(),
            PerfectClear => (tallest == 0).into(),
            TSlot => slots.len().min(1) as i32,
            TSlotRows => {
                i32::from(slots.iter().any(|&y| lacks(y) == 3))
                    + i32::from(slots.iter().any(|&y| lacks(y - 1) == 1))
            }
            Attack | BrokenChain | WastedT => 0,
            HighestHole => holed_rows().max().map_or(0, |y| y + 1),
            ColumnsWithHoles => over_columns(&|x| (0..height).any(|y| hole(x, y)).into()),
            Overhangs => over_cells(&|x, y| (hole(x, y) && y >= top(x - 1).min(top(x + 1))).into()),
            ReadyRows => ready,
            QuadReady => (ready == 4).into(),
            CumulativeHeight => tops.iter().sum(),
            RelativeHeight => tallest - tops.iter().min().unwrap(),
            Roughness => steps(&tops).iter().map(|step| step.abs()).sum(),
            UpperHalf => over_columns(&|x| (top(x) - brim / 2).max(0)),
            Crowding => over_columns(&|x| (top(x) - (brim - 6).max(0)).max(0).pow(2)),
            LastColumn => top(width - 1),
            Flats => steps(&tops).iter().filter(|step| **step == 0).count() as i32,
            Misfits => [Piece::O, Piece::S, Piece::Z].iter().filter(is_misfit).count() as i32,
            OpenWells => over_columns(&|x| (1..=well(x)).sum()),
            DeepWells => over_columns(&|x| (well(x) >= 3).into()),
            DeepestWell => well(deepest),
            DeepestWellSum => (1..=well(deepest)).sum(),
            StackRoughness => steps(&stack).iter().map(|step| step.abs()).sum(),
            StackCliffs => steps(&stack).iter().map(|step| (step.abs() - 2).max(0)).sum(),
        };
        count as f32
    };
    Some(Feature::ALL.iter().map(value).collect())
}

/// A stack of any height, from ragged to ready for a clear, without full rows.
fn stack(size: Size, chance: &mut Stream) -> Board {
    let (level, spread) = (chance.below(size.height() + 1), [1, 3, 40][chance.below(3)]);
    let (gap, holes) = (chance.below(size.width()), [0, 4, 40][chance.below(3)]);
    let mut board = Board::from_columns(
        size,
        (0..size.width()).map(|x| {
            let top = level.saturating_sub(chance.below(if x == gap { 6 } else { spread }));
            (0..top).filter(|_| chance.below(100) >= holes).map(|y| 1 << y).sum()
        }),
    );
    let full = board.full_rows();
    let opened = |(x, column): (usize, &u64)| if x == gap { column & !full } else { *column };
    board = Board::from_columns(size, board.columns().iter().enumerate().map(opened));
    board
}

#[test]
fn every_path_scores_and_chooses_as_the_reference_does_on_every_size() {
    let (mut chance, mut ties, mut clears) = (Stream::new(7, 0), 0, [0; 5]);
    let sizes = (4..=16).flat_map(|width| (1..=40).map(move |height| Size::new(width, height)));
    for size in sizes.flatten().chain([Size::STANDARD; 100]).flat_map(|size| [size; 3]) {
        let overflow = Overflow::ALL[chance.below(Overflow::ALL.len())];
        let spills = overflow == Overflow::BlockOut && chance.below(2) == 0;
        let tall = if spills { Size::new(size.width(), 40).unwrap() } else { size };
        let columns = stack(tall, &mut chance).columns().to_vec();
        let board = Board::from_columns_under(size, overflow, columns);
        let piece = Piece::ALL[chance.below(7)];
        // Few whole weights make ties, and many fractions make rounding errors.
        let (one_in, parts) = [(8, 1.0), (3, 1.0), (1, 7.0)][chance.below(3)];
        let set = [FeatureSet::DELLACHERIE, FeatureSet::DT, FeatureSet::BOARD, FeatureSet::BOARD];
        let weights: Weights = (set[chance.below(4)].iter())
            .map(|it| (it, (chance.below(7) as f32 - 3.0) * f32::from(chance.below(one_in) == 0)))
            .map(|(feature, weight)| (feature, weight / parts))
            .collect();
        // These have a path of their own, but only if all of them weigh something.
        #[cfg(target_arch = "x86_64")]
        let weights = match chance.below(5) {
            0 => FeatureSet::TUNED.iter().map(|it| (it, weights[it] + 0.3)).collect(),
            _ => weights,
        };
        let expected = |drop: Placement| {
            let values = reference(&board, drop, overflow);
            let measured = Features::of(FeatureSet::BOARD, &board, drop, overflow);
            assert_eq!(measured.map(|it| it.values.to_vec()), values, "{drop} on {board:?}");
            let Some(values) = values else { return f32::NEG_INFINITY };
            clears[values[Feature::RowsCleared as usize] as usize] += 1;
            let part = |of_placement| {
                let features =
                    Feature::ALL.iter().filter(|it| it.is_of_placement() == of_placement);
                features.fold(0.0, |sum, &it| sum + weights[it] * values[it as usize])
            };
            part(true) + part(false)
        };
        let expected: Vec<f32> = board.drops(piece).map(expected).collect();
        let best = best_by(0..expected.len(), |index| expected[index]).unwrap();
        ties += usize::from(expected.iter().filter(|it| **it == expected[best]).count() > 1);

        let job = Job::new(&weights, &board, piece, overflow);
        let check = |path: &str, all: &Score<[f32; MOST]>, chosen: &Best| {
            assert_eq!(all.total[..expected.len()], expected, "{path}: {piece} on {board:?}");
            assert_eq!(job.placement(chosen.1), board.drops(piece).nth(best), "{path}");
        };
        let blank =
            || (Score { placement: [0.0; MOST], total: [0.0; MOST] }, Best(f32::NEG_INFINITY, 0));
        let (mut all, mut chosen) = blank();
        job.run::<u64>(size.width(), weights.features(), &mut all);
        job.run::<u64>(size.width(), weights.features(), &mut chosen);
        check("portable", &all, &chosen);
        #[cfg(target_arch = "x86_64")]
        for rows in [16, 32, 64] {
            let (mut all, mut chosen) = blank();
            if avx2::run(&job, rows, &mut all) && avx2::run(&job, rows, &mut chosen) {
                check(&format!("{rows} rows"), &all, &chosen);
            }
        }
        assert_eq!(job.best(), (expected[best], best));
    }
    assert!(ties > 100 && clears.iter().all(|count| *count > 3), "{ties} ties, {clears:?}");
}

#[test]
fn features_describe_the_board_after_the_clear() {
    let size = Size::new(5, 6).unwrap();
    let before = Board::from_rows(size, &["#....", "##..#", "#.#.#"]).unwrap();
    let o = Placement::from_cells(&[[2, 1], [3, 1], [2, 2], [3, 2]]).unwrap();
    // That leaves  #.##.
    //              #.#.#
    let features = Features::of(FeatureSet::DT, &before, o, Overflow::Strict).unwrap();
    assert_eq!(features.values[..9], [1.5, 2.0, 16.0, 7.0, 1.0, 5.0, 1.0, 1.0, 4.0]);
}

#[test]
#[ignore = "needs feature-cases.json from the folder that STACKBOUT_DATA names"]
fn features_equal_those_of_mdptetris() {
    let path = std::env::var("STACKBOUT_DATA").unwrap() + "/feature-cases.json";
    let file: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 12);
    for case in cases {
        let board = |key: &str| {
            let rows: Vec<String> = serde_json::from_value(case[key].clone()).unwrap();
            Board::from_rows(Size::STANDARD, &rows).unwrap()
        };
        let cells: Vec<[i64; 2]> = serde_json::from_value(case["placement"].clone()).unwrap();
        let (mut playing, placement) = (board("board"), Placement::from_cells(&cells).unwrap());
        let features = Features::of(FeatureSet::DT, &playing, placement, Overflow::Strict).unwrap();
        for feature in FeatureSet::DT.iter() {
            let expected = case["features"][feature.word()].as_f64().unwrap();
            assert_eq!(f64::from(features[feature]), expected, "{feature} in {}", case["name"]);
        }
        assert_eq!(playing.lock(placement, Overflow::Strict).count_ones(), case["lines_cleared"]);
        assert_eq!(playing, board("board_after"));
    }
}
