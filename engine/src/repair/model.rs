//! A linear model of a variant's distance from a repair.

use std::collections::BTreeMap;

use itertools::Itertools;
use statrs::statistics::Statistics;

use super::Features;

/// `cargo xtask bench faults --refit` writes these weights.
const SHIPPED: &str = include_str!("weights.json");
/// The ridge penalty for each example. It keeps the weights of correlated features from growing against each other.
const RIDGE: f64 = 0.002;
const SWEEPS: usize = 500;

/// A variant, and how far it is from the nearest known repair.
#[derive(Clone, Debug)]
pub struct Example {
    pub features: Features,
    pub distance: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DistanceModel {
    weights: Vec<f64>,
}

impl DistanceModel {
    pub fn shipped() -> DistanceModel {
        let named: BTreeMap<String, f64> = serde_json::from_str(SHIPPED).expect("the weights are JSON");
        DistanceModel {
            weights: Features::names().iter().map(|name| named.get(name).copied().unwrap_or(0.0)).collect(),
        }
    }

    /// Ridge regression on the examples of several faults. Each fault has its own intercept, which no search needs.
    pub fn fit(faults: &[Vec<Example>]) -> DistanceModel {
        let centred = |value: &dyn Fn(&Example) -> f64| {
            let of_fault = |examples: &Vec<Example>| {
                let mean = examples.iter().map(value).mean();
                examples.iter().map(|example| value(example) - mean).collect_vec()
            };
            faults.iter().flat_map(of_fault).collect_vec()
        };
        let columns = (0..Features::names().len()).map(|index| centred(&|it| it.features.0[index])).collect_vec();
        let mut residuals = centred(&|example| example.distance);
        let (mut weights, ridge) = (vec![0.0; columns.len()], RIDGE * residuals.len().max(1) as f64);
        for _ in 0..SWEEPS {
            for (weight, column) in weights.iter_mut().zip(&columns) {
                let step = (dot(column, &residuals) - ridge * *weight) / (dot(column, column) + ridge);
                residuals.iter_mut().zip(column).for_each(|(residual, value)| *residual -= step * value);
                *weight += step;
            }
        }
        DistanceModel { weights }
    }

    /// The estimated distance from a repair, up to a constant that depends on the fault.
    pub fn distance(&self, features: &Features) -> f64 {
        dot(&self.weights, &features.0)
    }

    pub fn to_json(&self) -> String {
        let rounded = self.weights.iter().map(|weight| (weight * 1e4).round() / 1e4);
        format!("{:#}\n", serde_json::json!(Features::names().into_iter().zip(rounded).collect::<BTreeMap<_, _>>()))
    }
}

/// Pearson's correlation, or zero where either side never varies.
pub fn correlation(pairs: &[(f64, f64)]) -> f64 {
    let (one, other): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    let spread = one.iter().std_dev() * other.iter().std_dev();
    if spread > 1e-12 { one.iter().covariance(other.iter()) / spread } else { 0.0 }
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}
