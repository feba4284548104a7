//! The browser's script is held to the crate `input`: the same keys at the same times must give
//! the same piece after each, and the same placements.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use stackbout_engine::{
    Board, Event, Falling, Game, Garbage, GarbageRow, Name, Pace, Piece, Placement, Preset, Rules,
    Settings, Spin, Stream, Twist,
};
use stackbout_input::{AutoRepeat, Control, Handling, LocalPlayer};
use stackbout_protocol::{Encoding, Pairs, Reply, Table, Turn};

use crate::browser::Browser;
use crate::harness::Home;
use crate::http::Served;

const SEQUENCES: u64 = 150;
const STEPS: usize = 70;

/// Each with its name in the script.
const CONTROLS: [(Control, &str); 8] = [
    (Control::HardDrop, "hardDrop"),
    (Control::Left, "left"),
    (Control::Right, "right"),
    (Control::SoftDrop, "softDrop"),
    (Control::Clockwise, "clockwise"),
    (Control::Anticlockwise, "anticlockwise"),
    (Control::Rotate180, "rotate180"),
    (Control::Hold, "hold"),
];

/// Beside every preset at both paces.
const OTHER_RULES: [&str; 8] = [
    "preset=league height=8 width=6",
    "preset=league previews=1 level=19 gravity=nes garbage_cap=1",
    "preset=league pieces=T width=8",
    "preset=league pieces=T width=8 rotation=srs",
    "preset=league movement=drops spawn=inside",
    "preset=modern rotation=nes lock_delay=0 level=15",
    "preset=modern pieces=T width=8 movement=anywhere",
    "preset=nes level=18 width=7 pace=free",
];

/// Rows from the top: a T-spin double, a triple, and a mini that the fifth kick makes a full spin.
const SLOTS: [&str; 3] = [
    "##...... #...#### ##.#####",
    "##...... #....... #.###### #..##### #.######",
    "##...... #....... #.###### #..##### #..#####",
];

/// Plays the sequences, and describes the player after each step as [`describe`] does.
const SCRIPT: &str = r#"async (settings, sequences) => {
  const near = (name) => import(new URL(name, document.querySelector("script").src));
  const [{ LocalPlayer }, { AutoRepeat }] = await Promise.all(["local-player.js", "auto-repeat.js"].map(near));
  const rules = await (await fetch(`/play/rules?${new URLSearchParams(settings)}`)).json();
  const sorted = (cells) => cells.toSorted((a, b) => a[1] - b[1] || a[0] - b[0]).join(" ");
  return sequences.map(({ handling, first, steps }) => {
    const repeat = new AutoRepeat(handling);
    const player = new LocalPlayer(rules, repeat, first, 0);
    return steps.map(([ms, kind, value]) => {
      const now = ms * 1e6;
      player.advance(now);
      if (kind === "turn") player.handleTurn(value, now);
      if (kind === "refusal") player.handleRefusal();
      if (kind === "release") repeat.release(value);
      if (kind === "press" || kind === "tap") repeat.press(value, now), player.handleControl(value);
      if (kind === "tap") repeat.release(value);
      const places = player.happenings.splice(0).flatMap(({ place: it }) =>
        it ? `${it.turn}: ${sorted(it.cells)} ${it.hold} ${it.spin ?? "none"}` : []);
      const { falling, game: { field }, holdAndNext: { hold, next }, warning } = player;
      const piece = falling ? `${sorted(field.cells(falling))} ${field.landing(falling).spin ?? "none"}` : "";
      return [piece, hold ?? "", next.join(""), warning ?? "", places.join("; ")].join(" | ");
    });
  });
}"#;

fn sorted(cells: [(usize, usize); 4]) -> String {
    let mut cells = cells.map(|(x, y)| (y, x));
    cells.sort_unstable();
    cells.map(|(y, x)| format!("{x},{y}")).join(" ")
}

