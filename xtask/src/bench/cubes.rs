//! Whole programs over cubes.

use std::fmt::Write;

use anyhow::Result;

use super::case::Case;
use super::operators::{Order, panel};
use super::{Bench, Contender};

pub fn run(bench: &mut Bench) {
    bench.case("cubes/paper", paper);
    bench.case("cubes/statements", statements);
}

const PAPER: &str = r#"
cube PEOPLE(day: day, region: text) -> people from "people.csv"
cube INCOME(quarter: quarter, region: text) -> income from "income.csv"
TOTAL := sum(INCOME * avg(PEOPLE, group by quarter(day), region), group by quarter)
"#;

const PAPER_DUCKDB: &str = "
copy (
  with mean as (
    select date_trunc('quarter', day) as start, region, avg(people) as people from 'people.csv' group by all
  )
  select quarter, sum(income * people) as value
  from mean join 'income.csv' as i on i.quarter = year(start) || '-Q' || quarter(start) and i.region = mean.region
  group by quarter order by quarter
) to 'peer.csv'";

const PAPER_POLARS: &str = "
c = pl.col
people = pl.scan_csv('people.csv', schema={'day': pl.Date, 'region': pl.String, 'people': pl.Float64})
mean = people.group_by(c.day.dt.truncate('1q'), 'region').agg(c.people.mean())
mean = mean.with_columns(quarter=pl.format('{}-Q{}', c.day.dt.year(), c.day.dt.quarter()))
joined = mean.join(pl.scan_csv('income.csv'), on=['quarter', 'region'])
joined.group_by('quarter').agg(value=(c.income * c.people).sum()).sort('quarter').sink_csv('peer.csv')";

const PAPER_DATAFUSION: &str = r#"
ctx.register_csv('people', 'people.csv')
ctx.register_csv('income', 'income.csv')
ctx.sql("""
  with mean as (
    select date_trunc('quarter', day) as start, region, avg(people) as people from people group by 1, 2
  )
  select quarter, sum(income * people) as value
  from mean join income as i
    on i.quarter = concat(date_part('year', start), '-Q', date_part('quarter', start)) and i.region = mean.region
  group by quarter order by quarter
""").write_csv('peer.csv', with_header=True)"#;

/// A daily file of ten million rows, rolled up to quarters and multiplied by a quarterly cube.
fn paper(case: &mut Case) -> Result<()> {
    const YEARS: std::ops::Range<u32> = 2001..2026;
    let regions = case.scaled(1095);
    case.data("people.csv", |out, rng| {
        writeln!(out, "day,region,people")?;
        for (year, month) in YEARS.flat_map(|year| (1..=12).map(move |month| (year, month))) {
            let february = if year % 4 == 0 { 29 } else { 28 };
            for day in 1..=[31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] {
                for region in 0..regions {
                    writeln!(out, "{year}-{month:02}-{day:02},R{region:04},{}", rng.u32(10_000..900_000))?;
                }
            }
        }
        Ok(())
    })?;
    case.data("income.csv", |out, rng| {
        writeln!(out, "quarter,region,income")?;
        for (year, quarter) in YEARS.flat_map(|year| (1..=4).map(move |quarter| (year, quarter))) {
            for region in 0..regions {
                writeln!(out, "{year}-Q{quarter},R{region:04},{:.2}", 4000.0 + rng.f64() * 5000.0)?;
            }
        }
        Ok(())
    })?;
    case.write("main.exl", PAPER)?;
    let peers = [
        Contender::duckdb(PAPER_DUCKDB).goal(2.0).memory_goal(1.5),
        Contender::polars(PAPER_POLARS).goal(2.0),
        Contender::datafusion(PAPER_DATAFUSION).goal(2.0),
    ];
    case.race(case.exl(&["run"]).result("out/TOTAL.csv"), peers.map(|peer| peer.result("peer.csv")))?;
    Ok(())
}

const SOURCES: [&str; 4] = ["a", "b", "c", "d"];
const STATEMENTS: usize = 120;

