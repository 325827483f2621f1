//! A short cut for variants that all trade loss for money at one rate, where the search would keep every partial choice.
//!
//! Losses and costs are multiples of some step. If a choice spends the whole budget and is within a fraction of a step of
//! the bound, no choice has a lower loss, and none with the same loss costs less. So the first such choice is the answer.

use std::collections::BTreeSet;

use super::bound::Bound;
use super::{Choice, Totals};
use crate::Amount;

/// The variants that it tries before it leaves the problem to the search.
const MOST_TRIES: usize = 2_000_000;

pub fn choice(stages: &[Vec<Totals>], budget: Amount, bound: &Bound) -> Option<Choice> {
    let variants = || stages.iter().flatten();
    let loss_step = Amount::common_step(variants().map(|variant| variant.loss));
    let cost_step = Amount::common_step(variants().map(|variant| variant.cost).chain([budget]));
    let tolerance = loss_step.roughly().min(bound.price_of_money * cost_step.roughly()) / 2.0;
    if tolerance <= 8.0 * bound.margin {
        return None;
    }
    let near = |(variants, regrets): (&Vec<Totals>, &Vec<f64>)| {
        (0..variants.len()).filter(|at| regrets[*at] <= tolerance).map(|at| (at, variants[at].cost)).collect()
    };
    let chosen = first_that_spends(&stages.iter().zip(&bound.regrets).map(near).collect::<Vec<_>>(), budget)?;
    let regret: f64 = bound.regrets.iter().zip(&chosen).map(|(regrets, variant)| regrets[*variant]).sum();
    let totals =
        stages.iter().zip(&chosen).fold(Totals::default(), |totals, (stage, variant)| totals + stage[*variant]);
    (regret <= tolerance / 2.0).then_some(Choice { variants: chosen, totals })
}

/// In the order of the file. Each stage lists the positions of its variants, with their costs.
fn first_that_spends(stages: &[Vec<(usize, Amount)>], budget: Amount) -> Option<Vec<usize>> {
    // The least and the most that the stages from each one on can spend.
    let mut reach = vec![Amount::ZERO..=Amount::ZERO; stages.len() + 1];
    for (stage, variants) in stages.iter().enumerate().rev() {
        let (costs, later) = (variants.iter().map(|(_, cost)| *cost), reach[stage + 1].clone());
        reach[stage] = *later.start() + costs.clone().min()?..=*later.end() + costs.max()?;
    }
    // For each stage so far, what was left to spend and how many of its variants have been tried.
    let (mut path, mut dead_ends) = (vec![(budget, 0)], BTreeSet::new());
    for _ in 0..MOST_TRIES {
        let stage = path.len().checked_sub(1)?;
        let (left, tried) = path[stage];
        if stage == stages.len() {
            return Some(stages.iter().zip(path).map(|(variants, (_, tried))| variants[tried - 1].0).collect());
        }
        let Some((_, cost)) = stages[stage].get(tried) else {
            dead_ends.insert((stage, left));
            path.pop();
            continue;
        };
        path[stage].1 += 1;
        if reach[stage + 1].contains(&(left - *cost)) && !dead_ends.contains(&(stage + 1, left - *cost)) {
            path.push((left - *cost, 0));
        }
    }
    None
}
