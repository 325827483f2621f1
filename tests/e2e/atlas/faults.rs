//! What stops a run, and what it says.

use super::{AVERAGE, project};

#[track_caller]
fn assert_fault(program: &str, data: &str, parts: &[&str]) {
    let message = project(program, &[("in.csv", data)]).fails(&["atlas", "main.atlas"]).stderr;
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn an_overflow_names_the_statement_and_the_line() {
    let program = format!("{AVERAGE}TABLE t(v Int) SOURCE 'in.csv'; SELECT mean(v) FROM t");
    let parts = ["in.csv, line 5: overflow: 3 + 9223372036854775807", "main.atlas:5:16", "called from here"];
    assert_fault(&program, "v\n1\n\n2\n9223372036854775807\n", &parts);
    assert_fault("SELECT -(-9223372036854775807 - 1)", "", &["overflow"]);
    assert_fault("SELECT 1e308 * 10", "", &["overflow"]);
    assert_fault("SELECT sum(column1) FROM (VALUES (9223372036854775807), (1))", "", &["overflow"]);
    assert_fault("SELECT TIMESTAMP '9999-12-31' + 86400", "", &["overflow"]);
}

#[test]
fn a_fraction_does_not_fit_an_int() {
    let program = format!("{AVERAGE}TABLE t(v Real) SOURCE 'in.csv'; SELECT mean(v) FROM t");
    assert_fault(&program, "v\r\n1\r\n2.0\r\n2.5\r\n", &["in.csv, line 4: 2.5 has a fraction", "main.atlas:8:34"]);
}

#[test]
fn a_fault_in_a_join_names_both_rows() {
    let program =
        "TABLE t(v Text) SOURCE 'in.csv'; TABLE u(v Text) SOURCE 'in.csv'; SELECT 1 FROM t, u WHERE u.v = length(t.v)";
    assert_fault(program, "v\n1\nx\n", &["in.csv, line 2, with in.csv, line 3: the text 'x' is not a number"]);
}

#[test]
fn a_fault_after_an_early_row_belongs_to_the_caller() {
    let program =
        "FUNCTION f(): (a Int) { INSERT INTO RETURN VALUES (2); }\nSELECT a * 9223372036854775807 FROM TABLE(f()) r";
    assert_fault(program, "", &["overflow", "main.atlas:2:1"]);
}

#[test]
fn runaway_recursion_is_stopped() {
    let program = "AGGREGATE f(x Int): Int {\nINITIALIZE: { INSERT INTO RETURN SELECT f(x + 1); } }
        TABLE t(v Int) SOURCE 'in.csv'; SELECT f(v) FROM t";
    assert_fault(program, "v\n1\n", &["in.csv, line 2: the recursion of `f` is more than 10,000", "main.atlas:2:15"]);
}

#[test]
fn time_runs_forwards_in_each_partition() {
    let program = "STREAM s(k Int) SOURCE 'in.csv';\nSELECT count(*) FROM s [PARTITION BY k RANGE 1 HOUR PRECEDING]";
    let data = "k,Tstamp\n1,2020-01-02\n2,2020-01-01\n1,2020-01-01T23:59:59\n";
    let outcome = project(program, &[("in.csv", data)]).fails(&["atlas", "main.atlas"]);
    assert_eq!(outcome.stdout, "count(*)\n1\n1\n");
    assert!(
        outcome.stderr.contains("in.csv, line 4: time runs backwards") && outcome.stderr.contains("main.atlas:2:1")
    );
}

#[test]
fn a_file_without_even_a_header_is_a_failed_export() {
    assert_fault("TABLE t(v Int) SOURCE 'in.csv'; SELECT count(*) FROM t", "", &["in.csv: the file is empty"]);
}

#[test]
fn a_scalar_subquery_gives_at_most_one_row() {
    assert_fault("SELECT (VALUES (1), (2))", "", &["more than one row"]);
}

#[test]
fn the_deepest_programs_run() {
    let nested =
        |open: &str, core: &str, close: &str, depth| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    let deepest = [
        format!("SELECT 1{}", " + 0".repeat(250)),
        format!("SELECT {}", nested("(SELECT ", "1", ")", 125)),
        nested("SELECT * FROM (", "SELECT 1", ")", 250),
        format!("SELECT 1 WHERE 0{} OR 1", " OR 0".repeat(5000)),
        format!("SELECT 1{}", " UNION SELECT 1".repeat(2000)),
    ];
    assert_eq!(super::results(&deepest.join(";"), &[]), ["1"; 5]);
    assert_fault(&format!("SELECT 1{}", " + 0".repeat(5000)), "", &["nested more than 256"]);
    assert_fault(&format!("SELECT {}", nested("(", "1", " BETWEEN 0 AND 1)", 60)), "", &["expands to more than"]);
}

#[test]
fn sources_must_be_bound_once() {
    let sandbox = project("STREAM a(v Int) SOURCE one; STREAM b(v Int); SELECT * FROM a, b", &[]);
    let refusal = |args: &[&str]| sandbox.exits(2, &[&["atlas", "main.atlas"], args].concat()).stderr;
    assert!(refusal(&[]).contains("--source one=PATH"));
    assert!(refusal(&["--source", "onne=-"]).contains("did you mean `one`?"));
    assert!(refusal(&["--source", "ONE=-", "--source", "b=-"]).contains("another table does"));
}

#[test]
fn a_fault_after_a_filter_and_a_join_names_both_rows() {
    let program = "TABLE t(v Int) SOURCE 'in.csv'; TABLE u(v Int) SOURCE 'in.csv';
        SELECT sum(u.v * 4611686018427387904) FROM t JOIN u ON u.v = t.v - 1 WHERE t.v > 1";
    assert_fault(program, "v\n0\n1\n2\n3\n", &["in.csv, line 5, with in.csv, line 4: overflow"]);
}
