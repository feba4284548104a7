use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use stackbout_engine::{Falling, Match, SeatCount};

use super::frames::{LAYOUTS, MILLIS, VERSION};
use super::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// Films a game of 60 pieces: the frames of each piece's fall, and its placement.
fn film(version: usize) -> Vec<(Vec<u8>, Placement)> {
    let (rules, layout) = (Preset::Nes.rules(), &LAYOUTS[version - 1]);
    let mut playing = Match::new(rules, SeatCount::SOLO, 1);
    let mut scenes = Vec::new();
    for turn in 0..60 {
        let view = playing.view(0).unwrap();
        let (board, piece) = (view.board(), view.piece());
        let tidiest =
            board.drops(piece).min_by_key(|it| 4 * board.with(*it).holes() + it.top()).unwrap();
        let high =
            std::iter::successors(Some(Falling::spawn(&rules, board, piece)), |it| it.down(board));
        let mut frames = Vec::new();
        for cells in high.skip(1).take(5).map(Falling::cells).chain([tidiest.cells()]) {
            let mut frame = vec![0u8; layout.bytes];
            let mut set = |(first, length): (usize, usize), value: usize| {
                for bit in (0..length).filter(|bit| value >> (length - 1 - bit) & 1 == 1) {
                    frame[(first + bit) / 8] |= 0x80 >> ((first + bit) % 8);
                }
            };
            set(VERSION, version);
            set(MILLIS, 5000 + 1000 * turn);
            set(layout.level, 18);
            set(layout.lines, view.game().tally.lines as usize);
            set(layout.preview, "TJZOSLI".find(view.next()[0].letter()).unwrap());
            for cell in 0..200 {
                let (x, y) = (cell % 10, 19 - cell / 10);
                let filled = board.is_filled(x, y) || cells.contains(&(x, y));
                set((8 * layout.field_byte + 2 * cell, 2), usize::from(filled) * (1 + x % 3));
            }
            frames.extend(frame);
        }
        scenes.push((frames, tidiest));
        playing.place(0, tidiest).unwrap();
    }
    scenes
}

fn import(scenes: &[(Vec<u8>, Placement)]) -> (Vec<Placement>, Loaded) {
    let frames: Vec<u8> = scenes.iter().flat_map(|scene| scene.0.clone()).collect();
    let loaded = read(&gzip(&frames), Name::lossy("film")).unwrap();
    (loaded.recording.decisions().map(|decision| decision.placement).collect(), loaded)
}

fn placements(scenes: &[(Vec<u8>, Placement)]) -> Vec<Placement> {
    scenes.iter().map(|scene| scene.1).collect()
}

#[test]
fn every_version_gives_all_placements_but_the_unconfirmed_last() {
    for version in 1..=3 {
        let scenes = film(version);
        let (found, loaded) = import(&scenes);
        assert_eq!(found, placements(&scenes[..59]));
        assert!(loaded.recording.last()[0].tally.lines > 10);
        assert_eq!((loaded.recording.header().rules.level, loaded.warnings.len()), (18, 0));
    }
}

#[test]
fn a_gap_in_the_video_costs_only_the_pieces_in_it_and_is_reported() {
    let mut scenes = film(3);
    scenes.drain(20..25);
    let (found, loaded) = import(&scenes);
    assert_eq!(found, [placements(&scenes[..19]), placements(&scenes[20..54])].concat());
    assert_eq!(loaded.warnings[0], "placements are missing in 1 gap(s) of the video");
}

fn fault(name: &str) -> Loaded {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("samples");
    crate::load(&folder.join(name)).unwrap().remove(0)
}

#[test]
fn an_unpacked_game_is_read_like_a_packed_one() {
    assert_eq!(fault("unpacked.ngf").recording.placements(), 1);
    for version in 1..=3 {
        let scenes = film(version);
        let frames: Vec<u8> = scenes.iter().flat_map(|scene| scene.0.clone()).collect();
        assert!(recognises(&frames));
        let unpacked = read(&frames, Name::lossy("film")).unwrap();
        assert_eq!(unpacked.recording, import(&scenes).1.recording);
    }
    assert!(!recognises(&[b'a'; 300]));
}

#[test]
fn one_misread_frame_changes_no_counter() {
    assert_eq!(fault("first-frame-misread.ngf").recording.header().rules.level, 18);
    let mut scenes = film(3);
    let last_frame = scenes[59].0.len() - LAYOUTS[2].bytes;
    scenes[59].0[last_frame + 7] ^= 0x40;
    scenes[0].0[7] ^= 0x40;
    assert_eq!(import(&scenes).1.warnings, [""; 0]);
}

#[test]
fn lines_from_before_the_recording_are_not_missed() {
    assert_eq!(fault("joined-late.ngf").warnings, [""; 0]);
}

#[test]
fn other_gzip_files_are_refused_with_the_reason() {
    let refusal = |bytes: &[u8]| read(&gzip(bytes), Name::lossy("x")).unwrap_err().to_string();
    assert!(refusal(&[0xff; 100]).contains("no NestrisChamps frame"));
    assert!(refusal(&vec![0x20; 65 << 20]).contains("unpacks to over 64 MB"));
}

#[test]
#[ignore = "needs the NES games from the folder that STACKBOUT_DATA names"]
fn real_games_give_the_expected_results_and_only_moves_that_the_generator_knows() {
    let folder = std::path::Path::new(&std::env::var("STACKBOUT_DATA").unwrap()).join("nes");
    let expected: serde_json::Map<_, _> =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert_eq!(expected.len(), 3);
    for (file, expected) in expected {
        let Loaded { recording, warnings, .. } =
            crate::load(&folder.join(&file)).unwrap().remove(0);
        let decisions: Vec<_> = recording.decisions().collect();
        let pieces: String =
            decisions.iter().take(20).map(|it| it.placement.piece().letter()).collect();
        assert_eq!(warnings, [""; 0], "{file}");
        assert_eq!(decisions.len(), expected["placements"], "{file}");
        assert_eq!(recording.last()[0].tally.lines, expected["lines"]);
        // What the last frames show. A score starts again from 0 there at 1,600,000.
        let (shown, level) = match file.as_str() {
            "expert-a.ngf" => (27_720, 41),
            "expert-b.ngf" => (572_380, 95),
            _ => (777_520, 28),
        };
        let tally = recording.last()[0].tally;
        assert_eq!(tally.score % 1_600_000, shown);
        assert_eq!(recording.header().rules.level_after(tally.lines), level);
        assert_eq!(pieces, expected["first_pieces"]);
        let last = serde_json::json!(decisions.last().unwrap().game.board.rows());
        assert_eq!(last, expected["board_before_last_placement"]);
        for pair in decisions.windows(2) {
            assert_eq!(pair[0].game.queue[1], pair[1].game.queue[0], "a preview in {file}");
        }
        for decision in &decisions {
            assert_eq!(decision.game.check(&recording.header().rules, decision.placement), Ok(()));
        }
    }
}
