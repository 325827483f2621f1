//! Which members and periods a solution has.

use std::cmp::Reverse;

use exl_model::Name;
use exl_model::period::Period;
use roaring::MultiOps;
use rustc_hash::FxHashMap;

use super::{Answer, Query, Solution};
use crate::graph::{Graph, LevelId};

pub enum Coverage {
    /// Those that have rows, each with their number, the most first; and how many members the level has.
    Members(Vec<(Name, u64)>, usize),
    /// The first, the last, and how many have rows.
    Periods(Period, Period, usize),
}

impl Answer {
    /// For each level of the query.
    pub fn coverage(&self, graph: &Graph, query: &Query, solution: &Solution) -> Vec<Coverage> {
        let mut rows: Vec<FxHashMap<i32, u64>> = vec![FxHashMap::default(); query.levels.len()];
        for key in solution.parts.iter().map(|part| &part.keys).intersection() {
            for (rows, member) in rows.iter_mut().rev().zip(self.space.members(key)) {
                *rows.entry(member).or_default() += 1;
            }
        }
        let coverage = |(&level, rows): (&LevelId, FxHashMap<i32, u64>)| {
            let level = &graph.levels[level];
            if let (Some(frequency), Some(&first), Some(&last)) =
                (level.frequency, rows.keys().min(), rows.keys().max())
            {
                return Coverage::Periods(
                    Period::new(frequency, first.into()),
                    Period::new(frequency, last.into()),
                    rows.len(),
                );
            }
            let mut members = Vec::from_iter(rows);
            members.sort_unstable_by_key(|&(member, rows)| (Reverse(rows), member));
            let named = members.into_iter().map(|(member, rows)| (level.members[member as usize].clone(), rows));
            Coverage::Members(named.collect(), level.members.len())
        };
        query.levels.iter().zip(rows).map(coverage).collect()
    }
}
