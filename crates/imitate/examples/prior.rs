//! Remakes `models/prior.sbm` from our own bots' games and some people's.
//!
//!     cargo run --release -p stackbout-imitate --example prior -- OUT PATH...

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use rayon::prelude::*;
use stackbout_bots::{Bot, BotError, BotSpec, Linear, Noisy, Search, Weights, normal, place};
use stackbout_engine::{
    Match, Name, Placement, Preset, Rules, SeatCount, Stream, View, match_seed,
};
use stackbout_imitate::{Corpus, learn_prior};
use stackbout_record::{Games, Header, Origin, Player, Reading, Recorder, Recording};

const SEED: u64 = 2026;
const PLACEMENTS: u64 = 8000;

/// A linear player whose weights vary from move to move, and who is sometimes a column off.
#[derive(Clone)]
struct Wavering {
    weights: Weights,
    pieces: usize,
    /// The deviation of each weight's factor, and of each score where it does not look ahead.
    spread: f64,
    noise: f64,
    slips_in_1000: usize,
}

impl Wavering {
    fn choose(&self, view: &View, stream: &mut Stream) -> Result<Placement, BotError> {
        let vary =
            |(feature, weight)| (feature, weight * (self.spread * normal(stream)).exp() as f32);
        let weights: Weights = self.weights.iter().map(vary).collect();
        let mut bot: Box<dyn Bot> = match self.pieces {
            1 => Box::new(Noisy::new(weights, self.noise)),
            pieces => {
                Box::new(Linear::new(weights, Search { pieces, breadth: 10, ..Search::ONE_PIECE }))
            }
        };
        bot.start(&stackbout_bots::Seating::solo(*view.rules(), stream.next_u64()))?;
        let meant = bot.choose(view)?;
        let x = (meant.x() + 2 * stream.below(2)).wrapping_sub(1);
        let slipped = view.board().drop(meant.shape(), x).map(|it| it.with_hold(meant.hold()));
        match slipped {
            Some(slipped)
                if stream.below(1000) < self.slips_in_1000
                    && view.game().check(view.rules(), slipped).is_ok() =>
            {
                Ok(slipped)
            }
            _ => Ok(meant),
        }
    }

    /// Its duels against itself.
    fn corpus(&self, preset: Preset, seed: u64) -> Result<Corpus, Box<dyn Error + Send + Sync>> {
        let mut rules: Rules = preset.rules();
        rules.max_pieces = 250.try_into().ok();
        let players = vec![Player { name: Name::lossy("bot"), person: false }; 2];
        let header = Header { rules, players, started: None, origin: Origin::Played };
        let (mut corpus, mut stream) = (Corpus::new(Vec::new()), Stream::new(seed, 0));
        while corpus.decisions() < PLACEMENTS {
            let mut playing = Match::new(rules, SeatCount::DUEL, stream.next_u64());
            let mut recorder = Recorder::new(&header, &playing);
            while !playing.is_over() {
                for seat in 0..2 {
                    let Some(view) = playing.view(seat) else { continue };
                    let placement = self.choose(&view, &mut stream)?;
                    place(&mut playing, seat, placement)?;
                    recorder.step(&playing, Duration::ZERO, |_| Duration::ZERO);
                }
            }
            corpus.add(&Recording::from_bytes(&recorder.close(0))?);
        }
        Ok(corpus)
    }
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (out, people) = paths.split_first().ok_or("give OUT, and then the people's games")?;
    let weights = |text: &str| text.parse::<BotSpec>().map(|spec| spec.weights);
    let (modern, champion) =
        (weights(stackbout_models::CHAMPION_MODERN)?, weights(stackbout_models::CHAMPION)?);
    let hare = weights(stackbout_models::HARE)?;
    // `dellacherie` is left out, so that `novice` and `casual` can test what is learned.
    let bots = [
        (Preset::League, modern, 4, 0.2, 0.0, 2),
        (Preset::League, modern, 3, 0.4, 0.0, 8),
        (Preset::League, modern, 2, 0.5, 0.0, 15),
        (Preset::League, modern, 1, 0.3, 8.0, 20),
        (Preset::Modern, modern, 3, 0.3, 0.0, 5),
        (Preset::League, hare, 2, 0.4, 0.0, 10),
        (Preset::League, Weights::BCTS, 1, 0.4, 20.0, 25),
        (Preset::Versus, champion, 2, 0.3, 0.0, 3),
        (Preset::Versus, hare, 2, 0.4, 0.0, 10),
        (Preset::Versus, modern, 2, 0.4, 0.0, 10),
        (Preset::Versus, Weights::BCTS, 1, 0.4, 30.0, 25),
        (Preset::Versus, Weights::DT_20, 1, 0.3, 3.0, 10),
    ];
    let play = |(index, (preset, weights, pieces, spread, noise, slips_in_1000))| {
        let bot = Wavering { weights, pieces, spread, noise, slips_in_1000 };
        bot.corpus(preset, match_seed(SEED, index as u64))
    };
    let mut players: Vec<_> =
        bots.into_par_iter().enumerate().map(play).collect::<Result<_, _>>()?;
    for reading in Games::open(people)? {
        if let Reading::Game { loaded, .. } = reading? {
            // People's games are few, and it is people whom the prior is to be like.
            let mut corpus = Corpus::new(Vec::new());
            for _ in 0..3 {
                corpus.add(&loaded.recording);
            }
            players.push(corpus);
        }
    }
    eprintln!("learning from {} placements", players.iter().map(Corpus::decisions).sum::<u64>());
    Ok(std::fs::write(out, learn_prior(&players, SEED).to_bytes())?)
}
