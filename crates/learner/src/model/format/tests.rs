use super::*;
use crate::testing::{episodes, trained};
use crate::{Options, train};

fn small_model() -> Model {
    trained("pieces=OT max_pieces=40", true).model
}

/// A file with right checksums around changed payloads.
fn reread(change: impl FnOnce(&mut HeaderFrame, &mut PaperFrame)) -> Result<Model, ModelError> {
    let model = small_model();
    let Policy::Paper(paper) = &*model.imitator.policy else { panic!("not a model of the paper") };
    let (mut header, mut paper) = (HeaderFrame::of(&model), PaperFrame::of(paper));
    change(&mut header, &mut paper);
    let mut bytes = MODEL.begin();
    push_frame(&mut bytes, HEADER, &header);
    push_frame(&mut bytes, PAPER, &paper);
    Model::from_bytes(&bytes)
}

#[test]
fn a_model_survives_being_written_with_all_that_it_learned_from() {
    let games =
        [episodes("max_pieces=100", 2, 1), episodes("max_pieces=90 height=12", 1, 2)].concat();
    for filter in [false, true] {
        let model =
            train(&games, &Options { filter, ..Options::default() }, &|_| ()).unwrap().model;
        let read = Model::from_bytes(&model.to_bytes()).unwrap();
        assert_eq!(read, model);
        assert_eq!((read.decisions(), read.players()), (290, ["p0", "p1"].map(Name::lossy).into()));
        let last = &read.sources()[2];
        assert_eq!((last.rules, last.fingerprint), (games[2].rules, games[2].fingerprint()));
    }
}

#[test]
fn a_file_cut_anywhere_is_an_error() {
    let bytes = small_model().to_bytes();
    assert!(Model::recognises(&bytes) && !Model::recognises(b"[weights]"));
    for length in 0..bytes.len() {
        let error = Model::from_bytes(&bytes[..length]).unwrap_err().to_string();
        let cause = if length < MODEL.magic.len() { "not a stackbout model" } else { "cut short" };
        assert!(error.contains(cause), "{length} bytes: {error}");
    }
}

#[test]
fn a_changed_byte_anywhere_is_an_error() {
    let bytes = small_model().to_bytes();
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x10;
        assert!(Model::from_bytes(&damaged).is_err(), "byte {at}");
    }
}

#[test]
fn impossible_contents_are_refused_by_name() {
    let classifier = |change: fn(&mut StoredClassifier)| {
        reread(|_, paper| change(paper.classifiers[Piece::T.index()].as_mut().unwrap()))
    };
    assert_eq!(classifier(|_| ()), Ok(small_model()));
    for (result, cause) in [
        (reread(|header, _| header.width = 17), "width"),
        (reread(|header, _| header.sources[0].rules = 1), "no rules"),
        (reread(|header, _| header.rules[0][1].0 = "wormholes".into()), "\"wormholes\""),
        (reread(|_, paper| paper.classifiers = Default::default()), "no piece"),
        (classifier(|it| it.patterns[3] = 1024), "patterns"),
        (classifier(|it| it.patterns.push(1)), "patterns"),
        (classifier(|it| it.gamma = -1.0), "out of range"),
        (classifier(|it| it.gamma = f32::INFINITY), "out of range"),
        (classifier(|it| it.support[0].1 = f32::NAN), "out of range"),
        (classifier(|it| it.support[0].0 = [0xff; 8]), "inputs"),
        (classifier(|it| it.support[0].0 = (1u64 << 19).to_le_bytes()), "inputs"),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn what_a_newer_release_adds_is_skipped_or_refused_by_name() {
    let model = small_model();
    let with_frame = |kind| {
        let mut bytes = model.to_bytes();
        push_frame(&mut bytes, kind, &"news");
        Model::from_bytes(&bytes)
    };
    assert_eq!(with_frame(0x8001), Ok(model.clone()));
    assert_eq!(with_frame(9), Err(ContainerError::UnknownKind(9).into()));
    assert_eq!(with_frame(PAPER), Err(Impossible("its parts are out of order")));
}
