//! One of our bots, for another program's front end.

use std::collections::VecDeque;
use std::io::{self, BufRead, Write};
use std::time::Instant;

use serde_json::{Value, json};
use stackbout_bots::{Bot, Seating};
use stackbout_engine::{
    Board, Game, Movement, Piece, Preset, Randomizer, Rules, Size, Streak, View,
};

use super::messages::{self, FromBot, HEIGHT, Move, Start, ToBot, WIDTH, line};

/// What the front end has told us since `start`.
struct FrontEndGame {
    /// On the protocol's whole board, and without its queue.
    game: Game,
    queue: VecDeque<Piece>,
    randomizer: Randomizer,
}

impl FrontEndGame {
    fn new(start: &Start) -> Option<Self> {
        let cell = |x, y: usize| {
            Some(u64::from(start.board.get(y)?.get(x).copied().flatten().is_some()) << y)
        };
        let columns = (0..WIDTH).map(|x| (0..HEIGHT).filter_map(|y| cell(x, y)).sum());
        let mut game = Game::on(Board::from_columns(Size::new(WIDTH, HEIGHT).ok()?, columns), []);
        game.hold = start.hold.and_then(Piece::from_letter);
        game.streak = Streak { combo: start.combo, back_to_back: start.back_to_back };
        let queue: VecDeque<_> =
            start.queue.iter().copied().map(Piece::from_letter).collect::<Option<_>>()?;
        let mut randomizer = Randomizer::Uniform;
        if start.randomizer["type"] == "seven_bag"
            && let Some(left) = start.randomizer["bag_state"].as_array()
        {
            // The engine reads a bag's state off the number of pieces that have been dealt.
            let others = queue.len() + usize::from(game.hold.is_some()) + left.len();
            game.tally.pieces = (others.next_multiple_of(Piece::ALL.len()) - others) as u64;
            randomizer = Randomizer::Bag;
        }
        Some(Self { game, queue, randomizer })
    }

    /// The front end is the judge, so any place in which the piece rests will do.
    fn play(&mut self, played: &Move) -> Option<()> {
        let mut rules = Preset::Modern.rules();
        (rules.size, rules.movement) = (self.game.board.size(), Movement::Anywhere);
        self.game.queue = self.queue.iter().copied().take(2).collect();
        let (known, placement) = (self.game.queue.len(), played.placement(self.game.piece()?)?);
        self.game
            .place(&rules, placement)
            .or_else(|_| self.game.place(&rules, placement.with_spin(Default::default())))
            .ok()?;
        self.queue.drain(..known - self.game.queue.len());
        Some(())
    }

    fn suggest(&self, bot: &mut dyn Bot, mut rules: Rules) -> io::Result<Vec<Move>> {
        // The protocol does not say where its front end's board ends. Nearly all have 20 rows.
        let height = rules.size.height().max(self.game.board.stack_height());
        rules.size = Size::new(WIDTH, height).unwrap_or(self.game.board.size());
        rules.randomizer = self.randomizer;
        let mut game = self.game.clone();
        game.board = Board::from_columns(rules.size, game.board.columns().iter().copied());
        game.queue = self.queue.iter().copied().collect();
        let Some(view) = View::solo(&rules, &game) else { return Ok(Vec::new()) };
        Ok(bot.suggestions(&view).map_err(io::Error::other)?.into_iter().map(Move::of).collect())
    }
}

/// The bot's moves, with what it reports of its search for them.
fn suggestion(
    position: Option<&FrontEndGame>,
    bot: &mut dyn Bot,
    rules: Rules,
) -> io::Result<FromBot> {
    let (before, began) = (bot.search_stats(), Instant::now());
    let moves = position.map(|it| it.suggest(bot, rules)).transpose()?.unwrap_or_default();
    let after = bot.search_stats();
    let mut move_info = Value::Null;
    if after.moves > before.moves {
        let nodes = after.nodes.saturating_sub(before.nodes);
        let nps = (nodes as f64 / began.elapsed().as_secs_f64()) as u64;
        move_info =
            json!({"nodes": nodes, "nps": nps, "depth": after.depth.saturating_sub(before.depth)});
    }
    Ok(FromBot::Suggestion { moves, move_info })
}

