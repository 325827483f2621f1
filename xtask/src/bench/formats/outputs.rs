//! Writing each format. Every row of a plain CSV file is changed and written, so the time includes reading it.

use anyhow::Result;

use super::super::{Bench, Case, Contender};
use super::{PLAIN_HEADER, plain_line, write_sales};

const PROGRAM: &str = "cube SALES(shop: text, day: day) -> amount from \"shop-days.csv\"\nNET := SALES / 1.22\n";

/// A format, its extension, the peers' columns in SQL and for Polars, and the method with which Polars writes it.
const FORMATS: [(&str, &str, &str, &str, &str); 4] = [
    ("csv", "csv", PLAIN_SQL, PLAIN_POLARS, "sink_csv"),
    ("jsonl", "jsonl", PLAIN_SQL, PLAIN_POLARS, "sink_ndjson"),
    ("parquet", "parquet", PLAIN_SQL, PLAIN_POLARS, "sink_parquet"),
    (
        "sdmx-csv",
        "csv",
        "'EXL:NET(1.0)' AS dataflow, shop, day AS time_period, amount / 1.22 AS obs_value",
        "DATAFLOW=pl.lit('EXL:NET(1.0)'), shop='shop', TIME_PERIOD='day', OBS_VALUE=pl.col('amount') / 1.22",
        "sink_csv",
    ),
];
const PLAIN_SQL: &str = "shop, day, amount / 1.22 AS value";
const PLAIN_POLARS: &str = "'shop', 'day', value=pl.col('amount') / 1.22";

pub fn run(bench: &mut Bench) {
    for (format, extension, sql, columns, sink) in FORMATS {
        bench.case(&format!("formats/write-{format}"), |case| {
            let rows = case.scaled(5_000_000);
            case.data("shop-days.csv", |out, random| write_sales(out, random, rows, PLAIN_HEADER, plain_line))?;
            case.write("main.exl", PROGRAM)?;
            let ours = case.exl(&["run", "--format", format]).result(format!("out/NET.{extension}"));
            let duckdb =
                Contender::duckdb(&format!("COPY (SELECT {sql} FROM 'shop-days.csv') TO 'duckdb.{extension}'"));
            let read = "pl.scan_csv('shop-days.csv', schema_overrides={'day': pl.Date})";
            let polars = Contender::polars(&format!("{read}.select({columns}).{sink}('polars.{extension}')"));
            let stored = extension.replace("jsonl", "json");
            let datafusion = Contender::datafusion(&format!(
                "ctx.enable_url_table().sql(\"COPY (SELECT {sql} FROM 'shop-days.csv') TO 'datafusion.{extension}' \
                 STORED AS {stored}\").collect()"
            ));
            let peers = [(duckdb, "duckdb"), (polars, "polars"), (datafusion, "datafusion")];
            case.race(ours, peers.map(|(peer, name)| peer.result(format!("{name}.{extension}")).goal(2.0))).map(drop)
        });
    }
    bench.case("formats/write-xlsx", workbook);
}

/// No peer writes a workbook without an extension or a second package.
fn workbook(case: &mut Case) -> Result<()> {
    let rows = case.scaled(300_000).min(1_000_000);
    case.data("few-shop-days.csv", |out, random| write_sales(out, random, rows, PLAIN_HEADER, plain_line))?;
    case.write("main.exl", PROGRAM.replace("shop-days", "few-shop-days"))?;
    let usage = case.time(&case.exl(&["run", "--format", "xlsx"]))?;
    case.figure(&format!("{rows} rows"), usage.to_string(), "", None);
    Ok(())
}
