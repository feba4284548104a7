use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use stackbout_engine::Event;

use super::playfield::piece_values;
use super::records::KINDS;
use super::*;
use crate::kblocks::TYPES;
use crate::{Change, Recording};

/// Writes what KBlocks would for one player.
struct Script {
    playfield: Playfield,
    text: String,
}

impl Script {
    fn new(seed: u8) -> Self {
        Self {
            playfield: Playfield::new(seed),
            text: format!("0 GameCount 0 1\n0 GameSeed 1 {seed}\n"),
        }
    }

    fn attempt(&mut self, name: &str, (right, down, turns): (i64, i64, u8)) -> bool {
        let mut moved = self.playfield.clone();
        let fits = moved.shift(right, down, turns).is_ok();
        if fits {
            self.playfield = moved;
            self.text += &format!("1 {name} 0 1\n");
        }
        fits
    }

    /// Drops pieces at the left wall, the right wall and the middle in turn.
    fn play(mut self, pieces: usize) -> Self {
        for _ in 0..pieces {
            match self.playfield.locked() % 3 {
                0 => while self.attempt("MovePieceLeft", (-1, 0, 0)) {},
                1 => while self.attempt("MovePieceRight", (1, 0, 0)) {},
                _ => drop(self.attempt("RotatePieceCW", (0, 0, 3))),
            }
            while self.attempt("MovePieceDown", (0, 1, 0)) {}
            assert!(self.playfield.lock().is_ok());
            self.text += "1 GameOneStep 0 1\n";
        }
        self
    }

    fn attack(mut self, rows: u8, seed: u8) -> Self {
        let mut random = Random::new(seed);
        for _ in 0..rows {
            self.playfield.raise(rows, &mut random);
        }
        self.text += &format!("0 PunishLineCount 0 {rows}\n0 PunishLineSeed 0 {seed}\n");
        self
    }
}

fn import(text: &str) -> Result<Loaded, String> {
    read_text(text, Name::lossy("game")).map_err(|error| error.to_string())
}

fn binary(text: &str) -> Vec<u8> {
    let bytes = |record: Record| {
        let code = KINDS.iter().position(|(kind, _)| *kind == record.kind).unwrap();
        [record.millis as u8, code as u8, record.slot, record.value]
    };
    records::of_text(text).flat_map(|record| bytes(record.unwrap())).collect()
}

#[test]
fn text_binary_and_text_saved_by_an_editor_give_one_game() {
    let text = Script::new(42).play(16).text;
    let Loaded { recording, warnings, .. } = import(&text).unwrap();
    let pieces: String = recording.decisions().map(|it| it.placement.piece().letter()).collect();
    assert_eq!((&pieces[..8], pieces.len(), warnings.len()), ("TJOOOZJZ", 16, 0));
    assert_eq!(recording.header().players[0].name.as_str(), "game-0");
    assert_eq!(
        recording.decisions().nth(1).unwrap().game.board.rows()[18..],
        ["###.......", ".#........"]
    );

    let saved = format!("\u{feff}\r\n{}", text.to_lowercase().replace('\n', " \r\n\r\n"));
    assert!(recognises_text(&saved) && recognises_binary(&binary(&text)));
    assert_eq!(import(&saved).unwrap().recording, recording);
    let cut = read_binary(&[binary(&text), vec![0]].concat(), Name::lossy("game")).unwrap();
    assert_eq!(cut.recording, recording);
    assert!(cut.warnings[0].contains("cut short"));
}

#[test]
fn a_binary_file_that_windows_wrote_as_text_is_the_same_game() {
    let text = Script::new(10).play(16).attack(2, 13).text.replace("1 GameOne", "10 GameOne");
    let text = text.replace("0 GameSeed", "10 GameSeed");
    let on_windows = |byte| if byte == b'\n' { vec![b'\r', byte] } else { vec![byte] };
    let bytes: Vec<u8> = binary(&text).into_iter().flat_map(on_windows).collect();
    assert!(recognises_binary(&bytes));
    let Loaded { recording, warnings, .. } = read_binary(&bytes, Name::lossy("game")).unwrap();
    assert_eq!((recording, warnings.len()), (import(&text).unwrap().recording, 0));
}

#[test]
fn garbage_after_the_last_placement_is_on_the_last_board() {
    let text = Script::new(42).play(16).attack(2, 42).text;
    let recording = import(&text).unwrap().recording;
    assert_eq!(recording.last()[0].board.rows()[18..], ["######.#.#", "#####.#.##"]);
    assert_eq!(Recording::from_bytes(&recording.to_bytes()).unwrap(), recording);
}

#[test]
fn a_piece_that_garbage_rose_into_is_left_out_with_a_warning() {
    let text = Script::new(42).play(16).attack(20, 1).text + "0 GameOneStep 0 1\n";
    let Loaded { recording, warnings, .. } = import(&text).unwrap();
    assert_eq!(recording.placements(), 16);
    assert!(warnings[0].starts_with("left out 1 placement(s) of slot 0"), "{warnings:?}");
}

#[test]
fn pieces_that_are_not_the_seeds_are_refused_at_any_length() {
    for (seed, pieces) in (0..40).flat_map(|seed| [0, 1, 2, 4, 12].map(|pieces| (seed, pieces))) {
        let text =
            Script::new(99).play(pieces).text.replace("Seed 1 99", &format!("Seed 1 {seed}"));
        assert!(import(&text).unwrap_err().contains("before 24.02"), "{seed}, {pieces}");
    }
}

#[test]
fn a_growing_game_is_first_refused_then_doubted_then_trusted() {
    let mut verdicts: Vec<_> = (0..=16)
        .map(|pieces| import(&Script::new(42).play(pieces).text).ok().map(|it| it.warnings.len()))
        .collect();
    verdicts.dedup();
    assert_eq!(verdicts, [None, Some(1), Some(0)]);
}

