//! The parameters of the call that the cursor is in.

use exl_model::diagnostic::Namespace;
use exl_model::names;
use exl_model::operator::Operator;
use exl_syntax::scan::Head;

use super::brackets::Level;
use super::describe::{documentation, operator_documentation, parameters};
use super::spot::Site;
use super::{Document, head};
use crate::types::Signature;

pub(super) fn signature(document: Document, offset: usize) -> Option<Signature> {
    let site = Site::at(document, offset).filter(|site| !matches!(head(&site.chunk), Head::Cube | Head::Mapping))?;
    let spot = site.spot();
    let is_in_header = head(&site.chunk) == Head::Def && spot.before.iter().all(|token| token.text != ":=");
    let level = spot.nesting.levels.iter().rfind(|level| level.function.is_some()).filter(|_| !is_in_header)?;
    if let Some(operator) = level.operator() {
        let word = spot.current.map_or("", |token| token.text);
        let (documentation, active) = (operator_documentation(operator), active_part(operator, level, word));
        return Some(Signature::new(operator.signature(), &documentation, &operator.signature_parts(), active));
    }
    let name = level.function.as_ref()?;
    if let Some(callee) = document.callee(name) {
        return Some(callee.signature(level.position()));
    }
    let parameters = parameters(&document.meaning(Namespace::Function, name))?;
    let documentation = documentation(document.analysis, &document.defining(Namespace::Function, name)?);
    let label = format!("{}({})", names::written(name), parameters.join(", "));
    Some(Signature::new(label, &documentation, &parameters, level.position()))
}

/// Groups, `within` and options are known by their first word, and the other arguments by their position.
fn active_part(operator: &Operator, level: &Level, word: &str) -> usize {
    let parts = operator.signature_parts();
    let first = match level.arguments[level.position()] {
        _ if level.has_groups() => "group",
        "" => word,
        first => first,
    };
    let named = parts.iter().position(|part| level.position() > 0 && part.starts_with(&format!("[{first} ")));
    let last = parts.iter().position(|part| part == "…").unwrap_or(parts.len()).saturating_sub(1);
    named.unwrap_or(level.position().min(last))
}
