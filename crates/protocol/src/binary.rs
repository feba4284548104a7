//! Messages in bincode: a kind of two bytes, big-endian, and then that kind's payload.
//!
//! bincode describes nothing about itself, so a released kind's payload never changes. Something
//! new gets a new kind, which older readers pass over. New fields for a released message travel in an
//! extension: a frame of a new kind just before it, which the reader keeps until the message comes.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use bincode::enc::Encoder;
use bincode::enc::write::Writer;
use bincode::error::EncodeError;
use bincode::{BorrowDecode, Encode};
use stackbout_engine::{
    Counters, Finish, Game, Garbage, GarbageRow, Name, Picture, Piece, Placement, SeatCount, Size,
    Spin,
};

use crate::{FallingPiece, JoinOptions, Outcome, Rated, Reply, Request, Seat, Table, Turn, Update};

/// Bounds what a forged length can make the decoder allocate.
const DECODE_LIMIT: usize = 4 << 20;

#[derive(Encode, BorrowDecode)]
struct WireTable<'a> {
    width: u8,
    height: u8,
    seats: Vec<WireSeat<'a>>,
}

#[derive(Encode, BorrowDecode)]
struct WireSeat<'a> {
    name: &'a str,
    /// See `Picture::packed_rows`.
    rows: Vec<u64>,
    queue: Cow<'a, [u8]>,
    hold: Option<u8>,
    /// When due, and the holes.
    incoming: Vec<(u64, u16)>,
    /// The combo, and back-to-back.
    streak: (u16, bool),
    /// Pieces, lines, score and attack.
    tally: [u64; 4],
    /// Place and ending.
    finish: Option<(u8, &'a str)>,
    thinking: bool,
    away: bool,
}

/// Encodes as the table's [`WireTable`].
struct Shared<'a>(&'a Table);

impl Encode for Shared<'_> {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        let encode = || {
            bincode::encode_to_vec(WireTable::of(self.0), bincode::config::standard())
                .unwrap_or_default()
        };
        encoder.writer().write(self.0.encoded.get_or_init(encode))
    }
}

impl<'a> WireTable<'a> {
    fn of(table: &'a Table) -> Self {
        let size = table.games().first().map_or(Size::STANDARD, |game| game.board.size());
        let number = |piece: &Piece| piece.index() as u8;
        let seat = |(seat, game): (&'a Seat, &Game)| WireSeat {
            name: seat.name.as_str(),
            rows: seat.picture.packed_rows().to_vec(),
            queue: game.queue.iter().map(number).collect(),
            hold: game.hold.as_ref().map(number),
            incoming: game.incoming.iter().map(|it| (it.due, it.row.holes())).collect(),
            streak: (game.streak.combo, game.streak.back_to_back),
            tally: [game.tally.pieces, game.tally.lines, game.tally.score, game.tally.attack],
            finish: game.finish.map(|it| (it.place as u8, it.ending.word())),
            thinking: seat.thinking,
            away: seat.away,
        };
        Self {
            width: size.width() as u8,
            height: size.height() as u8,
            seats: table.iter().map(seat).collect(),
        }
    }

    fn checked(self, extensions: &Extensions, names: &mut Names) -> Option<Arc<Table>> {
        let size = Size::new(self.width.into(), self.height.into()).ok()?;
        SeatCount::new(self.seats.len())?;
        let is_sound = |seat: &WireSeat| {
            seat.queue.iter().chain(&seat.hold).all(|number| piece(number).is_some())
                && seat
                    .incoming
                    .iter()
                    .all(|(_, holes)| GarbageRow::from_holes(size, *holes).is_some())
        };
        let restore = |(index, seat): (usize, WireSeat)| {
            let name = names.of_seat(index, seat.name);
            let (seat, mut game) = seat.restore(name, size);
            let counters = &mut game.counters;
            (counters.back_to_backs, counters.garbage_rows, counters.opener_sent) =
                extensions.counters.get(index).copied().unwrap_or_default();
            (seat, game)
        };
        // Checked first, so that the table can be built at its final size in one go.
        let are_sound = self.seats.iter().all(is_sound);
        are_sound.then(|| Arc::new(self.seats.into_iter().enumerate().map(restore).collect()))
    }
}

