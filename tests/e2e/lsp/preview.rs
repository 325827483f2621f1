//! `exl/preview`.

use serde_json::json;

use super::client::{Editor, merged};
use super::project;

#[test]
fn a_cube_is_computed_from_the_unsaved_text() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open("main.exl");
    editor.replace("main.exl", "INCOME * MEAN", "INCOME * MEAN * 10");
    editor.replace("main.exl", "sum(REGIONAL,", "sum(REGIONAL +,");
    let preview = editor.ask("exl/preview", "main.exl", "REGIONAL :=", json!({"limit": 1}));
    assert_eq!(preview["rows"], json!([["2015-Q1", "Nord", 450.0]]));
    assert_eq!((&preview["total"], &preview["range"]["start"]["line"]), (&json!(2), &json!(1)));
    assert!(!project.path("out").exists());
}

#[test]
fn it_waits_for_the_sample_that_gives_a_structure() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open_text("new.exl", "exl", "cube NEW from \"data/income.csv\"\nALL := sum(NEW)\n");
    assert_eq!(editor.ask("exl/preview", "new.exl", "ALL", json!({}))["rows"], json!([[5.0]]));
}

#[test]
fn a_check_gives_its_offenders() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open_text("checks.exl", "exl", "assert large: INCOME > 2\n");
    let preview = editor.ask("exl/preview", "checks.exl", "large", json!({}));
    assert_eq!((&preview["passed"], &preview["rows"]), (&json!(false), &json!([["2015-Q1", "Süd", 2.0]])));
}

#[test]
fn a_wrangle_file_gives_its_records_beside_their_sources() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open("orders.wrangle");
    let preview = editor.ask("exl/preview", "orders.wrangle", "paid", json!({}));
    let source = r#"{"buyer":{"city":"Forlì","age":31},"lines":[{"price":2},{"price":3.5}]}"#;
    assert_eq!(preview["rows"], json!([["Forlì", 5.5, source]]));
}

#[test]
fn a_fault_in_the_program_or_the_data_is_named() {
    let project = project();
    project.write("data/income.csv", "quarter,region,amount\n2015-Q1,Nord,3\n2015-Q1,Nord,4\n");
    let mut editor = Editor::new(&project);
    editor.open("main.exl");
    let fault = |editor: &mut Editor| {
        let id = editor.begin("exl/preview", editor.place("main.exl", "TOTAL"));
        editor.answer(id).unwrap_err()["message"].as_str().unwrap().to_owned()
    };
    let in_data = fault(&mut editor);
    assert!(in_data.contains("income.csv, line 3"), "{in_data}");
    editor.replace("main.exl", "INCOME *", "NOPE *");
    let in_program = fault(&mut editor);
    assert!(in_program.starts_with("main.exl:2: ") && in_program.contains("NOPE"), "{in_program}");
}

#[test]
fn a_cancelled_request_is_answered_so_and_the_next_is_served() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open("main.exl");
    let id = editor.begin("exl/preview", merged(editor.place("main.exl", "TOTAL"), json!({"limit": 1})));
    editor.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(editor.answer(id).unwrap_err()["code"], -32800);
    assert_eq!(editor.ask("exl/preview", "main.exl", "TOTAL", json!({}))["rows"], json!([["2015-Q1", 55.0]]));
}

#[test]
fn an_atlas_query_runs_from_its_lens() {
    let project = project();
    let mut editor = Editor::new(&project);
    let text = "TABLE t(a Int) AS VALUES (1), (2), (3);\nSELECT a, a / 2 AS half FROM t;\nSELECT 0";
    editor.open_text("a.atlas", "atlas", text);
    let preview = editor.ask("exl/preview", "a.atlas", "half", json!({"limit": 2}));
    assert_eq!((&preview["rows"], &preview["total"]), (&json!([[1, 0.5], [2, 1.0]]), &json!(null)));
    assert_eq!(preview["columns"][1], json!({"name": "half", "type": "Real"}));
}