#[test]
fn a_game_is_read_as_far_as_its_pieces_are_defined() {
    // Rows with eleven holes are empty, and push the stack out.
    let sweep = |script: Script, _| script.attack(11, 0).attack(11, 0).play(15);
    let text = (0..DEFINED_PIECES / 15).fold(Script::new(7), sweep).text + "0 GameOneStep 0 1\n";
    let Loaded { recording, warnings, .. } = import(&text).unwrap();
    assert_eq!(recording.placements(), 4095);
    assert_eq!(recording.decisions().last().unwrap().game.queue.len(), 1);
    assert!(warnings[0].contains("up to piece 4095"));
}

#[test]
fn a_bad_record_is_named() {
    let text = Script::new(42).play(16).text;
    for (record, cause) in [
        ("0 Jump 0 1", "no record `Jump`"),
        ("0 GameOneStep 0", "not four words"),
        ("0 GameOneStep 3 1", "no slot 3"),
        ("0 PunishLineSeed 0 256", "from 0 to 255"),
        ("0 PunishLineSeed 0 1", "no `PunishLineCount`"),
        ("0 GameCount 0 1", "a second match"),
        (
            "0 GameOneStep 0 1",
            "piece 17 of slot 0 locks in mid-air, though the pieces before it fit",
        ),
    ] {
        let error = import(&format!("{text}\n{record}")).unwrap_err();
        let line = format!("line {}: ", text.lines().count() + 2);
        assert!(error.starts_with(&line) && error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, ..Default::default() })]

    #[test]
    fn cut_or_damaged_files_cause_no_panic(
        cut in 0..3000usize,
        damage in prop::collection::vec((any::<usize>(), 0..13u8), 0..4),
    ) {
        let text = Script::new(42).play(12).attack(3, 1).play(2).text;
        let _ = import(&text[..text.len().min(cut)]);
        let mut bytes = binary(&text);
        for (at, byte) in damage {
            let at = at % bytes.len();
            bytes[at] = byte;
        }
        bytes.truncate(cut);
        if let Ok(Loaded { recording, .. }) = read_binary(&bytes, Name::lossy("game")) {
            prop_assert_eq!(Recording::from_bytes(&recording.to_bytes()).unwrap(), recording);
        }
    }
}

fn real(file: &str) -> PathBuf {
    Path::new(&std::env::var("STACKBOUT_DATA").unwrap()).join("kblocks").join(file)
}

#[test]
#[ignore = "needs the KBlocks recordings from the folder that STACKBOUT_DATA names"]
fn real_recordings_equal_what_kblocks_reported() {
    for file in ["v25-1p-text", "v25-1p-binary", "v25-2p-attack-text"] {
        let truth = std::fs::read(real(&format!("{file}.truth.json"))).unwrap();
        let truth: Value = serde_json::from_slice(&truth).unwrap();
        let Loaded { recording, warnings, .. } =
            crate::load(&real(&format!("{file}.kbr"))).unwrap().remove(0);
        assert_eq!(warnings, [""; 0], "{file}");
        assert_eq!(Recording::from_bytes(&recording.to_bytes()).unwrap(), recording);
        assert_eq!(recording.last().len(), truth["players"].as_array().unwrap().len());
        for (seat, last) in recording.last().iter().enumerate() {
            let truth = &truth["players"][seat];
            let numbers = |key| serde_json::from_value::<Vec<u8>>(truth.get(key).unwrap().clone());
            assert_eq!(last.tally.pieces, truth["pieces_placed"], "{file}");
            assert_eq!(last.tally.lines, truth["lines_cleared"], "{file}");
            assert_eq!(json!(last.board.rows()), truth["board"], "{file}");

            let values = numbers("piece_values").unwrap();
            assert!((0..=255).any(|seed| piece_values(seed).starts_with(&values)));
            let seen = recording.decisions().filter(|it| it.seat == seat).map(|it| it.game.queue);
            let queues: Vec<_> = seen.chain([last.queue.clone()]).map(|it| it.to_vec()).collect();
            let pieces: Vec<_> = values.iter().map(|value| TYPES[usize::from(value / 4)]).collect();
            assert_eq!(queues, pieces.windows(2).collect::<Vec<_>>(), "{file}");

            let entries = recording.entries().iter().filter(|entry| entry.seat == seat);
            let rows: Vec<_> = entries
                .filter_map(|entry| match entry.change {
                    Change::Event(Event::Announced(garbage)) => Some(garbage.row),
                    _ => None,
                })
                .collect();
            assert_eq!(rows.len(), truth["garbage_rows"]);
            let starts = numbers("hole_starts").unwrap();
            assert!(rows.iter().zip(starts).all(|(row, start)| row.has_hole(start.into())));
        }
    }
}

#[test]
#[ignore = "needs the KBlocks recordings from the folder that STACKBOUT_DATA names"]
fn a_real_recording_of_an_old_version_is_refused_wherever_it_is_cut_and_whatever_its_seed() {
    let text = std::fs::read_to_string(real("v22-1p-text.kbr")).unwrap();
    let lines: Vec<_> = text.lines().collect();
    for end in 2..=lines.len() {
        assert!(import(&lines[..end].join("\n")).unwrap_err().contains("before 24.02"), "{end}");
    }
    for seed in 0..=255 {
        let text = format!("{}\n0 GameSeed 1 {seed}\n{}", lines[0], lines[2..].join("\n"));
        assert!(import(&text).unwrap_err().contains("before 24.02"), "{seed}");
    }
}
