//! Wrangle files as views on DuckDB and Spark, where their SQL is known to give the embedded engine's records.

use std::path::PathBuf;

use exl_compile::{Target, wrangle};
use exl_data::{DataFile, Progress};
use exl_model::Name;
use exl_model::wrangle::{Function, Kind, Op, SourceFormat, Table, TableSource, Type};

/// No cube can have this name, since one in a program ends at its line.
pub fn view_name(table: &str) -> Name {
    format!("{table}\nrecords").into()
}

/// The statements that make a view of each of these tables. `all` has each table after those that it reads.
pub fn statements(wanted: &[&Name], all: &[Table], target: Target) -> Option<Vec<String>> {
    let mut names = wanted.to_vec();
    let mut views = Vec::new();
    for table in all.iter().rev() {
        if names.contains(&&table.name) {
            names.extend(table.upstream());
            views.insert(0, is_portable(table).then(|| as_view(table))?);
        }
    }
    // No literal holds a line break.
    Some(wrangle::script(&views, target).ok()?.split_terminator(";\n").map(str::to_owned).collect())
}

fn as_view(table: &Table) -> Table {
    let mut view = Table { name: view_name(&table.name), ..table.clone() };
    if let TableSource::Tables(upstream) = &mut view.source {
        upstream.iter_mut().for_each(|name| *name = view_name(name));
    }
    view
}

/// An engine would bend a record to fit types from a sample, and has its own rules for case and for spelling numbers.
fn is_portable(table: &Table) -> bool {
    let is_same_everywhere = |op: &Op| match op {
        Op::Call(Function::Upper | Function::Lower, _) => false,
        Op::Call(Function::ToString | Function::Concat | Function::Join, operands) => {
            operands.iter().all(|operand| !holds(&table[*operand].ty, |kind| *kind == Kind::Double))
        }
        Op::Call(Function::Subtract, operands) => {
            operands.iter().all(|operand| !table[*operand].ty.element().is_some_and(|element| element.is_time()))
        }
        _ => true,
    };
    let is_vague = |ty: &Type| holds(ty, |kind| matches!(kind, Kind::Varied(_) | Kind::Unknown | Kind::Unseen));
    !table.record.has_partial_struct()
        && !may_have_doubtful_points(table)
        && table.nodes.iter().all(|node| is_same_everywhere(&node.op) && !is_vague(&node.ty))
}

/// In a file with semicolons `1.250` has two readings, which only the embedded engine notices.
fn may_have_doubtful_points(table: &Table) -> bool {
    let TableSource::Files(source, SourceFormat::Delimited) = &table.source else { return false };
    let trusts_point = |path: &PathBuf| {
        let file = DataFile { path: Some(path.clone()), name: path.display().to_string() };
        let opened = exl_data::open_table(&file, &source.options, &[], &Progress::default());
        opened.is_ok_and(|opened| matches!(opened.delimiter(), Some(b',' | b'\t')))
    };
    let mut fields = table.record.fields().into_iter().flat_map(|fields| &fields.named);
    fields.any(|field| field.ty.kind == Kind::Double) && !table.inputs.iter().all(trusts_point)
}

/// Whether a type, or that of its elements, is of some kind.
fn holds(ty: &Type, is_wanted: fn(&Kind) -> bool) -> bool {
    is_wanted(&ty.kind) || matches!(&ty.kind, Kind::Array(element) if holds(element, is_wanted))
}
