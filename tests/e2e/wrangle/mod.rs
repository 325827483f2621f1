//! `exl wrangle`, and wrangle tables as the sources of cubes.

mod corpus;
mod cubes;
mod streams;

use exl_model::wrangle::FUNCTIONS;

use crate::sandbox::Sandbox;

fn project(program: &str, records: &str) -> Sandbox {
    Sandbox::new(&[("t.wrangle", &format!("from \"in.jsonl\"\n{program}")), ("in.jsonl", records)])
}

#[track_caller]
fn output(program: &str, records: &str) -> String {
    project(program, records).succeeds(&["wrangle", "t.wrangle"]).stdout
}

#[track_caller]
fn assert_says(message: &str, part: &str) {
    assert!(message.contains(part), "expected {part:?} in:\n{message}");
}

/// More records than the bounded sample reads.
fn many(record: &str) -> String {
    format!("{record}{}\n", " ".repeat(1000)).repeat(3000)
}

#[test]
fn every_function_gives_its_value() {
    let sandbox = Sandbox::new(&[("t.wrangle", &corpus::program()), ("in.jsonl", corpus::RECORDS)]);
    corpus::assert_values(&sandbox.succeeds(&["wrangle", "t.wrangle"]).stdout);
    for function in FUNCTIONS {
        assert_says(&corpus::program(), function.name);
    }
}

#[test]
fn the_manual_lists_every_function() {
    for function in FUNCTIONS {
        assert_says(
            include_str!("../../../docs/wrangle.md"),
            &format!("| `{}` | {} |", function.signature(), function.documentation),
        );
    }
}

