//! What a run records about itself.

use std::io::{self, BufWriter, Write};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use exl_model::program::Program;
use exl_model::report::{AssertionReport, CubeReport, Tally};
use serde::Serialize;

use crate::{Checked, Outcome};

pub const FILE_NAME: &str = "run.json";

#[derive(Serialize)]
struct Record<'a> {
    version: u32,
    exl: &'static str,
    parameters: serde_json::Map<String, serde_json::Value>,
    programs: Vec<String>,
    read: Vec<String>,
    written: Vec<String>,
    cubes: &'a [CubeReport],
    assertions: Vec<AssertionReport>,
}

/// Writes `run.json`. Inputs are named from the project's folder, and outputs from `out`.
pub fn write(program: &Program, read: &[PathBuf], out: &Path, outcome: &Outcome, file: impl Write) -> io::Result<()> {
    let from = |base: &Path, path: &Path| {
        path.strip_prefix(base).unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
    };
    let checks = outcome.assertions.iter().filter_map(|checked| checked.path.as_ref());
    let written = outcome.results.iter().map(|result| &result.path).chain(checks);
    let mut record = Record {
        version: 1,
        exl: env!("CARGO_PKG_VERSION"),
        parameters: program.parameters.iter().map(|(name, value)| (name.to_string(), value.as_str().into())).collect(),
        programs: program.files.iter().map(|path| from(&program.root, path)).collect(),
        read: read.iter().map(|path| from(&program.root, path)).collect(),
        written: written.map(|path| from(out, path)).collect(),
        cubes: &outcome.cubes,
        assertions: assertion_reports(program, &outcome.assertions),
    };
    // The results of one workbook share a path.
    record.written.dedup();
    let mut file = BufWriter::new(file);
    serde_json::to_writer_pretty(&mut file, &record)?;
    writeln!(file)?;
    file.flush()
}

pub fn assertion_reports(program: &Program, checked: &[Checked]) -> Vec<AssertionReport> {
    let report = |Checked { position, verdict, .. }: &Checked| AssertionReport {
        name: program.assertions[*position].name.clone(),
        passed: verdict.passed,
        checked: verdict.checked as u64,
        offenders: (!verdict.offenders.is_empty())
            .then(|| Tally { count: verdict.offenders.len() as u64, first: verdict.offenders.describe(0) }),
    };
    checked.iter().map(report).collect()
}
