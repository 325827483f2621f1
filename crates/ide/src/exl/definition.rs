//! From a name to where it is defined, and from a source to its data.

use exl_analysis::Chunk;
use exl_analysis::annotations::Symbol;
use exl_analysis::facts::Facts;
use exl_analysis::meaning::Meaning;
use exl_model::Name;
use exl_model::diagnostic::{Namespace, Span};
use exl_model::source::Input;
use exl_syntax::ast::{ExprKind, StatementKind};
use exl_syntax::scan::Head;
use rustc_hash::FxHashSet;

use super::columns::column_at;
use super::names::{name_at, names_in, operands_at};
use super::{Document, head};
use crate::project::name_location;
use crate::types::Location;
use crate::udf;
use crate::wrangle::in_document;

/// The most statements that the search for a dimension's origin looks at.
const REACH: usize = 20_000;

pub(super) fn definition(document: Document, offset: usize) -> Option<Vec<Location>> {
    let analysis = document.analysis;
    let (chunk, offset) = document.chunk_at(offset)?;
    let Some((span, symbol)) = name_at(analysis, &chunk, offset) else {
        let (_, column) = column_at(document, &chunk, offset)?;
        let attributes = attributes(document, &chunk, &column);
        return Some(if attributes.is_empty() { data(document, &chunk, None) } else { attributes });
    };
    let is_source = matches!(head(&chunk), Head::Cube | Head::Mapping);
    Some(match symbol {
        Symbol::Named(Namespace::Function, name)
            if let Some(place) = udf::definition(analysis, document.project, &name) =>
        {
            vec![place]
        }
        Symbol::Named(namespace, name) => {
            let defining = document.defining(namespace, &name)?;
            let files = if is_source && defining.id == chunk.id { data(document, &chunk, None) } else { Vec::new() };
            if files.is_empty() { vec![name_location(analysis, defining.id)] } else { files }
        }
        Symbol::Path(index) => data(document, &chunk, Some(index)),
        Symbol::Local(name) => {
            let StatementKind::Def { parameters, .. } = &analysis.statement(chunk.id).kind else { return None };
            vec![location(document, &chunk, parameters.iter().find(|parameter| parameter.name == name)?.span)]
        }
        Symbol::Dimension { name, is_definition: true, .. } => {
            let attributes = attributes(document, &chunk, &name);
            if attributes.is_empty() { vec![location(document, &chunk, span)] } else { attributes }
        }
        Symbol::Dimension { name, .. } => {
            let origins = origins(document, &chunk, offset, &name, REACH);
            origins.iter().map(|(origin, span)| location(document, origin, *span)).collect()
        }
        _ => return None,
    })
}

fn location(document: Document, chunk: &Chunk, span: Span) -> Location {
    Location { file: document.analysis.path(chunk.file).to_path_buf(), span: span.shifted(chunk.start) }
}

/// The files of a declaration, or of one of its sources.
fn data(document: Document, chunk: &Chunk, only: Option<usize>) -> Vec<Location> {
    let facts = document.analysis.facts(chunk.id);
    let Some(Facts::Inspection(source, inspection)) = facts.as_deref() else { return Vec::new() };
    let exact = match only.and_then(|index| source.inputs.get(index)) {
        Some(Input::File { path, .. }) => inspection.files.iter().find(|file| file.ends_with(path)),
        _ => None,
    };
    let files = inspection.files.iter().filter(|file| exact.is_none_or(|exact| exact == *file)).take(Location::MOST);
    files.map(Location::start_of).collect()
}

/// Where the wrangle files that a declaration reads define a column.
fn attributes(document: Document, declaration: &Chunk, column: &str) -> Vec<Location> {
    let attribute = |(_, symbol)| {
        let Symbol::Named(Namespace::Table, table) = symbol else { return None };
        let table = document.defining(Namespace::Table, &table)?;
        Some(location(document, &table, in_document(document.analysis, &table, |wrangled| wrangled.column(column))?))
    };
    names_in(document.analysis, declaration).into_iter().filter_map(attribute).collect()
}

/// Where the dimension that is used at the offset gets its name: in an operand of its call, or in the cubes upstream.
pub(super) fn origins(
    document: Document,
    chunk: &Chunk,
    offset: usize,
    dimension: &Name,
    reach: usize,
) -> Vec<(Chunk, Span)> {
    let analysis = document.analysis;
    let statement = analysis.statement(chunk.id);
    let calls = || statement.exprs.iter().filter(|expr| matches!(expr.kind, ExprKind::Call(_)));
    let is_in_operand =
        |naming: &Span| calls().any(|call| call.span != *naming && call.span.covers(*naming) && call.span.end < offset);
    if let Some(naming) = namings(document, chunk, dimension).into_iter().filter(is_in_operand).max() {
        return vec![(chunk.clone(), naming)];
    }
    let mut pending = operands_at(&statement, &analysis.annotations(chunk.id).symbols, offset);
    pending.reverse();
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(cube) = pending.pop().filter(|_| found.len() < Location::MOST && seen.len() < reach) {
        let has_dimension = || match document.meaning(Namespace::Cube, &cube) {
            Meaning::Cube(dims) => dims.named(dimension).is_some(),
            _ => false,
        };
        let Some(chunk) = document.defining(Namespace::Cube, &cube).filter(|it| seen.insert(it.id) && has_dimension())
        else {
            continue;
        };
        let uses = analysis.checked(chunk.id).uses.clone();
        let inferred = || (head(&chunk) == Head::Cube).then(|| own_name_span(&chunk)).flatten();
        match namings(document, &chunk, dimension).into_iter().max().or_else(inferred) {
            Some(span) => found.push((chunk, span)),
            None => pending.extend(uses.into_iter().rev().filter(|used| used.0 == Namespace::Cube).map(|used| used.1)),
        }
    }
    found
}

fn own_name_span(chunk: &Chunk) -> Option<Span> {
    exl_syntax::scan::outline(&chunk.text).defines.map(|own| own.span)
}

/// The places in a statement that give a dimension this name.
fn namings(document: Document, chunk: &Chunk, dimension: &Name) -> Vec<Span> {
    let annotations = document.analysis.annotations(chunk.id);
    let defines =
        |symbol: &Symbol| matches!(symbol, Symbol::Dimension { name, is_definition: true, .. } if name == dimension);
    let written = annotations.symbols.iter().filter(|(_, symbol)| defines(symbol)).map(|(span, _)| *span);
    let implied = annotations.implied_names.iter().filter(|(_, name)| name == dimension).map(|(span, _)| *span);
    written.chain(implied).collect()
}
