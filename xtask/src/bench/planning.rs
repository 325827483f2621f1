//! The knapsack beside a general solver, and how well a plan predicts a run.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::Value;

use super::{Bench, Case, Contender};

/// Prints the best total and the seconds that the solver alone took. It is told to leave no gap, as `exl` leaves none.
const HIGHS: &str = r#"
import csv, json, sys, time
import numpy as np
from scipy import optimize, sparse
rows = list(csv.DictReader(open(sys.argv[1])))
column = lambda name: np.array([round(float(row[name]) * 100) for row in rows], dtype=float)
limits = dict(zip(sys.argv[2::2], sys.argv[3::2]))
stages = sparse.csr_array((np.ones(len(rows)), ([int(row["stage"]) for row in rows], range(len(rows)))))
constraints = [optimize.LinearConstraint(stages, 1, 1)]
for option, name in (("--budget", "cost"), ("--max-time", "time")):
    if option in limits:
        constraints.append(optimize.LinearConstraint(column(name), ub=round(float(limits[option]) * 100)))
loss = -column(limits["--maximize"]) if "--maximize" in limits else column("time")
started = time.perf_counter()
found = optimize.milp(loss, constraints=constraints, integrality=1, bounds=(0, 1), options={"mip_rel_gap": 0})
print(json.dumps([abs(found.fun) / 100, time.perf_counter() - started]))
"#;

const CUBES: &str = r#"
cube SALES(shop: int, item: int, m: month) -> sold from "input.csv"
GROWTH := SALES / shift(SALES, 1)
SHARE := SALES / sum(SALES, group by shop, m)
SMOOTH := moving_avg(SHARE, 3)
BY_ITEM := avg(GROWTH * SMOOTH, group by item, quarter(m))
"#;

const FUNCTION: &str = "def churn(x):\n    return sum((x + step) % 7 for step in range(1000))\n";

pub fn run(bench: &mut Bench) {
    for (stages, variants) in [(10, 100), (50, 20), (250, 4)] {
        bench.case(&format!("plan/knapsack-{stages}x{variants}"), |case| knapsack(case, stages, variants, false));
    }
    bench.case("plan/knapsack-two-limits", |case| knapsack(case, 50, 20, true));
    bench.case("plan/predict-cubes", |case| {
        case.write("main.exl", CUBES)?;
        predict(case, case.scaled(2_500_000))
    });
    bench.case("plan/predict-python", |case| {
        case.write("exl.toml", "[udf.churn]\nskeleton = \"map\"\nfile = \"churn.py\"\n")?;
        case.write("churn.py", FUNCTION)?;
        case.write(
            "main.exl",
            format!("{}\nCHURNED := sum(churn(SALES))", CUBES.trim().lines().next().unwrap_or_default()),
        )?;
        predict(case, case.scaled(30_000))
    });
}

fn printed(case: &Case, contender: &Contender) -> Result<Value> {
    let output = contender.command().current_dir(case.folder()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// As with clusters of several sizes, a variant that costs more is mostly quicker.
fn knapsack(case: &mut Case, stages: usize, variants: usize, maximizes: bool) -> Result<()> {
    let (mut table, mut random) = ("stage,variant,time,cost,score\n".to_owned(), Rng::with_seed(9));
    for stage in 0..stages {
        let work = 200.0 + 1800.0 * random.f64();
        for variant in 0..variants {
            let cost = 1.0 + 19.0 * random.f64();
            let (time, score) = (work / cost * (0.9 + 0.2 * random.f64()), 50.0 + 2.0 * cost + 10.0 * random.f64());
            table += &format!("{stage},v{variant},{time:.2},{cost:.2},{score:.2}\n");
        }
    }
    case.write("variants.csv", table)?;
    let (budget, max_time) = ((stages * 9).to_string(), (stages * 150).to_string());
    let mut arguments = vec!["variants.csv", "--budget", &budget];
    if maximizes {
        arguments.extend(["--max-time", &max_time, "--maximize", "score"]);
    }
    let ours = case.exl(&[&["plan", "--format", "json", "--variants"], &arguments[..]].concat());
    let seconds = case.time(&ours)?.wall_seconds;
    let highs = Contender::python("HiGHS", "scipy", HIGHS).arguments(&arguments);
    if !case.admits(&highs) {
        case.figure("the whole command", format!("{:.1} ms", seconds * 1e3), "", None);
        return Ok(());
    }
    let best = printed(case, &ours)?[if maximizes { "maximized" } else { "time" }].as_f64().context("no total")?;
    let [theirs, their_seconds]: [f64; 2] = serde_json::from_value(printed(case, &highs)?)?;
    ensure!((best - theirs).abs() < 0.005, "exl found {best}, and HiGHS {theirs}");
    let figure = format!("{:.1} ms; HiGHS's solver alone {:.1} ms", seconds * 1e3, their_seconds * 1e3);
    case.figure("the whole command", figure, "no slower", Some(seconds <= their_seconds));
    Ok(())
}

fn write_input(case: &Case, rows: usize) -> Result<()> {
    let (mut text, mut random) = (b"shop,item,m,sold\n".to_vec(), Rng::with_seed(4));
    for row in 0..rows {
        let (series, month) = (row / 48, row % 48);
        writeln!(
            text,
            "{},{},{}-{:02},{}",
            series / 500,
            series % 500,
            2020 + month / 12,
            month % 12 + 1,
            random.u32(1..99_999)
        )?;
    }
    case.write("input.csv", text)
}

/// After three recorded runs, plans for an input four times as large, and then runs on it.
fn predict(case: &mut Case, rows: usize) -> Result<()> {
    write_input(case, rows)?;
    (0..3).try_for_each(|_| case.prepare(&case.exl(&["run"])))?;
    write_input(case, rows * 4)?;
    let predicted = printed(case, &case.exl(&["plan", "--format", "json"]))?["time"].as_f64().context("no time")?;
    let taken = case.time(&case.exl(&["run"]))?.wall_seconds;
    let error = predicted / taken - 1.0;
    let figure = format!("{predicted:.2} s for {taken:.2} s, {:+.0}%", error * 100.0);
    case.figure("predicted time", figure, "within 25%", Some(error.abs() <= 0.25));
    Ok(())
}
