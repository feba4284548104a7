//! One of our bots at a real KBlocks engine.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::{Duration, Instant};

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Game, Name, Placement, Rules, View};

use crate::wire::{Command, EngineMessage, State};

/// The engine answers at once, so a longer silence is a lost datagram.
const RETRY: Duration = Duration::from_millis(500);
const GIVE_UP: Duration = Duration::from_secs(10);
/// Between questions while the others are still placing. The engine does not say when they have.
const WAIT: Duration = Duration::from_millis(5);

/// How a match went. KBlocks names no winner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MatchResult {
    pub lines: u32,
    /// The height of the bot's stack when the first player topped out.
    pub stack_height: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    #[error(
        "no KBlocks engine answers at {engine} ({cause}); start one with `kblocks --mode 1`, and check its `ServerIP` and `GameCount`"
    )]
    Unreachable { engine: String, cause: io::Error },
    #[error("the bot cannot play: {0}")]
    Bot(#[from] BotError),
}

/// Chooses the keys for each state.
struct Driver<'a> {
    bot: &'a mut dyn Bot,
    rules: Rules,
    /// The last state, and the placement that was chosen in it.
    target: Option<(State, Placement)>,
    result: MatchResult,
}

impl Driver<'_> {
    /// The keys, and whether the state is new.
    fn keys(&mut self, state: State) -> Result<(Vec<u8>, bool), BotError> {
        let is_same = |(last, _): &&(State, Placement)| last.changes == state.changes;
        let (routes, target) =
            (state.falling.routes(&state.board), self.target.as_ref().filter(is_same));
        let is_new = target.is_none_or(|(last, _)| last.falling != state.falling);
        let route = |wish: &Placement| routes.iter().find(|(landing, _)| *landing == wish.bare());
        let mut chosen = target.and_then(|(_, placement)| route(placement));
        if chosen.is_none() {
            let mut game = Game::on(state.board, [state.falling.piece(), state.next]);
            // Only so that a planner does not guess the same pieces every time.
            game.tally.pieces = state.changes.into();
            let Some(view) = View::solo(&self.rules, &game) else {
                return Ok((Vec::new(), is_new));
            };
            // A piece that begins inside the field cannot pass over a tall stack.
            chosen = route(&self.bot.choose(&view)?)
                .or_else(|| self.bot.rank(&view)?.iter().find_map(route))
                .or_else(|| routes.iter().min_by_key(|(landing, _)| landing.top()));
        }
        let Some((placement, keys)) = chosen else { return Ok((Vec::new(), is_new)) };
        self.result = MatchResult { lines: state.lines, stack_height: state.board.stack_height() };
        self.target = Some((state, *placement));
        Ok((keys.clone(), is_new))
    }
}

/// Takes a slot at the engine, starts its match if nobody has, and plays it to its end.
pub fn play(
    engine: &str,
    slot: u8,
    name: &Name,
    bot: &mut dyn Bot,
) -> Result<MatchResult, PlayError> {
    let unreachable = |cause| PlayError::Unreachable { engine: engine.to_owned(), cause };
    let mut rules = Rules::default();
    rules.sudden_death = None;
    bot.start(&Seating::solo(rules, 0))?;
    let socket = connect(engine).map_err(unreachable)?;
    // A datagram that cannot be sent is as good as lost.
    let say = |command: Command| drop(socket.send(&command.bytes()));
    let greet = || [Command::Join { slot, name: name.to_string() }, Command::Start].map(say);
    let has_datagram = || socket.peek(&mut [0; 512]).is_ok();

    let mut driver = Driver { bot, rules, target: None, result: MatchResult::default() };
    let (mut heard, mut limit, mut datagram) = (Instant::now(), usize::MAX, [0; 512]);
    greet();
    let played = loop {
        match socket.recv(&mut datagram).map(|length| EngineMessage::read(&datagram[..length])) {
            Ok(Some(EngineMessage::MatchOver)) => break Ok(driver.result),
            Ok(Some(EngineMessage::Limit(keys))) => limit = keys.max(1).into(),
            Ok(Some(EngineMessage::State(state))) => {
                let (mut keys, is_new) = match driver.keys(*state) {
                    Ok(chosen) => chosen,
                    Err(error) => break Err(error.into()),
                };
                if !is_new {
                    std::thread::sleep(WAIT);
                }
                keys.truncate(limit);
                say(Command::Keys(keys));
                heard = Instant::now();
            }
            Ok(None) if heard.elapsed() < GIVE_UP => {}
            Ok(None) => break Err(unreachable(io::Error::other("what answers is no engine"))),
            // A closed port is reported ahead of what the engine sent before it quit.
            Err(cause) if !is_silence(&cause) && driver.target.is_some() && has_datagram() => {}
            Err(cause) if heard.elapsed() >= GIVE_UP => break Err(unreachable(cause)),
            Err(cause) => {
                if !is_silence(&cause) {
                    std::thread::sleep(RETRY);
                }
                // Whoever joins a running match gets a state only by asking.
                let is_answered = || {
                    greet();
                    has_datagram()
                };
                if driver.target.is_some() || !is_answered() {
                    say(Command::Keys(Vec::new()));
                }
            }
        }
    };
    say(Command::Leave);
    played
}

fn is_silence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}

fn connect(engine: &str) -> io::Result<UdpSocket> {
    let address = engine.to_socket_addrs()?.find(SocketAddr::is_ipv4);
    let address = address.ok_or_else(|| io::Error::other("KBlocks needs an IPv4 address"))?;
    let local =
        if address.ip().is_loopback() { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
    let socket = UdpSocket::bind((local, 0))?;
    socket.connect(address)?;
    socket.set_read_timeout(Some(RETRY))?;
    Ok(socket)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Receiver, channel};

    use stackbout_bots::Fahey;
    use stackbout_engine::{Board, Piece, Size};

    use super::*;
    use crate::wire::MATCH_OVER;

    /// Thinks until the channel is closed.
    struct Slow(Receiver<()>);

    impl Bot for Slow {
        fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
            self.0.recv().unwrap_err();
            Fahey.choose(view)
        }
    }

    #[test]
    fn the_end_of_the_match_is_read_although_the_engine_has_quit() {
        let engine = UdpSocket::bind("127.0.0.1:0").unwrap();
        engine.set_read_timeout(Some(GIVE_UP)).unwrap();
        let (address, (running, has_quit)) = (engine.local_addr().unwrap().to_string(), channel());
        let player = std::thread::spawn(move || {
            play(&address, 0, &"kay".parse().unwrap(), &mut Slow(has_quit))
        });
        let (_, client) = engine.recv_from(&mut [0; 64]).unwrap();
        let mut game = Game::on(Board::from_columns(Size::STANDARD, [0; 10]), [Piece::O; 2]);
        game.tally.lines = 7;
        engine.send_to(&State::of(0, &game).bytes(), client).unwrap();
        engine.send_to(&MATCH_OVER, client).unwrap();
        drop((engine, running));
        assert_eq!(player.join().unwrap().unwrap(), MatchResult { lines: 7, stack_height: 0 });
    }
}
