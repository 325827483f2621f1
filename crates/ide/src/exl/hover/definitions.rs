//! The hover of a name that a statement or a wrangle file defines.

use exl_analysis::facts::Facts;
use exl_analysis::meaning::Meaning;
use exl_analysis::{Chunk, Product, Role};
use exl_compile::Target;
use exl_model::names::{self, written};
use exl_model::program::{Cube, Definition};
use exl_model::report::abridged;
use exl_model::report::counted;
use exl_model::schema::Dimension;
use exl_model::source::Input;
use exl_syntax::scan::{self, Head};

use super::sampled;
use crate::exl::describe::{detail, documentation, own_name};
use crate::exl::last_run::Reports;
use crate::exl::members::members;
use crate::exl::{Composed, Document, head};
use crate::markdown::{self, code, fenced};
use crate::wrangle;

const TGD_CHARACTERS: usize = 1500;
const CODE_CHARACTERS: usize = 4000;
/// The number of operators and operands past which a statement is very long.
const LONG: usize = 1000;
const LINE_WIDTH: usize = 80;
const ITEMS_SHOWN: usize = 12;
const COLUMNS_SHOWN: usize = 40;

pub(super) fn describe(document: Document, chunk: &Chunk, target: Target) -> Vec<String> {
    let Some((namespace, name)) = &chunk.name else { return Vec::new() };
    let meaning = document.meaning(*namespace, name);
    if chunk.role == Role::Wrangle {
        let Meaning::Table(record) = meaning else { return Vec::new() };
        return vec![wrangle::typed(name, &record), format!("The records of {}.", code(&format!("{name}.wrangle")))];
    }
    let mut sections =
        vec![fenced("exl", &heading(document, chunk, &meaning)), documentation(document.analysis, chunk)];
    sections.extend(data(document, chunk));
    let outcome = Reports::of(&document.analysis.last_run(document.project)).outcome(chunk);
    sections.extend(outcome.map(|outcome| markdown::text(&outcome.sentence)));
    match (head(chunk), &meaning) {
        (Head::Assignment | Head::Cube, Meaning::Unknown) => {
            sections.push("Its dimensions are not known until it, and all that it reads, can be checked.".into());
        }
        (Head::Assignment | Head::Cube, _) => {
            sections.extend(document.composed(&[chunk.id], |composed| computation(document, composed, chunk, target)));
        }
        (Head::Param, Meaning::Parameter(parameter)) => {
            let verb = if parameter.is_set { "can change" } else { "must set" };
            sections.push(format!("A run {verb} it with {}.", code(&format!("--set {name}=…"))));
        }
        _ => {}
    }
    sections
}

/// A cube's schema, or the text of another statement.
fn heading(document: Document, chunk: &Chunk, meaning: &Meaning) -> String {
    let name = written(own_name(chunk).map_or("", |name| name));
    let checked = document.analysis.checked(chunk.id);
    match (head(chunk), meaning, &checked.product) {
        (Head::Cube, Meaning::Cube(dims), Some(Product::Source(source))) if let Some(structure) = &source.structure => {
            format!("cube {name}{dims} -> {}", written(&structure.measure.name))
        }
        (Head::Assignment, Meaning::Constant(number), _) => format!("{name} := {number}"),
        (Head::Assignment, ..) => format!("{name}{}", detail(meaning).unwrap_or_default()),
        (Head::Cube, ..) => format!("cube {name}{}", detail(meaning).unwrap_or_default()),
        (Head::Mapping, ..) => format!("mapping {name}{}", detail(meaning).unwrap_or_default()),
        _ => abridged(&chunk.text[scan::outline(&chunk.text).span.range()], TGD_CHARACTERS),
    }
}

/// Where a source is read from, and what its sample holds.
fn data(document: Document, chunk: &Chunk) -> Option<String> {
    let checked = document.analysis.checked(chunk.id);
    let (Product::Source(source) | Product::Mapping(source)) = checked.product.as_ref()? else { return None };
    let input = |input: &Input| match input {
        Input::File { path, .. } => code(path),
        Input::Wrangled(table) => code(&format!("{table}.wrangle")),
        Input::Values(rows) => format!("{} in the program", counted(rows.len() as u64, "row")),
        Input::Database(table) => format!("the PostgreSQL table {}", code(table)),
    };
    let origin = format!("From {}.", names::listed(source.inputs.iter().take(ITEMS_SHOWN).map(input), "and"));
    let (name, structure) = (own_name(chunk)?, source.structure.as_ref()?);
    let dims =
        structure.measure.ty.map_or_else(|| structure.dims().to_vec(), |ty| vec![Dimension::new(name.clone(), ty)]);
    let lines = dims.iter().take(ITEMS_SHOWN).filter_map(|dimension| {
        let members = sampled(&members(document, std::slice::from_ref(name), dimension))?;
        Some(format!("\n- {}: {members}", code(&dimension.name)))
    });
    let lines: String = lines.collect();
    Some(if lines.is_empty() { origin } else { format!("{origin} In the sample:\n{lines}") })
}

