//! The program that computes a solution.

mod mappings;
mod nested;
mod notes;
mod part;
mod text;

use std::path::Path;

use exl_model::diagnostic::Namespace;
use exl_model::names::{listed, written};
use rustc_hash::FxHashSet;

use self::mappings::Mappings;
use crate::Lake;
use crate::formula::Formula;
use crate::graph::{IndicatorId, LevelId};
use crate::search::{Query, Solution};

/// Where a program is to go.
pub struct Destination<'a> {
    /// The folder of its file.
    pub folder: &'a Path,
    /// Whether the project already has a name, in any case.
    pub is_taken: &'a dyn Fn(Namespace, &str) -> bool,
}

pub struct Program {
    pub text: String,
    /// The wrangle files that take nested JSON apart, by their names. They go beside the program.
    pub wrangle_files: Vec<(String, String)>,
    /// What becomes of unmatched values. The text has these sentences as comments.
    pub notes: Vec<String>,
}

struct Writer<'a> {
    lake: &'a Lake,
    query: &'a Query,
    destination: &'a Destination<'a>,
    /// In lower case.
    names: FxHashSet<(Namespace, String)>,
    mappings: Mappings,
    program: Program,
}

pub fn program(lake: &Lake, query: &Query, solution: &Solution, destination: &Destination<'_>) -> Program {
    let result = &lake.graph.indicators[query.indicator].name;
    let mut writer = Writer {
        lake,
        query,
        destination,
        names: FxHashSet::from_iter([(Namespace::Cube, result.to_lowercase())]),
        mappings: Mappings::default(),
        program: Program { text: String::new(), wrangle_files: vec![], notes: vec![] },
    };
    let is_direct = matches!(solution.formula, Formula::Indicator(_));
    let parts = Vec::from_iter(solution.parts.iter().map(|part| writer.part(part, is_direct)));

    let levels = listed(query.levels.iter().map(|&level| lake.graph.levels[level].full_name()), "and");
    let mut text = match is_direct {
        true => text::comment("///", &format!("{result} by {levels}.")),
        false => text::comment("///", &format!("{}, by {levels}.", lake.graph.text_of(&solution.formula))),
    };
    if !is_direct && parts.iter().any(|part| part.is_aggregate) {
        text.push_str("// exl: allow(not-composable)\n");
    }
    let value = |indicator: IndicatorId| {
        let position = solution.parts.iter().position(|part| part.indicator == indicator);
        parts[position.expect("a solution has a part for each indicator")].value.clone()
    };
    text.push_str(&format!("{} := {}\n", written(result), solution.formula.text(&value)));
    for statements in parts.iter().map(|part| &part.statements).chain(&writer.mappings.statements()) {
        text.push('\n');
        text.push_str(statements);
    }
    Program { text: exl_syntax::format(&text), ..writer.program }
}

impl Writer<'_> {
    /// The wanted name, with a number after it if it is taken.
    fn new_name(&mut self, namespace: Namespace, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let mut candidates = [wanted.to_string()].into_iter().chain(numbered);
        let is_free = |name: &String| {
            let is_indicator = namespace == Namespace::Cube && self.lake.graph.indicator(name).is_some();
            !is_indicator
                && !(self.destination.is_taken)(namespace, name)
                && self.names.insert((namespace, name.to_lowercase()))
        };
        candidates.find(is_free).expect("some number is free")
    }

    /// A level's name in lower case, after its dimension's where it would be ambiguous.
    fn dimension(&self, level: LevelId) -> String {
        let (graph, level) = (&self.lake.graph, &self.lake.graph.levels[level]);
        let name = text::identifier(&level.name).to_lowercase();
        let is_rival = |other: &crate::graph::Level| {
            other.dimension != level.dimension && text::identifier(&other.name).to_lowercase() == name
        };
        match name == "value" || level.frequency.is_none() && graph.levels.iter().any(is_rival) {
            true => text::identifier(&level.full_name()).to_lowercase(),
            false => name,
        }
    }
}
