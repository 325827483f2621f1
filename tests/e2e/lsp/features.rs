//! That each feature reaches the editor in the protocol's terms. What the features say is tested in their own crate.

use serde_json::{Value, json};

use super::client::{Editor, applied, range};
use super::{MAIN, SOURCES, project};
use crate::sandbox::Sandbox;

fn opened(project: &Sandbox) -> Editor {
    let mut editor = Editor::new(project);
    editor.open("main.exl");
    editor.await_loading();
    editor
}

fn each<'a>(list: &'a Value, pointer: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap()).collect()
}

#[test]
fn definitions_and_references_cross_files() {
    let project = project();
    let mut editor = opened(&project);
    let start = SOURCES.find("INCOME").unwrap();
    let declared = json!({"uri": editor.uri("sources.exl"), "range": range(SOURCES, start..start + 6)});
    assert_eq!(editor.ask("definition", "main.exl", "IN$COME", json!({}))[0], declared);
    for (with_declaration, count) in [(true, 2), (false, 1)] {
        let context = json!({"context": {"includeDeclaration": with_declaration}});
        assert_eq!(each(&editor.ask("references", "main.exl", "IN$COME", context), "/uri").len(), count);
    }
    assert_eq!(each(&editor.ask("documentHighlight", "main.exl", "MEAN", json!({})), "/kind"), [3, 2]);
}

#[test]
fn lineage_is_a_call_hierarchy_and_a_graph() {
    let project = project();
    let mut editor = opened(&project);
    let item = json!({"item": editor.ask("prepareCallHierarchy", "main.exl", "REGIONAL", json!({}))[0]});
    assert_eq!(each(&editor.request("callHierarchy/incomingCalls", item.clone()), "/from/name"), ["TOTAL"]);
    assert_eq!(each(&editor.request("callHierarchy/outgoingCalls", item), "/to/name"), ["INCOME", "MEAN"]);
    let graph = editor.ask("exl/lineage", "main.exl", "REGIONAL", json!({}));
    let focus = graph["nodes"].as_array().unwrap().iter().find(|node| node["id"] == graph["focus"]).unwrap();
    assert_eq!((&focus["name"], &focus["location"]["range"]["start"]["line"]), (&json!("REGIONAL"), &json!(1)));
    assert_eq!(each(&graph["edges"], "/from").len(), 4);
}

#[test]
fn outlines_folds_and_selections() {
    let project = project();
    let mut editor = opened(&project);
    editor.replace("main.exl", "INCOME * ", "INCOME *\n  ");
    assert_eq!(each(&editor.ask("documentSymbol", "main.exl", "", json!({})), "/name"), ["MEAN", "REGIONAL", "TOTAL"]);
    assert_eq!(each(&editor.request("workspace/symbol", json!({"query": "incom"})), "/name"), ["INCOME"]);
    assert_eq!(editor.ask("foldingRange", "main.exl", "", json!({})), json!([{"startLine": 1, "endLine": 2}]));
    let positions = json!({"positions": [editor.place("main.exl", "IN$COME")["position"]]});
    let selection = &editor.ask("selectionRange", "main.exl", "", positions)[0];
    assert_eq!(
        (&selection["range"]["end"]["line"], &selection["parent"]["range"]["end"]["line"]),
        (&json!(1), &json!(2))
    );
}

#[test]
fn tokens_are_relative_and_count_utf16() {
    let project = project();
    let mut editor = opened(&project);
    editor.open_text("new.exl", "exl", "\n/* 😀 */ È := TOTAL\n");
    let types = &editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let class = types.as_array().unwrap().iter().position(|name| name == "class").unwrap();
    let tokens = editor.ask("textDocument/semanticTokens/full", "new.exl", "", json!({}));
    assert_eq!(tokens["data"], json!([1, 9, 1, class, 1, 0, 5, 5, class, 0]));
}

#[test]
fn paths_complete_from_the_disk() {
    let project = project();
    let mut editor = opened(&project);
    editor.open_text("new.exl", "exl", "cube A from \"\"\ncube B from \"data/p\"\n");
    assert_eq!(each(&editor.ask("completion", "new.exl", "\"$\"", json!({}))["items"], "/label"), ["data/"]);
    let items = editor.ask("completion", "new.exl", "data/p$", json!({}))["items"].take();
    assert_eq!(each(&items, "/label"), ["income.csv", "orders.jsonl", "pop.csv"]);
    assert!(applied(editor.text("new.exl"), &json!([items[2]["textEdit"]])).ends_with("\"data/pop.csv\"\n"));
}

#[test]
fn a_parameter_is_found_after_the_functions_name() {
    let project = project();
    let mut editor = opened(&project);
    editor.open_text("new.exl", "exl", "def nè(X, n) := X * n\nA := nè(POP, 2)\n");
    let help = editor.ask("signatureHelp", "new.exl", "POP, $2", json!({}));
    let signature = &help["signatures"][0];
    assert_eq!((&signature["label"], &help["activeParameter"]), (&json!("nè(X, n)"), &json!(1)));
    assert_eq!(signature["parameters"][1]["label"], json!([6, 7]));
}

#[test]
fn a_division_opens_no_list() {
    let project = project();
    let mut editor = opened(&project);
    editor.replace("main.exl", "* MEAN", "/");
    let typed = json!({"context": {"triggerKind": 2, "triggerCharacter": "/"}});
    assert_eq!(editor.ask("completion", "main.exl", "/$", typed), Value::Null);
    assert!(each(&editor.ask("completion", "main.exl", "/$", json!({}))["items"], "/label").contains(&&json!("MEAN")));
}

