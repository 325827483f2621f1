//! Each family of operators, from CSV files to a sorted CSV file.

mod jobs;

use anyhow::Result;

use self::jobs::{JOBS, Job, WIDE_JOBS};
use super::case::Case;
use super::{Bench, Contender};

const MONTHS: usize = 200;
const WIDE_DIMENSIONS: usize = 11;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Sorted,
    Shuffled,
}

pub fn run(bench: &mut Bench) {
    for job in JOBS {
        for (order, label) in [(Order::Sorted, "sorted"), (Order::Shuffled, "shuffled")] {
            bench.case(&format!("operators/{}-{label}", job.name), |case| {
                let files = ["x", "y"].map(|cube| format!("{cube}-{label}.csv"));
                files.iter().try_for_each(|file| panel(case, file, case.scaled(10_000), order))?;
                regions(case)?;
                race(case, job, "geo: text", &files)
            });
        }
    }
    for job in WIDE_JOBS {
        bench.case(&format!("operators/{}", job.name), |case| {
            let files = ["x", "y"].map(|cube| format!("{cube}-wide.csv"));
            files.iter().try_for_each(|file| wide(case, file))?;
            let dimensions: Vec<String> = (0..WIDE_DIMENSIONS).map(|index| format!("k{index}: text")).collect();
            race(case, job, &dimensions.join(", "), &files)
        });
    }
}

fn race(case: &mut Case, job: &Job, dimensions: &str, [x, y]: &[String; 2]) -> Result<()> {
    let cube = |name: &str, file: &str| format!("cube {name}({dimensions}, month: month) -> v from \"{file}\"\n");
    let mut program = cube("X", x);
    if job.exl.contains('Y') {
        program += &cube("Y", y);
    }
    if job.exl.contains("region(") {
        program += "mapping region(geo: text) -> text from \"regions.csv\"\n";
    }
    case.write("main.exl", format!("{program}R := {}\n", job.exl))?;
    let query = ["month", "x.month", "p.month"].iter().fold(job.sql.to_owned(), |query, month| {
        query.replace(&format!("t({month})"), &format!("(left({month}, 4)::int * 12 + right({month}, 2)::int - 1)"))
    });
    let tables = format!("with x as (select * from '{x}'), y as (select * from '{y}')");
    let sql = format!("{tables}, r as ({query}) select * from r");
    let duckdb = format!("copy ({sql} order by all) to 'peer.csv'");
    let datafusion = format!(
        "r = ctx.enable_url_table().sql({sql:?})\nr.sort(*r.schema().names[:-1]).write_csv('peer.csv', with_header=True)"
    );
    let polars = format!(
        "c = pl.col\nx, y = pl.scan_csv('{x}'), pl.scan_csv('{y}')\n\
         t = c.month.str.head(4).cast(pl.Int32) * 12 + c.month.str.tail(2).cast(pl.Int32) - 1\n\
         keys = [name for name in x.collect_schema() if name != 'v']\n\
         r = ({}).drop_nulls()\nr.sort(r.collect_schema().names()[:-1]).sink_csv('peer.csv')",
        job.polars
    );
    let peers = [Contender::duckdb(&duckdb), Contender::polars(&polars), Contender::datafusion(&datafusion)];
    case.race(case.exl(&["run"]).result("out/R.csv"), peers.map(|peer| peer.result("peer.csv").goal(2.0)))?;
    Ok(())
}

fn month(index: usize) -> String {
    format!("{}-{:02}", 2005 + index / 12, index % 12 + 1)
}

/// Monthly series, of which one row in 2,000 is missing.
pub fn panel(case: &Case, file: &str, series: usize, order: Order) -> Result<()> {
    case.data(file, |out, rng| {
        let mut rows: Vec<usize> = (0..series * MONTHS).filter(|_| rng.usize(..2000) > 0).collect();
        if order == Order::Shuffled {
            rng.shuffle(&mut rows);
        }
        writeln!(out, "geo,month,v")?;
        for row in rows {
            writeln!(out, "G{:05},{},{:.2}", row / MONTHS, month(row % MONTHS), 10.0 + rng.f64() * 990.0)?;
        }
        Ok(())
    })
}

fn regions(case: &Case) -> Result<()> {
    case.data("regions.csv", |out, rng| {
        writeln!(out, "geo,region")?;
        (0..case.scaled(10_000)).try_for_each(|geo| Ok(writeln!(out, "G{geo:05},R{:02}", rng.usize(..50))?))
    })
}

/// Shuffled rows of twelve dimensions, whose key needs more than 64 bits. Every such file has the same series.
fn wide(case: &Case, file: &str) -> Result<()> {
    const MEMBERS: [usize; WIDE_DIMENSIONS] = [3, 250, 250, 40, 900, 12, 5, 600, 70, 20, 2000];
    const WIDE_MONTHS: usize = 24;
    case.data(file, |out, rng| {
        let mut shared = fastrand::Rng::with_seed(12);
        let mut key = || MEMBERS.map(|members| format!("C{},", shared.usize(..members))).concat();
        let series: Vec<String> = (0..case.scaled(40_000)).map(|_| key()).collect();
        let mut rows: Vec<usize> = (0..series.len() * WIDE_MONTHS).filter(|_| rng.usize(..2000) > 0).collect();
        rng.shuffle(&mut rows);
        (0..WIDE_DIMENSIONS).try_for_each(|index| write!(out, "k{index},"))?;
        writeln!(out, "month,v")?;
        for row in rows {
            let value = 10.0 + rng.f64() * 990.0;
            writeln!(out, "{}{},{value:.2}", series[row / WIDE_MONTHS], month(row % WIDE_MONTHS))?;
        }
        Ok(())
    })
}
