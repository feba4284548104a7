use serde::{Deserialize, Serialize};
use stackbout_learner::Estimate;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A number, and perhaps its 95% interval.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Measured {
    pub(crate) value: f64,
    pub(crate) interval: Option<[f64; 2]>,
}

impl From<f64> for Measured {
    fn from(value: f64) -> Self {
        Self { value, interval: None }
    }
}

/// Student's t for 95%.
fn student(samples: usize) -> f64 {
    StudentsT::new(0.0, 1.0, samples as f64 - 1.0).map_or(f64::INFINITY, |t| t.inverse_cdf(0.975))
}

impl Measured {
    /// Of values that cannot be negative.
    pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<_> = values.into_iter().collect();
        let Estimate { mean, error } = Estimate::of(&values);
        let reach = student(values.len()) * error;
        Self {
            value: mean,
            interval: (values.len() > 1).then_some([(mean - reach).max(0.0), mean + reach]),
        }
    }

    /// Pearson's r with Fisher's interval, unless there are too few pairs or one side never varies.
    pub(crate) fn correlation(pairs: &[[f64; 2]]) -> Option<Self> {
        let count = pairs.len() as f64;
        let means = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / count);
        let moment = |a: usize, b: usize| {
            pairs.iter().map(|it| (it[a] - means[a]) * (it[b] - means[b])).sum::<f64>()
        };
        let value = (moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt()).clamp(-1.0, 1.0);
        let interval =
            [-1.96, 1.96].map(|side: f64| (value.atanh() + side / (count - 3.0).sqrt()).tanh());
        (pairs.len() > 3 && value.is_finite()).then_some(Self { value, interval: Some(interval) })
    }

    /// The ratio of two independent means.
    pub(crate) fn over(self, other: Self) -> Self {
        let relative =
            |it: Self| it.interval.map_or(0.0, |[_, high]| (high - it.value) / it.value.max(1e-9));
        let value = self.value / other.value.max(1e-9);
        let reach = relative(self).hypot(relative(other));
        Self { value, interval: Some([value / reach.exp(), value * reach.exp()]) }
    }

    /// Whether it lies above the other with all of its interval.
    pub(crate) fn exceeds(self, other: Self) -> bool {
        self.interval.map_or(self.value, |it| it[0])
            > other.interval.map_or(other.value, |it| it[1])
    }
}

/// Three or more digits, with commas.
pub(crate) fn rounded(value: f64) -> String {
    if value.abs() < 100.0 {
        let decimals = if value.fract() == 0.0 { 0 } else { 1 + usize::from(value.abs() < 10.0) };
        return format!("{value:.decimals$}");
    }
    let digits = format!("{:.0}", value.abs());
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if value < 0.0 { "-" } else { "" }, groups.join(","))
}

impl std::fmt::Display for Measured {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&rounded(self.value))?;
        self.interval
            .map_or(Ok(()), |[low, high]| write!(f, " ({} to {})", rounded(low), rounded(high)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_the_textbook_ones() {
        // t is 2.776 for four degrees of freedom, and the standard error is the root of a half.
        assert_eq!(Measured::mean([11.0, 12.0, 13.0, 14.0, 15.0]).to_string(), "13 (11.0 to 15.0)");
        assert!((student(10) - 2.262).abs() < 0.002 && (student(1000) - 1.962).abs() < 0.001);
        let pairs = [[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0], [5.0, 5.0]];
        assert_eq!(Measured::correlation(&pairs).unwrap().to_string(), "0.80 (-0.28 to 0.99)");
        assert!(Measured::correlation(&[[1.0, 2.0]; 9]).is_none());
        assert_eq!([1234567.8, -100.0].map(rounded), ["1,234,568", "-100"]);
    }
}
