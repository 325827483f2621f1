//! Each command that reads programs, at a usual size and at ten times that. No peer does the same job.

use std::fmt::Write;

use anyhow::Result;

use super::{Bench, Case};

const STATEMENTS: usize = 1000;

/// Ten times the work may take this many times as long, since less of it fits in the processor's caches.
const MOST_GROWTH: f64 = 15.0;

const CUBE_COMMANDS: &[&str] = &[
    "check",
    "fmt",
    "explain",
    "compile --target postgres",
    "compile --target r",
    "compile --target matlab",
    "run",
    "test",
];

const RECORD_COMMANDS: &[&str] = &["check", "fmt", "compile --target duckdb", "wrangle main.wrangle"];

type Program = fn(&Case, usize) -> Result<()>;

pub fn run(bench: &mut Bench) {
    let languages: [(&str, Program, &[&str]); 2] =
        [("exl", cubes, CUBE_COMMANDS), ("wrangle", records, RECORD_COMMANDS)];
    for (language, write, commands) in languages {
        bench.case(&format!("commands/{language}"), |case| {
            commands.iter().try_for_each(|command| growth(case, write, command))
        });
    }
}

fn growth(case: &mut Case, write: Program, command: &str) -> Result<()> {
    let size = case.scaled(STATEMENTS);
    let seconds = |statements| -> Result<f64> {
        write(case, statements)?;
        Ok(case.time(&case.exl(&command.split(' ').collect::<Vec<_>>()).stdout("printed.txt"))?.wall_seconds)
    };
    let (usual, large) = (seconds(size)?, seconds(size * 10)?);
    let value = format!("{:.0} ms for {size} statements, {:.0} ms for ten times that", usual * 1e3, large * 1e3);
    case.figure(&format!("`exl {command}`"), value, "linear", Some(large <= usual * MOST_GROWTH));
    Ok(())
}

/// A chain in which every third cube is used twice, over four years of two series.
fn cubes(case: &Case, statements: usize) -> Result<()> {
    let mut data = String::from("geo,month,v\n");
    for row in 0..96 {
        writeln!(data, "G{},{}-{:02},{}", row / 48, 2020 + row / 12 % 4, row % 12 + 1, 100 + row)?;
    }
    let mut program = String::from("cube S0(geo: text, month: month) -> v from \"data.csv\"\n");
    for number in 1..=statements {
        let last = format!("S{}", number - 1);
        match number % 3 {
            0 => writeln!(program, "S{number} := {last} * 100 / sum({last}, group by month)")?,
            1 => writeln!(program, "S{number} := if S0 > 120 then {last} else S0 + {number}")?,
            _ => writeln!(program, "S{number} := round(sqrt({last}) + S0, 2)")?,
        }
    }
    writeln!(program, "test whole: count(S{statements}) = count(S0)")?;
    case.write("data.csv", data)?;
    case.write("main.exl", program)
}

/// Attributes that each use the one before.
fn records(case: &Case, statements: usize) -> Result<()> {
    let mut program = String::from("from \"data.jsonl\"\n\"a0\" << t\"id\"\n");
    for number in 1..=statements {
        let last = format!("t\"a{}\"", number - 1);
        match number % 2 {
            0 => writeln!(program, "\"a{number}\" << {last} + {number}")?,
            _ => writeln!(program, "\"a{number}\" << (t\"parts\" iterate t\"n\" * {number}) -> sum")?,
        }
    }
    case.write("data.jsonl", "{\"id\": 1, \"parts\": [{\"n\": 2}, {\"n\": 3}]}\n".repeat(10))?;
    case.write("main.wrangle", program)
}