/// The seats' names in the last table. The next nearly always has the same, and checking a name is slow.
#[derive(Debug, Default)]
pub(crate) struct Names([Option<Name>; SeatCount::MAX]);

impl Names {
    fn of_seat(&mut self, seat: usize, text: &str) -> Name {
        let last = &mut self.0[seat];
        last.take_if(|name| name.as_str() != text);
        last.get_or_insert_with(|| Name::lossy(text)).clone()
    }
}

/// The extensions that have come for the next message from the server.
#[derive(Debug, Default)]
pub(crate) struct Extensions {
    /// Each seat's `Counters`.
    counters: Vec<(u16, u8, u8)>,
    placements: Option<Arc<[Placement]>>,
    rated: Option<Arc<Rated>>,
}

/// The cells, the hold, and the spin from 0 for none to 2 for a full one.
type WirePlacement = ([(u8, u8); 4], bool, u8);

fn put_placements(out: &mut Vec<u8>, placements: &[Placement]) {
    let wire =
        |it: &Placement| (it.cells().map(|(x, y)| (x as u8, y as u8)), it.hold(), it.spin() as u8);
    put(out, 11, placements.iter().map(wire).collect::<Vec<WirePlacement>>());
}

fn placement_at(cells: [(u8, u8); 4]) -> Option<Placement> {
    Placement::from_cells(&cells.map(|(x, y)| [x.into(), y.into()])).ok()
}

fn get_placements(payload: &[u8]) -> Option<Arc<[Placement]>> {
    let restore = |(cells, hold, spin): WirePlacement| {
        Some(placement_at(cells)?.with_hold(hold).with_spin(*Spin::ALL.get(usize::from(spin))?))
    };
    get::<Vec<_>>(payload)?.into_iter().map(restore).collect()
}

fn put_counters(out: &mut Vec<u8>, table: &Table) {
    if table.games().iter().any(|game| game.counters != Counters::default()) {
        let seats = table.games().iter().map(|game| game.counters);
        let seats = seats.map(|it| (it.back_to_backs, it.garbage_rows, it.opener_sent));
        put(out, 10, seats.collect::<Vec<_>>());
    }
}

fn piece(number: &u8) -> Option<Piece> {
    Piece::from_index(usize::from(*number))
}

impl WireSeat<'_> {
    fn restore(self, name: Name, size: Size) -> (Seat, Game) {
        let garbage =
            |(due, holes)| Some(Garbage { due, row: GarbageRow::from_holes(size, holes)? });
        let picture = Picture::from_packed_rows(size, self.rows);
        let mut game = Game::on(picture.board(), self.queue.iter().filter_map(piece));
        game.hold = self.hold.as_ref().and_then(piece);
        game.incoming = self.incoming.into_iter().filter_map(garbage).collect();
        (game.streak.combo, game.streak.back_to_back) = self.streak;
        [game.tally.pieces, game.tally.lines, game.tally.score, game.tally.attack] = self.tally;
        game.finish = self.finish.map(|(place, ending)| Finish {
            place: place.into(),
            // An ending from a later release still means that the seat is out.
            ending: ending.parse().unwrap_or(stackbout_engine::Ending::Left),
        });
        (Seat { name, picture, thinking: self.thinking, away: self.away }, game)
    }
}

/// Appends one frame.
fn put(out: &mut Vec<u8>, kind: u16, payload: impl Encode) {
    let start = out.len();
    out.extend([0; 4]);
    out.extend(kind.to_be_bytes());
    // Writing to a vector cannot fail.
    let _ = bincode::encode_into_std_write(payload, out, bincode::config::standard());
    let length = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&length.to_be_bytes());
}

