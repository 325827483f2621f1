//! Completion in a `from` statement.

use exl_analysis::facts::Facts;
use exl_model::diagnostic::Namespace;
use exl_model::names;
use exl_model::wrangle::selector;

use super::{Spot, keywords};
use crate::completing::source_options;
use crate::types::{Completion, Kind};
use crate::wrangle::Document;
use crate::wrangle::actions::record_arrays;

const TABLES_OFFERED: usize = 200;

impl Document<'_> {
    pub(super) fn in_from(self, spot: &Spot) -> Vec<Completion> {
        let has = |word: &str| spot.before.iter().any(|token| token.text == word);
        let is_in_options = has("(") && spot.previous() != ")";
        match spot.previous() {
            "(" | "," if is_in_options => source_options(has, false),
            _ if is_in_options => vec![],
            "from" | "," => self.other_tables(),
            "at" => self.source_arrays(),
            _ if has("with") => vec![],
            _ if has("at") => keywords(&["with"]).collect(),
            _ => {
                let clause = |array: Completion| Completion { label: format!("at {}", array.label), ..array };
                self.source_arrays().into_iter().map(clause).chain(keywords(&["at", "with"])).collect()
            }
        }
    }

    fn other_tables(self) -> Vec<Completion> {
        let tables = self.analysis.defined(self.project, Namespace::Table, "", TABLES_OFFERED, |_| true);
        let others = tables.into_iter().filter(|table| *table != self.chunk);
        let names = others.filter_map(|table| self.analysis.chunk(table).name);
        names.map(|(_, name)| Completion::new(names::written(&name), Kind::Table)).collect()
    }

    /// The selectors of the arrays of records inside the source's documents, if it was last sampled without an `at`.
    pub(super) fn source_arrays(self) -> Vec<Completion> {
        match self.analysis.facts(self.chunk).as_deref() {
            Some(Facts::Sample(source, sample)) if source.at.is_empty() => record_arrays(&sample.record)
                .map(|(path, element)| Completion::new(selector(&path), Kind::Field).with_detail(element.abridged(40)))
                .collect(),
            _ => vec![],
        }
    }
}