#[test]
fn edits_carry_versions_if_the_client_takes_them() {
    let project = project();
    let capabilities = json!({"workspace": {"workspaceEdit": {"documentChanges": true}}});
    let mut editor = Editor::with(&project, json!({"capabilities": capabilities}));
    editor.open("main.exl");
    let changes = editor.ask("rename", "main.exl", "POP", json!({"newName": "PEOPLE"}))["documentChanges"].take();
    for (name, text, version) in [("main.exl", MAIN, json!(1)), ("sources.exl", SOURCES, Value::Null)] {
        let document = json!({"uri": editor.uri(name), "version": version});
        let change = changes.as_array().unwrap().iter().find(|change| change["textDocument"] == document).unwrap();
        assert_eq!(applied(text, &change["edits"]), text.replace("POP", "PEOPLE"));
    }
    let id = editor.begin("textDocument/prepareRename", editor.place("main.exl", "avg"));
    assert!(editor.answer(id).is_err());
}

#[test]
fn actions_are_filtered_by_kind() {
    let project = project();
    let mut editor = opened(&project);
    editor.replace("main.exl", "INCOME", "INCOEM");
    let found = editor.expect("main.exl", &["unknown-name"]);
    let only = |kind| json!({"range": found[0]["range"], "context": {"diagnostics": found, "only": [kind]}});
    let fixes = editor.ask("codeAction", "main.exl", "", only("quickfix"));
    assert_eq!(applied(editor.text("main.exl"), &fixes[0]["edit"]["changes"][editor.uri("main.exl")]), MAIN);
    assert_eq!(editor.ask("codeAction", "main.exl", "", only("source")), json!([]));
}

#[test]
fn a_data_file_is_offered_for_an_unknown_cube() {
    let project = Sandbox::new(&[("main.exl", "X := SALES\n"), ("data/sales.csv", "k,v\na,1\n"), ("sales.pdf", "")]);
    let mut editor = opened(&project);
    let found = editor.expect("main.exl", &["unknown-name"]);
    let fixes = editor.ask(
        "codeAction",
        "main.exl",
        "",
        json!({"range": found[0]["range"], "context": {"diagnostics": found}}),
    );
    assert_eq!(each(&fixes, "/title"), ["Declare `SALES` from \"data/sales.csv\""]);
}

#[test]
fn formatting_touches_only_the_lines_that_change() {
    let project = project();
    let mut editor = opened(&project);
    editor.replace("main.exl", " := INCOME * ", ":=INCOME*");
    let edits = editor.ask("formatting", "main.exl", "", json!({"options": {"tabSize": 2, "insertSpaces": true}}));
    assert_eq!(each(&edits, "/newText"), ["REGIONAL := INCOME * MEAN\n"]);
    assert_eq!(applied(editor.text("main.exl"), &edits), MAIN);
}

#[test]
fn the_settings_choose_the_target_and_the_hints() {
    let project = project();
    let mut editor = opened(&project);
    let whole = json!({"range": range(MAIN, 0..MAIN.len())});
    assert!(editor.ask("inlayHint", "main.exl", "", whole.clone()).to_string().contains("region"));
    let settings = json!({"target": "postgres", "inlayHints": {"dimensions": false, "materialization": false}});
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"exl": settings}}));
    assert_eq!(editor.ask("inlayHint", "main.exl", "", whole.clone()), json!([]));
    assert_eq!(editor.ask("exl/compiled", "main.exl", "TOTAL", json!({}))["target"], "postgres");
    assert_eq!(editor.ask("exl/compiled", "main.exl", "TOTAL", json!({"target": "spark"}))["target"], "spark");
    assert_eq!(each(&editor.ask("exl/inlineSql", "main.exl", "", whole), "/name"), ["MEAN", "REGIONAL", "TOTAL"]);
    assert!(each(&editor.request("exl/targets", json!({})), "/name").contains(&&json!("duckdb")));
}

#[test]
fn in_a_long_file_lenses_and_hints_follow_the_user() {
    let text: String = (0..3000).map(|line| format!("C{line} := POP * {line}\n")).collect();
    let project = project();
    let capabilities = json!({"workspace": {"codeLens": {"refreshSupport": true}}});
    let mut editor = Editor::with(&project, json!({"capabilities": capabilities}));
    editor.open_text("long.exl", "exl", &text);
    editor.await_request("workspace/codeLens/refresh");
    let is_lensed = |editor: &mut Editor, line: u32| {
        each(&editor.ask("codeLens", "long.exl", "", json!({})), "/range/start/line").contains(&&json!(line))
    };
    assert!(is_lensed(&mut editor, 0) && !is_lensed(&mut editor, 2500));
    editor.ask("documentHighlight", "long.exl", "C2500", json!({}));
    editor.await_request("workspace/codeLens/refresh");
    assert!(is_lensed(&mut editor, 2500));
    let line = text.find("C1500").unwrap();
    let screen = json!({"textDocument": {"uri": editor.uri("long.exl")}, "range": range(&text, line..line + 900)});
    editor.notify("exl/didScroll", screen);
    let hints = editor.ask("inlayHint", "long.exl", "", json!({"range": range(&text, 0..text.len())}));
    assert!(each(&hints, "/position/line").contains(&&json!(1500)));
}

#[test]
fn an_atlas_source_leads_to_its_file() {
    let tables = "TABLE a(n Int) SOURCE 'a.csv'; TABLE b(n Int) SOURCE 'in/b.csv';";
    let project = crate::sandbox::Sandbox::new(&[("t.atlas", tables), ("a.csv", "n\n1\n"), ("in/b.csv", "n\n2\n")]);
    let mut editor = Editor::new(&project);
    editor.await_loading();
    editor.open("t.atlas");
    let found = editor.ask("definition", "t.atlas", "in/$b.csv", json!({}));
    assert_eq!(each(&found, "/uri"), [&json!(editor.uri("in/b.csv"))]);
}
