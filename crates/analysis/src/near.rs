//! What an unknown name was probably meant to be.

use exl_model::diagnostic::Namespace;
use exl_model::operator::{self, OPERATORS};
use exl_model::{Name, names};
use exl_syntax::scan::Head;
use smol_str::StrExt;

use crate::state::{NameId, ProjectId, Role, State};

/// Near names are sought among this many neighbours in the alphabet on each side, so all of a usual project's.
const NEIGHBOURS: usize = 400;

/// EXL's name for what other languages call so.
pub(crate) fn usual_name(function: &str) -> Option<&'static str> {
    match function.to_lowercase().as_str() {
        "mean" | "average" => Some("avg"),
        "lag" | "lead" => Some("shift"),
        "sd" | "std" | "stdev" => Some("stddev"),
        "var" => Some("variance"),
        "ceiling" => Some("ceil"),
        "percentile" => Some("quantile"),
        _ => None,
    }
}

impl State {
    pub(crate) fn nearest(&self, unknown: NameId) -> Option<Name> {
        let slot = &self.names[unknown];
        let defined = &self.projects[slot.project].defined;
        let key = (slot.namespace, slot.name.to_lowercase_smolstr(), NameId(0));
        let neighbours = defined.range(..&key).rev().take(NEIGHBOURS).chain(defined.range(&key..).take(NEIGHBOURS));
        let own = neighbours.filter(|(namespace, ..)| *namespace == slot.namespace);
        let own = own.map(|(.., id)| self.names[*id].name.as_str());
        let is_function = slot.namespace == Namespace::Function;
        let builtins = OPERATORS.iter().map(|operator| operator.name).filter(|_| is_function);
        let usual = usual_name(&slot.name).filter(|_| is_function);
        usual.or_else(|| names::nearest(&slot.name, own.chain(builtins))).map(Name::from)
    }

    /// Among all of a project's cubes and parameters.
    pub(crate) fn nearest_cube(&self, project: ProjectId, typed: &str) -> Option<&str> {
        let cubes = self.projects[project].defined.iter().filter(|(namespace, ..)| *namespace == Namespace::Cube);
        names::nearest(typed, cubes.map(|(.., id)| self.names[*id].name.as_str()))
    }

    /// Help for a name that means something, but not what its place needs.
    pub(crate) fn other_meaning(&self, project: ProjectId, name: &str, is_called: bool) -> Option<String> {
        let role = |namespace| self.definition(project, namespace, name).map(|chunk| self.chunks[chunk].role);
        match (role(Namespace::Cube), role(Namespace::Function)) {
            (Some(_), _) if is_called => Some(format!("`{name}` is not a function, so it takes no brackets")),
            _ if is_called => None,
            (_, Some(Role::Statement(Head::Mapping))) => {
                Some(format!("`{name}` is a mapping; apply it to a dimension, as in `{name}(…)`"))
            }
            (_, Some(_)) => Some(format!("`{name}` is a function; call it, as in `{name}(…)`")),
            _ if role(Namespace::Table).is_some() => {
                Some(format!("`{name}` is a wrangle table; declare a cube that reads it: `cube NAME from {name}`"))
            }
            _ => operator::find(name)
                .filter(|found| found.name == name && found.class() != operator::Class::Key)
                .map(|found| format!("`{name}` is a function, called as `{}`", found.signature())),
        }
    }
}
