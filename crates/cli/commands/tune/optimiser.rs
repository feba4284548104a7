use stackbout_engine::parse;
use stackbout_learner::{Optimiser, OptimiserConfig};

use crate::wrong_use;

#[derive(clap::Args)]
#[command(next_help_heading = "Optimiser")]
#[group(id = "optimiser")]
pub(super) struct Args {
    /// How each generation comes from the last: cross-entropy or genetic
    #[arg(long, value_name = "WORD", default_value = "cross-entropy", value_parser = parse::word::<Optimiser>)]
    method: Optimiser,
    /// Candidates in a generation [default: 100, or 50 for genetic]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=10_000))]
    population: Option<u16>,
    /// How many of the best the next generation comes from [default: a tenth, or half for genetic]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=10_000))]
    elite: Option<u16>,
    /// The most generations; cross-entropy stops sooner if the elite agree [default: 80, or 40 for genetic]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    generations: Option<u16>,
    /// How far the first candidates lie from the start [default: 10, or 0.5 for genetic]
    #[arg(long, value_name = "X", value_parser = size)]
    deviation: Option<f64>,
    /// Variance that cross-entropy adds at first, fading to none [default: 4% of the first variance]
    #[arg(long, value_name = "X", value_parser = size)]
    noise: Option<f64>,
    /// Decides the candidates and their games
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

fn size(text: &str) -> Result<f64, String> {
    let size = text.parse().ok().filter(|size| (0.0..=1e6).contains(size));
    size.ok_or_else(|| "give a number from 0 to a million".to_owned())
}

impl Args {
    pub(super) fn settle(&self) -> anyhow::Result<OptimiserConfig> {
        let usual = self.method.defaults(self.seed);
        let population = self.population.map_or(usual.population, usize::from);
        let share = (population * usual.elite / usual.population).max(2);
        let elite = self.elite.map_or(share, usize::from);
        if elite > population {
            return Err(wrong_use(format!(
                "--elite cannot be above the population of {population}"
            )));
        }
        let deviation = self.deviation.unwrap_or(usual.deviation);
        Ok(OptimiserConfig {
            population,
            elite,
            generations: self.generations.map_or(usual.generations, usize::from),
            deviation,
            noise: self.noise.unwrap_or(usual.noise * (deviation / usual.deviation).powi(2)),
            ..usual
        })
    }
}
