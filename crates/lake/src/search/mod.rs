//! The ways in which a lake can give an indicator by some levels, ranked by their rows.

mod coverage;
mod gaps;
mod joins;
mod levels;
mod parts;
mod rewriting;
mod space;

use std::sync::Arc;

pub use self::coverage::Coverage;
pub use self::levels::likely_queries;
pub use self::parts::Part;
use self::parts::Parts;
use self::rewriting::Equations;
pub use self::rewriting::related;
use self::space::KeySpace;
use crate::Lake;
use crate::formula::Formula;
use crate::graph::{Graph, IndicatorId, LevelId};

pub const MOST_SOLUTIONS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    pub indicator: IndicatorId,
    /// At least one, each of another dimension.
    pub levels: Vec<LevelId>,
}

pub struct Answer {
    /// Most rows first, then fewest files, then by the files' names.
    pub solutions: Vec<Solution>,
    /// Whether there were too many ways to try them all.
    pub is_cut_short: bool,
    /// If there is no solution, sentences that say what is missing.
    pub gaps: Vec<String>,
    space: KeySpace,
}

pub struct Solution {
    /// Over the indicators of the parts.
    pub formula: Formula,
    /// In the order of the formula.
    pub parts: Vec<Arc<Part>>,
    /// The keys at which every part has a value.
    pub rows: u64,
    /// For each distinct file, in order, the first source that it gives.
    files: Vec<usize>,
}

impl Query {
    pub fn parse(graph: &Graph, indicator: &str, levels: &[impl AsRef<str>]) -> Result<Query, String> {
        let indicator = graph.find_indicator(indicator)?;
        let levels =
            levels.iter().map(|level| graph.find_level(level.as_ref().trim())).collect::<Result<Vec<_>, _>>()?;
        for (position, level) in levels.iter().map(|&level| &graph.levels[level]).enumerate() {
            let mut earlier = levels[..position].iter().map(|&level| &graph.levels[level]);
            if let Some(other) = earlier.find(|other| other.dimension == level.dimension) {
                return Err(format!(
                    "`{}` and `{}` are of one dimension; keep one",
                    other.full_name(),
                    level.full_name()
                ));
            }
        }
        Ok(Query { indicator, levels })
    }

    /// `Geo.Country,Time.Day`
    pub fn levels_text(&self, graph: &Graph) -> String {
        Vec::from_iter(self.levels.iter().map(|&level| graph.levels[level].full_name())).join(",")
    }
}

impl Solution {
    pub fn files<'a>(&self, lake: &'a Lake) -> Vec<&'a str> {
        self.files.iter().map(|&source| lake.sources[source].file.as_str()).collect()
    }
}

pub fn search(lake: &Lake, query: &Query) -> Answer {
    let equations = Equations::new(&lake.graph, query.indicator);
    let mut parts = Parts::list(lake, query);
    let (formulas, has_more_formulas) = equations.rewritings(query.indicator, &|indicator| parts.offers(indicator));
    let space = parts.load(&formulas.iter().flat_map(Formula::indicators).collect());
    let (solutions, has_more_joins) = joins::best(&formulas, &parts);
    let gaps = if solutions.is_empty() { gaps::explain(&lake.graph, query, &equations, &parts) } else { vec![] };
    Answer { solutions, is_cut_short: has_more_formulas || has_more_joins, gaps, space }
}
