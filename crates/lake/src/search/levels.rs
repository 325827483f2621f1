//! The levels at which to look for an indicator, when nobody has named any.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Query, related};
use crate::graph::{Graph, IndicatorId, LevelId};
use crate::{Lake, Source};

/// How many different sets of levels are compared with each other.
const MOST_COMPARED: usize = 20;

/// By the finest levels of each source that could help, and by those that two such sources share. The most detailed first.
pub fn likely_queries(lake: &Lake, indicator: IndicatorId) -> Vec<Query> {
    let (graph, related) = (&*lake.graph, related(&lake.graph, indicator));
    let helps = |source: &&Source| source.indicators.iter().flatten().any(|id| related.contains(id));
    let finest = |source: &Source| {
        let mut levels = Vec::from_iter(source.profile.levels.iter().map(|column| column.level));
        levels.sort_by_key(|&level| (&graph.levels[level].dimension, Reverse(fineness(graph, level))));
        levels.dedup_by_key(|level| &graph.levels[*level].dimension);
        levels
    };
    let own = BTreeSet::from_iter(lake.sources.iter().filter(helps).map(finest));
    let compared = || own.iter().take(MOST_COMPARED);
    let shared = compared().flat_map(|one| compared().map(|other| shared(graph, one, other)));
    let mut sets = Vec::from_iter(BTreeSet::from_iter(shared.chain(own.iter().cloned())));
    sets.retain(|levels| !levels.is_empty());
    sets.sort_by_cached_key(|levels| {
        Reverse((levels.len(), levels.iter().map(|&level| fineness(graph, level)).sum::<usize>()))
    });
    sets.iter_mut().for_each(|levels| levels.sort_by_key(|&level| graph.levels[level].frequency.is_some()));
    sets.into_iter().map(|levels| Query { indicator, levels }).collect()
}

/// How many levels it rolls up to.
fn fineness(graph: &Graph, level: LevelId) -> usize {
    (0..graph.levels.len()).filter(|&coarser| graph.distance(level, coarser).is_some()).count()
}

fn shared(graph: &Graph, one: &[LevelId], other: &[LevelId]) -> Vec<LevelId> {
    let coarser = |(&one, &other): (&LevelId, &LevelId)| {
        graph.distance(one, other).map(|_| other).or(graph.distance(other, one).map(|_| one))
    };
    one.iter().flat_map(|one| other.iter().map(move |other| (one, other))).filter_map(coarser).collect()
}
