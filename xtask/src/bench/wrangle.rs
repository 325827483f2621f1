//! Wrangling nested records.

use std::io::Write;

use anyhow::Result;
use fastrand::Rng;

use super::Bench;
use super::case::Case;
use super::contender::Contender;

pub const METERS: &str = r#"
"ID" << t"customerID"
"C" << t"consumption" iterate array(
    array(t"power.period1", t"power.period4") -> max,
    array(t"power.period2", t"power.period5") -> max,
    array(t"power.period3", t"power.period6") -> max,
)
"AVG_C" << struct(
    "p1" << (t"C" iterate t"[0]") -> avg,
    "p2" << (t"C" iterate t"[1]") -> avg,
    "p3" << (t"C" iterate t"[2]") -> avg,
)
"DATES" << t"consumption" iterate t"startDate" -> toDate("MM/dd/yyyy")
"#;

const METERS_SQL: &str = "
SELECT customerID AS ID,
  list_transform(consumption, lambda c: [
    greatest(c.power.period1, c.power.period4),
    greatest(c.power.period2, c.power.period5),
    greatest(c.power.period3, c.power.period6)]) AS C,
  {'p1': list_avg(list_transform(C, lambda r: r[1])),
   'p2': list_avg(list_transform(C, lambda r: r[2])),
   'p3': list_avg(list_transform(C, lambda r: r[3]))} AS AVG_C,
  list_transform(consumption, lambda c: c.startDate) AS DATES
FROM read_ndjson('meters.jsonl', dateformat = '%m/%d/%Y')";

const METERS_JQ: &str = r#"
(.consumption | map(.power | [([.period1, .period4] | max), ([.period2, .period5] | max), ([.period3, .period6] | max)])) as $c
| def mean($i): $c | map(.[$i]) | add / length;
  {ID: .customerID, C: $c, AVG_C: {p1: mean(0), p2: mean(1), p3: mean(2)},
   DATES: (.consumption | map(.startDate | .[6:] + "-" + .[0:2] + "-" + .[3:5]))}"#;

const NARROW: &str = r#""id" << t"id" "city" << t"owner.city" "score" << t"number_17" where t"flag_3""#;
const NARROW_SQL: &str =
    "SELECT id, owner.city AS city, number_17 AS score FROM read_ndjson('wide.jsonl') WHERE flag_3";
const NARROW_POLARS: &str =
    "pl.scan_ndjson('wide.jsonl').filter('flag_3').select('id', city=c.owner.struct['city'], score='number_17')";
const NARROW_DATAFUSION: &str = "SELECT id, owner['city'] AS city, number_17 AS score FROM t WHERE flag_3";

const EXPLODE: &str = r#""order" << t"order" "shop" << t"shop" "lines" << t"lines" explode "lines""#;
const EXPLODE_SQL: &str = r#"SELECT "order", shop, unnest(lines, recursive := true) FROM read_ndjson('orders.jsonl')"#;
const EXPLODE_POLARS: &str = "pl.scan_ndjson('orders.jsonl').select('order', 'shop', 'lines')\
    .filter(c.lines.list.len() > 0).explode('lines').unnest('lines')";
const EXPLODE_DATAFUSION: &str = r#"SELECT "order", shop, l['sku'] AS sku, l['quantity'] AS quantity, l['price'] AS price
    FROM (SELECT "order", shop, unnest(lines) AS l FROM t)"#;

const VISITS: &str =
    r#""id" << t"id" "city" << t"city" -> upper "cost" << t"seconds" * t"price" where t"seconds" > 60"#;
const VISITS_SQL: &str = "SELECT id, upper(city) AS city, seconds * price AS cost FROM 'visits.csv' WHERE seconds > 60";
const VISITS_POLARS: &str = "pl.scan_csv('visits.csv').filter(c.seconds > 60)\
    .select('id', c.city.str.to_uppercase(), cost=c.seconds * c.price)";
const VISITS_DATAFUSION: &str = "SELECT id, upper(city) AS city, seconds * price AS cost FROM t WHERE seconds > 60";

