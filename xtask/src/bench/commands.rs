//! Each command that reads programs, at a usual size and at ten times that. No peer does the same job.

use anyhow::Result;

use super::programs::{CUBES, Program, QUERIES, RECORDS};
use super::{Bench, Case};

const STATEMENTS: usize = 1000;

/// Ten times the work may take this many times as long, since less of it fits in the processor's caches.
pub const MOST_GROWTH: f64 = 15.0;

const CUBE_COMMANDS: &[&str] = &[
    "check",
    "fmt",
    "explain",
    "compile --target postgres",
    "compile --target r",
    "compile --target matlab",
    "compile --target vtl",
    "compile --target kettle",
    "run",
    "test",
    "history",
    "plan",
];

const RECORD_COMMANDS: &[&str] = &["check", "fmt", "compile --target duckdb", "wrangle main.wrangle"];

const QUERY_COMMANDS: &[&str] = &["check", "fmt", "compile --target postgres", "atlas main.atlas"];

pub fn run(bench: &mut Bench) {
    for (program, commands) in [(CUBES, CUBE_COMMANDS), (RECORDS, RECORD_COMMANDS), (QUERIES, QUERY_COMMANDS)] {
        bench.case(&format!("commands/{}", program.language), |case| {
            let size = case.scaled(STATEMENTS);
            let usual = time_all(case, &program, size, commands)?;
            let large = time_all(case, &program, size * 10, commands)?;
            for ((command, usual), large) in commands.iter().zip(usual).zip(large) {
                let value = format!("{usual:.0} ms for {size} statements, {large:.0} ms for ten times that");
                case.figure(&format!("`exl {command}`"), value, "linear", Some(large <= usual * MOST_GROWTH));
            }
            Ok(())
        });
    }
}

/// In milliseconds.
fn time_all(case: &Case, program: &Program, statements: usize, commands: &[&str]) -> Result<Vec<f64>> {
    (program.write)(case, statements)?;
    let time = |command: &&str| case.time(&case.exl(&Vec::from_iter(command.split(' '))).stdout("printed.txt"));
    commands.iter().map(|command| Ok(time(command)?.wall_seconds * 1e3)).collect()
}
