#![no_main]

use serde_json::{Value, json};
use stackbout_fuzz::{on_disk, use_recording};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

const KEYS: [&str; 8] =
    ["moveLeft", "moveRight", "softDrop", "hardDrop", "rotateCW", "rotateCCW", "rotate180", "hold"];

/// Each two bytes are an event of the sample's first player, so that damage reaches the simulation.
/// The `import` target damages the JSON itself.
fn feed(bytes: &[u8]) {
    let Some((&entry, events)) = bytes.split_first() else { return };
    let mut frame = 0;
    let event = |&[what, detail]: &[u8; 2]| {
        frame += u32::from(detail / 10);
        let key =
            json!({"key": KEYS[usize::from(what % 8)], "subframe": f64::from(detail % 10) / 10.0});
        let attack = json!({"amt": what % 8, "iid": detail % 4, "ackiid": detail % 10});
        let (kind, data) = match what / 8 % 8 {
            0..=3 => ("keydown", key),
            4 | 5 => ("keyup", key),
            6 => ("ige", json!({"type": "interaction", "data": attack})),
            _ => ("ige", json!({"type": "interaction_confirm", "data": attack})),
        };
        json!({"frame": frame, "type": kind, "data": data})
    };
    let mut file: Value =
        serde_json::from_str(include_str!("../../crates/record/samples/duel.ttrm")).unwrap();
    let replay = &mut file["replay"]["rounds"][0][0]["replay"];
    replay["events"] = events.as_chunks().0.iter().map(event).collect();
    replay["options"]["garbageentry"] = ["instant", "continuous"][usize::from(entry % 2)].into();
    // The second player is untouched, so the file is read whatever becomes of the first.
    for loaded in stackbout_record::load(&on_disk("game", file.to_string().as_bytes())).unwrap() {
        use_recording(&loaded.recording);
    }
}
