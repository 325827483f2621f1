//! Starting and ending, keeping texts in step, and files that belong to no workspace folder.

use serde_json::{Value, json};

use super::client::{Editor, folder, range};
use super::{MAIN, project};
use crate::sandbox::Sandbox;

#[test]
fn it_exits_when_told_though_its_input_is_open() {
    for (is_shut_down, status) in [(true, 0), (false, 1)] {
        let project = project();
        let mut editor = Editor::new(&project);
        if is_shut_down {
            assert_eq!(editor.request("shutdown", Value::Null), Value::Null);
        }
        editor.notify("exit", Value::Null);
        let _open = editor.server.stdin.take();
        assert_eq!(editor.server.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn it_exits_when_the_editor_is_gone() {
    let project = project();
    let mut editor = Editor::new(&project);
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

#[test]
fn a_burst_of_keystrokes_ends_in_the_last_version() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open("main.exl");
    let typed = "È := TOTAL * 2 /* 😀 */\r\n".to_owned() + "LAST := /* 😀 */ È + MISSING\n";
    for key in typed.split_inclusive(|key| key != '\r') {
        let end = editor.text("main.exl").len();
        editor.edit("main.exl", end..end, key);
    }
    let found = editor.expect("main.exl", &["unknown-name"]);
    let start = MAIN.len() + typed.find("MISSING").unwrap();
    assert_eq!(found[0]["range"], range(editor.text("main.exl"), start..start + "MISSING".len()));
}

#[test]
fn columns_are_bytes_if_the_client_offers_that() {
    let project = Sandbox::new(&[("main.exl", "/* 😀 */ A := NOPE\n")]);
    let mut editor = Editor::with(&project, json!({"capabilities": {"general": {"positionEncodings": ["utf-8"]}}}));
    assert_eq!(editor.capabilities["positionEncoding"], "utf-8");
    assert_eq!(editor.expect("main.exl", &["unknown-name"])[0]["range"]["start"]["character"], 16);
}

#[test]
fn an_edit_reaches_closed_files_and_closing_takes_it_back() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open("sources.exl");
    editor.replace("sources.exl", "INCOME", "INCOMES");
    editor.expect("main.exl", &["unknown-name"]);
    editor.close("sources.exl");
    editor.expect("main.exl", &[]);
}

#[test]
fn a_diagnostic_points_to_other_files() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open_text("twin.exl", "exl", "TOTAL := POP * 2\n");
    let found = editor.expect("twin.exl", &["duplicate-definition"]);
    let start = MAIN.find("TOTAL").unwrap();
    let first = json!({"uri": editor.uri("main.exl"), "range": range(MAIN, start..start + 5)});
    assert_eq!(found[0]["relatedInformation"][0]["location"], first);
}

#[test]
fn an_untitled_text_stands_alone_and_reads_the_folders_data() {
    let project = project();
    let mut editor = Editor::new(&project);
    let text = "cube POP from \"data/pop.csv\"\nA := sum(POP, group by area)\n";
    editor.open_text("untitled:Untitled-1", "exl", text);
    editor.open_text("untitled:Untitled-2", "exl", "B := A\n");
    editor.expect("untitled:Untitled-1", &["unknown-dimension"]);
    editor.expect("untitled:Untitled-2", &["unknown-name"]);
    editor.close("untitled:Untitled-1");
    editor.expect("untitled:Untitled-1", &[]);
}

#[test]
fn a_file_outside_the_folders_brings_its_project_until_it_is_closed() {
    let project = project();
    project.write("broken.exl", "B := NOPE\n");
    let mut editor = Editor::with(&project, json!({"workspaceFolders": null}));
    editor.open("main.exl");
    editor.expect("main.exl", &[]);
    editor.expect("broken.exl", &["unknown-name"]);
    editor.close("main.exl");
    editor.expect("broken.exl", &[]);
}

#[test]
fn folders_come_and_go_and_their_projects_keep_apart() {
    let root = Sandbox::new(&[("a/x/main.exl", "A := 1\n"), ("a/y/main.exl", "B := A\n"), ("b/main.exl", "C := B\n")]);
    let (a, b) = (folder(&root.path("a")), folder(&root.path("b")));
    let mut editor = Editor::with(&root, json!({"workspaceFolders": [a]}));
    editor.expect("a/y/main.exl", &["unknown-name"]);
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": [b], "removed": [a]}}));
    editor.expect("b/main.exl", &["unknown-name"]);
    editor.expect("a/y/main.exl", &[]);
}

#[test]
fn a_mistake_in_the_settings_is_logged_and_changes_nothing() {
    let project = project();
    let mut editor = Editor::with(&project, json!({"initializationOptions": {"target": "sqlite"}}));
    editor.open("main.exl");
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"exl": {"target": "cobol"}}}));
    editor.until(|editor| editor.heard.iter().any(|message| message.to_string().contains("`cobol` is not a target")));
    assert_eq!(editor.ask("exl/compiled", "main.exl", "TOTAL", json!({}))["target"], "sqlite");
}
