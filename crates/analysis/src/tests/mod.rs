mod edits;
mod fuzz;
mod limits;
mod mistakes;
mod queries;

use exl_model::diagnostic::Diagnostic;
use proptest::test_runner::{Config, RngSeed};

use crate::{Analysis, FileId};

/// What the cases under `cases/` refer to.
const SOURCES: &str = include_str!("cases/sources.txt");

/// The cases of a file, between which there is an empty line.
fn cases(file: &str) -> Vec<String> {
    file.replace("\r\n", "\n").split("\n\n").map(|case| case.trim().to_owned()).collect()
}

/// The program is `main.exl`, and comes after the sources.
fn with_sources(program: &str) -> (Analysis, FileId) {
    Analysis::from_fixture(&format!("{program}//- a.exl\n{SOURCES}"))
}

fn all_diagnostics(analysis: &Analysis, file: FileId) -> Vec<Diagnostic> {
    let files = analysis.files(analysis.project(file)).into_iter();
    files.flat_map(|file| analysis.diagnostics(file, usize::MAX)).collect()
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another search.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
