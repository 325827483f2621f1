//! A lower bound on what any choice can reach, by Lagrangian relaxation.
//!
//! Put a price on money and on time, and each stage has a best variant by itself. A choice is then worse than the bound
//! by at least the sum of its variants' regrets, where a regret is how far a variant is from its stage's best. That holds
//! for any prices, so floats can look for good ones without making the answer inexact.

use super::search::Goal;
use super::{Limits, Totals, penalty};
use crate::Amount;

/// Each narrows the range of a price to 0.618 of itself.
const ROUNDS: usize = 40;

pub struct Bound {
    pub lowest: f64,
    pub price_of_money: f64,
    /// For each stage, for each variant.
    pub regrets: Vec<Vec<f64>>,
    /// More than rounding can have changed any sum of these figures.
    pub margin: f64,
}

impl Bound {
    pub fn new(stages: &[Vec<Totals>], limits: Limits, goal: Goal) -> Bound {
        let figures = |variant: &Totals| [variant.loss, variant.cost, variant.time].map(Amount::roughly);
        let stages: Vec<Vec<[f64; 3]>> = stages.iter().map(|variants| variants.iter().map(figures).collect()).collect();
        let limits = [limits.budget, limits.max_time];
        let [budget, max_time] = limits.map(|limit| limit.unwrap_or_default().roughly());
        let lowest = |prices: [f64; 2]| {
            let best: f64 = stages.iter().map(|variants| least_priced(variants, prices)).sum();
            best - prices[0] * budget - prices[1] * max_time
        };

        let largest = |column: usize| -> f64 {
            stages.iter().map(|variants| variants.iter().map(|it| it[column].abs()).fold(0.0, f64::max)).sum()
        };
        let sizes = [0, 1, 2].map(largest);
        // Turns a share from 0 to 1 into a price from 0 to the highest that keeps the bound true.
        let price = |resource: usize, share: f64| match (goal, limits[resource]) {
            (Goal::LeastExcess, Some(limit)) => penalty(limit) * share,
            (Goal::LeastLoss, Some(_)) if sizes[resource + 1] > 0.0 => {
                sizes[0] / sizes[resource + 1] * share / (1.0 - share)
            }
            _ => 0.0,
        };
        let best_price = |resource: usize, value: &dyn Fn(f64) -> f64| match limits[resource] {
            Some(_) => price(resource, summit(|share| value(price(resource, share)))),
            None => 0.0,
        };
        let with_time_at = |time: f64| [best_price(0, &|money| lowest([money, time])), time];
        let prices = with_time_at(best_price(1, &|time| lowest(with_time_at(time))));

        let regrets = |variants: &Vec<[f64; 3]>| {
            let least = least_priced(variants, prices);
            variants.iter().map(|variant| priced(variant, prices) - least).collect()
        };
        let size = priced(&sizes, prices) + prices[0] * budget.abs() + prices[1] * max_time.abs();
        Bound {
            lowest: lowest(prices),
            price_of_money: prices[0],
            regrets: stages.iter().map(regrets).collect(),
            margin: size * f64::EPSILON * 4.0 * (stages.len() + 8) as f64,
        }
    }
}

fn priced([loss, cost, time]: &[f64; 3], prices: [f64; 2]) -> f64 {
    loss + prices[0] * cost + prices[1] * time
}

fn least_priced(variants: &[[f64; 3]], prices: [f64; 2]) -> f64 {
    variants.iter().map(|variant| priced(variant, prices)).fold(f64::INFINITY, f64::min)
}

/// Where between 0 and 1 a function with one peak is highest, by golden-section search.
fn summit(height: impl Fn(f64) -> f64) -> f64 {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let point = |at: f64| (at, height(at));
    let (mut low, mut high) = (0.0, 1.0);
    let (mut left, mut right) = (point(1.0 - GOLDEN), point(GOLDEN));
    for _ in 0..ROUNDS {
        if left.1 >= right.1 {
            high = right.0;
            (left, right) = (point(high - GOLDEN * (high - low)), left);
        } else {
            low = left.0;
            (left, right) = (right, point(low + GOLDEN * (high - low)));
        }
    }
    left.0
}