pub fn run(bench: &mut Bench) {
    bench.case("wrangle/meters", |case| {
        let count = case.scaled(100_000);
        case.data("meters.jsonl", |out, rng| lines(out, rng, count, meter))?;
        let jq = Contender::new("jq", "jq", &["-c", METERS_JQ, "meters.jsonl"]).stdout("jq.jsonl").result("jq.jsonl");
        let ours = ours(case, METERS, "meters.jsonl")?;
        case.race(ours, [duckdb(METERS_SQL).goal(3.0), jq.goal(20.0)]).map(drop)
    });
    bench.case("wrangle/array", |case| {
        let count = case.scaled(100_000);
        case.data("meters.json", |out, rng| {
            for number in 0..count {
                out.write_all(if number == 0 { b"[" } else { b"," })?;
                meter(out, rng, number)?;
            }
            Ok(out.write_all(b"]")?)
        })?;
        let sql = METERS_SQL.replace("read_ndjson('meters.jsonl'", "read_json('meters.json'");
        let ours = ours(case, METERS, "meters.json")?;
        case.race(ours, [duckdb(&sql).goal(2.0)]).map(drop)
    });
    bench.case("wrangle/narrow", |case| {
        let count = case.scaled(100_000);
        case.data("wide.jsonl", |out, rng| lines(out, rng, count, wide))?;
        let ours = ours(case, NARROW, "wide.jsonl")?;
        let peers = [duckdb(NARROW_SQL), polars(NARROW_POLARS), datafusion("wide.jsonl", NARROW_DATAFUSION)];
        case.race(ours, peers.map(|peer| peer.goal(2.0))).map(drop)
    });
    bench.case("wrangle/explode", |case| {
        let count = case.scaled(300_000);
        case.data("orders.jsonl", |out, rng| lines(out, rng, count, order))?;
        let ours = ours(case, EXPLODE, "orders.jsonl")?;
        let peers = [duckdb(EXPLODE_SQL), polars(EXPLODE_POLARS), datafusion("orders.jsonl", EXPLODE_DATAFUSION)];
        case.race(ours, peers.map(|peer| peer.goal(2.0))).map(drop)
    });
    bench.case("wrangle/csv", |case| {
        visits(case)?;
        let ours = ours(case, VISITS, "visits.csv")?;
        let peers = [duckdb(VISITS_SQL), polars(VISITS_POLARS), datafusion("visits.csv", VISITS_DATAFUSION)];
        case.race(ours, peers.map(|peer| peer.goal(2.0))).map(drop)
    });
    bench.case("wrangle/parquet", |case| {
        visits(case)?;
        case.prepare(&Contender::duckdb("COPY (FROM 'visits.csv') TO 'visits.parquet'"))?;
        let ours = ours(case, VISITS, "visits.parquet")?;
        let of_parquet = |query: &str| query.replace("csv", "parquet");
        let peers = [
            duckdb(&of_parquet(VISITS_SQL)),
            polars(&of_parquet(VISITS_POLARS)),
            datafusion("visits.parquet", VISITS_DATAFUSION),
        ];
        case.race(ours, peers.map(|peer| peer.goal(2.0))).map(drop)
    });
    bench.case("wrangle/memory", |case| {
        let mut peaks = Vec::new();
        for (name, count) in [("meters.jsonl", case.scaled(100_000)), ("meters-tenfold.jsonl", case.scaled(1_000_000))]
        {
            case.data(name, |out, rng| lines(out, rng, count, meter))?;
            peaks.push(case.time(&ours(case, METERS, name)?)?.peak_megabytes);
        }
        let figure = format!("{:.0} MB, then {:.0} MB", peaks[0], peaks[1]);
        case.figure("memory at ten times the input", figure, "within a quarter", Some(peaks[1] <= 1.25 * peaks[0]));
        Ok(())
    });
}

fn visits(case: &Case) -> Result<()> {
    case.data("visits.csv", |out, rng| {
        writeln!(out, "id,city,seconds,price")?;
        lines(out, rng, case.scaled(2_000_000), visit)
    })
}

