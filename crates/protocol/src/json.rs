//! The server's messages as JSON. Keys may be added, but never removed or changed.

use serde::Serialize;
use stackbout_engine::{Placement, Spin};

use crate::seat_line::{Counts, SeatLine};
use crate::{
    Chat, Lobby, NewRating, Outcome, QueueStatus, Refusal, Reply, RoomInfo, Start, Table, Update,
    Welcome,
};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line<'a> {
    Welcome(&'a Welcome),
    Room(&'a RoomInfo),
    Rooms {
        rooms: &'a [RoomInfo],
    },
    Start(&'a Start),
    Turn {
        turn: u64,
        r#match: u64,
        round: u64,
        time_left_ms: Option<u128>,
        #[serde(flatten)]
        own: Option<Box<SeatLine>>,
        moves: Vec<[(usize, usize); 4]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        placements: Option<Vec<PlacementLine>>,
        opponents: Vec<SeatLine>,
    },
    Result {
        r#match: u64,
        seed: Option<u64>,
        series_over: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        ladder_match: Option<u64>,
        standings: Vec<Standing<'a>>,
    },
    Queue(&'a QueueStatus),
    Error(&'a Refusal),
    Pong,
    Lobby(&'a Lobby),
    Chat(&'a Chat),
    Falling {
        r#match: u64,
        seat: usize,
        pieces: u64,
        piece: char,
        cells: [(usize, usize); 4],
    },
    Unknown,
}

/// The keys that `place` takes.
#[derive(Serialize)]
struct PlacementLine {
    cells: [(usize, usize); 4],
    hold: bool,
    spin: Option<&'static str>,
}

fn placement_line(placement: &Placement) -> PlacementLine {
    let spin = (placement.spin() != Spin::None).then(|| placement.spin().word());
    PlacementLine { cells: placement.cells(), hold: placement.hold(), spin }
}

#[derive(Serialize)]
struct Standing<'a> {
    name: &'a str,
    place: Option<usize>,
    seat: usize,
    ending: Option<&'static str>,
    #[serde(flatten)]
    counts: Counts,
    wins: u32,
    #[serde(flatten)]
    rating: Option<NewRating>,
}

fn seat_lines(table: &Table) -> Vec<SeatLine> {
    table
        .iter()
        .enumerate()
        .map(|(number, (seat, game))| SeatLine::new(number, seat, game))
        .collect()
}

fn standings(Outcome { table, wins, rated, .. }: &Outcome) -> Vec<Standing<'_>> {
    let standing = |seat: usize| Standing {
        name: table.seats()[seat].name.as_str(),
        place: table.games()[seat].finish.map(|finish| finish.place),
        seat,
        ending: table.games()[seat].finish.map(|finish| finish.ending.word()),
        counts: Counts::of(&table.games()[seat]),
        wins: wins.get(seat).copied().unwrap_or(0),
        rating: rated.as_ref().and_then(|rated| rated.seats.get(seat).copied()),
    };
    table.ranking().into_iter().map(standing).collect()
}

/// Appends the message without a line end.
pub(crate) fn put_reply(out: &mut Vec<u8>, reply: &Reply) {
    let line = match reply {
        Reply::Welcome(welcome) => Line::Welcome(welcome),
        Reply::Room(room) => Line::Room(room),
        Reply::Rooms(rooms) => Line::Rooms { rooms },
        Reply::Start(start) => Line::Start(start),
        Reply::Turn(turn) => {
            let mut opponents = seat_lines(&turn.table);
            let game = turn.table.games().get(turn.seat);
            let drops = game.and_then(|game| Some(game.board.drops(game.piece()?)));
            let moves = match &turn.moves {
                Some(moves) => moves.iter().map(|it| it.cells()).collect(),
                None => drops.into_iter().flatten().map(|it| it.cells()).collect(),
            };
            Line::Turn {
                turn: turn.turn,
                r#match: turn.number,
                round: turn.table.round(),
                time_left_ms: turn.time_left.map(|left| left.as_millis()),
                own: game.map(|_| opponents.remove(turn.seat).into()),
                moves,
                placements: turn
                    .placements
                    .as_ref()
                    .map(|it| it.iter().map(placement_line).collect()),
                opponents,
            }
        }
        // Every spectator gets the same one, so its seats are encoded once.
        Reply::Update(Update { number, table }) => {
            let encode = || serde_json::to_string(&seat_lines(table)).unwrap_or_default();
            let (round, seats) = (table.round(), table.json.get_or_init(encode));
            let head = format!(r#"{{"type":"update","match":{number},"round":{round},"seats":"#);
            return out.extend([&head, seats, "}"].concat().as_bytes());
        }
        Reply::Result(outcome) => Line::Result {
            r#match: outcome.number,
            seed: outcome.seed,
            series_over: outcome.series_over,
            ladder_match: outcome.rated.as_ref().map(|rated| rated.id),
            standings: standings(outcome),
        },
        Reply::Queue(status) => Line::Queue(status),
        Reply::Error(refusal) => Line::Error(refusal),
        Reply::Pong => Line::Pong,
        Reply::Lobby(lobby) => Line::Lobby(lobby),
        Reply::Chat(chat) => Line::Chat(chat),
        Reply::Falling(falling) => Line::Falling {
            r#match: falling.number,
            seat: falling.seat,
            pieces: falling.pieces,
            piece: falling.position.piece().letter(),
            cells: falling.position.cells(),
        },
        Reply::Unknown => Line::Unknown,
    };
    // Writing to a vector cannot fail, and all keys are strings.
    let _ = serde_json::to_writer(out, &line);
}
