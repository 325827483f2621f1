//! References and renaming in ATLaS files. An aggregate's calls in the other languages go with it.

use exl_analysis::atlas::{Symbol, SymbolKind, Symbols};
use exl_analysis::{Analysis, Role};
use exl_model::diagnostic::{Edit, Namespace, Span};
use exl_model::{Name, names};
use exl_syntax::atlas::ast::{ItemKind, same_name};
use exl_syntax::atlas::{parse, tokens};

use super::changes::Changes;
use super::{Occurrence, named};
use crate::atlas::{Document, all_items};

fn symbol_at<'d>(document: &'d Document<'_>, offset: usize) -> Option<(Span, &'d Symbol)> {
    document.names().at(offset).map(|found| (found.span, &document.names().all[found.symbol]))
}

/// The two versions of an aggregate count as one.
pub(super) fn occurrences(analysis: &Analysis, document: &Document<'_>, offset: usize) -> Vec<Occurrence> {
    let Some((_, wanted)) = symbol_at(document, offset) else { return vec![] };
    let is_routine = |symbol: &Symbol| matches!(symbol.kind, SymbolKind::Routine(_));
    let own = document.names().occurrences.iter().filter_map(|found| {
        let symbol = &document.names().all[found.symbol];
        let is_it =
            symbol == wanted || is_routine(symbol) && is_routine(wanted) && same_name(&symbol.name, &wanted.name);
        is_it.then(|| Occurrence {
            chunk: document.chunk.clone(),
            span: found.span,
            is_definition: found.span == symbol.span,
        })
    });
    let project = analysis.project(document.chunk.file);
    let mut spellings = vec![wanted.name.clone(), Name::from(wanted.name.to_lowercase())];
    spellings.dedup();
    spellings.retain(|name| {
        is_routine(wanted) && analysis.definition(project, Namespace::Function, name) == Some(document.chunk.id)
    });
    let calls =
        spellings.iter().flat_map(|name| named::occurrences(analysis, project, Namespace::Function, name, None));
    own.chain(calls.filter(|call| call.chunk.role != Role::Atlas)).collect()
}

pub(super) fn renamable(document: &Document<'_>, offset: usize) -> Result<Span, String> {
    let (span, symbol) = symbol_at(document, offset).ok_or("there is nothing to rename here")?;
    for item in all_items(&document.file.syntax.items) {
        match &item.kind {
            ItemKind::Table(table)
                if (table.source.is_some() || table.is_stream)
                    && table.columns.iter().any(|column| column.name.span == symbol.span) =>
            {
                return Err(format!("`{}` is also the name of a column in the source", symbol.name));
            }
            ItemKind::Broken(_) => {
                let words = tokens::code_tokens(&document.chunk.text[item.span.range()]);
                if words.iter().any(|word| same_name(&tokens::unquoted(word.text), &symbol.name)) {
                    return Err(format!("a statement that names `{}` has a syntax error", symbol.name));
                }
            }
            _ => {}
        }
    }
    Ok(span)
}

pub(super) fn rename(
    analysis: &Analysis,
    document: &Document<'_>,
    offset: usize,
    new: &str,
) -> Result<Changes, String> {
    renamable(document, offset)?;
    let new = tokens::unquoted(new.trim());
    if new.is_empty() || new.contains(['\n', '\r', '`']) {
        return Err("a name is one line of text, without backticks".into());
    }
    let (mut changes, mut text) = (Changes::default(), document.chunk.text.to_string());
    let project = analysis.project(document.chunk.file);
    let is_taken_elsewhere = exl_model::udf::is_builtin(&new)
        || analysis.definition(project, Namespace::Function, &new).is_some_and(|other| other != document.chunk.id);
    for Occurrence { chunk, span, .. } in occurrences(analysis, document, offset).into_iter().rev() {
        let written = if chunk.role == Role::Atlas { tokens::written(&new) } else { names::written(&new) };
        if chunk.role == Role::Atlas {
            text.replace_range(span.range(), &written);
        } else if is_taken_elsewhere {
            return Err(format!("`{new}` already means something in a file that calls this"));
        }
        changes.add(&chunk, [Edit::replace(span, written)]);
    }
    let before = &document.file.checked;
    let after = exl_analysis::atlas::check(&parse(&text), &text, &before.program.file);
    let meanings = |symbols: &Symbols| symbols.occurrences.iter().map(|found| found.symbol).collect::<Vec<_>>();
    if after.diagnostics.len() > before.diagnostics.len() || meanings(&after.symbols) != meanings(&before.symbols) {
        return Err(format!("`{new}` would clash with another name, or change what one means"));
    }
    Ok(changes)
}
