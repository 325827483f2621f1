//! R and Octave, as engines and as the users of compiled programs.

use std::process::{Command, Output};

use super::{assert_agrees, assert_runs_everything, corpus, everything, results};
use crate::sandbox::Sandbox;

fn with_decompositions(seeds: u64) -> Sandbox {
    Sandbox::new(&[("main.exl", &(everything(seeds) + &corpus::decompositions()))])
}

#[test]
fn r_runs_every_operator() {
    assert_runs_everything(&with_decompositions(20), "r");
}

#[test]
fn octave_runs_every_operator() {
    assert_runs_everything(&with_decompositions(20), "octave");
}

#[test]
fn a_step_with_an_int_that_a_double_would_change_runs_embedded() {
    let program = "cube X(k: int) -> v from \"x.csv\"\nY := X * 2\nTOTAL := sum(Y)\nHALF := TOTAL / 2";
    let sandbox = Sandbox::new(&[("main.exl", program), ("x.csv", "k,v\n9007199254740993,1\n9007199254740992,2\n")]);
    for engine in ["r", "octave"] {
        let places = assert_agrees(&sandbox, engine, &["--all"]);
        assert!(places[0].contains("15 digits") && places[0].ends_with(": Y, TOTAL"), "{places:?}");
        assert_eq!(places[1..], [format!("ran on {engine}: HALF")]);
    }
}

/// R reads this decimal as the double next to the right one.
#[test]
fn constants_reach_r_exactly() {
    let program = "cube X(k: int) -> v from values ((1, 0.002877), (2, 1))\nY := filter(X, X = 0.002877)";
    let sandbox = Sandbox::new(&[("main.exl", program)]);
    assert_eq!(assert_agrees(&sandbox, "r", &[]), ["ran on r: Y"]);
    assert_eq!(sandbox.read("found/Y.csv"), "k,value\n1,0.002877\n");
}

fn compile(sandbox: &Sandbox, target: &str, project: &str) {
    sandbox.succeeds(&["compile", project, "--all", "--target", target, "--out", target, "--with-inputs"]);
}

/// Runs a compiled program as its heading says, in the plainest locale.
fn execute(sandbox: &Sandbox, target: &str) -> Output {
    let line: &[&str] = if target == "r" { &["Rscript", "program.R"] } else { &["octave", "program.m"] };
    let mut command = Command::new(line[0]);
    command.args(&line[1..]).current_dir(sandbox.path(target)).env("LC_ALL", "C").env("HOME", sandbox.root());
    command.output().unwrap()
}

#[track_caller]
fn assert_compiled_agrees(sandbox: &Sandbox, project: &str, program: &str) {
    sandbox.succeeds(&["run", project, "--all", "--out", "expected"]);
    for target in ["r", "matlab"] {
        compile(sandbox, target, project);
        let output = execute(sandbox, target);
        assert!(output.status.success(), "{target}: {}", String::from_utf8_lossy(&output.stderr));
        results::assert_same(
            program,
            &results::read(sandbox, "expected"),
            &results::read(sandbox, &format!("{target}/output")),
        );
    }
}

#[test]
fn the_compiled_corpus_runs_by_itself() {
    let sandbox = with_decompositions(0);
    assert_compiled_agrees(&sandbox, ".", &sandbox.read("main.exl"));
}

#[test]
fn the_compiled_examples_run_by_themselves() {
    for example in ["gdp", "national-accounts", "orders", "price-index"] {
        let project = format!("{}/../../examples/{example}", env!("CARGO_MANIFEST_DIR"));
        assert_compiled_agrees(&Sandbox::new(&[]), &project, "");
    }
}

#[test]
fn compiled_programs_read_and_write_any_text() {
    let program =
        "cube X(`é \"k\"`: text, w: week) -> v from \"x.csv\"\nY := sum(X, group by `é \"k\"`, left(`é \"k\"`, 2), w)";
    let keys = ["\"a\r\nb\"", "\"\"\"\"\"q\"\"\"", "\"a,b\\\"", "NA", "=1+1", "''-x", "-1.5", "é 😀", "007"];
    let rows: String = keys.iter().map(|key| format!("{key},2020-W53,0.1\n")).collect();
    let sandbox = Sandbox::new(&[("main.exl", program), ("x.csv", &format!("\"é \"\"k\"\"\",w,v\n{rows}"))]);
    sandbox.succeeds(&["run"]);
    for target in ["r", "matlab"] {
        compile(&sandbox, target, ".");
        let said = execute(&sandbox, target).stderr;
        assert!(sandbox.path(&format!("{target}/output")).exists(), "{}", String::from_utf8_lossy(&said));
        assert_eq!(sandbox.read(&format!("{target}/output/Y.csv")), sandbox.read("out/Y.csv"), "{target}");
    }
}

#[test]
fn a_compiled_program_stops_where_a_run_would() {
    let sources = r#"
        cube A(k: text, m: month) -> value from "a.csv"
        cube B(k: text) -> v from values (("north", 1))
        mapping zone(k: text) -> text from values (("north", "n"))
    "#;
    let rows = "k,m,value\nnorth,2020-01,1\nsouth,2020-02,2\n";
    for (statements, added_row, message) in [
        ("C := strict(A / B)", "", "strict in C loses a key at k = south, m = 2020-02"),
        ("C := sum(A, group by zone(k))", "", "the mapping zone_map has no value at k = south"),
        ("C := A * 2 assert same: A = B", "", "the assertion same fails at k = south"),
        ("C := A * 2", "north,2020-01,3\n", "input/A.csv repeats a key"),
        ("C := A * 2", "north,2020-13,3\n", "row 4: cannot read 2020-13 as month"),
        ("C := A * 2", "north,2020-03,\"1,5\"\n", "row 4: cannot read 1,5 as number"),
        ("C := A * 2", "north,2020-03\nwest,2020-03,1,2\n", "input/A.csv"),
    ] {
        let sandbox = Sandbox::new(&[("main.exl", &format!("{sources}{statements}")), ("a.csv", rows)]);
        for target in ["r", "matlab"] {
            compile(&sandbox, target, ".");
            sandbox.write(&format!("{target}/input/A.csv"), format!("{rows}{added_row}"));
            let output = execute(&sandbox, target);
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(!output.status.success() && said.contains(message), "{target}, {statements}: {said}");
            assert!(!sandbox.path(&format!("{target}/output")).exists());
        }
    }
}
