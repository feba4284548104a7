//! The first release's bytes and today's, in both directions.

use std::sync::Arc;

use stackbout_engine::{Board, Game, Name, Piece, Preset, Rules, Settings, Size};

use super::*;
use crate::{Join, Pairs, Table, Update};

/// What commit 53d1d67 writes for `join()` and `update(0)`.
const RELEASED_JOIN: &[u8] = b"\0\0\0\x0f\0\x01\x01\x03ada\0\0\0\0\0\0\0\0";
const RELEASED_UPDATE: &[u8] =
    b"\0\0\0\x1c\0\x06\x03\x04\x03\x01\x03ada\x01\x08\x01\x02\0\0\0\0\0\0\0\0\0\0\0\0";

fn join() -> Box<Join> {
    Join::named("ada").into()
}

fn update(back_to_backs: u16) -> Reply {
    let board = Board::from_rows(Size::new(4, 3).unwrap(), &["#..."]).unwrap();
    let mut game = Game::on(board, [Piece::T]);
    game.counters.back_to_backs = back_to_backs;
    Reply::Update(Update::new(3, Arc::new(Table::plain(&[Name::lossy("ada")], &[game]))))
}

/// The frames that the first release acts on. It ignores every kind after 9.
fn seen_by_first_release(mut bytes: &[u8]) -> Vec<u8> {
    let mut seen = Vec::new();
    while let Some(length) = bytes.first_chunk() {
        let (frame, rest) = bytes.split_at(4 + u32::from_be_bytes(*length) as usize);
        if u16::from_be_bytes([frame[4], frame[5]]) <= 9 {
            seen.extend(frame);
        }
        bytes = rest;
    }
    seen
}

fn requests(bytes: &[u8]) -> Vec<Request> {
    let mut codec = ServerCodec::new(200);
    codec.feed(bytes);
    let read = std::iter::from_fn(|| codec.decode()).map(Result::unwrap);
    read.filter(|request| *request != Request::Unknown).collect()
}

pub(super) fn replies(bytes: &[u8]) -> Vec<Reply> {
    let mut codec = ClientCodec::default();
    codec.feed(bytes);
    let read = std::iter::from_fn(|| codec.decode()).map(Result::unwrap);
    read.filter(|reply| *reply != Reply::Unknown).collect()
}

#[test]
fn a_join_with_options_is_a_plain_join_to_the_first_release() {
    let options = JoinOptions { all_moves: true, ..JoinOptions::current() };
    let new = Request::JoinWith { join: join(), options };
    let mut bytes = Vec::new();
    ClientCodec::put(&mut bytes, &new);
    assert_eq!(seen_by_first_release(&bytes), RELEASED_JOIN);
    bytes.extend(RELEASED_JOIN);
    assert_eq!(requests(&bytes), [new.clone(), Request::Join(join())]);

    let json = b"{\"type\":\"join\",\"name\":\"ada\",\"all_moves\":true,\"rules_revision\":2}\n";
    assert_eq!(requests(json), [new]);
}

#[test]
fn a_table_with_counters_is_a_plain_table_to_the_first_release() {
    let encoded = |reply| {
        let mut bytes = Vec::new();
        Encoding::Bincode.put(&mut bytes, &reply);
        bytes
    };
    assert_eq!(encoded(update(0)), RELEASED_UPDATE);
    let mut bytes = encoded(update(5));
    assert_eq!(seen_by_first_release(&bytes), RELEASED_UPDATE);
    bytes.extend(RELEASED_UPDATE);
    assert_eq!(replies(&bytes), [update(5), update(0)]);
}

#[test]
fn a_rule_that_a_client_does_not_know_is_refused_by_name() {
    let capped = Settings::from_iter([("garbage_cap", "4")]).rules().unwrap();
    let first_release = JoinOptions::implied_by(Encoding::Bincode);
    assert!(first_release.admit(&capped).unwrap_err().message.contains("`garbage_cap` set to 4"));
    assert_eq!(first_release.admit(&Preset::Modern.rules()), Ok(()));
    assert_eq!(JoinOptions::current().admit(&capped), Ok(()));

    let later = Rules::default().settings().and(&Settings::from_iter([("wormholes", "true")]));
    assert!(Pairs::from(later).rules().unwrap_err().to_string().contains("\"wormholes\""));
}