fn describe(player: &LocalPlayer, placed: &[(u64, Placement)]) -> String {
    let piece = player.falling().map(|falling| {
        format!("{} {}", sorted(falling.cells()), falling.landing(&player.game().board).spin())
    });
    let (hold, next) = player.hold_and_next();
    let place = |(turn, it): &(u64, Placement)| {
        format!("{turn}: {} {} {}", sorted(it.cells()), it.hold(), it.spin())
    };
    let parts = [
        piece.unwrap_or_default(),
        hold.iter().map(Piece::to_string).collect(),
        next.iter().map(Piece::to_string).collect(),
        player.warning().iter().map(u128::to_string).collect(),
        placed.iter().map(place).collect::<Vec<_>>().join("; "),
    ];
    parts.join(" | ")
}

/// The server's side of one seat.
struct Referee {
    rules: Rules,
    game: Game,
    time_left: Option<Duration>,
    stream: Stream,
}

impl Referee {
    /// On a ragged stack with overhangs, whose lower rows are nearly full.
    fn new(rules: Rules, mut stream: Stream) -> Self {
        let (width, height) = (rules.size.width(), stream.below(rules.size.height() * 3 / 4));
        let well = stream.below(width);
        let row = |depth: usize| -> String {
            let is_empty = |x| x == well || stream.below(10) < 6usize.saturating_sub(depth / 2);
            (0..width).map(is_empty).map(|empty| if empty { '.' } else { '#' }).collect()
        };
        let mut rows: Vec<_> = (0..height).map(row).collect();
        if width == 8 && stream.below(2) == 0 {
            let slot = SLOTS[stream.below(SLOTS.len())].split(' ');
            let is_mirrored = stream.below(2) == 0;
            let row =
                |row: &str| if is_mirrored { row.chars().rev().collect() } else { row.to_owned() };
            rows = slot.map(row).collect();
        }
        let mut game = Game::on(Board::from_rows(rules.size, &rows).unwrap(), []);
        game.tally.lines = [0, 9, 99, 289][stream.below(4)];
        let time_left =
            [None, None, Some(Duration::from_millis(1200)), Some(Duration::from_secs(4))];
        let mut referee = Self { rules, game, time_left: time_left[stream.below(4)], stream };
        referee.deal();
        referee
    }

    fn deal(&mut self) {
        let pieces: Vec<_> = self.rules.pieces.iter().collect();
        while self.game.queue.len() <= self.rules.previews.into() {
            let piece = pieces[self.stream.below(pieces.len())];
            self.game.apply(&self.rules, Event::Dealt(piece)).unwrap();
        }
    }

    /// Judges a placement, and now and then sends garbage.
    fn play(&mut self, placement: Placement) {
        let Self { rules, game, stream, .. } = self;
        game.place(rules, placement).unwrap();
        let is_free = rules.pace == Pace::Free;
        // There the script waits for the server, and `input` does not: see the end of the test.
        let may_cancel = is_free && rules.cancel && !rules.combo_blocking;
        if !may_cancel && stream.below(3) == 0 {
            let row = GarbageRow::from_holes(rules.size, 1 << stream.below(rules.size.width()));
            let due = game.tally.pieces + u64::from(is_free) + stream.below(2) as u64;
            for _ in 0..=stream.below(3) {
                game.apply(rules, Event::Announced(Garbage { due, row: row.unwrap() })).unwrap();
            }
        }
        game.rise_under(rules);
        self.deal();
    }

    /// Also as the browser gets it.
    fn turn(&self) -> (Turn, Value) {
        let table = Table::plain(&[Name::lossy("ada")], std::slice::from_ref(&self.game));
        let turn = Turn::new(1, self.game.tally.pieces, 0, self.time_left, Arc::new(table));
        let mut line = Vec::new();
        Encoding::JsonLines.put(&mut line, &Reply::Turn(turn.clone()));
        let mut message: Value = serde_json::from_slice(&line).unwrap();
        message["moves"].take();
        (turn, message)
    }
}