#[test]
fn attributes_hide_fields_and_where_guards_what_follows() {
    let program = r#"where t"n" != "x" let "n" << t"n" -> toInt "twice" << t"l" iterate t"$.n" * 2 "whole" << t".""#;
    assert_eq!(
        output(program, r#"{"n":"x"} {"n":"2","l":[0]}"#),
        "{\"twice\":[4],\"whole\":{\"n\":\"2\",\"l\":[0]}}\n"
    );
}

#[test]
fn a_copy_loses_nothing() {
    let record = r#"{"k":1,"big":123456789012345678901234567890,"far":1e999,"\u0000\ud83d\ude00":[-0.0,{}],"k":2}"#;
    assert_eq!(
        output("", record),
        "{\"k\":2,\"big\":123456789012345678901234567890,\"far\":1e999,\"\\u0000😀\":[-0.0,{}]}\n"
    );
}

#[test]
fn explode_lifts_fields_and_keeps_late_ones() {
    let program = r#""id" << t"id" "l" << t"l" "end" << 0 explode "l""#;
    let records = many(r#"{"id":0,"l":[]}"#) + r#"{"id":1,"l":[{"a":1},null]} {"id":2}"#;
    assert_eq!(output(program, &records), "{\"id\":1,\"a\":1,\"end\":0}\n{\"id\":1,\"a\":null,\"end\":0}\n");
    let records = r#"{"id":1,"l":[{"a":1}]}"#.to_owned() + &many(r#"{"id":0}"#) + r#"{"id":2,"l":[{"late":3}]}"#;
    assert_eq!(output(program, &records), "{\"id\":1,\"a\":1,\"end\":0}\n{\"id\":2,\"a\":null,\"late\":3,\"end\":0}\n");
    assert_eq!(
        output(program, r#"{"id":1,"l":[5,null]}"#),
        "{\"id\":1,\"l\":5,\"end\":0}\n{\"id\":1,\"l\":null,\"end\":0}\n"
    );
}

#[test]
fn the_whole_source_settles_fields_and_types() {
    let records = many(r#"{"n":1,"unused":1}"#) + r#"{"n":"one","late":true,"unused":[]}"#;
    assert_eq!(output(r#""n" << t"n" where t"late""#, &records), "{\"n\":\"one\"}\n");
    let missing = project(r#""a" << t"latte""#, &records).fails(&["wrangle", "t.wrangle"]);
    assert_says(&missing.stderr, "there is no field `latte`; did you mean `late`?");
    assert_eq!(missing.stdout, "");
    let late_type = project(r#""a" << t"n" + 1"#, &records).fails(&["wrangle", "t.wrangle"]);
    assert_says(&late_type.stderr, r#"in.jsonl, line 3001, t"n": expected a number, found "one""#);
}

#[test]
fn faults_name_the_line_the_path_and_the_value() {
    for (expression, message) in [
        (
            r#"t"l" iterate t"q" -> trim -> toInt"#,
            r#"in.jsonl, line 2, t"l.[1].q": cannot read "two" as a 64-bit int (for "a" in t.wrangle)"#,
        ),
        (r#"t"n" * 2"#, r#"in.jsonl, line 2, t"n": 9223372036854775807 * 2 overflows a 64-bit int"#),
        (r#"t"l.[0].q" -> toDate("yyyy")"#, r#"line 2, t"l.[0].q": cannot read "1" as a date of the form yyyy"#),
    ] {
        let records = "{}\n{\"n\":9223372036854775807,\n\"l\":[{\"q\":\"1\"},{\"q\":\"two\"}]}";
        assert_says(
            &project(&format!("\"a\" << {expression}"), records).fails(&["wrangle", "t.wrangle"]).stderr,
            message,
        );
    }
}

#[test]
fn long_chains_and_deep_records_work_up_to_their_limits() {
    assert_eq!(output(&format!("\"a\" << 0{}", " + t\"n\"".repeat(5000)), r#"{"n":1}"#), "{\"a\":5000}\n");
    let nested = |levels: usize| format!("{{\"a\":{}{}}}", "[".repeat(levels - 1), "]".repeat(levels - 1));
    assert_eq!(output(r#""a" << t"a""#, &nested(512)), nested(512) + "\n");
    assert_says(&project("", &nested(513)).fails(&["wrangle", "t.wrangle"]).stderr, "limit of 512 levels");
}

#[test]
fn tables_are_read_as_records() {
    let sandbox = Sandbox::new(&[
        (
            "t.wrangle",
            r#"from "in-*.csv" with (date = "d.M.yyyy") "zip" << t"zip" "on" << t"on" "half" << t"Unit price" / 2"#,
        ),
        ("in-1.csv", "zip;on;Unit price\n10115;1.2.2024;3\n"),
        ("in-2.csv", "\u{feff}Unit price;zip;on\r\n1,5;01067;\r\n"),
    ]);
    assert_eq!(
        sandbox.succeeds(&["wrangle", "t.wrangle"]).stdout,
        "{\"zip\":\"10115\",\"on\":\"2024-02-01\",\"half\":1.5}\n{\"zip\":\"01067\",\"on\":null,\"half\":0.75}\n"
    );
}

#[test]
fn a_point_that_may_separate_thousands_is_not_taken_for_the_decimal_mark() {
    let run = |program: &str, table: &str| {
        Sandbox::new(&[("t.wrangle", &format!("from \"in.csv\" {program}")), ("in.csv", table)])
    };
    let (arguments, open) = (["wrangle", "t.wrangle"], "k;n\na;900\nb;1.250\n");
    assert_says(&run(r#""n" << t"n""#, open).fails(&arguments).stderr, r#"line 3, column "n": "1.250" could be"#);
    for (program, table, last) in [
        (r#"with (decimal = ",") "n" << t"n""#, open, r#"{"n":1250.0}"#),
        (r#""k" << t"k""#, open, r#"{"k":"b"}"#),
        (r#""n" << t"n""#, "k;n\na;0.5\nb;1.250\n", r#"{"n":1.25}"#),
        (r#""n" << t"n""#, "k,n\nb,1.250\n", r#"{"n":1.25}"#),
    ] {
        assert_eq!(run(program, table).succeeds(&arguments).stdout.lines().last(), Some(last));
    }
}

fn suppliers() -> Sandbox {
    Sandbox::new(&[
        ("north.wrangle", r#"from "north.json" at t"rows" "id" << t"id" "wh" << t"kwh" * 1000"#),
        ("north.json", r#"{"rows": [{"id": "a", "kwh": 1.5}]}"#),
        ("south.wrangle", r#"from "south.jsonl" "wh" << t"wh" "id" << t"meter" explode "wh""#),
        ("south.jsonl", r#"{"meter": "b", "wh": [1, 2]}"#),
        ("all.wrangle", r#"from north, south "id" << t"id" -> upper "wh" << t"wh""#),
    ])
}

#[test]
fn several_suppliers_feed_one_table_if_they_agree() {
    let sandbox = suppliers();
    let lines = sandbox.succeeds(&["wrangle", "all.wrangle"]).stdout;
    assert_eq!(lines, "{\"id\":\"A\",\"wh\":1500.0}\n{\"id\":\"B\",\"wh\":1}\n{\"id\":\"B\",\"wh\":2}\n");
    sandbox.write("south.wrangle", r#"from "south.jsonl" "id" << t"meter""#);
    assert_says(&sandbox.fails(&["wrangle", "all.wrangle"]).stderr, r#"differ in schema: only `north` has t"wh""#);
    sandbox.write("south.wrangle", "from all");
    assert_says(&sandbox.fails(&["wrangle", "all.wrangle"]).stderr, "all → south → all");
}

#[test]
fn a_row_must_reach_the_columns_in_use() {
    let table = "id,price,note,\n1,2.5,a\n2,3\n";
    let project =
        |program: &str| Sandbox::new(&[("t.wrangle", &format!("from \"in.csv\" {program}")), ("in.csv", table)]);
    let prices = project(r#""price" << t"price""#).succeeds(&["wrangle", "t.wrangle"]).stdout;
    assert_eq!(prices, "{\"price\":2.5}\n{\"price\":3.0}\n");
    for program in [r#""note" << t"note""#, ""] {
        assert_says(&project(program).fails(&["wrangle", "t.wrangle"]).stderr, "in.csv, line 3: the row has 2 cells");
    }
}
