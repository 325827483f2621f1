//! Finding the header and the columns, wide tables, and `where`.

use super::{is_diagnosed, project, reads, refuses};

const BY_KEY: &str = r#"(k: text) -> v from "x.csv""#;

#[test]
fn an_exact_name_beats_a_loose_one() {
    reads(r#"(net_area: text) -> v from "x.csv""#, "Net-Area,V,v\na,1,2\n", "a,2");
    refuses(BY_KEY, "K,K,v\na,b,1\n", &["columns 1 and 2"]);
    let misspelt = project(r#"cube X(k: text) -> amount from "x.csv""#, &[("x.csv", "k,amuont\na,1\n")]);
    is_diagnosed(&misspelt, "unknown-column", "did you mean \"amuont\"");
}

#[test]
fn data_is_never_taken_for_a_header_or_a_title() {
    let by_position = r#"(k: text = 1) -> v = 2 from "x.csv""#;
    reads(by_position, "Sales\n\nshop,amount\na,1\n", "a,1");
    refuses(by_position, "a,1\nb,2\n", &["line 1", "header = none"]);
    reads(&format!("{by_position} with (header = none)"), "a,1\nb,2\n", "a,1 b,2");
    refuses(BY_KEY, "a,1\nk,v\nz,2\n", &["line 2", "header = 2"]);
}

#[test]
fn rows_and_header_count_the_lines_of_the_file() {
    let file = "\"A title\non two lines\"\nk,v\nunit,EUR\na,1\n\nb,2\nSource: us\n";
    reads(&format!("{BY_KEY} with (header = 3, rows = 5..7)"), file, "a,1 b,2");
    reads(r#"(k: text = 1) -> v = 2 from "x.csv" with (rows = 7..7)"#, file, "b,2");
    refuses(&format!("{BY_KEY} with (header = 3, rows = 5..)"), file, &["line 8", "header = 3, rows = 5..7"]);
    refuses(&format!("{BY_KEY} with (rows = 5..7)"), file, &["no header"]);
}

#[test]
fn a_row_that_does_not_fit_the_header_gives_both_counts() {
    refuses(BY_KEY, "k,v\na,1\nb,2,5\n", &["line 3", "has 3 cells, but the header has 2"]);
    refuses(BY_KEY, "k,note,v\na,,1\nb,2\n", &["line 3", "has 2 cells, but the header has 3"]);
    reads(BY_KEY, "k,v,note,\na,1\nb,2,x,,\n", "a,1 b,2");
}

#[test]
fn an_unquoted_comma_in_a_number_is_caught_without_a_header() {
    let by_position = r#"(k: text = 1) -> v = 2 from "x.csv" with (header = none)"#;
    refuses(by_position, "a,999\nb,1,234\n", &["line 2", "the first row has 2"]);
    reads(by_position, "a,999\nb,1,provisional\n", "a,999 b,1");
}

#[test]
fn notes_around_a_table_get_the_options_that_leave_them_out() {
    let file = "month,v\nunit,EUR\n2020-01,1\n2020-02,2\nTotal,3\n";
    refuses(r#"(month: month) -> v from "x.csv""#, file, &["line 2", "header = 1, rows = 3..4"]);
}

#[test]
fn a_stray_quote_never_swallows_rows() {
    reads(BY_KEY, "k,v\nTV 32\",1\nTV 40\",2\n", "\"TV 32\"\"\",1 \"TV 40\"\"\",2");
    refuses(BY_KEY, "k,v\n\"a,1\nb,2\n", &["line 2", "never closed"]);
    refuses(BY_KEY, "k,v\n\"a,1\n\"b\",2\n", &["line 2", "closing quote"]);
}

#[test]
fn headings_can_be_members() {
    reads(
        r#"(k: text, year: year) -> v from "x.csv""#,
        "name,k,2020,2021,\nA,a,1,,\nB,b,3,4,\n",
        "a,2020,1 b,2020,3 b,2021,4",
    );
    reads(
        r#"(d: year, c: text = columns) -> v from "x.csv" where kind = "x""#,
        "d,kind,USD,,JPY\n2020,x,1,p,2\n",
        "2020,JPY,2 2020,USD,1",
    );
    reads(r#"(k: text, age: int = columns) -> v from "x.csv""#, "k,0,1\na,5,6\n", "a,0,5 a,1,6");
}

#[test]
fn doubtful_headings_are_errors() {
    let by_year = r#"(k: text, year: year) -> v from "x.csv""#;
    refuses(by_year, "k,2022,2023 (p)\na,1,2\n", &["column 3", "\"2023 (p)\""]);
    refuses(by_year, "k,2022,2022Q1\na,1,2\n", &["is a quarter, not a year"]);
    refuses(by_year, "k,2022,2022\na,1,2\n", &["repeated"]);
    refuses(by_year, "k,2022,2023\na,1,2\nk,2024,2025\n", &["line 3", "second time"]);
}

#[test]
fn where_compares_text_numbers_and_periods() {
    let file = "k,size,month,note,v\na,9,2019M12,,1\nb,10,2020M01,x,2\nc,,2020M02,y,3\n";
    for (condition, rows) in [
        ("size < 10", "a,1"),
        ("size <> 10", "a,1 c,3"),
        (r#"size < "9""#, "b,2 c,3"),
        (r#"month >= "2020-01""#, "b,2 c,3"),
        ("month = 2020", "b,2 c,3"),
        (r#"note = "" or not k in ("a", "b")"#, "a,1 c,3"),
    ] {
        reads(&format!("{BY_KEY} where {condition}"), file, rows);
    }
    refuses(&format!("{BY_KEY} where note > 1"), file, &["line 3", "\"x\" is not a number"]);
}

#[test]
fn where_comes_before_the_checks_and_knows_the_dimensions() {
    reads(&format!(r#"{BY_KEY} where unit = "EUR""#), "k,unit,v\na,EUR,1\na,USD,?\n,USD,2\n", "a,1");
    reads(
        r#"(k: text = "code", year: year) -> v from "x.csv" where k = "a" and year > 2020"#,
        "code,2020,2021\na,?,2\nb,3,4\n",
        "a,2021,2",
    );
    reads(&format!(r#"{BY_KEY} where k = "0101""#), "k,v\n0101,1\n01010110,2\n", "0101,1");
}

#[test]
fn a_source_without_tuples_says_why() {
    refuses(BY_KEY, "", &["x.csv", "empty"]);
    refuses(BY_KEY, "k,v\n", &["x.csv", "empty"]);
    refuses(BY_KEY, "k,v\na,NA\n", &["every value is missing"]);
    refuses(&format!(r#"{BY_KEY} where k = "A""#), "k,v\na,1\n", &["`where` matches none", "column \"k\" has \"a\""]);
}
