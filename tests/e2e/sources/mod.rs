//! Sources, from a declaration and a file to a result or a message.

mod cells;
mod columns;
mod formats;
mod inference;
mod init;

use crate::sandbox::Sandbox;

/// A project whose one result is the cube `X`.
fn project(declaration: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    sandbox.write("main.exl", format!("{declaration}\noutput X\n"));
    sandbox
}

/// The result's rows, without its header, with spaces between them.
#[track_caller]
fn rows_of(sandbox: &Sandbox) -> String {
    sandbox.succeeds(&["run"]);
    sandbox.read("out/X.csv").lines().skip(1).collect::<Vec<_>>().join(" ")
}

/// `declaration` is what follows `cube X`, and it reads `x.csv`.
#[track_caller]
fn reads(declaration: &str, file: &str, rows: &str) {
    assert_eq!(rows_of(&project(&format!("cube X{declaration}"), &[("x.csv", file)])), rows);
}

#[track_caller]
fn fails_with(sandbox: &Sandbox, fragments: &[&str]) {
    let message = sandbox.fails(&["run"]).stderr;
    for fragment in fragments {
        assert!(message.contains(fragment), "no {fragment:?} in:\n{message}");
    }
}

/// A fault that a sample shows: `exl check` gives it this code, and a run has the same message.
#[track_caller]
fn is_diagnosed(sandbox: &Sandbox, code: &str, message: &str) {
    let found: serde_json::Value = serde_json::from_str(&sandbox.fails(&["check", "--format", "json"]).stdout).unwrap();
    assert_eq!(found[0]["code"], code);
    assert!(found[0]["message"].as_str().unwrap().contains(message), "{found}");
    fails_with(sandbox, &[message]);
}

#[track_caller]
fn refuses(declaration: &str, file: &str, fragments: &[&str]) {
    fails_with(&project(&format!("cube X{declaration}"), &[("x.csv", file)]), fragments);
}
