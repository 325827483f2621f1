//! Completion in a `from` statement.

use exl_model::names;
use exl_model::wrangle::selector;
use exl_syntax::lexer::Token;

use super::{Spot, Surroundings, keywords};
use crate::completing::source_options;
use crate::types::{Completion, Kind};
use crate::wrangle::actions::record_arrays;

pub(super) fn items(spot: &Spot, around: &Surroundings) -> Vec<Completion> {
    let has = |word: &str| spot.before.iter().any(|token: &Token| token.text == word);
    let is_in_options = has("(") && spot.previous() != ")";
    match spot.previous() {
        "(" | "," if is_in_options => source_options(has, false),
        _ if is_in_options => vec![],
        "from" | "," => around.tables.iter().map(|name| Completion::new(names::written(name), Kind::Table)).collect(),
        "at" => arrays(around).collect(),
        _ if has("with") => vec![],
        _ if has("at") => keywords(&["with"]).collect(),
        _ => {
            let clauses = arrays(around).map(|array| Completion { label: format!("at {}", array.label), ..array });
            clauses.chain(keywords(&["at", "with"])).collect()
        }
    }
}

/// The selectors of the arrays of records inside the source's documents.
pub(super) fn arrays(around: &Surroundings) -> impl Iterator<Item = Completion> {
    let found = around.document.iter().flat_map(|document| record_arrays(document));
    found.map(|(path, element)| Completion::new(selector(&path), Kind::Field).with_detail(element.abridged(40)))
}
