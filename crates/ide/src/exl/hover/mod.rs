//! What the name, operator or keyword at the cursor means.

mod definitions;

use exl_analysis::Chunk;
use exl_analysis::annotations::Symbol;
use exl_compile::Target;
use exl_model::diagnostic::{Namespace, Span};
use exl_model::operator::Operator;
use exl_model::report::abridged;
use exl_model::schema::{DimType, Dimension, Member};
use exl_model::{Name, names};
use exl_syntax::ast::{Expr, ExprKind};
use exl_syntax::lexer::{self, Kind};
use exl_syntax::options::OPTIONS;

use super::Document;
use super::columns::{column, column_at};
use super::definition::origins;
use super::describe::{operator_documentation, own_name};
use super::keywords::{explanation, type_explanation};
use super::members::members;
use super::names::{name_at, operands_at};
use crate::markdown::{self, code, fenced};
use crate::types::Hover;
use crate::{lake, ranges};

const MEMBERS_SHOWN: usize = 8;
const ORIGIN_REACH: usize = 300;

pub(super) fn hover(document: Document, offset: usize, target: Target) -> Option<Hover> {
    let (chunk, offset) = document.chunk_at(offset)?;
    let (span, sections) = match name_at(document.analysis, &chunk, offset) {
        Some((span, symbol)) => (span, of_name(document, &chunk, span, symbol, target)?),
        None => of_column(document, &chunk, offset).or_else(|| of_token(document, &chunk, offset))?,
    };
    Some(Hover { span: span.shifted(chunk.start), markdown: markdown::sections(sections) })
}

fn of_name(document: Document, chunk: &Chunk, span: Span, symbol: Symbol, target: Target) -> Option<Vec<String>> {
    Some(match symbol {
        Symbol::Named(Namespace::Function, name) if let Some(callee) = document.callee(&name) => callee.hover(),
        Symbol::Named(namespace, name) => {
            let defined =
                document.defining(namespace, &name).map(|chunk| definitions::describe(document, &chunk, target));
            let lake = lake::of(document.analysis, document.project).filter(|_| namespace == Namespace::Cube);
            let indicator = lake.map(|lake| lake::describe(&lake, &name));
            Some(Vec::from_iter(defined.into_iter().chain(indicator).flatten())).filter(|all| !all.is_empty())?
        }
        Symbol::Builtin(operator) => of_operator(document, chunk, span, operator),
        Symbol::Dimension { name, ty, is_definition } => {
            of_dimension(document, chunk, span, Dimension::new(name, ty?), is_definition)
        }
        Symbol::Local(name) => {
            vec![fenced("exl", &names::written(&name)), format!("An argument of {}.", code(own_name(chunk)?))]
        }
        Symbol::Type(name) if name.eq_ignore_ascii_case("number") => vec![fenced("exl", &name), type_explanation(None)],
        Symbol::Type(name) => vec![fenced("exl", &name), type_explanation(Some(DimType::from_name(&name)?))],
        Symbol::Option(name) => {
            let option = OPTIONS.iter().find(|option| option.name == name)?;
            vec![fenced("exl", &format!("{name} = {}", option.example)), option.documentation.into()]
        }
        Symbol::Path(_) => definitions::files(document, chunk)?,
    })
}

fn of_operator(document: Document, chunk: &Chunk, name: Span, operator: &Operator) -> Vec<String> {
    let is_its_call = |expr: &Expr| matches!(&expr.kind, ExprKind::Call(call) if call.function.span == name);
    vec![fenced("exl", &operator.signature()), operator_documentation(operator), result(document, chunk, is_its_call)]
}

/// The dimensions of the innermost expression that passes the test, and why it is materialized if it is.
fn result(document: Document, chunk: &Chunk, test: impl Fn(&Expr) -> bool) -> String {
    let statement = document.analysis.statement(chunk.id);
    let Some(span) = statement.exprs.iter().find(|expr| test(expr)).map(|expr| expr.span) else { return String::new() };
    let annotations = document.analysis.annotations(chunk.id);
    let Some((_, dims)) = annotations.cubes.iter().find(|(cube, _)| *cube == span) else { return String::new() };
    let parts = document.composed(&[chunk.id], |composed| composed.parts(chunk));
    let part = parts.iter().find(|part| part.span == span);
    let stored = part.map(|part| markdown::text(&format!("Materialized: {}.", part.reason)));
    let gives = if dims.is_empty() { "one number".to_owned() } else { code(&dims.to_string()) };
    format!("Here it gives {gives}. {}", stored.unwrap_or_default()).trim_end().to_owned()
}