/// Speaks the Tetris Bot Protocol for `bot` until `quit`, or until `input` ends. The bot plays by
/// the `modern` rules, which are what the protocol assumes.
pub fn serve_tbp(
    bot: &mut dyn Bot,
    name: &str,
    mut input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    let mut say = |message| output.write_all(&line(&message)).and_then(|()| output.flush());
    let about = json!({"name": name, "version": env!("CARGO_PKG_VERSION"), "author": "stackbout", "features": []});
    say(FromBot::Info { about })?;
    let (rules, mut position) = (Preset::Modern.rules(), None::<FrontEndGame>);
    while let Some(message) = messages::read(&mut input)? {
        match message {
            Ok(ToBot::Rules { .. }) => say(match bot.start(&Seating::solo(rules, 0)) {
                Ok(()) => FromBot::Ready,
                Err(_) => FromBot::Error { reason: "unsupported_rules".to_owned() },
            })?,
            Ok(ToBot::Start(start)) => position = FrontEndGame::new(&start),
            Ok(ToBot::Suggest) => say(suggestion(position.as_ref(), bot, rules)?)?,
            Ok(ToBot::Play { r#move }) => {
                if position.take_if(|it| it.play(&r#move).is_none()).is_some() {
                    tracing::warn!(
                        "a `play` is impossible, so nothing is suggested until the next `start`"
                    );
                }
            }
            Ok(ToBot::NewPiece { piece }) if let Some(position) = &mut position => {
                position.queue.extend(Piece::from_letter(piece));
            }
            Ok(ToBot::Stop) => position = None,
            Ok(ToBot::Quit) => break,
            Ok(ToBot::Unknown | ToBot::NewPiece { .. }) => {}
            Err(stray) => tracing::warn!("{stray}"),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use stackbout_bots::Weights;

    use super::*;

    #[test]
    #[ignore = "needs tbp-transcript.jsonl from the folder that STACKBOUT_DATA names"]
    fn a_real_exchange_reads_from_both_ends() {
        let path = std::env::var("STACKBOUT_DATA").unwrap() + "/tbp-transcript.jsonl";
        let (mut position, mut told, mut suggestions) = (None::<FrontEndGame>, Vec::new(), 0);
        for text in std::fs::read_to_string(path).unwrap().lines() {
            let Value::Object(mut entry) = serde_json::from_str(text).unwrap() else { panic!() };
            let message = entry.remove("msg").unwrap();
            if entry["from"] == "bot" {
                let heard: FromBot = serde_json::from_value(message).unwrap();
                assert_ne!(heard, FromBot::Unknown);
                suggestions += usize::from(matches!(heard, FromBot::Suggestion { .. }));
                continue;
            }
            told.extend(line(&message));
            match serde_json::from_value(message).unwrap() {
                ToBot::Start(start) => {
                    let fresh = FrontEndGame::new(&start).unwrap();
                    // The second start is the position so far, on two rows of garbage.
                    if let Some(old) = &position {
                        let lowered = fresh.game.board.columns().iter().map(|column| column >> 2);
                        assert!(lowered.eq(old.game.board.columns().iter().copied()));
                        assert_eq!((fresh.game.hold, &fresh.queue), (old.game.hold, &old.queue));
                    }
                    position = Some(fresh);
                }
                ToBot::Play { r#move } => position.as_mut().unwrap().play(&r#move).unwrap(),
                ToBot::NewPiece { piece } => {
                    position.as_mut().unwrap().queue.extend(Piece::from_letter(piece))
                }
                _ => {}
            }
        }
        let mut said = Vec::new();
        serve_tbp(&mut { Weights::BCTS }, "bcts", &told[..], &mut said).unwrap();
        let said = String::from_utf8(said).unwrap();
        assert_eq!((suggestions, said.matches(r#""moves":[{"#).count()), (4, 4));
    }
}
