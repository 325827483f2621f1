//! Files and wrangle files that DuckDB and Spark read by themselves.

use super::assert_agrees;
use crate::sandbox::Sandbox;

const ROWS: &str = "shop,month,amount\nnorth,2020-01,1.5\nnorth,2020-02,NA\nsüd,2020-01,-2e1\n";

const PROGRAM: &str = r#"
cube TEXT(shop: text, month: month) -> amount from "sales.csv"
cube LINES(shop: text, month: month) -> value from "ALL.jsonl"
cube PARTS(shop: text, month: month) -> value from "part*.parquet" combine avg
cube ODD(shop: text, month: month) -> amount from "odd.csv"
cube TILL(shop: text, month: month = "at") -> amount from till, web combine sum
cube SHOUTED(shop: text, month: month = "at") -> amount from loud combine max
MIXED := outer(TEXT + 2 * LINES + 4 * PARTS + 8 * ODD + 16 * TILL + 32 * SHOUTED, 0)
assert known: TEXT < 2
"#;

const RECEIPTS: &str = r#"{"shop": {"name": "north"}, "at": "2020-01-31T23:30:00", "items": [{"price": 2.5}, {"price": 4}]}
{"shop": {"name": "süd"}, "at": "2020-03-01T00:10:00", "items": [{"price": 1}]}
{"shop": {"name": "west"}, "at": "2020-03-01T00:10:00", "items": []}
"#;

/// It has a source of each kind that the engines read, and two that only `exl` can settle.
pub fn project() -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("make/main.exl", "cube S(shop: text, month: month) -> amount from \"../sales.csv\" ALL := S / 3"),
        ("sales.csv", ROWS),
        ("odd.csv", &format!("{ROWS}\" t \",2020M03,1\n")),
        ("receipts.jsonl", RECEIPTS),
    ]);
    for format in ["jsonl", "parquet"] {
        sandbox.succeeds(&["run", "make", "--format", format, "--out", "."]);
    }
    std::fs::remove_dir_all(sandbox.path("make")).unwrap();
    for copy in ["part1.parquet", "part2.parquet"] {
        std::fs::copy(sandbox.path("ALL.parquet"), sandbox.path(copy)).unwrap();
    }
    let till =
        r#"from "receipts.jsonl" "shop" << t"shop.name" "at" << t"at" "amount" << (t"items" iterate t"price") -> sum"#;
    sandbox.write("till.wrangle", till);
    sandbox.write(
        "web.wrangle",
        r#"from till "amount" << t"amount" * 2 "at" << t"at" "shop" << t"shop" where t"amount" > 3"#,
    );
    sandbox.write("loud.wrangle", till.replace(r#"t"shop.name""#, r#"t"shop.name" -> upper"#));
    sandbox.write("main.exl", PROGRAM);
    sandbox
}

/// What a run of that project says.
pub fn places(engine: &str) -> [String; 4] {
    [
        format!("wrangled on {engine}: till, web"),
        "wrangled embedded: loud".into(),
        format!("read by {engine}: TEXT, LINES, PARTS, TILL"),
        format!("ran on {engine}: MIXED"),
    ]
}

#[test]
fn duckdb_reads_files_and_runs_wrangle_files() {
    assert_eq!(assert_agrees(&project(), "duckdb", &[]), places("duckdb"));
}

#[test]
fn a_late_record_of_another_type_is_not_bent_to_fit() {
    let record = format!("{{\"k\": \"a\", \"n\": 1, \"padding\": \"{}\"}}\n", "x".repeat(1000));
    let sandbox = Sandbox::new(&[
        ("main.exl", "cube N(k: text) -> n from t combine sum\nY := N * 2"),
        ("t.wrangle", r#"from "in.jsonl" "k" << t"k" "n" << t"n""#),
        ("in.jsonl", &(record.repeat(10_000) + r#"{"k": "a", "n": 0.25}"#)),
    ]);
    assert_eq!(assert_agrees(&sandbox, "duckdb", &[])[0], "wrangled on duckdb: t");
    // A pin is not known until the project has been loaded, with types from a sample.
    sandbox.write("exl.toml", "[engines]\nY = \"duckdb\"");
    assert_eq!(assert_agrees(&sandbox, "embedded", &[])[0], "wrangled embedded: t");
    assert_eq!(sandbox.read("found/Y.csv"), "k,value\na,20000.5\n");
}

#[test]
fn duckdb_guesses_nothing_about_a_wrangled_file() {
    let table = r#"from "k=z/in.csv" "k" << t"k" "n" << t"n""#;
    let sandbox = Sandbox::new(&[("main.exl", "cube N(k: text) -> n from t\nY := N * 2"), ("t.wrangle", table)]);
    for rows in ["k,n\na,1\n", "k,n\n'a',1\n'b',2\n'c',3\n", "k,n\na,1\n#b,2\nc,3\n"] {
        sandbox.write("k=z/in.csv", rows);
        assert_agrees(&sandbox, "duckdb", &[]);
    }
    for rows in ["k;n\na;1.250\n", "k,n\na,1\n#b,2\nc,3\n# note\n", "k,n\na\nb,2\n"] {
        sandbox.write("k=z/in.csv", rows);
        assert_eq!(sandbox.fails(&["run", "--engine", "duckdb"]).stderr, sandbox.fails(&["run"]).stderr, "{rows}");
    }
}

#[test]
fn faults_in_files_read_as_they_do_embedded() {
    let sandbox = Sandbox::new(&[("t.wrangle", r#"from "t.jsonl" "k" << t"k" "v" << t"v" -> toInt"#)]);
    for (source, file, text) in [
        ("\"x.csv\"", "x.csv", "k,v\na,1\nb,2\na,3\n"),
        ("\"x.csv\"", "x.csv", "k,v\na,1\nb,inf\n"),
        ("\"x.csv\"", "x.csv", "k,v\na,1\n,2\n"),
        ("\"x.csv\"", "x.csv", "k,v\na,1\nb,2,3\n"),
        ("\"x.csv\"", "x.csv", "k,v\na,NA\n"),
        ("\"x.jsonl\"", "x.jsonl", "{\"k\": \"a\", \"v\": 1}\n{\"k\": \"b\", \"v\": true}\n"),
        ("t", "t.jsonl", "{\"k\": \"a\", \"v\": \"1\"}\n{\"k\": \"b\", \"v\": \"two\"}\n"),
        ("t", "t.jsonl", "{\"k\": \"a\", \"v\": \"1\"}\n{\"k\": \"a\", \"v\": \"2\"}\n"),
    ] {
        sandbox.write("t.jsonl", "{\"k\": \"a\", \"v\": \"1\"}\n");
        sandbox.write(file, text);
        sandbox.write("main.exl", format!("cube X(k: text) -> v from {source}\nY := X * 2"));
        assert_eq!(sandbox.fails(&["run", "--engine", "duckdb"]).stderr, sandbox.fails(&["run"]).stderr, "{text}");
    }
}