fn of_dimension(document: Document, chunk: &Chunk, span: Span, dimension: Dimension, is_new: bool) -> Vec<String> {
    let analysis = document.analysis;
    let (cubes, named_in) = if is_new {
        (own_name(chunk).cloned().into_iter().collect(), Vec::new())
    } else {
        let cubes = operands_at(&analysis.statement(chunk.id), &analysis.annotations(chunk.id).symbols, span.start);
        (cubes, origins(document, chunk, span.start, &dimension.name, ORIGIN_REACH))
    };
    let named_in: Vec<&Name> = named_in.iter().filter_map(|(origin, _)| own_name(origin)).take(3).collect();
    let origin = match names::listed(named_in.iter().map(|name| code(name)), "and") {
        listed if listed.is_empty() => "A dimension.".to_owned(),
        listed => format!("A dimension from {listed}."),
    };
    let members = sampled(&members(document, &cubes, &dimension)).map(|members| format!("In the sample: {members}"));
    vec![fenced("exl", &dimension.to_string()), origin, members.unwrap_or_default()]
}

/// The first of some sorted members, or their range.
fn sampled(members: &[Member]) -> Option<String> {
    let shown = |member: &Member| code(&abridged(&member.to_string(), 30));
    Some(match members {
        [] => return None,
        [first @ (Member::Period(_) | Member::Int(_)), _, .., last] => format!("{} to {}", shown(first), shown(last)),
        _ => {
            let listed: Vec<String> = members.iter().take(MEMBERS_SHOWN).map(shown).collect();
            format!("{}{}", listed.join(", "), if members.len() > MEMBERS_SHOWN { ", …" } else { "" })
        }
    })
}

fn of_column(document: Document, chunk: &Chunk, offset: usize) -> Option<(Span, Vec<String>)> {
    let (span, name) = column_at(document, chunk, offset)?;
    let column = column(document, chunk, &name)?;
    let cells: Vec<Member> = column.cells.iter().map(|cell| Member::Text(cell.into())).collect();
    let cells = sampled(&cells).map(|cells| format!("In the sample: {cells}"));
    Some((span, vec![format!("The column {}.", code(&column.heading)), cells.unwrap_or_default()]))
}

fn of_token(document: Document, chunk: &Chunk, offset: usize) -> Option<(Span, Vec<String>)> {
    let token = ranges::token_at(lexer::tokens(&chunk.text), offset)?;
    let explained = explanation(token.text).filter(|_| token.kind != Kind::Name || has_fixed_meaning(chunk, &token))?;
    let is_its_expression = |expr: &Expr| {
        let is_own = matches!(expr.kind, ExprKind::Arithmetic(..) | ExprKind::Negate(_) | ExprKind::If { .. });
        is_own && expr.span.covers(token.span())
    };
    let gives_cube = token.kind == Kind::Symbol || matches!(token.text, "if" | "then" | "else");
    let result = if gives_cube { result(document, chunk, is_its_expression) } else { String::new() };
    if token.kind == Kind::Symbol && result.is_empty() {
        return None;
    }
    Some((token.span(), vec![fenced("exl", token.text), explained.into(), result]))
}

/// Such a word is not reserved, so it may also name a column or a measure.
fn has_fixed_meaning(chunk: &Chunk, word: &lexer::Token) -> bool {
    let (before, after) = (chunk.text[..word.start].trim_end(), chunk.text[word.end()..].trim_start());
    match word.text {
        "values" | "table" => after.starts_with(['(', '"']),
        "columns" => before.ends_with('='),
        _ => before.ends_with(',') && after.starts_with('='),
    }
}
