use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::says;
use crate::sandbox::Sandbox;

const SOURCE: &str = "cube X(k: text) -> v from \"x.csv\"\n";

fn project(statements: &str) -> Sandbox {
    Sandbox::new(&[("main.exl", &format!("{SOURCE}{statements}")), ("x.csv", "k,v\na,1\nb,2\n")])
}

fn listed(project: &Sandbox, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(project.path(folder)).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_run_shows_and_records_what_it_wrote() {
    let project = project("param F: number = 2\nR := X * F");
    let shown = project.succeeds(&["run", "--out", "figures/new", "--set", "F=10"]).stdout;
    assert_eq!(shown, "wrote R to figures/new/R.csv: 2 rows\n  k  value\n  a     10\n  b     20\n");
    let record: serde_json::Value = serde_json::from_str(&project.read("figures/new/run.json")).unwrap();
    assert_eq!(record["parameters"], serde_json::json!({"F": "10"}));
    assert_eq!([&record["programs"][0], &record["read"][0], &record["written"][0]], ["main.exl", "x.csv", "R.csv"]);
}

#[test]
fn a_late_fault_leaves_the_earlier_results_untouched() {
    let project = project("A := X * 2\nB := strict(1 / X)");
    project.succeeds(&["run"]);
    let before = ["out/A.csv", "out/run.json"].map(|file| project.read(file));
    project.write("x.csv", "k,v\na,0\n");
    project.fails(&["run"]);
    assert_eq!(["out/A.csv", "out/run.json"].map(|file| project.read(file)), before);
    assert_eq!(listed(&project, "out"), ["A.csv", "B.csv", "run.json"]);
}

#[test]
fn a_run_never_overwrites_an_input() {
    let project = Sandbox::new(&[("main.exl", "cube X from \"data/R.csv\"\nR := X * 2"), ("data/R.csv", "k,v\na,1\n")]);
    says(&project.fails(&["run", "--out", "data/../data"]).stderr, "would overwrite one of its inputs");
    assert_eq!(project.read("data/R.csv"), "k,v\na,1\n");
}

#[test]
fn a_name_cannot_lead_out_of_the_folder() {
    let project = project("`../up` := X * 2\n`a/b` := X * 3\n`a%2Fb` := X * 4\n`net %` := X * 5");
    project.succeeds(&["run"]);
    assert_eq!(listed(&project, "out"), ["%2E.%2Fup.csv", "a%252Fb.csv", "a%2Fb.csv", "net %.csv", "run.json"]);
}

#[test]
fn every_format_has_its_files() {
    let project = project("A := X * 2\nB := X * 3");
    for (format, files) in
        [("xlsx", &["results.xlsx"][..]), ("parquet", &["A.parquet", "B.parquet"]), ("jsonl", &["A.jsonl", "B.jsonl"])]
    {
        project.succeeds(&["run", "--format", format, "--out", format]);
        assert_eq!(listed(&project, format), [files, &["run.json"]].concat());
    }
    project.exits(2, &["run", "--format", "pdf"]);
}

#[cfg(unix)]
#[test]
fn what_a_killed_run_left_is_removed() {
    let project = project("R := X * 2");
    project.write("out/.exl-staging-old/1", "k,val");
    project.succeeds(&["run"]);
    assert_eq!(listed(&project, "out"), ["R.csv", "run.json"]);
}

#[cfg(unix)]
#[test]
fn runs_into_one_folder_do_not_mix_their_results() {
    let statements: String = (0..30).map(|index| format!("R{index} := sum(X) * 0 * {index} + F\n")).collect();
    let project = project(&format!("param F: number\n{statements}"));
    let start =
        |value| project.command(&["run", "--set", &format!("F={value}")]).stdout(Stdio::null()).spawn().unwrap();
    for mut run in [1, 2, 3, 4].map(start) {
        assert!(run.wait().unwrap().success());
    }
    let record: serde_json::Value = serde_json::from_str(&project.read("out/run.json")).unwrap();
    let expected = format!("value\n{}\n", record["parameters"]["F"].as_str().unwrap());
    (0..30).for_each(|index| assert_eq!(project.read(&format!("out/R{index}.csv")), expected));
}

#[test]
fn a_run_succeeds_where_its_counts_cannot_be_saved() {
    let project = project("R := X * 2");
    project.write(".exl", "not a folder");
    project.succeeds(&["run"]);
}

#[test]
fn watch_runs_again_after_a_change_and_outlives_a_fault() {
    struct Running(std::process::Child);
    impl Drop for Running {
        fn drop(&mut self) {
            _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
    let project = project("R := sum(X)");
    let mut watch =
        Running(project.command(&["run", "--watch"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let (sender, lines) = std::sync::mpsc::channel();
    let messages = BufReader::new(watch.0.stderr.take().unwrap());
    std::thread::spawn(move || messages.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let next_run = || {
        let lines = std::iter::repeat_with(|| lines.recv_timeout(std::time::Duration::from_secs(60)).unwrap());
        lines.take_while(|line| !line.starts_with("watching")).collect::<String>()
    };
    next_run();
    assert_eq!(project.read("out/R.csv"), "value\n3\n");
    project.write("x.csv", "k,v\na,oops\n");
    says(&next_run(), "oops");
    project.write("x.csv", "k,v\na,7\n");
    while project.read("out/R.csv") != "value\n7\n" {
        next_run();
    }
}
