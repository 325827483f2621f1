//! Reading each format, and summing by shop so that little is written.

use anyhow::Result;

use super::super::{Bench, Case, Contender};
use super::{PLAIN_HEADER, Sale, plain_line, write_sales};

const ROWS: usize = 5_000_000;

/// One way of saving the sales, and how each contender reads it as `shop`, `day` and `amount`.
struct Saved {
    name: &'static str,
    file: &'static str,
    header: &'static str,
    line: fn(&Sale) -> String,
    duckdb: &'static str,
    polars: &'static str,
}

const TEXT_FILES: [Saved; 6] = [
    Saved {
        name: "csv",
        file: "sales.csv",
        header: PLAIN_HEADER,
        line: plain_line,
        duckdb: "read_csv('FILE')",
        polars: "pl.scan_csv('FILE')",
    },
    Saved {
        name: "quoted",
        file: "quoted.csv",
        header: "\"shop\",\"day\",\"note\",\"amount\"\n",
        line: |sale| {
            let note = ["", "paid in cash", "the \"\"late\"\" shift", "two\nlines, or more"][sale.cents as usize % 4];
            format!("\"Shop {}, High Street\",\"{}\",\"{note}\",\"{}\"", sale.shop, sale.date(), sale.amount('.'))
        },
        duckdb: "read_csv('FILE')",
        polars: "pl.scan_csv('FILE')",
    },
    Saved {
        name: "european",
        file: "european.csv",
        header: "shop;day;amount\r\n",
        line: |sale| {
            format!("Città {};{:02}/{:02}/{};{}\r", sale.shop, sale.day, sale.month, sale.year, sale.amount(','))
        },
        duckdb: "read_csv('FILE', delim = ';', decimal_separator = ',')",
        polars: "pl.scan_csv('FILE', separator=';', decimal_comma=True)",
    },
    Saved {
        name: "sdmx-csv",
        file: "sdmx.csv",
        header: "DATAFLOW,FREQ,shop,TIME_PERIOD,OBS_VALUE,OBS_STATUS,UNIT_MULT\n",
        line: |sale| format!("XY:SALES(1.0),D,S{0}: Shop {0},{1},{2},A,0", sale.shop, sale.date(), sale.amount('.')),
        duckdb: "(SELECT split_part(shop, ':', 1) AS shop, TIME_PERIOD AS day, OBS_VALUE AS amount FROM 'FILE')",
        polars: "pl.scan_csv('FILE').select(pl.col('shop').str.split_exact(':', 1).struct[0].alias('shop'), \
                 day='TIME_PERIOD', amount='OBS_VALUE')",
    },
    Saved {
        name: "jsonl",
        file: "sales.jsonl",
        header: "",
        line: json_line,
        duckdb: "read_json('FILE')",
        polars: "pl.scan_ndjson('FILE')",
    },
    Saved {
        name: "long-digits",
        file: "digits.tsv",
        header: "shop\tday\tamount\n",
        line: |sale| format!("S{:04}\t{}\t{}", sale.shop, sale.date(), f64::from(sale.cents) / 7.0),
        duckdb: "read_csv('FILE')",
        polars: "pl.scan_csv('FILE', separator='\\t')",
    },
];

