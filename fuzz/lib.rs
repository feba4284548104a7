//! What the targets share. None of them may panic, hang or hoard memory on any bytes.

use std::path::PathBuf;

use stackbout_arena::{Score, Scoreboard};
use stackbout_bots::Bot;
use stackbout_engine::Rules;
use stackbout_record::{Export, Recording};

/// Writes a file in a folder that is this process's own.
pub fn on_disk(name: &str, bytes: &[u8]) -> PathBuf {
    let folder = std::env::temp_dir().join(format!("stackbout-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

/// Cuts an input into several, at a byte that no text has.
pub fn steps(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|byte| *byte == 0xfe)
}

/// A large file with some bytes changed: each four of `patches` are a position and its new byte.
pub fn patched(file: &[u8], patches: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    for &[a, b, c, byte] in patches.as_chunks().0 {
        let at = u32::from_le_bytes([a, b, c, 0]) as usize % file.len();
        file[at] = byte;
    }
    file
}

/// Gives each frame of a recording or a model its right checksums, so that damage reaches the payloads.
pub fn fix_checksums(bytes: &[u8]) -> Vec<u8> {
    let (mut file, mut at) = (bytes.to_vec(), 10);
    while let Some(&[a, b, c, d, ..]) = file.get(at..at + 8) {
        let (start, check) = (at + 8, crc32fast::hash(&file[at..at + 6]) as u16);
        file[at + 6..start].copy_from_slice(&check.to_le_bytes());
        at = start + u32::from_le_bytes([a, b, c, d]) as usize + 4;
        let Some((payload, checksum)) =
            file.get_mut(start..at).and_then(|it| it.split_last_chunk_mut())
        else {
            break;
        };
        *checksum = crc32fast::hash(payload).to_le_bytes();
    }
    file
}

pub fn import(bytes: &[u8]) {
    for loaded in stackbout_record::load(&on_disk("game", bytes)).unwrap_or_default() {
        use_recording(&loaded.recording);
    }
}

/// Does what the commands do with a recording that they have read.
pub fn use_recording(recording: &Recording) {
    let again = Recording::from_bytes(&recording.to_bytes()).unwrap();
    assert_eq!(again.last(), recording.last());
    let _ = (recording.verify(), recording.fumen(0, 0..3));
    let wanted = Export { stretch: 0..3, seats: None, moves: true, opponents: true };
    recording.export("game", &wanted, &mut std::io::sink()).unwrap();
    let mut board = Scoreboard::default();
    Score::of_recording(recording, |name| board.entrant(name)).inspect(|seats| board.add(seats));
    board.results(None, None);
    let decisions: Vec<_> = recording.decisions().filter(|it| it.seat == 0).take(8).collect();
    let judge = stackbout_review::Judge::for_rules(&recording.header().rules).unwrap();
    judge.mistake(&decisions, decisions.len() / 2);
    stackbout_imitate::Corpus::new(Vec::new()).add(recording);
    let _ = stackbout_viewer::ReplayData::of(recording);
    let bot = stackbout_registry::NamedBot::find("bcts", stackbout_program::Stderr::Hide).unwrap();
    let adviser = stackbout_tui::Adviser::launch(&bot).unwrap();
    let moment = Some(stackbout_tui::Moment::AfterRounds(recording.placements() / 3));
    let start = stackbout_tui::ReplayStart { seat: 0, moment };
    let _ = stackbout_tui::picture(recording, start, Some(adviser));
}

pub fn play_briefly(bot: &mut dyn Bot, mut rules: Rules) {
    rules.max_pieces = 3.try_into().ok();
    let _ = stackbout_bots::play(rules, 0, &mut [bot], |_, _| ());
}
