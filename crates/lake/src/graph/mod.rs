//! The knowledge graph: dimensions with their levels and members, and indicators with their formulas.

mod formulas;
mod hierarchies;
mod lookup;
mod nodes;
mod statements;
#[cfg(test)]
mod tests;
mod turtle;
mod vocabulary;

use std::hash::{DefaultHasher, Hash, Hasher};

use exl_model::diagnostic::{Code, Diagnostic, Severity, Span};
use exl_model::expr::Aggregate;
use exl_model::period::Frequency;
use exl_model::{Name, names};
use serde::{Deserialize, Serialize};

pub use self::lookup::{Lookup, folded};
use self::statements::Statements;
use crate::formula::Formula;

pub type LevelId = usize;
pub type IndicatorId = usize;

/// In place of a member's number.
pub const NO_MEMBER: u32 = u32::MAX;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    /// The levels of time come first, from the finest.
    pub levels: Vec<Level>,
    /// Sorted by name.
    pub indicators: Vec<Indicator>,
    /// A hash of all that decides which member a text is.
    pub fingerprint: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Level {
    pub dimension: Name,
    pub name: Name,
    /// A level of time has periods in place of members.
    pub frequency: Option<Frequency>,
    /// Their local names, sorted.
    pub members: Vec<Name>,
    /// Folded. A spelling that several members have equal right to stands for none.
    labels: Vec<(Name, u32)>,
    /// Each coarser level next to this one, with the parent there of each member.
    rollups: Vec<(LevelId, Vec<u32>)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Indicator {
    pub name: Name,
    pub labels: Vec<Name>,
    pub comment: Option<String>,
    pub aggregate: Option<Aggregate>,
    pub formulas: Vec<Formula>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// Its position among the graph's files.
    pub file: usize,
    /// Counted after any byte-order mark.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mistake {
    pub place: Place,
    /// Otherwise the graph can be used, without what is mistaken.
    pub is_fatal: bool,
    pub kind: Code,
    pub message: String,
}

impl Mistake {
    pub fn diagnostic(&self) -> Diagnostic {
        let severity = if self.is_fatal { Severity::Error } else { Severity::Warning };
        let diagnostic = Diagnostic::new(self.kind, self.place.span, &self.message);
        Diagnostic { severity, ..diagnostic }
    }
}

impl Graph {
    /// Reads Turtle files as one graph.
    pub fn parse(files: &[impl AsRef<[u8]>]) -> (Graph, Vec<Mistake>) {
        let mut statements = Statements::default();
        files.iter().enumerate().for_each(|(file, text)| statements.read(file, text.as_ref()));
        statements.finish();
        let (levels, indicators) = (hierarchies::levels(&statements), formulas::indicators(&statements));
        let mut hasher = DefaultHasher::new();
        for level in &levels {
            (&level.dimension, &level.name, &level.members, &level.labels).hash(&mut hasher);
        }
        (Graph { levels, indicators, fingerprint: hasher.finish() }, statements.into_mistakes())
    }

    /// The indicator with exactly this name.
    pub fn indicator(&self, name: &str) -> Option<IndicatorId> {
        self.indicators.binary_search_by(|indicator| indicator.name.as_str().cmp(name)).ok()
    }

    /// The indicator that a user means, or a message with near names.
    pub fn find_indicator(&self, typed: &str) -> Result<IndicatorId, String> {
        let names = Vec::from_iter(self.indicators.iter().map(|indicator| indicator.name.to_string()));
        find("indicator", typed, &names, |_| false)
    }

    /// The level that a user means by `Dimension.Level`, or by the level's name alone.
    pub fn find_level(&self, typed: &str) -> Result<LevelId, String> {
        let names = Vec::from_iter(self.levels.iter().map(Level::full_name));
        find("level", typed, &names, |level| folded(&self.levels[level].name) == folded(typed))
    }

    /// How many roll-ups lead from one level to another, if any do.
    pub fn distance(&self, from: LevelId, to: LevelId) -> Option<usize> {
        if let (Some(finer), Some(coarser)) = (self.levels[from].frequency, self.levels[to].frequency) {
            return (finer <= coarser).then(|| to - from);
        }
        let (mut reached, mut distance) = (vec![from], 0);
        while !reached.contains(&to) {
            reached = reached.iter().flat_map(|&level| &self.levels[level].rollups).map(|rollup| rollup.0).collect();
            reached.sort_unstable();
            reached.dedup();
            distance += 1;
            if reached.is_empty() || distance > self.levels.len() {
                return None;
            }
        }
        Some(distance)
    }

    /// For each member of `from`, the member of `to` that it belongs to.
    pub fn ancestors(&self, from: LevelId, to: LevelId) -> Vec<u32> {
        let count = self.levels[from].members.len();
        if from == to {
            return (0..count as u32).collect();
        }
        let mut ancestors = vec![NO_MEMBER; count];
        let mut ways =
            Vec::from_iter(self.levels[from].rollups.iter().filter(|way| self.distance(way.0, to).is_some()));
        ways.sort_by_key(|way| self.distance(way.0, to));
        for (level, parents) in ways {
            let further = self.ancestors(*level, to);
            for (ancestor, &parent) in ancestors.iter_mut().zip(parents).filter(|pair| *pair.0 == NO_MEMBER) {
                *ancestor = further.get(parent as usize).copied().unwrap_or(NO_MEMBER);
            }
        }
        ancestors
    }

    /// With the indicators' own names.
    pub fn text_of(&self, formula: &Formula) -> String {
        formula.text(&|indicator| names::written(&self.indicators[indicator].name).into_owned())
    }
}

impl Level {
    pub fn full_name(&self) -> String {
        format!("{}.{}", self.dimension, self.name)
    }
}

fn find(noun: &str, typed: &str, known: &[String], is_alias: impl Fn(usize) -> bool) -> Result<usize, String> {
    const SHOWN: usize = 12;
    let those = |test: &dyn Fn(usize) -> bool| Vec::from_iter((0..known.len()).filter(|&position| test(position)));
    let exact = those(&|position| known[position] == typed);
    let loose = those(&|position| folded(&known[position]) == folded(typed) || is_alias(position));
    let near = match (&exact[..], &loose[..]) {
        (&[position], _) | (_, &[position]) => return Ok(position),
        (_, []) => those(&|position| is_near(typed, &known[position])),
        _ => loose,
    };
    let listed = |positions: &[usize], conjunction: &str| {
        let more = (positions.len() > SHOWN).then(|| format!("{} more", positions.len() - SHOWN));
        let shown = positions.iter().take(SHOWN).map(|&position| format!("`{}`", known[position]));
        names::listed(shown.chain(more), conjunction)
    };
    Err(match (near.is_empty(), known.is_empty()) {
        (false, _) => format!("there is no {noun} `{typed}`; did you mean {}?", listed(&near, "or")),
        (true, false) => format!("there is no {noun} `{typed}`; the {noun}s are {}", listed(&those(&|_| true), "and")),
        (true, true) => format!("there is no {noun} `{typed}`: the knowledge graph has none"),
    })
}

fn is_near(typed: &str, name: &str) -> bool {
    let (typed, name) = (folded(typed), folded(name));
    let last = |name: &Name| Name::from(name.rsplit('.').next().unwrap_or_default());
    let is_slip = |typed: &str, name: &str| typed == name || names::nearest(typed, [name]).is_some();
    is_slip(&last(&typed), &last(&name)) || typed.len() >= 3 && typed.split(' ').all(|word| name.contains(word))
}