fn get<'a, T: BorrowDecode<'a, ()>>(payload: &'a [u8]) -> Option<T> {
    let config = bincode::config::standard().with_limit::<DECODE_LIMIT>();
    let (value, used) = bincode::borrow_decode_from_slice(payload, config).ok()?;
    (used == payload.len()).then_some(value)
}

fn split(message: &[u8]) -> Option<(u16, &[u8])> {
    message.split_first_chunk().map(|(kind, payload)| (u16::from_be_bytes(*kind), payload))
}

pub(crate) fn put_request(out: &mut Vec<u8>, request: &Request) {
    match request {
        Request::Unknown => put(out, 0, ()),
        Request::Join(join) => put(out, 1, join),
        Request::Place(place) => put(out, 2, place),
        Request::List => put(out, 3, ()),
        Request::Ready { ready } => put(out, 4, ready),
        Request::Fill { bot } => put(out, 5, bot),
        Request::Begin => put(out, 6, ()),
        Request::Pause { paused } => put(out, 7, paused),
        Request::Leave => put(out, 8, ()),
        Request::Ping => put(out, 9, ()),
        Request::JoinWith { join, options } => {
            put(out, 10, options.pairs());
            put(out, 1, join);
        }
        Request::Configure { settings, password } => put(out, 11, (settings, password)),
        Request::Kick { name } => put(out, 12, name),
        Request::Spectate => put(out, 13, ()),
        Request::TakeSeat => put(out, 14, ()),
        Request::Chat { text } => put(out, 15, text),
        Request::Falling { turn, cells } => put(out, 16, (turn, cells)),
        Request::Chances { turn, placements } => put(out, 17, (turn, placements)),
        Request::Challenge { opponent } => put(out, 40, opponent),
    }
}

/// Reads one frame. An extension goes into `options`, and is [`Request::Unknown`] by itself.
pub(crate) fn get_request(frame: &[u8], options: &mut Option<JoinOptions>) -> Option<Request> {
    let (kind, payload) = split(frame)?;
    match kind {
        1 => get(payload).map(|join| match options.take() {
            Some(options) => Request::JoinWith { join, options },
            None => Request::Join(join),
        }),
        2 => get(payload).map(Request::Place),
        3 => get(payload).map(|()| Request::List),
        4 => get(payload).map(|ready| Request::Ready { ready }),
        5 => get(payload).map(|bot| Request::Fill { bot }),
        6 => get(payload).map(|()| Request::Begin),
        7 => get(payload).map(|paused| Request::Pause { paused }),
        8 => get(payload).map(|()| Request::Leave),
        9 => get(payload).map(|()| Request::Ping),
        10 => {
            *options = Some(JoinOptions::from_pairs(&get(payload)?));
            Some(Request::Unknown)
        }
        11 => get(payload).map(|(settings, password)| Request::Configure { settings, password }),
        12 => get(payload).map(|name| Request::Kick { name }),
        13 => get(payload).map(|()| Request::Spectate),
        14 => get(payload).map(|()| Request::TakeSeat),
        15 => get(payload).map(|text| Request::Chat { text }),
        16 => get(payload).map(|(turn, cells)| Request::Falling { turn, cells }),
        17 => get(payload).map(|(turn, placements)| Request::Chances { turn, placements }),
        40 => get(payload).map(|opponent| Request::Challenge { opponent }),
        _ => Some(Request::Unknown),
    }
}