fn ours(case: &Case, program: &str, input: &str) -> Result<Contender> {
    case.write("main.wrangle", format!("from \"{input}\"\n{program}"))?;
    Ok(case.exl(&["wrangle", "main.wrangle", "-o", "exl.jsonl"]).result("exl.jsonl"))
}

fn duckdb(query: &str) -> Contender {
    Contender::duckdb(&format!("COPY ({query}) TO 'duckdb.jsonl' (FORMAT json)")).result("duckdb.jsonl")
}

fn polars(frame: &str) -> Contender {
    Contender::polars(&format!("c = pl.col\n{frame}.sink_ndjson('polars.jsonl')")).result("polars.jsonl")
}

/// The file is the table `t`.
fn datafusion(file: &str, query: &str) -> Contender {
    let register = match file.rsplit_once('.') {
        Some((_, format @ ("csv" | "parquet"))) => format!("register_{format}('t', '{file}')"),
        _ => format!("register_json('t', '{file}', file_extension='.jsonl')"),
    };
    let script = format!("ctx.{register}\nctx.sql({query:?}).write_json('datafusion.jsonl')");
    Contender::datafusion(&script).result("datafusion.jsonl")
}

pub type Record = fn(&mut dyn Write, &mut Rng, usize) -> Result<()>;

pub fn lines(out: &mut dyn Write, rng: &mut Rng, count: usize, record: Record) -> Result<()> {
    (0..count).try_for_each(|number| record(out, rng, number).and_then(|()| Ok(writeln!(out)?)))
}

fn comma(position: usize) -> &'static str {
    if position == 0 { "" } else { "," }
}

fn word(rng: &mut Rng, longest: usize) -> String {
    (0..rng.usize(3..=longest)).map(|_| rng.lowercase()).collect()
}

/// A year of an electricity customer's bills, as in the CHAMALEON paper's first case study.
pub fn meter(out: &mut dyn Write, rng: &mut Rng, number: usize) -> Result<()> {
    write!(out, r#"{{"customerID":"ES{number:07}","consumption":["#)?;
    for month in 0..12 {
        write!(out, r#"{}{{"power":{{"#, comma(month))?;
        for period in 0..6 {
            write!(out, r#"{}"period{}":{}.{}"#, comma(period), period + 1, rng.u32(..500), rng.u32(..10))?;
        }
        write!(out, r#"}},"startDate":"{:02}/{:02}/2018"}}"#, month + 1, rng.u32(1..=28))?;
    }
    Ok(write!(out, "]}}")?)
}

fn wide(out: &mut dyn Write, rng: &mut Rng, number: usize) -> Result<()> {
    write!(out, r#"{{"id":{number},"owner":{{"name":"{}","city":"{}"}}"#, word(rng, 12), word(rng, 8))?;
    for field in 0..20 {
        write!(
            out,
            r#","text_{field}":"{}","number_{field}":{}.{}"#,
            word(rng, 40),
            rng.u32(..100_000),
            rng.u32(1..100)
        )?;
        write!(out, r#","flag_{field}":{},"list_{field}":[{},{}]"#, rng.bool(), rng.u32(..1000), rng.u32(..10))?;
    }
    Ok(write!(out, "}}")?)
}

fn visit(out: &mut dyn Write, rng: &mut Rng, number: usize) -> Result<()> {
    Ok(write!(out, "{number},{},{},0.{:03}", word(rng, 12), rng.u32(..300), rng.u32(1..1000))?)
}

fn order(out: &mut dyn Write, rng: &mut Rng, number: usize) -> Result<()> {
    write!(out, r#"{{"order":{number},"shop":"{}","note":"{}","lines":["#, word(rng, 8), word(rng, 60))?;
    for line in 0..rng.usize(..16) {
        let (sku, quantity, cents) = (word(rng, 10), rng.u32(1..20), rng.u32(..50_000));
        write!(
            out,
            r#"{}{{"sku":"{sku}","quantity":{quantity},"price":{}.{:02}}}"#,
            comma(line),
            cents / 100,
            cents % 100
        )?;
    }
    Ok(write!(out, "]}}")?)
}
