//! The first rows of one cube or check, with nothing written.

use exl_kernel::{Listing, Verdict};
use exl_mappings::Graph;
use exl_model::Name;
use exl_model::program::Program;
use exl_model::report::{Cell, Preview, PreviewColumn};
use exl_model::schema::Member;
use serde::Deserialize;

use crate::evaluation::Evaluation;
use crate::run::result_nodes;
use crate::{Error, Monitor, Result};

pub fn program_from_json<'a, P: Deserialize<'a>>(text: &'a str) -> Result<P> {
    let mut json = serde_json::Deserializer::from_str(text);
    // A condition may nest deeper than the default allows, and the analysis has limited it already.
    json.disable_recursion_limit();
    P::deserialize(&mut json).map_err(|error| Error::new(format!("the input is not a checked program: {error}")))
}

/// Computes the program's first result, or else its first assertion, or else its first test.
pub fn preview(program: &Program, limit: usize) -> Result<Preview> {
    let graph = Graph::new(program);
    let monitor = Monitor::default();
    if let Some(&node) = result_nodes(&graph)?.first() {
        let name = &program.results[0];
        let mut evaluation = Evaluation::new(&graph, &[node], None, &monitor);
        let listing = Listing::new(evaluation.take(node)?)?;
        let report = evaluation.reports().into_iter().find(|report| report.name == *name);
        let notes = report.map(|report| report.losses.sentences()).unwrap_or_default();
        Ok(Preview { notes, ..sample(name, &listing, limit) })
    } else if let Some(assertion) = program.assertions.first() {
        let verdict = Evaluation::new(&graph, &graph.assertions[0], None, &monitor).check(0)?;
        Ok(offenders(&assertion.name, &verdict, limit))
    } else if let Some(test) = program.tests.first() {
        let verdict = Evaluation::new(&graph, &graph.tests[0], None, &monitor).compare(0)?;
        Ok(offenders(&test.name, &verdict, limit))
    } else if let Some(table) = program.tables.last() {
        Ok(exl_kernel::wrangle::Tables::new(&program.tables, monitor.farm.functions()).preview(&table.name, limit)?)
    } else {
        Err(Error::new("there is nothing to preview"))
    }
}

fn offenders(name: &Name, verdict: &Verdict, limit: usize) -> Preview {
    Preview { passed: Some(verdict.passed), notes: vec![verdict.summary()], ..sample(name, &verdict.offenders, limit) }
}

/// The first `limit` rows.
pub fn sample(name: &Name, listing: &Listing, limit: usize) -> Preview {
    let column = |name: &str, ty: &str| PreviewColumn { name: name.to_owned(), ty: ty.to_owned() };
    let keys = listing.dims().iter().map(|dimension| column(&dimension.name, dimension.ty.name()));
    let row = |row: usize| {
        let key = listing.key(row).into_iter().map(|member| match member {
            Member::Int(number) => Cell::Int(number),
            Member::Text(_) | Member::Period(_) => Cell::Text(member.to_string()),
        });
        key.chain(listing.values(row).map(|value| value.map_or(Cell::Null, Cell::Number))).collect()
    };
    Preview {
        name: name.clone(),
        columns: keys.chain(listing.headings().map(|heading| column(heading, "number"))).collect(),
        rows: (0..listing.len().min(limit)).map(row).collect(),
        total: Some(listing.len() as u64),
        ..Preview::default()
    }
}