fn json_line(sale: &Sale) -> String {
    format!(r#"{{"shop":"S{:04}","day":"{}","amount":{}}}"#, sale.shop, sale.date(), sale.amount('.'))
}

/// The formats that DuckDB makes from the plain file: a name, a file, options for `COPY`, and a reader for Polars.
const CONVERTED: [(&str, &str, &str, &str); 4] = [
    ("gzip", "sales.csv.gz", "", "pl.scan_csv('FILE')"),
    ("zstd", "sales.csv.zst", "", "pl.scan_csv('FILE')"),
    ("parquet", "sales.parquet", "", "pl.scan_parquet('FILE')"),
    ("json-array", "sales.json", "(FORMAT json, ARRAY true)", "pl.read_json('FILE').lazy()"),
];

pub fn run(bench: &mut Bench) {
    for saved in &TEXT_FILES {
        bench.case(&format!("formats/read-{}", saved.name), |case| {
            generate(case, saved)?;
            race(case, saved.file, saved.duckdb, saved.polars)
        });
    }
    for (name, file, options, polars) in CONVERTED {
        bench.case(&format!("formats/read-{name}"), |case| {
            generate(case, &TEXT_FILES[0])?;
            case.prepare(&Contender::duckdb(&format!("COPY (FROM 'sales.csv') TO '{file}' {options}")))?;
            race(case, file, "'FILE'", polars)
        });
    }
    bench.case("formats/read-glob", |case| {
        generate(case, &TEXT_FILES[0])?;
        let split = "COPY (FROM 'sales.csv') TO 'shops' (FORMAT csv, PARTITION_BY shop, WRITE_PARTITION_COLUMNS true)";
        case.prepare(&Contender::duckdb(split))?;
        race(case, "shops/*/*.csv", "read_csv('FILE', hive_partitioning = false)", "pl.scan_csv('FILE')")
    });
    bench.case("formats/read-eurostat", eurostat);
    bench.case("formats/read-xlsx", |case| {
        let rows = case.scaled(300_000);
        case.data("sheet.csv", |out, random| write_sales(out, random, rows, PLAIN_HEADER, plain_line))?;
        case.write("make/main.exl", "cube X(shop: text, day: day) -> amount from \"../sheet.csv\"\noutput X\n")?;
        case.prepare(&case.exl(&["run", "make", "--format", "xlsx", "--out", "book"]))?;
        case.write("main.exl", program("book/*.xlsx").replace("-> amount", "-> value"))?;
        // No peer reads a workbook without an extension or a second package.
        let usage = case.time(&case.exl(&["run"]))?;
        case.figure(&format!("{rows} rows"), usage.to_string(), "", None);
        Ok(())
    });
}

fn generate(case: &Case, saved: &Saved) -> Result<()> {
    case.data(saved.file, |out, random| write_sales(out, random, case.scaled(ROWS), saved.header, saved.line))
}

fn program(file: &str) -> String {
    format!(
        "cube SALES(shop: text, day: day) -> amount from \"{file}\"\nTOTAL := sum(SALES, group by shop, year(day))\n"
    )
}

fn race(case: &mut Case, file: &str, duckdb: &str, polars: &str) -> Result<()> {
    case.write("main.exl", program(file))?;
    let sql = format!(
        "SELECT shop, year(day) AS year, sum(amount) AS value FROM {} GROUP BY ALL",
        duckdb.replace("FILE", file)
    );
    let year = match file {
        "sales.parquet" => "pl.col('day').dt.year()",
        "european.csv" => "pl.col('day').str.to_date('%d/%m/%Y').dt.year()",
        _ => "pl.col('day').str.to_date('%Y-%m-%d').dt.year()",
    };
    let frame =
        format!("{}.group_by('shop', year={year}).agg(value=pl.col('amount').sum())", polars.replace("FILE", file));
    race_totals(case, &sql, &frame, datafusion(file))
}

/// DataFusion, for the files that it reads as they are.
fn datafusion(file: &str) -> Option<Contender> {
    let register = match file {
        "sales.csv" => "register_csv('sales', FILE)",
        "digits.tsv" => "register_csv('sales', FILE, delimiter='\\t', file_extension='.tsv')",
        "sales.csv.gz" => "register_csv('sales', FILE, file_extension='.gz', file_compression_type='gzip')",
        "sales.csv.zst" => "register_csv('sales', FILE, file_extension='.zst', file_compression_type='zstd')",
        "sales.jsonl" => "register_json('sales', FILE, file_extension='.jsonl')",
        "sales.parquet" => "register_parquet('sales', FILE)",
        _ => return None,
    };
    let sql = "SELECT shop, date_part('year', day::date) AS year, sum(amount) AS value FROM sales GROUP BY ALL";
    let register = register.replace("FILE", &format!("{file:?}"));
    let script = format!("ctx.{register}\nctx.sql({sql:?}).write_csv('datafusion.csv', with_header=True)");
    Some(Contender::datafusion(&script).result("datafusion.csv"))
}

fn race_totals(case: &mut Case, sql: &str, frame: &str, third: Option<Contender>) -> Result<()> {
    let duckdb = Contender::duckdb(&format!("COPY ({sql}) TO 'duckdb.csv'")).result("duckdb.csv");
    let polars = Contender::polars(&format!("{frame}.sink_csv('polars.csv')")).result("polars.csv");
    let peers = [duckdb, polars].into_iter().chain(third).map(|peer| peer.goal(2.0));
    case.race(case.exl(&["run"]).result("out/TOTAL.csv"), peers).map(drop)
}

/// Twenty years of months as headings, with gaps and flags.
fn eurostat(case: &mut Case) -> Result<()> {
    const MONTHS: usize = 240;
    let series = case.scaled(ROWS / MONTHS);
    case.data("bulk.tsv", |out, random| {
        write!(out, "freq,shop\\TIME_PERIOD")?;
        (0..MONTHS).try_for_each(|month| write!(out, "\t{}-{:02} ", 2000 + month / 12, month % 12 + 1))?;
        for shop in 0..series {
            write!(out, "\nM,S{shop}")?;
            for _ in 0..MONTHS {
                match random.u8(..10) {
                    0 | 1 => write!(out, "\t: ")?,
                    kind => write!(
                        out,
                        "\t{}.{} {}",
                        random.u32(..10_000),
                        random.u8(..10),
                        if kind == 2 { "p" } else { "" }
                    )?,
                }
            }
        }
        Ok(writeln!(out)?)
    })?;
    case.write(
        "main.exl",
        "cube SALES(shop: text, month: month) -> amount from \"bulk.tsv\"\nTOTAL := sum(SALES, group by shop)\n",
    )?;
    let sql = "SELECT split_part(key, ',', 2) AS shop, sum(TRY_CAST(split_part(cell, ' ', 1) AS DOUBLE)) AS value \
               FROM (UNPIVOT read_csv('bulk.tsv', delim = '\t', header = true, all_varchar = true, names = ['key']) \
               ON COLUMNS(* EXCLUDE key) INTO NAME month VALUE cell) GROUP BY ALL";
    let frame = "pl.scan_csv('bulk.tsv', separator='\\t', infer_schema=False).rename({'freq,shop\\\\TIME_PERIOD': 'key'})\
                 .unpivot(index='key').group_by(shop=pl.col('key').str.split_exact(',', 1).struct[1])\
                 .agg(pl.col('value').str.split_exact(' ', 1).struct[0].cast(pl.Float64, strict=False).sum().alias('value'))";
    race_totals(case, sql, frame, None)
}
