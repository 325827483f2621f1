//! The reference pages cover all that the code knows.

use std::fs;
use std::path::Path;

use exl_model::diagnostic::Code;
use exl_model::operator::{OPERATORS, Operator};

use super::REPOSITORY;
use crate::sandbox::Sandbox;

const HEADING: &str = "| Operator | Meaning | Example | Result |";

/// The page gives each operator's example. The rest of its row comes from the table of operators and from a run.
#[test]
fn each_operator_has_a_current_row() {
    let path = Path::new(REPOSITORY).join("docs/language.md");
    let page = fs::read_to_string(&path).unwrap();
    let tables = page.split(HEADING).skip(1).map(|rest| rest.lines().skip(2).take_while(|line| line.starts_with('|')));
    let rows: Vec<(&str, &Operator, &str)> = tables.flatten().map(operator_and_example).collect();
    for operator in &OPERATORS {
        assert!(rows.iter().any(|row| row.1 == operator), "docs/language.md has no row for `{}`", operator.name);
    }

    let cubes = page.split("```exl file=cubes.exl").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let examples: String =
        rows.iter().map(|(_, operator, example)| format!("E_{} := {example}\n", operator.name)).collect();
    let sandbox = Sandbox::new(&[("cubes.exl", cubes), ("examples.exl", &examples)]);
    sandbox.succeeds(&["run"]);
    let mut current = page.clone();
    for (row, operator, example) in rows {
        let result = tuples(&sandbox.read(&format!("out/E_{}.csv", operator.name)));
        let fresh = format!("| `{}` | {} | `{example}` | {result} |", operator.signature(), operator.documentation);
        current = current.replace(row, &fresh);
    }
    if std::env::var_os("EXL_UPDATE").is_some() {
        return fs::write(path, current).unwrap();
    }
    assert!(page == current, "docs/language.md is out of date: run this test with EXL_UPDATE=1");
}

fn operator_and_example(row: &str) -> (&str, &'static Operator, &str) {
    let cells: Vec<&str> = row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
    let (name, example) = (cells[1].split('(').next().unwrap(), cells[3]);
    assert!(example.contains(&format!("{name}(")), "the example of `{name}` does not call it");
    (row, exl_model::operator::find(name).unwrap(), example)
}

/// A result on one line.
fn tuples(csv: &str) -> String {
    let tuple = |line: &str| match line.rsplit_once(',') {
        Some((key, value)) => format!("{}: {}", key.replace(',', " "), rounded(value)),
        None => rounded(line).to_string(),
    };
    csv.lines().skip(1).map(tuple).collect::<Vec<_>>().join(", ")
}

fn rounded(value: &str) -> f64 {
    // Adding zero takes the sign off a negative zero.
    (value.parse::<f64>().unwrap() * 1000.0).round() / 1000.0 + 0.0
}

/// The examples themselves are run with those of every other page.
#[test]
fn each_diagnostic_code_has_an_example_and_a_fix() {
    let page = fs::read_to_string(Path::new(REPOSITORY).join("docs/diagnostics.md")).unwrap();
    // The refusal of an unknown code lists them all.
    let refusal = serde_json::from_str::<Code>("\"?\"").unwrap_err().to_string();
    let codes: Vec<&str> = refusal.split('`').skip(3).step_by(2).collect();
    assert!(codes.contains(&Code::Syntax.name()));
    for code in codes {
        let section = page.split("\n## ").find(|section| section.starts_with(&format!("`{code}`")));
        let section = section.unwrap_or_else(|| panic!("docs/diagnostics.md has no section on `{code}`"));
        let shows_code: Vec<bool> =
            section.split("```console").skip(1).map(|run| run.contains(&format!("[{code}]"))).collect();
        assert_eq!(shows_code, [true, false], "`{code}` needs a run that shows it, then one that does not");
    }
}
