//! Each reader is given its sample with a few parts changed. It may refuse, but not panic.

use stackbout_engine::{Name, Stream};

use crate::load::parse;
use crate::recorder::tests::recorded_match;
use crate::{Export, Recording};

/// Values at the edges of what the readers' numbers hold.
const NUMBERS: [&str; 12] =
    ["0", "1", "-1", "0.5", "41", "255", "999", "65536", "4294967295", "1e308", "1e-300", "null"];

fn mutated(sample: &[u8], random: &mut Stream) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..=random.below(3) {
        let at = random.below(bytes.len());
        match random.below(4) {
            0 => bytes[at] = sample[random.below(sample.len())],
            1 => drop(bytes.drain(at..bytes.len().min(at + random.below(4)))),
            _ => {
                let start = at + bytes[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
                let length = bytes[start..].iter().take_while(|it| it.is_ascii_digit()).count();
                bytes.splice(start..start + length, NUMBERS[random.below(NUMBERS.len())].bytes());
            }
        }
    }
    bytes
}

fn exported(recording: &Recording, wanted: &Export) -> Vec<u8> {
    let mut lines = Vec::new();
    recording.export("g", wanted, &mut lines).unwrap();
    lines
}

#[test]
fn damaged_files_are_refused_or_give_sound_recordings() {
    let played = Recording::from_bytes(&recorded_match("free", 2, 4).0).unwrap();
    let duel = include_str!("../samples/duel.ttrm");
    let with_more_options = r#""g":0.02,"gincrease":1,"levels":true,"startinglevel":1,"locktime":30,
        "garbageentry":"continuous","garbagemultiplier":1,"garbagecap":8,"boardwidth":10,"seed""#;
    let samples = [
        duel.into(),
        duel.replace(r#""seed""#, with_more_options).into_bytes(),
        crate::import::fumen::tests::exported_game().1.into_bytes(),
        b"v110@7eATXI".to_vec(),
        include_bytes!("../samples/unpacked.ngf").to_vec(),
        include_bytes!("../samples/meta-two.tsv").to_vec(),
        exported(&played, &Export { stretch: 4..10, ..Export::default() }),
    ];
    let everything = Export { moves: true, opponents: true, ..Export::default() };
    for (sample, seed) in samples.iter().zip(0..) {
        let (mut random, mut read) = (Stream::new(seed, 0), 0);
        for _ in 0..500 {
            for loaded in parse(mutated(sample, &mut random), Name::lossy("x")).unwrap_or_default()
            {
                let recording = loaded.recording;
                assert_eq!(Recording::from_bytes(&recording.to_bytes()).as_ref(), Ok(&recording));
                exported(&recording, &everything);
                read += 1;
            }
        }
        assert!(read > 0, "no mutation of sample {seed} got past its reader");
    }
}
