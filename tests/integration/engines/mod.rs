//! Every engine against the embedded one.

mod atlas;
#[path = "../../e2e/targets/corpus.rs"]
pub mod corpus;
pub mod failures;
mod files;
mod postgres;
#[path = "../../e2e/targets/random.rs"]
pub mod random;
#[path = "../../e2e/targets/results.rs"]
pub mod results;
mod scripts;
pub mod server;
mod spark;
mod streaming;

use crate::sandbox::Sandbox;

/// The corpus and some random programs, as one project, so that an engine starts once.
fn everything(seeds: u64) -> String {
    let random: String = (100..100 + seeds).map(|seed| random::program(seed, &format!("P{seed}"), 10)).collect();
    [corpus::operators(), corpus::awkward_names(), corpus::long_statements(70), random].concat()
}

/// Runs `main.exl` embedded and on the engine, compares the results, and returns the lines that say what ran where.
#[track_caller]
fn assert_agrees(sandbox: &Sandbox, engine: &str, selection: &[&str]) -> Vec<String> {
    sandbox.succeeds(&[&["run", "--out", "expected"], selection].concat());
    let outcome = sandbox.succeeds(&[&["run", "--engine", engine, "--out", "found"], selection].concat());
    results::assert_same(
        &sandbox.read("main.exl"),
        &results::read(sandbox, "expected"),
        &results::read(sandbox, "found"),
    );
    outcome
        .stderr
        .lines()
        .filter(|line| ["ran ", "read by ", "wrangled ", "called on "].iter().any(|start| line.starts_with(start)))
        .map(str::to_owned)
        .collect()
}

#[track_caller]
fn assert_runs_everything(sandbox: &Sandbox, engine: &str) {
    let places = assert_agrees(sandbox, engine, &["--all"]);
    assert!(matches!(&places[..], [only] if only.starts_with(&format!("ran on {engine}: "))), "{places:?}");
}

#[test]
fn duckdb_runs_every_operator() {
    assert_runs_everything(&Sandbox::new(&[("main.exl", &everything(20))]), "duckdb");
}

#[test]
fn sqlite_runs_every_operator() {
    assert_runs_everything(&Sandbox::new(&[("main.exl", &everything(20))]), "sqlite");
}

#[test]
fn one_run_spans_engines() {
    let quarters: Vec<String> =
        (0..12).map(|at| format!("(\"{}-Q{}\", {})", 2020 + at / 4, at % 4 + 1, at * at)).collect();
    let program = format!(
        "cube X(q: quarter) -> v from values ({})\n\
         DOUBLE := X * 2\nTREND := stl_T(DOUBLE)\nGAP := DOUBLE - TREND\nHERE := GAP + 1\nTOTAL := sum(HERE * X)",
        quarters.join(", ")
    );
    let sandbox =
        Sandbox::new(&[("main.exl", &program), ("exl.toml", "[engines]\nGAP = \"sqlite\"\nHERE = \"embedded\"")]);
    let expected = [
        "ran on duckdb: DOUBLE, TOTAL",
        "ran embedded (duckdb cannot do this stl_T): TREND",
        "ran on sqlite: GAP",
        "ran embedded: HERE",
    ];
    assert_eq!(assert_agrees(&sandbox, "duckdb", &[]), expected);
}

#[test]
fn line_breaks_in_keys_survive() {
    let program = "cube X(k: text) -> v from \"x.csv\"\nY := sum(X, group by k, left(k, 2))";
    let sandbox = Sandbox::new(&[("main.exl", program), ("x.csv", "k,v\n\"a\nb\",1\n\"a \r\n.quit\",2\n")]);
    let server = server::Server::start();
    sandbox.write("exl.toml", server.settings());
    sandbox.succeeds(&["run", "--out", "expected"]);
    for engine in ["duckdb", "sqlite", "postgres", "r", "octave"] {
        sandbox.succeeds(&["run", "--engine", engine]);
        assert_eq!(sandbox.read("out/Y.csv"), sandbox.read("expected/Y.csv"));
    }
}

#[test]
fn compiled_scripts_run_by_themselves() {
    let server = server::Server::start();
    let sandbox = Sandbox::new(&[("main.exl", &format!("{}\nassert wrong: A < 8", everything(0)))]);
    let mut duckdb = std::process::Command::new("duckdb");
    duckdb.args(["-bail", "-f", "program.sql"]);
    let mut psql = server.psql();
    psql.args(["-f", "program.sql"]);
    for (target, mut command) in [("duckdb", duckdb), ("postgres", psql)] {
        sandbox.succeeds(&["compile", "--target", target, "--out", "."]);
        let output = command.current_dir(sandbox.root()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains("the assertion wrong fails at geo = IT, n = 5"), "{said}");
    }
}

#[test]
fn engines_work_side_by_side() {
    let program = "cube X(k: int) -> v from values ((1, 1))\nA := X + 1\nB := X + 2";
    let sandbox = Sandbox::new(&[("main.exl", program), ("exl.toml", "[engines]\nB = \"sqlite\"")]);
    let path = std::env::var("PATH").unwrap();
    // Each program starts only once the other has been called, and gives up if it never is.
    for (own, other) in [("duckdb", "sqlite3"), ("sqlite3", "duckdb")] {
        let root = sandbox.root().display();
        let wait = format!(
            "for _ in $(seq 300); do [ -e {root}/{other} ] && PATH='{path}' exec {own} \"$@\"; sleep 0.1; done"
        );
        sandbox.write(&format!("bin/{own}"), format!("#!/bin/sh\ntouch {root}/{own}\n{wait}\n"));
        server::output_of(std::process::Command::new("chmod").arg("+x").arg(sandbox.path(&format!("bin/{own}"))));
    }
    let path = format!("{}:{path}", sandbox.path("bin").display());
    server::output_of(sandbox.command(&["run", "--engine", "duckdb"]).env("PATH", path));
    assert_eq!([sandbox.read("out/A.csv"), sandbox.read("out/B.csv")], ["k,value\n1,2\n", "k,value\n1,3\n"]);
}
