//! `exl lake index` and `exl lake query`.

mod index;
mod programs;
mod query;
mod random;

use serde_json::Value;

use crate::sandbox::Sandbox;

pub const GRAPH: &str = include_str!("graph.ttl");
pub const SETTINGS: &str = "[lake]\nknowledge = [\"graph.ttl\"]\n";

/// The files go in the lake's folder.
pub fn lake(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::new(&[("exl.toml", SETTINGS), ("graph.ttl", GRAPH)]);
    files.iter().for_each(|(name, text)| project.write(&format!("lake/{name}"), text));
    project
}

#[track_caller]
fn answer(project: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&project.succeeds(&[&["lake"], arguments, &["--format", "json"]].concat()).stdout).unwrap()
}

/// Each as `formula; files; rows`.
#[track_caller]
fn solutions(project: &Sandbox, indicator: &str, levels: &str) -> Vec<String> {
    let describe = |solution: &Value| {
        let files = Vec::from_iter(solution["sources"].as_array().unwrap().iter().map(|file| file.as_str().unwrap()));
        format!("{}; {}; {}", solution["formula"].as_str().unwrap(), files.join(" "), solution["rows"])
    };
    answer(project, &["query", indicator, "--by", levels])["solutions"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

/// The lines of the result of the best solution's program, which must be free of warnings and formatted.
#[track_caller]
fn computed(project: &Sandbox, indicator: &str, levels: &str) -> Vec<String> {
    let rows =
        answer(project, &["query", indicator, "--by", levels, "--emit", "main.exl"])["solutions"][0]["rows"].take();
    project.succeeds(&["check", "--deny", "warnings"]);
    project.succeeds(&["fmt", "--check"]);
    project.succeeds(&["run"]);
    let lines = Vec::from_iter(project.read(&format!("out/{indicator}.csv")).lines().skip(1).map(String::from));
    assert_eq!(rows, lines.len(), "{}", project.read("main.exl"));
    lines
}
