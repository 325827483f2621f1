//! Sources that are too large to be held while they are checked.

use std::fmt::Write;

use super::assert_agrees;
use crate::sandbox::Sandbox;

/// Long keys make the file large with few rows.
pub fn large_file() -> String {
    let mut text = "shop,month,amount\n".to_owned();
    for row in 0..90_000 {
        writeln!(text, "{}{},2020-{:02},{}", "s".repeat(180), row / 12, row % 12 + 1, row % 7).unwrap();
    }
    text
}

pub const PROGRAM: &str = r#"
cube SALES(shop: text, month: month) -> amount from "sales.csv"
cube MERGED(month: month) -> amount from "sales.csv" combine sum
BY_QUARTER := sum(SALES / MERGED, group by quarter(month))
assert positive: SALES >= 0
"#;

#[test]
fn a_large_source_is_checked_on_the_engine() {
    let file = large_file();
    for engine in ["duckdb", "sqlite"] {
        let sandbox = Sandbox::new(&[("main.exl", PROGRAM), ("sales.csv", &file)]);
        let places = assert_agrees(&sandbox, engine, &[]);
        assert_eq!(places.contains(&"read by duckdb: SALES, MERGED".to_owned()), engine == "duckdb", "{places:?}");
        sandbox.write("sales.csv", format!("{file} t ,2020M03,NA\nt,Mar 2020,1e1\n"));
        assert_eq!(assert_agrees(&sandbox, engine, &[]), [format!("ran on {engine}: BY_QUARTER")]);

        let repeated = file.lines().nth(4).unwrap();
        for (last_line, parts) in [(repeated, ["5", "90002"]), ("t,2020-01,1_000", ["1_000", "90002"])] {
            sandbox.write("sales.csv", format!("{file}{last_line}\n"));
            let said = sandbox.fails(&["run", "--engine", engine]).stderr;
            assert!(said.contains("sales.csv") && parts.iter().all(|part| said.contains(part)), "{said}");
        }
    }
}

/// A project that reads one large cube from JSON Lines, from Parquet, and from CSV that only the reader can settle.
pub fn other_formats() -> (Sandbox, &'static str) {
    let sandbox =
        Sandbox::new(&[("make/main.exl", "cube S(shop: text, month: month) -> amount from \"s.csv\" ALL := S / 3")]);
    sandbox.write("make/s.csv", large_file());
    for format in ["jsonl", "parquet"] {
        sandbox.succeeds(&["run", "make", "--format", format, "--out", "."]);
    }
    // Its dictionary makes the Parquet file small, so it takes several to make a large source.
    for copy in 0..13 {
        std::fs::copy(sandbox.path("ALL.parquet"), sandbox.path(&format!("part{copy}.parquet"))).unwrap();
    }
    sandbox.write("odd.csv", large_file() + "\" t \",2020M03,1\n");
    let program = r#"
        cube LINES(shop: text, month: month) -> value from "ALL.jsonl"
        cube PARTS(shop: text, month: month) -> value from "part*.parquet" combine avg
        cube ODD(shop: text, month: month) -> amount from "odd.csv"
        MIXED := sum(outer(LINES + 2 * PARTS + 4 * ODD, 0), group by month)
    "#;
    sandbox.write("main.exl", program);
    (sandbox, "LINES, PARTS")
}

#[test]
fn duckdb_reads_json_lines_and_parquet_itself() {
    let (sandbox, read) = other_formats();
    assert_eq!(
        assert_agrees(&sandbox, "duckdb", &[]),
        [format!("read by duckdb: {read}"), "ran on duckdb: MIXED".into()]
    );
}
