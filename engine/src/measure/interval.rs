//! Confidence intervals over a handful of JVMs.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// Student's interval for the mean of two or more samples. It misses with probability `risk`, half on each side.
    pub(super) fn of_mean(samples: &[f64], risk: f64) -> Interval {
        let count = samples.len() as f64;
        let student = StudentsT::new(0.0, 1.0, count - 1.0).expect("there are at least two samples");
        let margin = student.inverse_cdf(1.0 - risk / 2.0) * samples.std_dev() / count.sqrt();
        let estimate = samples.mean();
        Interval { estimate, low: estimate - margin, high: estimate + margin }
    }

    /// Gives the same interval for the geometric mean, under which halving and doubling weigh the same.
    pub fn of_ratio(ratios: &[f64], risk: f64) -> Interval {
        let logs: Vec<f64> = ratios.iter().map(|ratio| ratio.ln()).collect();
        let Interval { estimate, low, high } = Interval::of_mean(&logs, risk);
        Interval { estimate: estimate.exp(), low: low.exp(), high: high.exp() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_students_table() {
        // The standard error is 1, and the table has 2.776 for four degrees of freedom.
        let step = 2f64.sqrt();
        let interval = Interval::of_mean(&[-2.0, -1.0, 0.0, 1.0, 2.0].map(|x| 10.0 + x * step), 0.05);
        assert!((interval.low - 7.224).abs() < 1e-3 && (interval.high - 12.776).abs() < 1e-3, "{interval:?}");
    }

    #[test]
    fn swapping_the_sides_inverts_a_ratio() {
        let ratios = [1.1, 1.3, 0.9, 2.0];
        let forward = Interval::of_ratio(&ratios, 0.01);
        let backward = Interval::of_ratio(&ratios.map(f64::recip), 0.01);
        assert!((forward.low * backward.high - 1.0).abs() < 1e-9);
        assert!((forward.estimate * backward.estimate - 1.0).abs() < 1e-9);
    }
}