/// The taps, as indices of [`CONTROLS`], that bring the piece to one of the spins that it can reach
/// and drop it, if soft drops are instant. Random keys would hardly ever find one.
fn keys_to_a_spin(player: &LocalPlayer, choice: usize) -> Vec<usize> {
    let board = &player.game().board;
    let mut found = Vec::from_iter(player.falling().map(|falling| (falling, Vec::new())));
    let (mut seen, mut next) = (HashSet::new(), 0);
    while let Some((from, keys)) = found.get(next).cloned() {
        next += 1;
        let moves = [
            from.left(board),
            from.right(board),
            std::iter::successors(from.down(board), |it| it.down(board)).last(),
            from.turn(board, Twist::Clockwise),
            from.turn(board, Twist::Anticlockwise),
            from.rotate_180(board),
        ];
        for (key, to) in (1..).zip(moves) {
            let to = to.filter(|to| to.cells()[0].1 < board.height() + 3 && seen.insert(*to));
            found.extend(to.map(|to| (to, [&keys[..], &[key]].concat())));
        }
    }
    let spin = |(falling, _): &(Falling, _)| falling.landing(board).spin();
    let best = found.iter().map(spin).fold(Spin::Mini, Spin::max);
    found.retain(|it| spin(it) == best);
    let chosen = found.get(choice % found.len().max(1));
    chosen.map(|(_, keys)| [&keys[..], &[0]].concat()).unwrap_or_default()
}

/// Random keys and delays until the game is lost, which the script leaves to the server. Gives the
/// script's input and what it must say, and adds the placements to `all`.
fn sequence(rules: Rules, seed: u64, all: &mut Vec<Placement>) -> (Value, Vec<String>) {
    let (mut referee, mut stream) =
        (Referee::new(rules, Stream::new(seed, 0)), Stream::new(seed, 1));
    let mut pick = |values: &[u64]| values[stream.below(values.len())];
    let [das, arr, soft_drop] = [pick(&[0, 90, 167]), pick(&[0, 10, 33]), pick(&[0, 0, 10, 33])];
    let (latency, ms) = (pick(&[0, 150, 1500]), Duration::from_millis);
    let mut repeat =
        AutoRepeat::new(Handling { das: ms(das), arr: ms(arr), soft_drop: ms(soft_drop) });
    let (turn, first) = referee.turn();
    let mut player = LocalPlayer::new(rules, &turn, Duration::ZERO).unwrap();
    let (mut steps, mut said, mut now) = (Vec::new(), Vec::new(), 0);
    let mut planned = VecDeque::new();
    let mut on_the_way = VecDeque::<(u64, Placement)>::new();

    while steps.len() < STEPS && !referee.game.board.overflows() {
        if planned.is_empty() && rules.spins && soft_drop == 0 && pick(&[0, 0, 0, 0, 0, 1]) == 1 {
            planned.extend(keys_to_a_spin(&player, seed as usize));
        }
        let key = planned.pop_front();
        if key.is_none() {
            now += pick(&[0, 1, 10, 17, 33, 33, 40, 90, 120, 167, 500]);
        }
        player.advance(&mut repeat, ms(now));
        let (control, name) =
            CONTROLS[key.unwrap_or(pick(&[0, 1, 2, 3, 3, 4, 4, 5, 5, 6, 7]) as usize)];
        let mut placed = Vec::new();
        let mut take_places = |player: &mut LocalPlayer| {
            for place in player.take_places() {
                let placement = Placement::from_cells(&place.cells).unwrap();
                let spin = place.spin.map_or(Spin::None, |word| word.parse().unwrap());
                placed.push((place.turn, placement.with_hold(place.hold).with_spin(spin)));
            }
            placed.len()
        };
        let is_quiet = take_places(&mut player) == 0;
        let is_lost = player.game().board.overflows();
        let step = match on_the_way.pop_front_if(|(due, _)| *due <= now && key.is_none()) {
            Some(_) if is_quiet && pick(&[0, 0, 0, 0, 0, 0, 0, 0, 0, 1]) == 1 => {
                on_the_way.clear();
                player.handle_refusal();
                json!([now, "refusal"])
            }
            Some((_, placement)) => {
                referee.play(placement);
                let (turn, message) = referee.turn();
                player.handle_turn(&turn, &mut repeat, ms(now));
                json!([now, "turn", message])
            }
            None => {
                let kind = ["press", "tap", "tap", "release"][pick(&[0, 1, 2, 3]) as usize];
                let kind = if key.is_some() { "tap" } else { kind };
                if kind != "release" {
                    repeat.press(control, ms(now));
                    player.handle_control(control, &repeat);
                }
                if kind != "press" {
                    repeat.release(control);
                }
                json!([now, kind, name])
            }
        };
        take_places(&mut player);
        if is_lost || player.game().board.overflows() || referee.game.board.overflows() {
            break;
        }
        steps.push(step);
        said.push(describe(&player, &placed));
        on_the_way.extend(placed.iter().map(|(_, placement)| (now + latency, *placement)));
        all.extend(placed.iter().map(|(_, placement)| placement));
    }
    let handling = json!({"das": das, "arr": arr, "softDrop": soft_drop});
    (json!({"handling": handling, "first": first, "steps": steps}), said)
}

