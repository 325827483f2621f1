//! What the last run says of a statement.

use exl_analysis::Chunk;
use exl_model::report::{AssertionReport, CubeReport, LastRun, counted, grouped};
use exl_syntax::scan::Head;
use rustc_hash::FxHashMap;

use super::describe::own_name;
use super::head;

/// The last run's reports, by name.
pub(super) struct Reports<'a> {
    last_run: &'a LastRun,
    cubes: FxHashMap<&'a str, &'a CubeReport>,
    assertions: FxHashMap<&'a str, &'a AssertionReport>,
}

pub(super) struct Outcome {
    /// What is worth showing beside the statement.
    pub phrases: Vec<String>,
    /// All of it, as plain text.
    pub sentence: String,
}

impl<'a> Reports<'a> {
    pub fn of(last_run: &'a LastRun) -> Reports<'a> {
        Reports {
            last_run,
            cubes: last_run.cubes.iter().map(|report| (report.name.as_str(), report)).collect(),
            assertions: last_run.assertions.iter().map(|report| (report.name.as_str(), report)).collect(),
        }
    }

    pub fn outcome(&self, chunk: &Chunk) -> Option<Outcome> {
        let name = own_name(chunk)?.as_str();
        let step = self.last_run.step(name);
        let failure = step.and_then(|step| step.failure.as_ref());
        let (mut phrases, mut clauses) = match head(chunk) {
            Head::Assertion => self.assertions.get(name).map(|report| of_assertion(report)),
            // The counts are those of an earlier run.
            Head::Assignment | Head::Cube if failure.is_some() => None,
            Head::Assignment | Head::Cube => self.cubes.get(name).map(|report| of_cube(report)),
            Head::Mapping => None,
            _ => return None,
        }
        .unwrap_or_default();
        if let Some(step) = step {
            phrases.push(step.summary());
            clauses.push(failure.map_or_else(|| step.summary(), |cause| format!("{}: {cause}", step.summary())));
        }
        (!clauses.is_empty()).then(|| Outcome { phrases, sentence: format!("Last run: {}.", clauses.join("; ")) })
    }
}

fn of_cube(report: &CubeReport) -> (Vec<String>, Vec<String>) {
    (report.losses.phrases(), [counted(report.rows, "row")].into_iter().chain(report.losses.sentences()).collect())
}

fn of_assertion(report: &AssertionReport) -> (Vec<String>, Vec<String>) {
    let verdict = match &report.offenders {
        _ if report.passed => format!("passed at {}", counted(report.checked, "key")),
        Some(offenders) => format!("failed at {} of {}", grouped(offenders.count), counted(report.checked, "key")),
        None => "failed, with no key to check".into(),
    };
    let first = report.offenders.as_ref().filter(|offenders| !offenders.first.is_empty());
    let clause = first.map_or_else(|| verdict.clone(), |offenders| format!("{verdict}, first {}", offenders.first));
    (vec![verdict], vec![clause])
}
