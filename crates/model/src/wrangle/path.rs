//! The steps of a selector such as `t"lines.[0].'unit price'"`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Key(Name),
    /// From 0, or from the end if it is negative.
    Index(i64),
}

/// As it is written between the quotes of a selector.
impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Index(index) => write!(out, "[{index}]"),
            Step::Key(key) => {
                let is_plain = !key.is_empty() && key != "$" && !key.starts_with('\'') && !key.contains(['.', '[']);
                let key = key.replace('"', "\"\"");
                if is_plain { out.write_str(&key) } else { write!(out, "'{}'", key.replace('\'', "''")) }
            }
        }
    }
}

/// The selector with these steps, as it is written in a program.
pub fn selector<'a>(steps: impl IntoIterator<Item = &'a Step>) -> String {
    let steps: Vec<String> = steps.into_iter().map(Step::to_string).collect();
    if steps.is_empty() { "t\".\"".into() } else { format!("t\"{}\"", steps.join(".")) }
}
