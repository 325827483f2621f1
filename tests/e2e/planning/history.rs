use serde_json::{Value, json};

use super::{json, sales};

fn steps(run: &Value, keys: &[&str]) -> Value {
    let figures = |step: &Value| keys.iter().map(|key| step[key].clone()).collect::<Value>();
    run["steps"].as_array().unwrap().iter().map(figures).collect()
}

#[test]
fn each_step_is_recorded_with_its_rows_and_bytes() {
    let project = sales();
    assert!(project.succeeds(&["history"]).stderr.contains("no run is recorded yet"));
    project.succeeds(&["run"]);
    let run = &json(&project, 0, &["history"])["runs"][0];
    let expected = json!([
        ["read", "SALES", "embedded", null, 3, 30],
        ["compute", "DOUBLE", "embedded", 3, 3, null],
        ["compute", "TOTAL", "embedded", 3, 2, null],
        ["check", "positive", "embedded", 2, 0, null],
        ["write", "TOTAL", "embedded", 2, null, 19],
    ]);
    assert_eq!(steps(run, &["activity", "name", "engine", "rows_in", "rows_out", "bytes"]), expected);
    assert!(run["time"].as_f64() > run["steps"][0]["time"].as_f64() && run["peak_memory"].as_u64() > Some(0));
    let shown = project.succeeds(&["history"]).stdout;
    assert!(shown.contains("\ncompute TOTAL ") && shown.contains("\nbottlenecks:\n"), "{shown}");
}

#[test]
fn a_failure_is_recorded_with_its_step() {
    let project = sales();
    project.succeeds(&["run"]);
    project.write("sales.csv", "shop,n,sold\na,1,-1\n");
    project.fails(&["run"]);
    project.write("sales.csv", "shop,n,sold\na,1,1\na,1,2\n");
    project.fails(&["run"]);
    let runs = &json(&project, 0, &["history"])["runs"];
    assert!(runs[0]["steps"][0]["failure"].as_str().unwrap().contains("sales.csv"));
    assert_eq!([&runs[1]["failure"], &runs[2]["failure"]], [&json!("assert positive failed"), &Value::Null]);
    assert_eq!(json(&project, 0, &["history", "--run", "2", "--last", "1"])["runs"], json!([runs[1]]));
    assert!(project.fails(&["history", "--run", "9"]).stderr.contains("there is no run 9"));

    let last_run = exl_planner::history::last_run(project.root());
    assert!(last_run.step("SALES").unwrap().summary().starts_with("failed after "));
    assert!(last_run.cubes.iter().all(|cube| cube.name != "SALES"));
}

#[test]
fn runs_at_once_all_record() {
    let project = sales();
    std::thread::scope(|scope| {
        for out in ["a", "b", "c", "d"] {
            scope.spawn(|| project.succeeds(&["run", "--out", out]));
        }
    });
    assert_eq!(json(&project, 0, &["history"])["runs"].as_array().unwrap().len(), 4);
}
