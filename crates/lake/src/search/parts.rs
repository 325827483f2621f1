//! The columns that give an indicator at the levels of a query, with their keys there.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use exl_model::period::Period;
use rayon::prelude::*;
use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Query;
use super::space::{KeySpace, NO_KEY};
use crate::graph::{Graph, IndicatorId, LevelId, NO_MEMBER};
use crate::profile::{Keys, Profile, UNMATCHED};
use crate::{Lake, Source};

pub struct Part {
    pub indicator: IndicatorId,
    pub source: usize,
    /// Its position among the profile's measures.
    pub measure: usize,
    /// For each level of the query, the position among the profile's levels of the column that gives it.
    pub columns: Vec<usize>,
    /// Whether several rows share a key.
    pub merges: bool,
    pub(super) keys: RoaringBitmap,
    /// The first source of its file.
    pub(super) file: usize,
}

/// Why a column that has an indicator cannot be used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    LacksLevel(LevelId),
    /// These two are obstacles only for an indicator without an aggregation function.
    HasOtherLevel(LevelId),
    RepeatsKeys,
    HasNoKey,
    DamagedIndex,
}

pub struct Parts<'a> {
    pub lake: &'a Lake,
    query: &'a Query,
    /// Their keys are yet to be loaded.
    listed: FxHashMap<IndicatorId, Vec<Part>>,
    loaded: FxHashMap<IndicatorId, Vec<Arc<Part>>>,
    pub refused: Vec<(IndicatorId, Obstacle, usize)>,
    /// How many numbers keys can have.
    pub span: u64,
}

impl<'a> Parts<'a> {
    pub fn list(lake: &'a Lake, query: &'a Query) -> Parts<'a> {
        let (listed, loaded) = Default::default();
        let mut parts = Parts { lake, query, listed, loaded, refused: vec![], span: 0 };
        for (source, table) in lake.sources.iter().enumerate() {
            let file = lake.sources.partition_point(|other| other.file < table.file);
            let columns = columns(&lake.graph, &table.profile, query);
            for (measure, indicator) in table.indicators.iter().enumerate().filter_map(|(at, id)| Some((at, (*id)?))) {
                let can_merge = lake.graph.indicators[indicator].aggregate.is_some();
                match columns.clone() {
                    Err(level) => parts.refused.push((indicator, Obstacle::LacksLevel(level), source)),
                    Ok(_) if !can_merge && let Some(level) = other_level(&lake.graph, &table.profile, query) => {
                        parts.refused.push((indicator, Obstacle::HasOtherLevel(level), source));
                    }
                    Ok(columns) => {
                        let part = Part {
                            indicator,
                            source,
                            measure,
                            columns,
                            merges: false,
                            keys: RoaringBitmap::new(),
                            file,
                        };
                        parts.listed.entry(indicator).or_default().push(part);
                    }
                }
            }
        }
        parts
    }

    pub fn offers(&self, indicator: IndicatorId) -> bool {
        self.listed.contains_key(&indicator) || self.loaded.contains_key(&indicator)
    }

    /// Those with the most keys first.
    pub fn of(&self, indicator: IndicatorId) -> &[Arc<Part>] {
        self.loaded.get(&indicator).map_or(&[], Vec::as_slice)
    }

    pub fn load(&mut self, indicators: &FxHashSet<IndicatorId>) -> KeySpace {
        let (lake, query) = (self.lake, self.query);
        let mut by_source: BTreeMap<usize, Vec<Part>> = BTreeMap::new();
        for part in indicators.iter().filter_map(|indicator| self.listed.remove(indicator)).flatten() {
            by_source.entry(part.source).or_default().push(part);
        }
        let groups: Vec<Vec<Part>> = by_source.into_values().collect();
        let ways = BTreeSet::from_iter(groups.iter().flat_map(|parts| parts[0].ways(lake, query)));
        let ancestors = ways.into_iter().map(|(from, to)| ((from, to), lake.graph.ancestors(from, to))).collect();
        let projected = groups.par_iter().map(|parts| parts[0].project(lake, query, &ancestors));
        let (tables, counts): (Vec<_>, Vec<_>) = projected.unzip();
        let (space, numbers) = KeySpace::number(&tables, query.levels.len());
        self.span = space.size;

        let with_keys = groups.into_par_iter().zip(numbers).zip(counts).flat_map_iter(|((parts, numbers), counts)| {
            parts.into_iter().map(move |mut part| {
                let counts = counts.get(part.measure);
                counts.inspect(|counts| part.set_keys(&numbers, counts));
                (part, counts.is_some())
            })
        });
        for (part, is_sound) in with_keys.collect::<Vec<_>>() {
            let obstacle = match () {
                () if !is_sound => Obstacle::DamagedIndex,
                () if part.keys.is_empty() => Obstacle::HasNoKey,
                () if part.merges && lake.graph.indicators[part.indicator].aggregate.is_none() => Obstacle::RepeatsKeys,
                () => {
                    self.loaded.entry(part.indicator).or_default().push(Arc::new(part));
                    continue;
                }
            };
            self.refused.push((part.indicator, obstacle, part.source));
        }
        for parts in self.loaded.values_mut() {
            parts.sort_by_key(|part| (Reverse(part.keys.len()), part.source, part.measure));
        }
        space
    }
}