/// One statement in each language. It reads the statement before it, `s`.
fn statement(number: usize, s: &str) -> [String; 3] {
    let source = SOURCES[number / 3 % SOURCES.len()];
    match number % 3 {
        0 => [
            format!("({s} + {source}) / 2"),
            format!(
                "select x.geo, x.m, (x.v + y.v) / 2 as v from {s} x join {source} y on x.geo = y.geo and x.m = y.m"
            ),
            format!("{s}.join({source}, on=['geo', 'm']).select('geo', 'm', v=(col.v + col.v_right) / 2)"),
        ],
        1 => [
            format!("{s} * 0.75 + shift({s}, 1) * 0.25"),
            format!(
                "select x.geo, x.m, x.v * 0.75 + y.v * 0.25 as v from {s} x join {s} y on x.geo = y.geo and x.m = y.m + 1"
            ),
            format!(
                "{s}.join({s}.with_columns(col.m + 1), on=['geo', 'm'])\
                 .select('geo', 'm', v=col.v * 0.75 + col.v_right * 0.25)"
            ),
        ],
        _ => [
            format!("{s} * 100000 / sum({s}, group by month)"),
            format!(
                "select x.geo, x.m, x.v * 100000 / y.v as v \
                 from {s} x join (select m, sum(v) as v from {s} group by m) y on x.m = y.m"
            ),
            format!("{s}.with_columns(v=col.v * 100000 / col.v.sum().over('m'))"),
        ],
    }
}

/// Arithmetic, shifts and shares over four cubes of half a million tuples, whose keys differ by a few holes. The peers
/// count months as integers, and drop each table after its last use.
fn statements(case: &mut Case) -> Result<()> {
    let (mut exl, mut sql, mut polars) = (String::new(), String::new(), String::from("col = pl.col\n"));
    for name in SOURCES {
        panel(case, &format!("{name}.csv"), case.scaled(2500), Order::Sorted)?;
        writeln!(exl, "cube {name}(geo: text, month: month) -> v from \"{name}.csv\"")?;
        let month = "cast(substr(month, 1, 4) as int) * 12 + cast(substr(month, 6, 2) as int) - 1";
        writeln!(sql, "create table {name} as select geo, {month} as m, v from '{name}.csv';")?;
        let month = "col.month.str.head(4).cast(pl.Int32) * 12 + col.month.str.tail(2).cast(pl.Int32) - 1";
        writeln!(polars, "{name} = pl.read_csv('{name}.csv').select('geo', m={month}, v='v')")?;
    }
    let mut last = SOURCES[SOURCES.len() - 1].to_owned();
    for number in 0..STATEMENTS {
        let name = format!("s{number}");
        let [in_exl, in_sql, in_polars] = statement(number, &last);
        writeln!(exl, "{name} := {in_exl}")?;
        writeln!(sql, "create table {name} as {in_sql};")?;
        writeln!(polars, "{name} = {in_polars}")?;
        if number > 0 {
            writeln!(sql, "drop table {last};")?;
            writeln!(polars, "del {last}")?;
        }
        last = name;
    }
    let month = "concat(cast((m - m % 12) / 12 as int), '-', lpad(cast(m % 12 + 1 as varchar), 2, '0'))";
    let result = format!("select geo, {month} as month, v as value from {last} order by 1, 2");
    let month = "pl.format('{}-{}', col.m // 12, (col.m % 12 + 1).cast(pl.String).str.zfill(2))";
    writeln!(polars, "{last}.sort('geo', 'm').select('geo', month={month}, value='v').write_csv('peer.csv')")?;
    let datafusion = format!(
        "ctx = ctx.enable_url_table()\n\
         for line in open('steps.sql'): ctx.sql(line).collect()\n\
         ctx.sql(\"{result}\").write_csv('peer.csv', with_header=True)"
    );
    case.write("main.exl", exl)?;
    case.write("steps.sql", &sql)?;
    let peers = [
        Contender::duckdb(&format!("{sql} copy ({result}) to 'peer.csv'")).goal(20.0).memory_goal(1.5),
        Contender::polars(&polars).goal(10.0),
        Contender::datafusion(&datafusion).goal(10.0),
    ];
    case.race(case.exl(&["run"]).result(format!("out/{last}.csv")), peers.map(|peer| peer.result("peer.csv")))?;
    Ok(())
}
