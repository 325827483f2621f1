//! The VTL target on vtlengine, and the Kettle target on a stand-in, against the embedded engine.

use std::collections::BTreeMap;
use std::process::{Command, Output};

use crate::engines::{corpus, random, results};
use crate::sandbox::Sandbox;

const CHECKED: &str = r#"
cube A(geo: text) -> v from values (("IT", 2), ("FR", -1))
cube B(geo: text) -> v from values (("IT", 1))
mapping zone(geo: text) -> text from values (("IT", "south"))
R := A * 2
"#;

/// Statements that stop a run, and what it then says.
const FAULTS: [(&str, &str); 4] = [
    ("S := strict(A / B)", "strict in S loses a key at geo = FR"),
    ("S := sum(A, group by zone(geo))", "in S, the mapping zone has no value at geo = FR"),
    ("assert positive: A > 0", "the assertion positive fails at geo = FR"),
    ("assert some: filter(A, A > 9) > 0", "the assertion some has no key to check"),
];

fn compiled(program: &str, target: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[("main.exl", program)]);
    sandbox.succeeds(&["compile", "--all", "--target", target, "--out", "."]);
    sandbox
}

fn run_vtl(sandbox: &Sandbox, headings: &BTreeMap<String, Vec<String>>) -> Output {
    let arguments = ["-c", include_str!("vtl.py"), &serde_json::to_string(headings).unwrap()];
    Command::new("vtl-python").args(arguments).current_dir(sandbox.root()).output().expect("vtl-python is on PATH")
}

fn run_kettle(sandbox: &Sandbox) -> Output {
    sandbox.write("kitchen.js", include_str!("kettle.js"));
    let mut rhino = Command::new("rhino");
    rhino.args(["-opt", "-1", "kitchen.js"]).env("LC_ALL", "C.UTF-8").current_dir(sandbox.root());
    rhino.output().expect("rhino is on PATH")
}

fn run(sandbox: &Sandbox, target: &str) -> Output {
    if target == "vtl" { run_vtl(sandbox, &BTreeMap::new()) } else { run_kettle(sandbox) }
}

#[track_caller]
fn assert_agrees(program: &str, target: &str) {
    let sandbox = compiled(program, target);
    sandbox.succeeds(&["run", "--all", "--out", "expected"]);
    let expected = results::read(&sandbox, "expected");
    let headings = |name: &String| {
        let mut reader = csv::Reader::from_path(sandbox.path(&format!("expected/{name}.csv"))).unwrap();
        (name.clone(), reader.headers().unwrap().iter().map(str::to_owned).collect())
    };
    let output = match target {
        "vtl" => run_vtl(&sandbox, &expected.keys().map(headings).collect()),
        _ => run_kettle(&sandbox),
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    results::assert_same(program, &expected, &results::read(&sandbox, "output"));
}

fn random_programs(count: u64) -> String {
    (100..100 + count).map(|seed| random::program(seed, &format!("P{seed}"), 10)).collect()
}

#[test]
fn vtlengine_runs_every_operator_that_vtl_has() {
    // Each window takes vtlengine a tenth of a second, so series operators get only the frequencies that are hardest.
    let is_spared = |line: &str| {
        let is_of_series =
            ["first(", "cum", "diff(", "moving_", "fill(", "interpolate(", "latest_run(", "trend(", "rebase("];
        ["DAYS", "QUARTERS", "SEMESTERS", "YEARS", "MONTHS"].iter().any(|cube| line.contains(cube))
            && is_of_series.iter().any(|call| line.contains(call))
            && !line.contains("within")
            && !line.contains("diff(")
    };
    let literals = r#"
        param DAY: day = "2020-01-02"
        param MONTH: month = "2020-02"
        param YEAR: year = "2012"
        AT_A_DAY := extend(G, t = DAY) + DAYS
        AT_A_MONTH := extend(G, t = MONTH) + MONTHS
        AT_A_YEAR := extend(G, t = YEAR) + YEARS
        step := sum(extend(G, step = 1), group by step)
    "#;
    let operators = corpus::operators() + literals;
    let lines = operators.lines().filter(|line| !line.contains("sin(") && !is_spared(line));
    let operators: String = lines.map(|line| format!("{line}\n")).collect();
    let names = corpus::awkward_names().replace("b'c", "bc").replace("q\"\"q", "q q");
    assert_agrees(&[operators, names, corpus::long_statements(20), random_programs(1)].concat(), "vtl");
}

#[test]
fn the_scripts_of_kettle_compute_every_operator() {
    let names = corpus::awkward_names();
    assert_agrees(&[corpus::operators(), names, corpus::long_statements(30), random_programs(4)].concat(), "kettle");
}

#[test]
fn a_fault_stops_the_run_and_names_its_key() {
    for target in ["vtl", "kettle"] {
        for (statement, message) in FAULTS {
            let sandbox = compiled(&format!("{CHECKED}{statement}"), target);
            let output = run(&sandbox, target);
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(!output.status.success() && said.contains(message), "{target}: {said}");
            assert!(!statement.starts_with("assert") || !sandbox.path("output").exists());
        }
    }
}

#[test]
fn a_warning_lists_its_offenders() {
    for (target, path) in [("vtl", "output/above_offenders.csv"), ("kettle", "output/checks/above.csv")] {
        let sandbox = compiled(&format!("{CHECKED}warn above: A > B"), target);
        assert!(run(&sandbox, target).status.success());
        assert_eq!(sandbox.read(path), "geo,value\nFR,1\n");
    }
}
