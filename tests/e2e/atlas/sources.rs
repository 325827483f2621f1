//! Tables that come from files.

use super::{project, results};

const PROGRAM: &str = "TABLE t(shop_name Text, n Int, price Real, at Timestamp) SOURCE 'data'; SELECT * FROM t";
const ROWS: &str = "a b,1200,2.5,2020-01-31T09:30:00 ,,,2020-02-01T00:00:00";

#[test]
fn files_as_people_save_them_give_the_same_rows() {
    let files = [
        ("a.csv", "at,extra,Shop Name,N,price\n2020-01-31 09:30,x,a b,1200,2.5\n2020-02-01,,,,\n"),
        (
            "a.csv",
            "\u{feff}Sales\r\n\r\nshop-name;n;price;at\r\n a b ;1 200;2,5;31.01.2020 09:30:00\r\n;NA;:;01.02.2020\r\n",
        ),
        ("a.tsv", "shop_name\tn\tprice\tat\n\"a b\"\t1200.0\t2.50\t1/31/2020 9:30 AM\n\t\t\t2/1/2020\n"),
        (
            "a.jsonl",
            "{\"shop_name\":\"a b\",\"n\":1200,\"price\":2.5,\"at\":\"2020-01-31T10:30:00+01:00\"}\n{\"at\":\"2020-02-01\"}",
        ),
    ];
    for (name, text) in files {
        assert_eq!(results(&PROGRAM.replace("data", name), &[(name, text)]), [ROWS], "{text}");
    }
}

#[test]
fn options_settle_what_a_file_leaves_open() {
    let program = "TABLE t(at Timestamp, n Int) SOURCE 'a.csv' WITH (header = none, date = 'd/M/yy', missing = \"-\"); SELECT * FROM t";
    assert_eq!(results(program, &[("a.csv", "1/2/20,-\n")]), ["2020-02-01T00:00:00,"]);
}

#[test]
fn a_glob_is_read_in_order_and_each_file_by_its_own_header() {
    let files = [("in/2.csv", "b,a\n3,4\n"), ("in/1.csv", "a,b\n1,-9223372036854775808\n,2\n"), ("in/3.csv", "a,b\n")];
    let program = "TABLE t(a Int, b Int) SOURCE 'in/*.csv'; SELECT * FROM t; SELECT count(*) FROM t, t u";
    assert_eq!(results(program, &files), ["1,-9223372036854775808 ,2 4,3", "9"]);
}

#[test]
fn a_bad_cell_is_named_after_the_rows_before_it() {
    let sandbox = project("TABLE t(n Int) SOURCE 'a.csv'; SELECT n FROM t", &[("a.csv", "n\n1\n1.5\n")]);
    let outcome = sandbox.fails(&["atlas", "main.atlas"]);
    assert_eq!(outcome.stdout, "n\n1\n");
    assert!(outcome.stderr.contains(r#"a.csv, line 3, column "n": "1.5" is not a whole number"#), "{}", outcome.stderr);
}

#[test]
fn a_total_under_the_table_is_noticed_in_a_column_that_is_not_read() {
    let files = [("a.csv", "at,n\n2024-01-01,1\n2024-01-02,2\nTotal,3\n")];
    let program = |options| format!("TABLE t(at Timestamp, n Int) SOURCE 'a.csv' {options}; SELECT sum(n) FROM t");
    let message = project(&program(""), &files).fails(&["atlas", "main.atlas"]).stderr;
    let advice = "with (header = 1, rows = 2..3)";
    assert!(message.contains(r#"line 4, column "at": "Total""#) && message.contains(advice), "{message}");
    assert_eq!(results(&program(advice), &files), ["3"]);
}

#[test]
fn checking_finds_missing_files_and_columns() {
    let program = "TABLE t(prise Real) SOURCE 'a.csv';\nSTREAM u(Tstamp Timestamp, price Real) SOURCE 'a.csv';\nTABLE v(a Int) SOURCE 'b.csv'";
    let found = project(program, &[("a.csv", "price\n1\n")]).fails(&["check", "--format", "json"]).stdout;
    let found: Vec<serde_json::Value> = serde_json::from_str(&found).unwrap();
    let found: Vec<_> =
        found.iter().map(|error| format!("{}:{} {}", error["line"], error["column"], error["code"])).collect();
    assert_eq!(found, [r#"1:9 "unknown-column""#, r#"3:23 "missing-source""#]);
}

#[test]
fn a_marker_is_missing_in_a_column_of_any_type() {
    let program = "TABLE t(i Int, r Real, s Text) SOURCE 'a.csv' WITH (missing = \"-99\"); SELECT count(i), count(r), count(s) FROM t";
    assert_eq!(results(program, &[("a.csv", "i,r,s\n-99,-99,-99\n1,1,1\n")]), ["1,1,1"]);
}
