//! `exl atlas`, and ATLaS aggregates in the other languages.

mod aggregates;
mod callable;
mod columns;
mod faults;
mod registers;
mod sources;
mod sql;
mod sqlite;
mod streams;
mod windows;

use crate::sandbox::Sandbox;

const AVERAGE: &str = "
AGGREGATE mean(x Int): Real {
    TABLE s(total Int, n Int);
    INITIALIZE: { INSERT INTO s VALUES (x, 1); }
    ITERATE: { UPDATE s SET total = total + x, n = n + 1; }
    TERMINATE: { INSERT INTO RETURN SELECT total / n FROM s; }
}
";

fn project(program: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    sandbox.write("main.atlas", program);
    sandbox
}

/// The rows of each result, without its header.
#[track_caller]
fn tables(program: &str, files: &[(&str, &str)]) -> Vec<Vec<String>> {
    let output = project(program, files).succeeds(&["atlas", "main.atlas"]).stdout;
    output.split("\n\n").map(|result| result.lines().skip(1).map(String::from).collect()).collect()
}

/// Each result on one line, with a space between its rows.
#[track_caller]
fn results(program: &str, files: &[(&str, &str)]) -> Vec<String> {
    tables(program, files).iter().map(|rows| rows.join(" ")).collect()
}

/// Whether two rows are the same, but for the last digits of their numbers.
fn are_close(one: &str, other: &str) -> bool {
    let is_close = |(one, other): (&str, &str)| match (one.parse::<f64>(), other.parse::<f64>()) {
        (Ok(one), Ok(other)) => (one - other).abs() <= 1e-9 * one.abs().max(1.0),
        _ => one.trim_matches('"') == other.trim_matches('"'),
    };
    one.split(',').count() == other.split(',').count() && one.split(',').zip(other.split(',')).all(is_close)
}

#[track_caller]
fn assert_close(found: &[String], expected: &[String], context: &str) {
    let is_same = found.len() == expected.len() && found.iter().zip(expected).all(|(one, other)| are_close(one, other));
    assert!(is_same, "{context}\n   found {found:?}\nexpected {expected:?}");
}
