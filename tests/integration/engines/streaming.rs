//! Sources that are too large to be held while they are checked.

use std::fmt::Write;

use super::assert_agrees;
use crate::sandbox::Sandbox;

/// Long keys make the file large with few rows.
fn large_file() -> String {
    let mut text = "shop,month,amount\n".to_owned();
    for row in 0..90_000 {
        writeln!(text, "{}{},2020-{:02},{}", "s".repeat(180), row / 12, row % 12 + 1, row % 7).unwrap();
    }
    text
}

const PROGRAM: &str = r#"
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
