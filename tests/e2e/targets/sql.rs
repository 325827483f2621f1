//! The generated SQL, run on the bundled SQLite and compared with the embedded engine.

use std::collections::BTreeMap;

use exl_compile::sql::SQLITE;
use exl_model::period::{Frequency, Period};
use rusqlite::Connection;
use rusqlite::types::Value;

use super::{corpus, random, results};
use crate::sandbox::Sandbox;

fn compile(sandbox: &Sandbox, target: &str, selection: &[&str]) -> String {
    sandbox.succeeds(&[&["compile", "--target", target], selection].concat()).stdout
}

fn execute(script: &str) -> rusqlite::Result<Connection> {
    let database = Connection::open_in_memory()?;
    let mut statements = rusqlite::Batch::new(&database, script);
    while let Some(mut statement) = rusqlite::fallible_iterator::FallibleIterator::next(&mut statements)? {
        statement.raw_query().next()?;
    }
    Ok(database)
}

/// A table's rows, with each date spelt as the period that `like` has in its place.
fn table(database: &Connection, name: &str, like: &results::Cube) -> results::Cube {
    let example = like.keys().next().map_or("", String::as_str);
    let frequencies: Vec<Option<Frequency>> =
        example.split(',').map(|cell| Some(Period::parse(cell)?.frequency)).collect();
    let mut select = database.prepare(&format!("SELECT * FROM {}", SQLITE.table(name))).unwrap();
    let width = select.column_count() - 1;
    let rows = select.query_map([], |row| {
        let member = |column: usize| match row.get_unwrap(column) {
            Value::Integer(number) => number.to_string(),
            Value::Text(text) => match (Period::parse(&text), frequencies.get(column).copied().flatten()) {
                (Some(day), Some(frequency)) => day.roll_up(frequency).to_string(),
                _ if text.len() > 1 && text.starts_with(['=', '-']) => format!("'{text}"),
                _ if text.contains(['"', ';']) => format!("\"{}\"", text.replace('"', "\"\"")),
                _ => text,
            },
            other => panic!("{name} has the member {other:?}"),
        };
        let Value::Real(value) = row.get(width)? else { panic!("{name} has a value that is not a real") };
        Ok(((0..width).map(member).collect::<Vec<_>>().join(","), value))
    });
    let rows: Vec<(String, f64)> = rows.unwrap().map(Result::unwrap).collect();
    let cube: results::Cube = rows.iter().cloned().collect();
    assert_eq!(cube.len(), rows.len(), "{name} repeats a key");
    cube
}

#[track_caller]
fn assert_agrees(program: &str, selection: &[&str]) {
    let sandbox = Sandbox::new(&[("main.exl", program)]);
    sandbox.succeeds(&[&["run"], selection].concat());
    let expected = results::read(&sandbox, "out");
    let database = execute(&compile(&sandbox, "sqlite", selection)).unwrap();
    let found: BTreeMap<_, _> =
        expected.iter().map(|(name, like)| (name.clone(), table(&database, name, like))).collect();
    results::assert_same(program, &expected, &found);
}

#[test]
fn every_operator_agrees_with_the_embedded_engine() {
    assert_agrees(&corpus::operators(), &["--all"]);
}

#[test]
fn the_corpus_uses_every_function() {
    let program = corpus::operators() + &corpus::decompositions();
    let names = exl_model::operator::OPERATORS.iter().map(|operator| operator.name);
    let missing: Vec<_> = names.filter(|name| !program.contains(&format!("{name}("))).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn random_programs_agree_with_the_embedded_engine() {
    let programs: String = (0..25).map(|seed| random::program(seed, &format!("P{seed}"), 12)).collect();
    assert_agrees(&programs, &[]);
}

#[test]
fn awkward_names_and_texts_stay_what_they_are() {
    assert_agrees(&corpus::awkward_names(), &["--all"]);
}

#[test]
fn long_statements_are_split() {
    assert_agrees(&corpus::long_statements(600), &[]);
}

#[test]
fn a_long_chain_is_split() {
    let chain: String = (1..2000).map(|at| format!("C{at} := C{} + {at}\n", at - 1)).collect();
    assert_agrees(&format!("cube C0(k: int) -> v from values ((1, 1))\n{chain}"), &[]);
}

#[test]
fn a_script_stops_where_a_run_would() {
    let sources = r#"
        cube A(k: text, d: day) -> v from values (("north", "2020-01-01", 1), ("south", "2020-01-02", 2))
        cube B(k: text) -> v from values (("north", 1))
        mapping zone(k: text) -> text from values (("north", "n"))
    "#;
    for (statements, message) in [
        ("C := strict(A / B)", "strict in C loses a key at k = south, d = 2020-01-02"),
        ("C := sum(A, group by zone(k))", "the mapping zone has no value at k = south"),
        ("C := filter(A, zone(k) = \"n\")", "the mapping zone has no value at k = south"),
        ("C := A * 2 assert same: A = B", "the assertion same fails at k = south"),
        ("C := A * 2 assert some: filter(A, A > 5) > 0", "the assertion some has no key"),
    ] {
        let sandbox = Sandbox::new(&[("main.exl", &format!("{sources}{statements}"))]);
        let error = execute(&compile(&sandbox, "sqlite", &[])).unwrap_err().to_string();
        assert!(error.contains(message), "{statements}: {error}");
    }
    let sandbox = Sandbox::new(&[("main.exl", &format!("{sources}C := A * 2 warn same: A = B"))]);
    execute(&compile(&sandbox, "sqlite", &[])).unwrap();
}

#[test]
fn a_step_that_sql_cannot_express_is_named() {
    let program = "cube X(q: quarter) -> v from values ((\"2020-Q1\", 1))\nY := X * 2\nTREND := stl_T(Y)";
    let sandbox = Sandbox::new(&[("main.exl", program)]);
    let outcome = sandbox.fails(&["compile", "--target", "duckdb"]);
    assert!(outcome.stderr.contains("TREND uses stl_T, which duckdb cannot express"), "{}", outcome.stderr);
    sandbox.succeeds(&["compile", "--target", "duckdb", "--cube", "Y", "--out", "sql"]);
    assert!(sandbox.read("sql/program.sql").contains("CREATE TABLE Y AS"));
}

#[test]
fn a_script_can_hold_the_rows_of_its_sources() {
    let program = r#"
        cube X(k: text, m: month) -> v from "x.csv" combine sum
        mapping zone(k: text) -> text = "zone" from "zones.csv"
        Y := sum(X, group by zone(k), m)
    "#;
    let rows = "k;m;v\nit's;Jan 2020;1,5\nit's;Jan 2020;1\nb;Jan 2020;2\n";
    let sandbox = Sandbox::new(&[("main.exl", program), ("x.csv", rows), ("zones.csv", "k,zone\nit's,n\nb,n\n")]);
    sandbox.succeeds(&["compile", "--target", "sqlite", "--out", "sql", "--with-inputs"]);
    let expected = results::Cube::from([("n,2020-01".to_owned(), 4.5)]);
    assert_eq!(table(&execute(&sandbox.read("sql/program.sql")).unwrap(), "Y", &expected), expected);
}
