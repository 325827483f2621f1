//! The mappings of a program: from spellings to members, and from members to those of a coarser level.

use std::collections::BTreeMap;

use exl_model::Name;
use exl_model::diagnostic::Namespace;
use exl_model::names::{quoted, written};

use super::{Writer, text};
use crate::graph::LevelId;

#[derive(Default)]
pub struct Mappings(BTreeMap<(LevelId, LevelId), Mapping>);

struct Mapping {
    name: String,
    documentation: String,
    dimension: String,
    pairs: BTreeMap<Name, Name>,
}

impl Writer<'_> {
    /// Adds pairs to the mapping between two levels, which from a level to itself is that of its spellings.
    pub(super) fn mapping(&mut self, from: LevelId, to: LevelId, pairs: impl Iterator<Item = (Name, Name)>) -> String {
        if !self.mappings.0.contains_key(&(from, to)) {
            let [finer, coarser] = [from, to].map(|level| self.lake.graph.levels[level].full_name());
            let (name, dimension, documentation) = match from == to {
                true => (
                    format!("as_{}", self.dimension(to)),
                    "spelling".into(),
                    format!("The member of {finer} that each spelling stands for."),
                ),
                false => (
                    format!("{}_of", self.dimension(to)),
                    self.dimension(from),
                    format!("The member of {coarser} that each of {finer} belongs to."),
                ),
            };
            let name = self.new_name(Namespace::Function, &name);
            self.mappings.0.insert((from, to), Mapping { name, documentation, dimension, pairs: BTreeMap::new() });
        }
        let mapping = self.mappings.0.get_mut(&(from, to)).expect("it was just added");
        mapping.pairs.extend(pairs);
        written(&mapping.name).into_owned()
    }
}

impl Mappings {
    pub fn statements(&self) -> Vec<String> {
        let statement = |Mapping { name, documentation, dimension, pairs }: &Mapping| {
            let rows = text::list(pairs.iter().map(|(key, value)| format!("({}, {})", quoted(key), quoted(value))));
            let (name, dimension) = (written(name), written(dimension));
            format!(
                "{}mapping {name}({dimension}: text) -> text from values {rows}\n",
                text::comment("///", documentation)
            )
        };
        self.0.values().map(statement).collect()
    }
}
