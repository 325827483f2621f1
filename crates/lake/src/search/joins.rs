//! Choosing a source for each part of a formula, by branch and bound.

use std::cmp::Reverse;
use std::sync::Arc;

use roaring::RoaringBitmap;

use super::parts::{Part, Parts};
use super::{MOST_SOLUTIONS, Solution};
use crate::formula::Formula;

/// Once it has done both this much work, counted in keys or words compared, and this many joins, the search follows
/// only the most promising source of each part.
const MOST_WORK: u64 = 50_000_000;
const MOST_JOINS: u64 = 5000;

/// The least is the best.
type Rank = (Reverse<u64>, usize, Vec<usize>);

struct Search<'a> {
    best: Vec<(Rank, Solution)>,
    work: u64,
    joins: u64,
    span: u64,
    is_cut_short: bool,
    formula: &'a Formula,
    /// For each part of the formula, its sources.
    choices: Vec<&'a [Arc<Part>]>,
    /// Whether some file gives several of the parts.
    shares_files: bool,
}

/// The best solutions, and whether better ones may have been missed.
pub fn best(formulas: &[Formula], parts: &Parts<'_>) -> (Vec<Solution>, bool) {
    let Some(formula) = formulas.first() else { return (vec![], false) };
    let (best, choices) = Default::default();
    let mut search = Search {
        best,
        work: 0,
        joins: 0,
        span: parts.span,
        is_cut_short: false,
        formula,
        choices,
        shares_files: false,
    };
    for formula in formulas {
        let mut indicators = formula.indicators();
        indicators.sort_unstable();
        indicators.dedup();
        search.formula = formula;
        search.choices = indicators.into_iter().map(|indicator| parts.of(indicator)).collect();
        search.choices.sort_by_key(|sources| sources.first().map(|part| part.keys.len()));
        let mut files = Vec::from_iter(search.choices.iter().copied().flatten().map(|part| part.file));
        files.sort_unstable();
        search.shares_files = files.windows(2).any(|pair| pair[0] == pair[1]);
        search.extend(&mut vec![], None);
    }
    (search.best.into_iter().map(|(_, solution)| solution).collect(), search.is_cut_short)
}

impl<'a> Search<'a> {
    /// `keys` are those that the chosen parts share.
    fn extend(&mut self, chosen: &mut Vec<&'a Arc<Part>>, keys: Option<&RoaringBitmap>) {
        let mut ranked = vec![];
        for part in self.choices[chosen.len()] {
            chosen.push(part);
            let mut rank = self.bound(chosen, keys.map_or(u64::MAX, RoaringBitmap::len).min(part.keys.len()));
            if let Some(keys) = keys.filter(|_| self.has_room_for(&rank)) {
                self.work += 50 + keys.len().min(part.keys.len()).min(self.span / 64);
                self.joins += 1;
                rank.0 = Reverse(keys.intersection_len(&part.keys));
            }
            chosen.pop();
            ranked.push((rank, part));
        }
        ranked.sort_by(|one, other| one.0.cmp(&other.0));
        for (position, (rank, part)) in ranked.into_iter().enumerate() {
            let is_last = chosen.len() + 1 == self.choices.len();
            if !self.has_room_for(&rank) {
                return;
            }
            if position > 0 && !is_last && self.work > MOST_WORK && self.joins > MOST_JOINS {
                self.is_cut_short = true;
                return;
            }
            chosen.push(part);
            match keys {
                _ if is_last => self.keep(rank, chosen),
                Some(keys) => self.extend(chosen, Some(&(keys & &part.keys))),
                None => self.extend(chosen, Some(&part.keys)),
            }
            chosen.pop();
        }
    }

    /// No solution that starts with these parts ranks better.
    fn bound(&mut self, chosen: &[&Arc<Part>], rows: u64) -> Rank {
        let mut files = Vec::from_iter(chosen.iter().map(|part| part.file));
        let later = &self.choices[chosen.len()..];
        self.work += 50 + later.iter().map(|sources| sources.len() as u64).sum::<u64>();
        let unserved = later.iter().filter(|sources| !sources.iter().any(|part| files.contains(&part.file)));
        let mut first_files = Vec::from_iter(unserved.filter_map(|sources| sources.iter().map(|part| part.file).min()));
        if self.shares_files {
            // One more file might serve them all.
            first_files = Vec::from_iter(first_files.into_iter().max());
        }
        files.extend(first_files);
        files.sort_unstable();
        files.dedup();
        (Reverse(rows), files.len(), files)
    }

    fn has_room_for(&self, rank: &Rank) -> bool {
        rank.0.0 > 0 && self.best.get(MOST_SOLUTIONS - 1).is_none_or(|(worst, _)| rank < worst)
    }

    fn keep(&mut self, rank: Rank, chosen: &[&Arc<Part>]) {
        let order = self.formula.indicators();
        let mut parts = Vec::from_iter(chosen.iter().copied().cloned());
        parts.sort_by_key(|part| order.iter().position(|&indicator| indicator == part.indicator));
        let solution = Solution { formula: self.formula.clone(), parts, rows: rank.0.0, files: rank.2.clone() };
        self.best.insert(self.best.partition_point(|(other, _)| *other <= rank), (rank, solution));
        self.best.truncate(MOST_SOLUTIONS);
    }
}
