//! Wrangle tables as the sources of cubes.

use super::{assert_says, many, project, suppliers};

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
