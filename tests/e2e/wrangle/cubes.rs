//! Wrangle tables as the sources of cubes.

use exl_analysis::Selection;
use exl_workspace::{Depth, Root, Workspace};

use super::{assert_says, many, project, suppliers};
use crate::sandbox::Sandbox;

const METERS: &str = "cube WH(id: text) -> wh from north, south combine sum\nKWH := WH / 1000\n";

#[test]
fn a_run_streams_records_into_a_cube() {
    let sandbox = suppliers();
    sandbox.write("main.exl", METERS);
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/KWH.csv"), "id,value\na,1.5\nb,0.003\n");
    sandbox.write("main.exl", "cube WH from all combine sum\nKWH := WH / 1000\n");
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/KWH.csv"), "id,value\nA,1.5\nB,0.003\n");
}

#[test]
fn a_changed_attribute_shows_in_the_cube() {
    let sandbox = suppliers();
    std::fs::remove_file(sandbox.path("all.wrangle")).unwrap();
    sandbox.write("main.exl", METERS);
    for (north, message) in [
        (r#""id" << t"id" "whs" << t"kwh""#, "the table `north` has no attribute `wh`; did you mean `whs`?"),
        (r#""id" << t"id" "wh" << t"id""#, "`wh` is a string in `north`, and is read as a number"),
        (r#""id" << 1 "wh" << t"kwh""#, r#"t\"id\" is an int in `north` and a string in `south`"#),
    ] {
        sandbox.write("north.wrangle", format!("from \"north.json\" at t\"rows\" {north}"));
        assert_says(&sandbox.fails(&["check", "--format", "json"]).stdout, message);
    }
}

#[test]
fn a_repeated_key_names_the_lines_of_the_source() {
    let sandbox = project(r#""k" << t"k" "v" << 1"#, "{\"k\":\"a\"}\n{\"k\":\"b\"}\n{\"k\":\"a\"}");
    sandbox.write("main.exl", "cube C(k: text) -> v from t\nD := C * 2\n");
    let message = sandbox.fails(&["run"]).stderr;
    ["in.jsonl", "1", "3"].iter().for_each(|part| assert_says(&message, part));
}

#[test]
fn a_run_and_a_check_settle_fields_on_the_whole_source() {
    let sandbox = project(r#""v" << t"late""#, &(many(r#"{"n":1}"#) + r#"{"late":2}"#));
    sandbox.write("main.exl", "cube C() -> v from t combine sum\nD := C * 2\n");
    assert_eq!(sandbox.succeeds(&["check", "--format", "json"]).stdout.trim(), "[]");
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/D.csv"), "value\n4\n");
    sandbox.write("t.wrangle", r#"from "in.jsonl" "v" << t"never""#);
    assert_says(&sandbox.fails(&["run"]).stderr, "there is no field `never`");
}

#[test]
fn a_preview_shows_the_first_records_beside_their_sources() {
    let sandbox = project(r#""n" << t"l" explode "n""#, "{\"l\": [1, 2], \"x\": \"a\"}\n{\"l\": []}\n{\"l\": [3, 4]}");
    let mut workspace = Workspace::default();
    let project = workspace.load(&Root::of_folder(sandbox.root()));
    workspace.complete(project, Depth::Needed);
    let Ok(program) = workspace.analysis.program(project, &Selection::ResultsAndTables) else {
        panic!("a sound project")
    };
    let sent = exl_executor::program_from_json(&serde_json::to_string(&program).unwrap()).unwrap();
    let expected = serde_json::json!({
        "name": "t",
        "columns": [{"name": "n", "type": "int"}, {"name": "source record", "type": "source"}],
        "rows": [[1, r#"{"l":[1,2],"x":"a"}"#], [2, r#"{"l":[1,2],"x":"a"}"#], [3, r#"{"l":[3,4]}"#]],
        "total": 4,
        "notes": ["4 records from 3 source records"],
    });
    assert_eq!(serde_json::to_value(exl_executor::preview(&sent, 3).unwrap()).unwrap(), expected);
}

#[test]
fn a_cube_reads_a_field_that_exploded_elements_gain_late() {
    let records = many(r#"{"l":[{"a":1}]}"#) + r#"{"l":[{"late":2}]}"#;
    let sandbox = project(r#""l" << t"l" explode "l""#, &records);
    sandbox.write("main.exl", "cube C() -> late from t combine sum\nD := C * 2\n");
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/D.csv"), "value\n4\n");
}

#[test]
fn a_fault_in_a_table_that_another_cube_has_read_still_names_its_line() {
    let rows =
        "{\"k\": \"a\", \"day\": \"2020-01-31\", \"n\": 1}\n{\"k\": \"b\", \"day\": \"2020-01-31\", \"n\": 2.5}\n";
    let program = "cube A(k: text, day: day) -> n from t\ncube B(day: day) -> n from t COMBINE\nC := A * B";
    let sandbox = Sandbox::new(&[("in.jsonl", rows), ("t.wrangle", "from \"in.jsonl\"")]);
    sandbox.write("main.exl", program.replace("COMBINE", "combine sum"));
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/C.csv"), "k,day,value\na,2020-01-31,3.5\nb,2020-01-31,8.75\n");
    sandbox.write("main.exl", program.replace("COMBINE", ""));
    let said = sandbox.fails(&["run"]).stderr;
    assert!(said.contains("repeated") && said.contains("in.jsonl") && said.contains(" 2"), "{said}");
}