fn in_browser(browser: &mut Browser, rules: Rules, sequences: &[Value]) -> Vec<Vec<String>> {
    let settings = json!(Pairs::from(rules.settings()));
    let sequences = json!(json!(sequences).to_string());
    serde_json::from_value(
        browser.eval(&format!("({SCRIPT})({settings}, JSON.parse({sequences}))")),
    )
    .unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn the_script_moves_and_places_pieces_as_the_terminal_does() {
    let home = Home::new();
    let (server, mut browser) = (Served::start(&home, "--no-record"), Browser::start(&home));
    browser.open(&format!("http://{}/bots", server.site));
    let paced =
        |preset: &Preset| ["free", "synchronized"].map(|it| format!("preset={preset} pace={it}"));
    let all_rules = Preset::ALL.iter().flat_map(paced).chain(OTHER_RULES.map(str::to_owned));
    let mut placements = Vec::new();
    for (number, words) in (0..).zip(all_rules) {
        let settings: Settings = words.split(' ').filter_map(|it| it.split_once('=')).collect();
        let rules = settings.rules().unwrap();
        let seeds = number * SEQUENCES..(number + 1) * SEQUENCES;
        let (sequences, expected): (Vec<_>, Vec<_>) =
            seeds.map(|seed| sequence(rules, seed, &mut placements)).unzip();
        let found = in_browser(&mut browser, rules, &sequences);
        assert_eq!(found.len(), expected.len());
        for ((found, expected), sequence) in found.iter().zip(&expected).zip(&sequences) {
            for (step, expected) in expected.iter().enumerate() {
                assert_eq!(found[step], *expected, "{rules}: step {step} of {sequence}");
            }
        }
    }
    let count = |is_meant: fn(&&Placement) -> bool| placements.iter().filter(is_meant).count();
    let rare = [
        count(|it| it.spin() == Spin::Mini),
        count(|it| it.spin() == Spin::Full),
        count(|it| it.hold()),
    ];
    println!("{} placements; minis, full spins and holds: {rare:?}", placements.len());
    assert!(rare.iter().all(|count| *count >= 50), "{rare:?}");

    // The script does not know what a clear cancels, so it starts no piece under rows that may rise.
    let rules = Settings::from_iter([("preset", "modern"), ("pace", "free"), ("width", "4")]);
    let rules = rules.rules().unwrap();
    let mut game = Game::on(Board::empty(rules.size), [Piece::I; 6]);
    let row = GarbageRow::from_holes(rules.size, 1).unwrap();
    game.apply(&rules, Event::Announced(Garbage { due: 1, row })).unwrap();
    let mut referee = Referee { rules, game, time_left: None, stream: Stream::new(0, 0) };
    let first = referee.turn().1;
    referee.play(Placement::from_cells(&[[0, 0], [1, 0], [2, 0], [3, 0]]).unwrap());
    let steps = json!([[0, "tap", "hardDrop"], [9, "turn", referee.turn().1]]);
    let handling = json!({"das": 1, "arr": 1, "softDrop": 1});
    let said = in_browser(
        &mut browser,
        rules,
        &[json!({"handling": handling, "first": first, "steps": steps})],
    );
    assert!(said[0][0].starts_with(" | ") && said[0][1].starts_with("0,20 "), "{said:?}");
}