impl Part {
    /// For each level of the query, the level of its column, and itself.
    pub fn ways(&self, lake: &Lake, query: &Query) -> Vec<(LevelId, LevelId)> {
        let levels = &lake.sources[self.source].profile.levels;
        self.columns.iter().zip(&query.levels).map(|(&column, &to)| (levels[column].level, to)).collect()
    }

    /// The source's keys at the levels of the query, and the counts of all its measures. Both are empty if the index
    /// is damaged.
    fn project(
        &self,
        lake: &Lake,
        query: &Query,
        ancestors: &FxHashMap<(LevelId, LevelId), Vec<u32>>,
    ) -> (Vec<Vec<i32>>, Vec<Vec<u8>>) {
        let Source { keys, .. } = &lake.sources[self.source];
        let Some(mut keys) = Keys::from_compressed(keys) else { return (vec![vec![]; self.columns.len()], vec![]) };
        let mut columns = Vec::from_iter(self.columns.iter().map(|&column| std::mem::take(&mut keys.columns[column])));
        for (column, (from, to)) in columns.iter_mut().zip(self.ways(lake, query)).filter(|(_, (from, to))| from != to)
        {
            let (frequencies, ancestors) =
                (lake.graph.levels[from].frequency.zip(lake.graph.levels[to].frequency), &ancestors[&(from, to)]);
            for member in column.iter_mut().filter(|member| **member != UNMATCHED) {
                *member = match (frequencies, ancestors.get(*member as usize)) {
                    (Some((from, to)), _) => Period::new(from, (*member).into()).roll_up(to).ordinal as i32,
                    (None, Some(&ancestor)) if ancestor != NO_MEMBER => ancestor as i32,
                    (None, _) => UNMATCHED,
                };
            }
        }
        (columns, keys.counts)
    }

    fn set_keys(&mut self, numbers: &[u32], counts: &[u8]) {
        let with_values = || numbers.iter().zip(counts).filter(|(number, count)| **number != NO_KEY && **count > 0);
        let mut sorted = Vec::from_iter(with_values().map(|(number, _)| *number));
        sorted.sort_unstable();
        sorted.dedup();
        self.merges = with_values().map(|(_, &count)| usize::from(count)).sum::<usize>() > sorted.len();
        self.keys = RoaringBitmap::from_sorted_iter(sorted).expect("the numbers are sorted and distinct");
    }
}

/// The column that gives each level of the query, or the level that none gives.
fn columns(graph: &Graph, profile: &Profile, query: &Query) -> Result<Vec<usize>, LevelId> {
    let best = |&to: &LevelId| {
        let rank = |(position, column): (usize, &crate::profile::LevelColumn)| {
            let distance = graph.distance(column.level, to)? as isize;
            // A column of dates is surely time, but one of years may be a count that looks like them.
            let nearness = if graph.levels[to].frequency.is_some() { distance } else { -distance };
            Some(((column.matched_rows, nearness), position))
        };
        profile.levels.iter().enumerate().filter_map(rank).max().map(|(_, position)| position).ok_or(to)
    };
    query.levels.iter().map(best).collect()
}

/// A level of the table that is finer than the query's, or of a dimension that the query lacks.
fn other_level(graph: &Graph, profile: &Profile, query: &Query) -> Option<LevelId> {
    let is_beside = |level: LevelId, asked: LevelId| {
        graph.levels[level].dimension == graph.levels[asked].dimension
            && (level == asked || graph.distance(level, asked).is_none())
    };
    profile
        .levels
        .iter()
        .map(|column| column.level)
        .find(|&level| !query.levels.iter().any(|&asked| is_beside(level, asked)))
}
