use serde_json::json;

use super::{json, sales};
use crate::sandbox::Sandbox;

#[test]
fn a_plan_lists_every_step_and_leaves_nothing_behind() {
    let project = sales();
    let plan = json(&project, 0, &["plan"]);
    let stages: Vec<_> = plan["choices"].as_array().unwrap().iter().map(|choice| &choice["stage"]).collect();
    assert_eq!(stages, ["read SALES", "compute DOUBLE", "compute TOTAL", "check positive", "write TOTAL"]);
    assert_eq!(plan["cost"], json!(0.0));
    assert!(plan["notes"][0].as_str().unwrap().contains("more workers would not pay"));
    assert!(!project.path("out").exists() && !project.path(".exl").exists());
    project.succeeds(&["run"]);
    assert!(project.succeeds(&["plan"]).stdout.contains("a sample and 1 run"));
}

#[test]
fn a_run_does_not_start_outside_its_limits() {
    let project = sales();
    project.write("exl.toml", "[machines.embedded]\nprice = 1000\n[machines.duckdb]\n");
    assert!(project.fails(&["run", "--plan", "--max-time", "0"]).stderr.contains("over the limit of 0 s"));
    assert!(!project.path("out").exists());
    assert!(project.succeeds(&["run", "--plan", "--budget", "100"]).stderr.contains("duckdb would not pay"));
    assert_eq!(project.read("out/TOTAL.csv"), "shop,value\na,6\nb,6\n");
    project.exits(2, &["run", "--budget", "100"]);
    project.exits(2, &["plan", "--budget", "-1"]);
}

#[test]
fn only_the_start_of_a_large_source_is_read() {
    let padding = "x".repeat(4000);
    let rows: String = (0..10_000).map(|key| format!("{key},1,{padding}\n")).collect();
    let program = "cube A(k: int) -> v from \"a.csv\"\nB := A + 1";
    let project = Sandbox::new(&[("main.exl", program), ("a.csv", &format!("k,v,note\n{rows}0,1,again\n"))]);
    project.succeeds(&["plan"]);
    project.fails(&["run"]);
}
