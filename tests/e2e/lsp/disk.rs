//! Changes on the disk, of which the client says nothing.

use std::fs;

use serde_json::json;

use super::client::{Editor, folder, range};
use super::{MAIN, SOURCES, project};
use crate::sandbox::Sandbox;

fn loaded(project: &Sandbox) -> Editor {
    let mut editor = Editor::new(project);
    editor.await_loading();
    editor
}

#[test]
fn programs_are_written_renamed_and_deleted() {
    let project = project();
    let mut editor = loaded(&project);
    project.write("more/new.exl", "NEW := TOTL\n");
    editor.expect("more/new.exl", &["unknown-name"]);
    fs::rename(project.path("more"), project.path("v1.2")).unwrap();
    editor.expect("v1.2/new.exl", &["unknown-name"]);
    editor.expect("more/new.exl", &[]);
    fs::remove_dir_all(project.path("v1.2")).unwrap();
    editor.expect("v1.2/new.exl", &[]);
    project.write("sources.exl", SOURCES.replace("INCOME", "INCOMES"));
    editor.expect("main.exl", &["unknown-name"]);
}

#[test]
fn the_editors_text_counts_while_a_file_is_open() {
    let project = project();
    let mut editor = loaded(&project);
    editor.open("main.exl");
    project.write("main.exl", "TOTAL := NOPE\n");
    project.write("later.exl", "LATER := NOPE\n");
    editor.expect("later.exl", &["unknown-name"]);
    editor.expect("main.exl", &[]);
    editor.close("main.exl");
    editor.expect("main.exl", &["unknown-name"]);
}

#[test]
fn data_changes_goes_and_comes_back() {
    let project = project();
    let mut editor = loaded(&project);
    let population = project.read("data/pop.csv");
    project.write("data/pop.csv", population.replace("region", "area"));
    editor.expect("sources.exl", &["unknown-column"]);
    fs::rename(project.path("data"), project.path("old")).unwrap();
    editor.expect("sources.exl", &["missing-source", "missing-source"]);
    fs::rename(project.path("old"), project.path("data")).unwrap();
    editor.expect("sources.exl", &["unknown-column"]);
    project.write("data/pop.csv", population);
    editor.expect("sources.exl", &[]);
}

#[test]
fn data_outside_the_project_is_awaited_in_a_folder_that_is_not_there_yet() {
    let root = Sandbox::new(&[("p/main.exl", "cube A(k: text) -> v from \"../in/box/*.csv\"\nB := A * 2\n")]);
    let mut editor = Editor::with(&root, json!({"workspaceFolders": [folder(&root.path("p"))]}));
    editor.expect("p/main.exl", &["missing-source"]);
    root.write("in/box/a.csv", "key,v\na,1\n");
    editor.expect("p/main.exl", &["unknown-column"]);
    root.write("in/box/a.csv", "k,v\na,1\n");
    editor.expect("p/main.exl", &[]);
}

#[cfg(unix)]
#[test]
fn data_is_followed_through_a_link() {
    let (project, elsewhere) = (project(), Sandbox::new(&[]));
    fs::rename(project.path("data/pop.csv"), elsewhere.path("real.csv")).unwrap();
    std::os::unix::fs::symlink(elsewhere.path("real.csv"), project.path("data/pop.csv")).unwrap();
    let mut editor = loaded(&project);
    elsewhere.write("real.csv", "d,area,residents\n2015-01-01,A,1\n");
    editor.expect("sources.exl", &["unknown-column"]);
}

#[test]
fn the_settings_are_checked_and_applied() {
    let project = project();
    project.write("spare.exl", "cube SPARE from \"data/pop.csv\"\n");
    let mut editor = Editor::new(&project);
    editor.expect("spare.exl", &["unused"]);
    project.write("exl.toml", "[lints]\nunusd = \"allow\"\n");
    assert_eq!(editor.expect("exl.toml", &["bad-argument"])[0]["range"]["start"]["line"], 1);
    project.write("exl.toml", "[lints]\nunused = \"allow\"\n");
    editor.expect("spare.exl", &[]);
    editor.expect("exl.toml", &[]);
}

#[test]
fn a_settings_file_joins_folders_into_one_project() {
    let root = Sandbox::new(&[("a.exl", "A := 1\n"), ("inner/b.exl", "B := A * 2\n")]);
    let mut editor = loaded(&root);
    editor.open("inner/b.exl");
    editor.expect("inner/b.exl", &["unknown-name"]);
    root.write("exl.toml", "");
    editor.expect("inner/b.exl", &[]);
    fs::remove_file(root.path("exl.toml")).unwrap();
    editor.expect("inner/b.exl", &["unknown-name"]);
}

#[test]
fn a_new_project_is_found() {
    let (root, made) = (Sandbox::new(&[]), Sandbox::new(&[("deep/exl.toml", ""), ("deep/main.exl", "A := NOPE\n")]));
    let mut editor = loaded(&root);
    fs::rename(made.path("deep"), root.path("deep")).unwrap();
    editor.expect("deep/main.exl", &["unknown-name"]);
}

#[test]
fn a_project_that_is_made_deep_in_the_workspace_is_found() {
    let root = Sandbox::new(&[("teams/prices/notes.txt", "")]);
    let mut editor = loaded(&root);
    for folder in ["teams/prices", "teams/trade/2024/q1"] {
        root.write(&format!("{folder}/exl.toml"), "");
        root.write(&format!("{folder}/main.exl"), "A := NOPE\n");
        editor.expect(&format!("{folder}/main.exl"), &["unknown-name"]);
    }
}

#[test]
fn a_runs_counts_appear_beside_their_statement() {
    let project = project();
    project.write("data/income.csv", "quarter,region,amount\n2015-Q1,Nord,3\n");
    let capabilities = json!({"workspace": {"inlayHint": {"refreshSupport": true}}});
    let mut editor = Editor::with(&project, json!({"capabilities": capabilities}));
    editor.open("main.exl");
    editor.await_request("workspace/inlayHint/refresh");
    project.succeeds(&["run", "--all"]);
    let whole = json!({"range": range(MAIN, 0..MAIN.len())});
    while !editor.ask("inlayHint", "main.exl", "", whole.clone()).to_string().contains("1 key lost") {
        editor.await_request("workspace/inlayHint/refresh");
    }
}
