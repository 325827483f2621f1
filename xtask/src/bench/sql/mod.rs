//! The generated SQL on real engines: beside hand-written SQL, beside one table for each operator, and under a cap on
//! memory.

pub mod engine;
mod workloads;

use std::fmt::Write;

use anyhow::Result;

use self::engine::Engine;
use self::workloads::{SOURCES, WORKLOADS, Workload};
use super::{Bench, Case, Contender};

/// Generated SQL may take this many times as long as hand-written SQL.
const GOAL: f64 = 1.1;
const DAYS: usize = 2_000;
const QUARTERS: usize = 400;

pub fn run(bench: &mut Bench) {
    for (target, rows) in [("duckdb", 10_000_000), ("postgres", 1_000_000)] {
        bench.case(&format!("sql/{target}"), |case| {
            let engine = Engine::start(target)?;
            load(case, &engine, case.scaled(rows))?;
            WORKLOADS.iter().try_for_each(|workload| compare(case, &engine, workload))
        });
    }
    bench.case("sql/larger-than-memory", larger_than_memory);
}

/// Fills the tables, and times apart the checks that a run makes on them.
fn load(case: &mut Case, engine: &Engine, rows: usize) -> Result<()> {
    let regions = rows.div_ceil(DAYS);
    let mut script = format!(
        "CREATE TABLE pop AS
         SELECT DATE '2000-01-01' + d::integer AS d, 'R' || r AS region, ((d * 31 + r * 17) % 997 + 1)::float8 AS value
         FROM generate_series(1, {regions}) AS a(r), generate_series(0, {DAYS} - 1) AS b(d);\n"
    );
    for (name, hole) in [("income", 101), ("costs", 103)] {
        writeln!(
            script,
            "CREATE TABLE {name} AS
             SELECT (DATE '2000-01-01' + q * INTERVAL '3 months')::date AS quarter, 'R' || r AS region,
                    ((q * 13 + r * 7) % {hole})::float8 / 4 AS value
             FROM generate_series(1, {regions}) AS a(r), generate_series(0, {QUARTERS} - 1) AS b(q)
             WHERE (q * 5 + r) % {hole} <> 0;"
        )?;
    }
    script += "ANALYZE;";
    case.prepare(&engine.script(case, "load", &script)?)?;
    let repeats = [("pop", "d"), ("income", "quarter"), ("costs", "quarter")]
        .map(|(table, time)| format!("SELECT 1 FROM {table} GROUP BY {time}, region HAVING count(*) > 1 LIMIT 1;"));
    let usage = case.time(&engine.script(case, "checks", &repeats.concat())?)?;
    case.figure("the checks on sources", usage.to_string(), "", None);
    Ok(())
}

fn compare(case: &mut Case, engine: &Engine, workload: &Workload) -> Result<()> {
    let Workload { name, program, by_hand } = workload;
    case.write("project/main.exl", format!("{SOURCES}{program}"))?;
    case.write("project/exl.toml", "[lints]\nunused = \"allow\"\nnot-composable = \"allow\"")?;
    case.write("project/pop.csv", "d,region,v\n2000-01-01,R1,1\n")?;
    case.write("project/quarters.csv", "quarter,region,v\n2000-Q1,R1,1\n")?;
    let compiled = |label: &str, selection: &[&str]| -> Result<String> {
        let file = format!("{label}.txt");
        case.prepare(
            &case.exl(&[&["compile", "project", "--target", engine.target()], selection].concat()).stdout(&file),
        )?;
        Ok(std::fs::read_to_string(case.folder().join(file))?.replace("COMMIT;", ""))
    };
    // Each statement of a workload is one operator, so with every cube a result nothing is composed.
    let scripts = [
        ("generated", compiled("composed", &[])?),
        ("hand-written", format!("BEGIN;\n{by_hand}")),
        ("uncomposed", compiled("uncomposed", &["--all"])?),
    ];
    let mut times = Vec::new();
    let mut totals = Vec::new();
    for (label, script) in scripts {
        let script = format!("{script}\nSELECT count(*), CAST(sum(abs(value)) AS real) FROM result;\nROLLBACK;");
        times.push(case.time(&engine.script(case, label, &script)?.stdout("total.txt"))?.wall_seconds);
        totals.push(std::fs::read_to_string(case.folder().join("total.txt"))?);
    }
    anyhow::ensure!(totals.iter().all(|total| *total == totals[0]), "the results of {name} differ: {totals:?}");
    let ratio = times[0] / times[1];
    let figure = format!("{ratio:.2}x ({:.2} s and {:.2} s)", times[0], times[1]);
    case.figure(
        &format!("{name}: generated over hand-written"),
        figure,
        &format!("at most {GOAL}x"),
        Some(ratio <= GOAL),
    );
    let figure = format!("{:.2}x ({:.2} s)", times[2] / times[0], times[2]);
    case.figure(&format!("{name}: one table for each operator over composed"), figure, "", None);
    Ok(())
}

fn larger_than_memory(case: &mut Case) -> Result<()> {
    const CAP_MB: u64 = 250;
    let regions = case.scaled(20_000);
    let make = format!(
        "COPY (SELECT DATE '2000-01-01' + d::integer AS d, 'region ' || r AS region, (d * 31 + r * 17) % 997 / 8 AS v
               FROM range({regions}) AS a(r), range({DAYS}) AS b(d)) TO 'pop.csv'"
    );
    case.prepare(&Contender::duckdb(&make))?;
    let program = "cube POP(d: day, region: text) -> v from \"pop.csv\"\nMEAN := avg(POP, group by year(d), region)";
    case.write("main.exl", program)?;
    case.write("exl.toml", format!("[duckdb]\nmemory_limit = \"{CAP_MB}MB\""))?;
    let usage = case.time(&case.exl(&["run", "--engine", "duckdb"]))?;
    let size = case.folder().join("pop.csv").metadata()?.len() / 1_000_000;
    std::fs::remove_file(case.folder().join("pop.csv"))?;
    case.figure(
        &format!("{size} MB of CSV with DuckDB limited to {CAP_MB} MB"),
        usage.to_string(),
        "finishes",
        Some(true),
    );
    Ok(())
}
