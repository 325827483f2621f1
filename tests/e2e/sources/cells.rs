//! Numbers, missing values, periods and keys.

use super::{fails_with, is_diagnosed, project, reads, refuses, rows_of};

const BY_KEY: &str = r#"(k: text) -> v from "x.csv""#;
const BY_DAY: &str = r#"(d: day) -> v from "x.csv""#;

#[test]
fn missing_markers_give_no_tuple() {
    reads(BY_KEY, "k,v\na,\nb,NA\nc,n/a\nd,NaN\ne,null\nf,.\ng,..\nh,...\ni,:\nNA,1\n", "NA,1");
    reads(&format!(r#"{BY_KEY} with (missing = ("-99.99", "-"))"#), "k,v\na,-\nb,-99.990\nc,-99\n", "c,-99");
}

#[test]
fn any_other_text_in_the_measure_is_an_error() {
    refuses(BY_KEY, "k,v\na,1\nb,-\n", &["x.csv, line 3, column \"v\"", "\"-\" is not a number", "missing = \"-\""]);
    for cell in ["inf", "1e999", "1_000", "5%", "12 p", "1,2,3"] {
        refuses(BY_KEY, &format!("k;v\na;{cell}\n"), &[cell]);
    }
}

#[test]
fn the_column_settles_the_decimal_mark() {
    reads(BY_KEY, "k;v\na;1.234\nb;2,5\n", "a,1234 b,2.5");
    reads(BY_KEY, "k;v\na;1,234\nb;2.5\n", "a,1234 b,2.5");
    reads(BY_KEY, "k,v\na,\"1,234\"\nb,2.500\n", "a,1234 b,2.5");
    reads(&format!(r#"{BY_KEY} with (decimal = ",")"#), "k,v\na,1.234\n", "a,1234");
    refuses(BY_KEY, "k;v\na;1.234\n", &["could be 1.234 or 1234", "decimal = \".\"", "decimal = \",\""]);
    refuses(BY_KEY, "k,v\na,\"1,234\"\n", &["\"1,234\"", "decimal"]);
    refuses(BY_KEY, "k;v\na;1,5\nb;2.5\n", &["line 3", "\"2.5\"", "\"1,5\" at line 2"]);
}

#[test]
fn the_column_settles_the_order_of_day_and_month() {
    reads(BY_DAY, "d,v\n1/2/2020,1\n1/31/2020,2\n", "2020-01-02,1 2020-01-31,2");
    reads(r#"(d: year) -> v from "x.csv""#, "d,v\n1/2/2020,1\n", "2020,1");
    refuses(r#"(d: month) -> v from "x.csv""#, "d,v\n1/1/2020,1\n2/1/2020,1\n", &["line 3", "date = \"M/d/yyyy\""]);
    refuses(BY_DAY, "d,v\n31/1/2020,1\n1/31/2020,2\n", &["line 3", "\"31/1/2020\" at line 2"]);
}

#[test]
fn the_files_of_a_glob_settle_each_other_unless_they_disagree() {
    let files = [("in/a.csv", "d,v\n01/02/2020,1\n"), ("in/b.CSV", "d,v\n13/02/2020,2\n")];
    let sandbox = project(r#"cube X(d: day) -> v from "in/*.csv""#, &files);
    assert_eq!(rows_of(&sandbox), "2020-02-01,1 2020-02-13,2");
    sandbox.write("in/c.csv", "d,v\n02/14/2020,3\n");
    fails_with(&sandbox, &["in/a.csv, line 2", "date ="]);
}

#[test]
fn each_file_keeps_its_own_order_of_day_and_month() {
    let files = [("a.csv", "d,v\n01/02/2020,1\n13/02/2020,2\n"), ("b.csv", "d,v\n01/02/2020,3\n01/14/2020,4\n")];
    let sandbox = project(r#"cube X(d: day) -> v from "a.csv", "b.csv""#, &files);
    assert_eq!(rows_of(&sandbox), "2020-01-02,3 2020-01-14,4 2020-02-01,1 2020-02-13,2");
}

#[test]
fn a_pattern_reads_cells_and_headings() {
    refuses(BY_DAY, "d,v\n1/31/20,1\n", &["date = \"M/d/yy\""]);
    reads(&format!(r#"{BY_DAY} with (date = "M/d/yy")"#), "d,v\n1/2/20,1\n", "2020-01-02,1");
    reads(r#"(d: month) -> v from "x.csv" with (date = "MM 'de' yyyy")"#, "d,v\n03 de 2020,1\n", "2020-03,1");
    reads(r#"(k: text, d: day) -> v from "x.csv" with (date = "M/d/yy")"#, "k,1/2/20\na,1\n", "a,2020-01-02,1");
    let minutes =
        project(&format!(r#"cube X{BY_DAY} with (date = "dd/mm/yyyy")"#), &[("x.csv", "d,v\n01/02/2020,1\n")]);
    is_diagnosed(&minutes, "date-pattern", "`mm` means minutes");
}

#[test]
fn a_date_stands_for_its_period_and_other_frequencies_do_not() {
    let by_quarter = r#"(q: quarter) -> v from "x.csv""#;
    reads(by_quarter, "q,v\n2020-03-31T23:30:00-08:00,1\nq2 2020,2\n", "2020-Q1,1 2020-Q2,2");
    let stacked = "q,v\n2020,x\n2020 Q1,1\n2020 JAN,3\n";
    refuses(by_quarter, stacked, &["line 2"]);
    refuses(by_quarter, "q,v\n2020 JAN,3\n", &["is a month, not a quarter", "other_periods = \"skip\""]);
    reads(&format!(r#"{by_quarter} with (other_periods = "skip")"#), stacked, "2020-Q1,1");
    refuses(BY_DAY, "d,v\n2021-02-29,1\n", &["\"2021-02-29\" is not in the calendar"]);
}

#[test]
fn a_period_may_come_in_two_columns() {
    reads(
        r#"(m: month = ("y", "m")) -> v from "x.csv""#,
        "y,m,v\n2020,March,1\n2020,4,2\n2020,M05,3\n",
        "2020-03,1 2020-04,2 2020-05,3",
    );
    refuses(
        r#"(q: quarter = (1, 2)) -> v from "x.csv""#,
        "y,q,v\n2020,Q1,1\n2020,5,2\n",
        &["line 3", "not a quarter of 2020"],
    );
}

#[test]
fn keys_are_trimmed_and_normalized() {
    reads(&format!("{BY_KEY} combine sum"), "k,v\n é ,1\ne\u{301}\u{a0},2\n", "é,3");
    reads(r#"(k: int) -> v from "x.csv""#, "k,v\n 007,1\n8.0,2\n9007199254740993,3\n", "7,1 8,2 9007199254740993,3");
    refuses(r#"(k: int) -> v from "x.csv""#, "k,v\n1.5,1\n", &["\"1.5\" is not a whole number"]);
}

#[test]
fn an_empty_key_beside_a_value_is_an_error() {
    refuses(BY_KEY, "k,v\na,1\n ,2\n", &["line 3, column \"k\"", "empty_key = \"none\""]);
    reads(&format!(r#"{BY_KEY} with (empty_key = "none")"#), "k,v\na,1\n ,2\n", "a,1 none,2");
}

#[test]
fn a_repeated_key_names_both_lines_and_what_differs() {
    refuses(
        BY_KEY,
        "k,unit,v\na,EUR,1\nb,EUR,1\na,USD,2\n",
        &["line 4", "line 2", "\"unit\" (\"EUR\", \"USD\")", "combine"],
    );
}

#[test]
fn a_mapping_skips_rows_with_an_empty_key_or_value() {
    let program = r#"mapping zone(k: text) -> text from "zones.csv", values (("c", "south"))
        cube A(k: text) -> v from values (("NA", 1), ("b", 2), ("c", 4))
        X := sum(filter(A, defined(zone(k))), group by zone(k))"#;
    assert_eq!(rows_of(&project(program, &[("zones.csv", "k,zone\nNA,NA\nb,\n,north\n")])), "NA,1 south,4");
}
