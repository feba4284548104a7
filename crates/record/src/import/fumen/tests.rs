use ::fumen::{CellColor, Fumen, PieceType, RotationState};
use stackbout_engine::{Piece, Placement};

use super::*;
use crate::{Decision, Recording};

fn import(text: &str) -> Result<Vec<Loaded>, String> {
    assert!(recognises(text), "{text}");
    read(text, &Name::lossy("f")).map_err(|error| error.to_string())
}

fn decisions(text: &str) -> Vec<Decision> {
    import(text).unwrap()[0].recording.decisions().collect()
}

fn piece(kind: PieceType, x: u32, y: u32) -> Option<::fumen::Piece> {
    Some(::fumen::Piece { kind, rotation: RotationState::North, x, y })
}

/// A game of careless drops with hold and three previews, and its export.
pub(crate) fn exported_game() -> (Recording, String) {
    let mut rules = Rules::default();
    (rules.hold, rules.previews) = (true, 3);
    let mut playing = stackbout_engine::Match::new(rules, stackbout_engine::SeatCount::SOLO, 5);
    let mut transcript = Transcript::online(rules, Name::lossy("ada"), None);
    for turn in 0..40 {
        let seen = playing.games()[0].clone();
        let hand = seen.hand(turn % 3 == 1).unwrap();
        let drops = seen.board.drops(hand.piece);
        let lowest = drops.min_by_key(|it| 4 * seen.board.with(*it).holes() + it.top()).unwrap();
        let placement = lowest.with_hold(hand.hold);
        transcript.place(0, &seen, placement, (Duration::ZERO, Duration::ZERO)).unwrap();
        playing.place(0, placement).unwrap();
    }
    let recording = transcript.finish().unwrap();
    let text = recording.fumen(0, 0..u64::MAX).unwrap().unwrap();
    (recording, text)
}

#[test]
fn our_own_export_reads_back_with_its_previews_and_holds() {
    let (recording, text) = exported_game();
    assert!(recording.last()[0].tally.lines > 0);
    assert_eq!(decisions(&text), Vec::from_iter(recording.decisions()));
}

#[test]
fn every_piece_and_facing_has_the_cells_that_the_fumen_crate_gives_it() {
    use PieceType::*;
    use RotationState::*;
    for kind in [I, O, T, S, Z, J, L] {
        for rotation in [North, East, South, West] {
            let mut fumen = Fumen::default();
            fumen.add_page().piece = Some(::fumen::Piece { kind, rotation, x: 4, y: 5 });
            let page = Pages::new(&fumen.encode()[5..], MAX_HEIGHT).next().unwrap().unwrap();
            let after = fumen.pages[0].next_page();
            let is_filled = |&(x, y): &(usize, usize)| after.field[y][x] != CellColor::Empty;
            assert!(page.locked.unwrap().cells().iter().all(is_filled), "{kind:?} {rotation:?}");
        }
    }
}

#[test]
fn v110_has_a_lower_field() {
    // An empty field is 8 * 220 + 219, and the O is 3 + 8 * 2 + 32 * (190 + 220 * 4).
    let corner = Placement::from_cells(&[[0, 0], [1, 0], [0, 1], [1, 1]]).unwrap();
    assert_eq!(decisions("v110@7eATXI")[0].placement, corner);
    assert_eq!(decisions("v115@vhATJJ")[0].placement, corner);
    assert!(import("v110@7eAA4G").unwrap()[0].warnings[0].contains("no placements"));
}

#[test]
fn urls_notes_and_wrapped_lines_give_the_same_game() {
    let (_, text) = exported_game();
    let lines: Vec<_> = text.as_bytes().chunks(47).map(|it| str::from_utf8(it).unwrap()).collect();
    let escaped = text.replace('@', "%40").replace('+', "%2B").replace('/', "%2f");
    for form in [
        format!("https://fumen.zui.jp/?{}#english.js", lines.join("?")),
        format!("https://example.org/fumen/#?d={escaped}&lng=en"),
        format!("\u{feff}My opener\r\n[link](http://example.org/?m{})\r\n", &text[1..]),
        format!("\"{text}\""),
        lines.join("\n"),
        format!("{text}\nOpener\n"),
    ] {
        assert_eq!(decisions(&form), decisions(&text), "{form}");
    }
    let two = import(&format!("{text}\nSecond\nv115@vhATJJ")).unwrap();
    let found = Vec::from_iter(two.iter().map(|it| (it.name.as_str(), it.recording.placements())));
    assert_eq!(found, [("f-1", 40), ("f-2", 1)]);
    assert!(!recognises("write to dev115@example.org"));
}

#[test]
fn a_quiz_gives_the_queue_and_the_hold() {
    let mut fumen = Fumen::default();
    for (kind, x) in [(PieceType::O, 0), (PieceType::I, 3), (PieceType::T, 7)] {
        fumen.add_page().piece = piece(kind, x, 0);
    }
    fumen.pages[0].comment = Some("#Q=[](T)OI".into());
    let seen: Vec<_> = decisions(&fumen.encode())
        .iter()
        .map(|it| (it.game.queue.to_vec(), it.game.hold, it.placement.hold()))
        .collect();
    let expected = [
        (vec![Piece::T, Piece::O, Piece::I], None, true),
        (vec![Piece::I], Some(Piece::T), false),
        (vec![Piece::T], None, false),
    ];
    assert_eq!(seen, expected);
}

#[test]
fn rising_and_mirroring_are_followed_and_a_floating_piece_is_left_out() {
    let mut fumen = Fumen::default();
    let first = fumen.add_page();
    (first.piece, first.rise, first.mirror) = (piece(PieceType::O, 0, 0), true, true);
    first.garbage_row[1..].fill(CellColor::Grey);
    fumen.add_page().piece = piece(PieceType::I, 1, 1);
    fumen.add_page().piece = piece(PieceType::T, 4, 9);
    let Loaded { recording, warnings, .. } = import(&fumen.encode()).unwrap().remove(0);
    let rows = recording.decisions().last().unwrap().game.board.rows();
    assert_eq!(rows[17..], ["........##", "........##", "#########."]);
    assert!(warnings[0].starts_with("left out 1 piece(s)"));
}

#[test]
fn damage_and_other_versions_are_named() {
    for (text, cause) in [
        ("\nv115@vhATJ", "line 2: page 1 of the fumen is cut short"),
        ("v115@vhBTJJ", "page 2 of the fumen is cut short"),
        ("v115@", "no page"),
        ("v115@AAAA", "a cell of no colour"),
        ("v115@vhARAA", "a piece outside the field"),
        ("v105@7eAA4G", "version 105"),
    ] {
        let error = import(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let endless = format!("v115@{}", format!("vh/{}", "AgH".repeat(64)).repeat(8000));
    assert!(import(&endless).unwrap_err().contains("over 500,000 pages"));
}
