//! Builds choices stage by stage, keeping only those that are near the bound and that no other beats outright.
//!
//! How near is enough is not known beforehand. So the gap starts at nothing and widens until the best choice that a pass
//! finds lies inside it, which proves that no better one was dropped.

use std::collections::BTreeMap;

use super::bound::Bound;
use super::{Choice, Limits, TooHard, Totals, least_of_each, tight};
use crate::Amount;

const WIDENING: f64 = 1.3;

/// The partial choices that one stage may weigh, and that all passes may. They bound memory and time.
const MOST_AT_ONCE: usize = 4_000_000;
const MOST_IN_ALL: usize = 30_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Some choice is within the limits.
    LeastLoss,
    /// The variants have no loss.
    LeastExcess,
}

pub struct Search<'a> {
    stages: &'a [Vec<Totals>],
    limits: Limits,
    goal: Goal,
    bound: Bound,
    weighed: usize,
}

/// Variants for the stages so far. A list of them is in the order of the file.
#[derive(Clone, Copy, Default)]
struct Partial {
    totals: Totals,
    regret: f64,
    link: Link,
}

#[derive(Clone, Copy, Default)]
struct Link {
    /// A position among the partial choices of the stage before.
    earlier: u32,
    variant: u32,
}

struct Pass {
    best: Option<Choice>,
    /// The least regret that was too much.
    next_regret: f64,
}

impl<'a> Search<'a> {
    pub fn new(stages: &'a [Vec<Totals>], limits: Limits, goal: Goal) -> Search<'a> {
        Search { stages, limits, goal, bound: Bound::new(stages, limits, goal), weighed: 0 }
    }

    pub fn run(mut self) -> Result<Choice, TooHard> {
        if let (Goal::LeastLoss, Limits { budget: Some(budget), max_time: None }) = (self.goal, self.limits)
            && let Some(choice) = tight::choice(self.stages, budget, &self.bound)
        {
            return Ok(choice);
        }
        let mut gap = 0.0;
        loop {
            let Pass { best, next_regret } = self.pass(gap + self.bound.margin)?;
            let distance = best.as_ref().map_or(f64::INFINITY, |best| self.value(best.totals) - self.bound.lowest);
            if distance <= gap || distance + self.bound.margin < next_regret || next_regret.is_infinite() {
                return Ok(best.expect("the limits are within reach"));
            }
            gap = next_regret.max(gap * WIDENING).min(distance);
        }
    }

    fn value(&self, totals: Totals) -> f64 {
        match self.goal {
            Goal::LeastLoss => totals.loss.roughly(),
            Goal::LeastExcess => self.limits.excess(totals),
        }
    }

    /// Finds the best of the choices whose regrets add up to no more than `gap`.
    fn pass(&mut self, gap: f64) -> Result<Pass, TooHard> {
        let mut next_regret =
            self.bound.regrets.iter().flatten().copied().filter(|it| *it > gap).fold(f64::INFINITY, f64::min);
        let near = |regrets: &Vec<f64>| (0..regrets.len()).filter(|variant| regrets[*variant] <= gap).collect();
        let near: Vec<Vec<usize>> = self.bound.regrets.iter().map(near).collect();
        // For each stage, the least that those after it need.
        let mut needs = vec![Totals::default(); self.stages.len()];
        for stage in (1..self.stages.len()).rev() {
            needs[stage - 1] = needs[stage] + least_of_each(near[stage].iter().map(|it| &self.stages[stage][*it]));
        }

        let mut partials = vec![Partial::default()];
        let mut links: Vec<Vec<Link>> = Vec::new();
        for (stage, variants) in self.stages.iter().enumerate() {
            let mut longer = Vec::new();
            for (earlier, partial) in partials.iter().enumerate() {
                for &variant in &near[stage] {
                    let regret = partial.regret + self.bound.regrets[stage][variant];
                    let totals = partial.totals + variants[variant];
                    if regret > gap {
                        next_regret = next_regret.min(regret);
                    } else if self.goal == Goal::LeastExcess || self.limits.admit(totals + needs[stage]) {
                        let link = Link { earlier: earlier as u32, variant: variant as u32 };
                        longer.push(Partial { totals, regret, link });
                    }
                }
                if longer.len() > MOST_AT_ONCE || self.weighed + longer.len() > MOST_IN_ALL {
                    return Err(TooHard);
                }
            }
            self.weighed += longer.len();
            if near[stage].len() > 1 {
                self.drop_beaten(&mut longer);
            }
            links.push(longer.iter().map(|partial| partial.link).collect());
            partials = longer;
        }
        Ok(Pass { best: self.best(&partials, &links), next_regret })
    }

    /// A partial choice is beaten by a preferred one that uses no more of anything that is limited.
    fn drop_beaten(&self, partials: &mut Vec<Partial>) {
        let mut preferred: Vec<usize> = (0..partials.len()).collect();
        preferred.sort_by_key(|position| (partials[*position].totals.loss, partials[*position].totals.cost));
        // The least time seen at each cost or below. It falls as the cost rises.
        let mut stairs: BTreeMap<Amount, Amount> = BTreeMap::new();
        let mut is_kept = vec![false; partials.len()];
        for position in preferred {
            let used = self.limits.pairs(partials[position].totals);
            let [cost, time] = used.map(|(limit, used)| limit.map_or(Amount::ZERO, |_| used));
            if stairs.range(..=cost).next_back().is_some_and(|(_, least)| *least <= time) {
                continue;
            }
            while let Some((&higher, _)) = stairs.range(cost..).next().filter(|(_, other)| **other >= time) {
                stairs.remove(&higher);
            }
            stairs.insert(cost, time);
            is_kept[position] = true;
        }
        let mut is_kept = is_kept.into_iter();
        partials.retain(|_| is_kept.next() == Some(true));
    }

    fn best(&self, whole: &[Partial], links: &[Vec<Link>]) -> Option<Choice> {
        let order = |a: Totals, b: Totals| {
            self.value(a).total_cmp(&self.value(b)).then((a.loss, a.cost).cmp(&(b.loss, b.cost)))
        };
        let (mut position, best) = whole.iter().enumerate().min_by(|(_, a), (_, b)| order(a.totals, b.totals))?;
        let mut variants = vec![0; links.len()];
        for (stage, links) in links.iter().enumerate().rev() {
            variants[stage] = links[position].variant as usize;
            position = links[position].earlier as usize;
        }
        Some(Choice { variants, totals: best.totals })
    }
}
