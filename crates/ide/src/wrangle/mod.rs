//! Editor features in a wrangle file.

mod actions;
mod completion;
mod hover;
mod keywords;
mod navigation;
mod outline;
mod signature;
mod table;

use std::path::Path;

use exl_analysis::wrangle::{Checked, Selection};
use exl_model::diagnostic::Span;
use exl_model::wrangle::{Attribute, Type};
use exl_syntax::wrangle::ast::{ExprKind, File, Selector};

pub(crate) use hover::typed;
pub use navigation::Definition;
pub use table::Table;

/// One file, as it was parsed and checked.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub file: &'a File,
    pub checked: &'a Checked,
}

impl<'a> Document<'a> {
    /// Each attribute, with the span of its name and its type.
    fn attributes(self) -> impl Iterator<Item = (&'a Attribute, Span, &'a Type)> {
        let table = &self.checked.draft;
        let named = table.attributes.iter().zip(&self.checked.definitions);
        named.map(|(attribute, span)| (attribute, *span, &table[attribute.value].ty))
    }

    fn selectors(self) -> impl Iterator<Item = (&'a Selector, &'a Selection)> {
        self.checked.selections.iter().filter_map(|selection| match &self.file[selection.expr].kind {
            ExprKind::Select(selector) => Some((selector, selection)),
            _ => None,
        })
    }
}

/// A string's span without its quotes.
fn inside_quotes(span: Span) -> Span {
    Span::new(span.start + 1, span.end - 1)
}

#[cfg(test)]
mod tests;
