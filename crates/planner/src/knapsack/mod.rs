//! The multiple-choice knapsack, solved exactly: one variant for each stage, within a budget and a time.

mod bound;
mod search;
#[cfg(test)]
mod tests;
mod tight;

use std::ops::Add;

use self::search::{Goal, Search};
use crate::Amount;

/// What a variant, or a choice of variants, takes and gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// What is minimized: the time, or the negative of what is maximized.
    pub loss: Amount,
    pub cost: Amount,
    pub time: Amount,
}

impl Add for Totals {
    type Output = Totals;

    fn add(self, other: Totals) -> Totals {
        Totals { loss: self.loss + other.loss, cost: self.cost + other.cost, time: self.time + other.time }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub budget: Option<Amount>,
    pub max_time: Option<Amount>,
}

impl Limits {
    pub fn admit(&self, totals: Totals) -> bool {
        self.pairs(totals).iter().all(|(limit, used)| limit.is_none_or(|limit| *used <= limit))
    }

    /// The sum of what is over each limit, as a share of that limit.
    pub fn excess(&self, totals: Totals) -> f64 {
        let over = |(limit, used): (Option<Amount>, Amount)| {
            limit.map_or(0.0, |limit| (used - limit).max(Amount::ZERO).roughly() * penalty(limit))
        };
        self.pairs(totals).map(over).iter().sum()
    }

    fn pairs(&self, totals: Totals) -> [(Option<Amount>, Amount); 2] {
        [(self.budget, totals.cost), (self.max_time, totals.time)]
    }

    /// Just wide enough for these totals.
    fn widened(&self, totals: Totals) -> Limits {
        let [budget, max_time] = self.pairs(totals).map(|(limit, used)| limit.map(|limit| limit.max(used)));
        Limits { budget, max_time }
    }
}

/// What one unit over a limit adds to the excess. Nothing is a share of 0, so there a unit counts as itself.
fn penalty(limit: Amount) -> f64 {
    if limit > Amount::ZERO { 1.0 / limit.roughly() } else { 1.0 }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// For each stage, a position among its variants.
    pub variants: Vec<usize>,
    pub totals: Totals,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("too many combinations of variants are almost equally good; round the figures to fewer digits")]
pub struct TooHard;

/// The choice with the least loss within the limits. Ties go to the lower cost, then to the earlier variants. If no
/// choice is within them, it is the one with the least excess. Every stage has a variant.
pub fn solve(stages: &[Vec<Totals>], limits: Limits) -> Result<Choice, TooHard> {
    let limits = if are_reachable(stages, limits)? {
        limits
    } else {
        let nearest = Search::new(&with_loss(stages, |_| Amount::ZERO), limits, Goal::LeastExcess).run()?;
        limits.widened(nearest.totals)
    };
    // The least time is within any limit that can be met, and one limit less makes a far smaller search.
    let minimizes_time = stages.iter().flatten().all(|variant| variant.loss == variant.time);
    let limits = Limits { max_time: limits.max_time.filter(|_| !minimizes_time), ..limits };
    Search::new(stages, limits, Goal::LeastLoss).run()
}

fn are_reachable(stages: &[Vec<Totals>], limits: Limits) -> Result<bool, TooHard> {
    if !limits.admit(stages.iter().map(least_of_each).fold(Totals::default(), Add::add)) {
        return Ok(false);
    }
    if limits.budget.is_none() || limits.max_time.is_none() {
        return Ok(true);
    }
    let timed = with_loss(stages, |variant| variant.time);
    let fastest = Search::new(&timed, Limits { max_time: None, ..limits }, Goal::LeastLoss).run()?;
    Ok(limits.admit(fastest.totals))
}

fn with_loss(stages: &[Vec<Totals>], loss: impl Fn(&Totals) -> Amount) -> Vec<Vec<Totals>> {
    let change = |variant: &Totals| Totals { loss: loss(variant), ..*variant };
    stages.iter().map(|variants| variants.iter().map(change).collect()).collect()
}

/// The least loss, cost and time, which may each belong to another variant.
fn least_of_each<'a>(variants: impl IntoIterator<Item = &'a Totals>) -> Totals {
    let least =
        |a: Totals, b: Totals| Totals { loss: a.loss.min(b.loss), cost: a.cost.min(b.cost), time: a.time.min(b.time) };
    variants.into_iter().copied().reduce(least).expect("a stage has a variant")
}