pub(crate) fn put_reply(out: &mut Vec<u8>, reply: &Reply) {
    match reply {
        Reply::Unknown => put(out, 0, ()),
        Reply::Welcome(welcome) => put(out, 1, welcome),
        Reply::Turn(Turn { number, turn, seat, time_left, table, placements, .. }) => {
            if let Some(placements) = placements {
                put_placements(out, placements);
            }
            let millis = time_left.map(|left| left.as_millis() as u64);
            put_counters(out, table);
            put(out, 2, (number, turn, *seat as u8, millis, Shared(table)));
        }
        Reply::Error(refusal) => put(out, 3, refusal),
        Reply::Result(Outcome { number, seed, table, wins, series_over, rated }) => {
            if let Some(rated) = rated {
                put(out, 41, &**rated);
            }
            put_counters(out, table);
            put(out, 4, (number, seed, Shared(table), wins, series_over));
        }
        Reply::Start(start) => put(out, 5, start),
        Reply::Update(Update { number, table }) => {
            put_counters(out, table);
            put(out, 6, (number, Shared(table)));
        }
        Reply::Room(room) => put(out, 7, &**room),
        Reply::Rooms(rooms) => put(out, 8, rooms),
        Reply::Pong => put(out, 9, ()),
        Reply::Queue(status) => put(out, 40, status),
        Reply::Lobby(lobby) => put(out, 12, &**lobby),
        Reply::Chat(chat) => put(out, 13, chat),
        Reply::Falling(FallingPiece { number, seat, pieces, position }) => {
            let cells = position.cells().map(|(x, y)| (x as u8, y as u8));
            put(out, 14, (number, *seat as u8, pieces, cells));
        }
    }
}

/// Reads one frame. An extension goes into `extensions`, and is [`Reply::Unknown`] by itself.
pub(crate) fn get_reply(
    frame: &[u8],
    extensions: &mut Extensions,
    names: &mut Names,
) -> Option<Reply> {
    let (kind, payload) = split(frame)?;
    match kind {
        ..=9 => return get_released_reply(kind, payload, &std::mem::take(extensions), names),
        10 => extensions.counters = get(payload)?,
        11 => extensions.placements = Some(get_placements(payload)?),
        12 => return get(payload).map(Arc::new).map(Reply::Lobby),
        13 => return get(payload).map(Reply::Chat),
        14 => {
            let (number, seat, pieces, cells): (_, u8, _, _) = get(payload)?;
            let piece = FallingPiece::new(number, seat.into(), pieces, placement_at(cells)?);
            return Some(Reply::Falling(piece));
        }
        40 => return get(payload).map(Reply::Queue),
        41 => extensions.rated = Some(Arc::new(get(payload)?)),
        _ => {}
    }
    Some(Reply::Unknown)
}

fn get_released_reply(
    kind: u16,
    payload: &[u8],
    extensions: &Extensions,
    names: &mut Names,
) -> Option<Reply> {
    match kind {
        1 => get(payload).map(Reply::Welcome),
        2 => {
            let (number, turn, seat, millis, table): (_, _, u8, Option<_>, WireTable) =
                get(payload)?;
            let table = table
                .checked(extensions, names)
                .filter(|table| usize::from(seat) < table.games().len())?;
            let time_left = millis.map(Duration::from_millis);
            let turn = Turn::new(number, turn, seat.into(), time_left, table);
            Some(Reply::Turn(Turn { placements: extensions.placements.clone(), ..turn }))
        }
        3 => get(payload).map(Reply::Error),
        4 => {
            let (number, seed, table, wins, series_over): (_, _, WireTable, Vec<u32>, _) =
                get(payload)?;
            let table = table
                .checked(extensions, names)
                .filter(|table| table.games().len() == wins.len())?;
            let rated = extensions.rated.clone().filter(|rated| rated.seats.len() == wins.len());
            Some(Reply::Result(Outcome { number, seed, table, wins, series_over, rated }))
        }
        5 => get(payload).map(Reply::Start),
        6 => {
            let (number, table): (_, WireTable) = get(payload)?;
            Some(Reply::Update(Update::new(number, table.checked(extensions, names)?)))
        }
        7 => get(payload).map(Arc::new).map(Reply::Room),
        8 => get(payload).map(Reply::Rooms),
        9 => get(payload).map(|()| Reply::Pong),
        _ => Some(Reply::Unknown),
    }
}