/// The hover of a path.
pub(super) fn files(document: Document, chunk: &Chunk) -> Option<Vec<String>> {
    let facts = document.analysis.facts(chunk.id)?;
    let Facts::Inspection(_, inspection) = &*facts else { return None };
    let root = document.analysis.root(document.project);
    let files = inspection.files.iter().map(|file| file.strip_prefix(&root).unwrap_or(file).display().to_string());
    let columns = inspection.columns.iter().cloned();
    (!inspection.files.is_empty())
        .then(|| vec![list("file", files, ITEMS_SHOWN), list("column", columns, COLUMNS_SHOWN)])
}

fn list(noun: &str, items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let count = items.len();
    let shown: Vec<String> =
        items.take(most).map(|item| code(&item)).chain((count > most).then(|| "…".into())).collect();
    if count == 0 { String::new() } else { format!("{}: {}", counted(count as u64, noun), shown.join(", ")) }
}

/// The tgd, what is materialized and why, and the code.
fn computation(document: Document, composed: &Composed, chunk: &Chunk, target: Target) -> Vec<String> {
    let Some(name) = own_name(chunk).filter(|_| composed.lists(chunk)) else { return Vec::new() };
    let tgd = composed.tgd(name).map(|tgd| fenced("text", &wrapped(&abridged(&tgd, TGD_CHARACTERS))));
    let placement = composed.placement(chunk).map(|placement| placement.sentence(|name| format!("`{name}`")));
    let placement = placement.map(|sentence| markdown::text(&format!("{sentence}.")));
    let parts = composed.parts(chunk).into_iter().take(ITEMS_SHOWN).map(|part| {
        format!("- {} is materialized: {}.\n", code(&part.label), markdown::text(&part.reason.to_string()))
    });
    let parts = parts.collect::<String>().trim_end().to_owned();
    let text = brief_code(composed, name, target);
    // The cube's documentation is already shown above.
    let own_comment = document.analysis.statement(chunk.id).documentation.as_deref().map(|words| target.comment(words));
    let text = text.replacen(&own_comment.unwrap_or_default(), "", 1);
    let text = fenced(target.language(), &abridged(&text, CODE_CHARACTERS));
    vec![tgd.unwrap_or_default(), placement.unwrap_or_default(), parts, text]
}

/// A hover could show only a little of a very long statement's code, so none is generated for one.
fn brief_code(composed: &Composed, cube: &str, target: Target) -> String {
    let mut program = composed.program().clone();
    let is_long = |cube: &mut Cube| matches!(&cube.definition, Definition::Derived(expr) if expr.nodes.len() > LONG);
    for long in program.cubes.extract_if(.., is_long) {
        // What it shares with the other statements is still stored.
        if let Definition::Derived(expr) = &long.definition {
            program.results.extend(expr.cubes().cloned());
        }
    }
    if composed.operator_count(cube) > LONG || program.cubes.iter().all(|listed| listed.name != cube) {
        return target.comment("The code is too long for a hover. The statement's lens shows it.");
    }
    exl_compile::statements(&program, &[cube], target).remove(0).unwrap_or_else(|refusal| {
        target.comment(&format!("{refusal}.\nA run computes that step in the embedded engine."))
    })
}

/// A long tgd with its conclusion on a line of its own, and its premises filled into lines.
fn wrapped(tgd: &str) -> String {
    if tgd.chars().count() <= LINE_WIDTH {
        return tgd.to_owned();
    }
    let mut lines: Vec<String> = Vec::new();
    for premise in tgd.replacen(" → ", "\n  → ", 1).split(" ∧ ") {
        let width = premise.chars().take_while(|character| *character != '\n').count();
        match lines.last_mut() {
            Some(line) if line.chars().count() + width <= LINE_WIDTH => *line += &format!(" ∧ {premise}"),
            Some(_) => lines.push(format!("  ∧ {premise}")),
            None => lines.push(premise.to_owned()),
        }
    }
    lines.join("\n")
}
