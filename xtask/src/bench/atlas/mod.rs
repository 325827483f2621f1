//! ATLaS: a user-defined aggregate, windows, indexes and long pipes.

mod queries;

use anyhow::Result;

use super::sql::engine::Engine;
use super::{Bench, Case, Contender};
use crate::shell;

const GROUPS: u32 = 10_000;

const MEAN: &str = "
AGGREGATE mean(x Int): Real {
    TABLE s(total Int, n Int);
    INITIALIZE: { INSERT INTO s VALUES (x, 1); }
    ITERATE: { UPDATE s SET total = total + x, n = n + 1; }
    TERMINATE: { INSERT INTO RETURN SELECT total / n FROM s; }
}
AGGREGATE mean(x Int): Real {
    TABLE s(total Int, n Int) AS VALUES (0, 0);
    INITIALIZE: ITERATE: {
        UPDATE s SET total = total + x, n = n + 1;
        INSERT INTO RETURN SELECT total / n FROM s;
    }
    REVISE: {
        UPDATE s SET total = total + x - sum(SELECT x FROM EXPIRED);
        INSERT INTO RETURN SELECT total / n FROM s;
    }
}";

/// As one would write it by hand, on rows that are already loaded.
const PLPGSQL: &str = "
CREATE UNLOGGED TABLE t(k bigint, v bigint);
\\copy t FROM 'values.csv' CSV HEADER
VACUUM ANALYZE t;
CREATE FUNCTION step(s bigint[], x bigint) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS
  $$ BEGIN s[1] := s[1] + x; s[2] := s[2] + 1; RETURN s; END $$;
CREATE FUNCTION ratio(s bigint[]) RETURNS float8 LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN s[1]::float8 / s[2]; END $$;
CREATE AGGREGATE mean(bigint) (SFUNC = step, STYPE = bigint[], FINALFUNC = ratio, INITCOND = '{0,0}');";

pub fn run(bench: &mut Bench) {
    bench.case("atlas/average", average);
    queries::run(bench);
    bench.case("atlas/windows", windows);
    bench.case("atlas/index", index);
    bench.case("atlas/pipe", pipe);
}

fn values(case: &Case, name: &str, rows: usize) -> Result<()> {
    case.data(name, |out, rng| {
        writeln!(out, "k,v")?;
        (0..rows).try_for_each(|_| Ok(writeln!(out, "{},{}", rng.u32(..GROUPS), rng.u32(..100_000))?))
    })
}

fn ours(case: &Case, program: &str) -> Result<Contender> {
    case.write("main.atlas", format!("{MEAN}\n{program}"))?;
    Ok(case.exl(&["atlas", "main.atlas"]))
}

/// DuckDB, Polars and DataFusion on one query over named CSV files.
fn general_engines(tables: &[(&str, &str)], sql: &str, frame: &str) -> [Contender; 3] {
    let used = tables.iter().filter(|(name, _)| sql.contains(name));
    let each =
        |declare: fn(&str, &str) -> String| String::from_iter(used.clone().map(|(name, file)| declare(name, file)));
    let views = each(|name, file| format!("CREATE VIEW {name} AS FROM '{file}';"));
    let scans = each(|name, file| format!("{name} = pl.scan_csv('{file}')\n"));
    let registered = each(|name, file| format!("ctx.register_csv('{name}', '{file}')\n"));
    let peers = [
        Contender::duckdb(&format!("{views} COPY ({sql}) TO 'peer.csv'")),
        Contender::polars(&format!("c = pl.col\n{scans}{frame}.sink_csv('peer.csv')")),
        Contender::datafusion(&format!("{registered}ctx.sql({sql:?}).write_csv('peer.csv', with_header=True)")),
    ];
    peers.map(|peer| peer.result("peer.csv").goal(2.0))
}

fn average(case: &mut Case) -> Result<()> {
    values(case, "values.csv", case.scaled(10_000_000))?;
    let ours = ours(case, "TABLE t(k Int, v Int) SOURCE 'values.csv'; SELECT k, mean(v) AS mean FROM t GROUP BY k")?;
    let frame = "t.group_by('k').agg(mean=pl.col('v').mean())";
    let mut peers =
        Vec::from(general_engines(&[("t", "values.csv")], "SELECT k, avg(v) AS mean FROM t GROUP BY k", frame));
    if case.admits(&Contender::new("Rust loop", "cargo", &[])) {
        shell::run(shell::cargo().args(["build", "--release", "--locked", "--features", "peers", "--bin", "average"]))?;
        let by_hand = Contender::new("Rust loop", shell::target_folder().join("release/average"), &["values.csv"]);
        peers.push(by_hand.stdout("rust.csv").result("rust.csv").goal(0.834));
    }
    let server =
        case.admits(&Contender::new("PL/pgSQL", "initdb", &[])).then(|| Engine::start("postgres")).transpose()?;
    if let Some(server) = &server {
        case.prepare(&server.script(case, "load", PLPGSQL)?)?;
        let query =
            server.script(case, "PLpgSQL", "COPY (SELECT k, mean(v) FROM t GROUP BY k) TO STDOUT CSV HEADER")?;
        peers.push(query.stdout("postgres.csv").result("postgres.csv").goal(10.0));
    }
    case.race(ours.stdout("exl.csv").result("exl.csv"), peers).map(drop)
}

/// Reports the CPU time of a job with a small and a large size, which should matter little.
fn compare_sizes(case: &mut Case, what: &str, allowed: f64, programs: [String; 2]) -> Result<()> {
    let [small, large] =
        programs.map(|program| Ok::<f64, anyhow::Error>(case.time(&ours(case, &program)?)?.cpu_seconds));
    let (small, large) = (small?, large?);
    case.figure(
        what,
        format!("{small:.2} s, then {large:.2} s"),
        &format!("at most {allowed}x"),
        Some(large <= allowed * small),
    );
    Ok(())
}

fn windows(case: &mut Case) -> Result<()> {
    values(case, "stream.csv", case.scaled(3_000_000))?;
    for (what, results) in [("built-ins", "avg(v), max(v)"), ("`REVISE`", "mean(v)")] {
        let program = |rows: usize| {
            format!("STREAM s(v Int) SOURCE 'stream.csv'; SELECT {results} FROM s [ROWS {rows} PRECEDING]")
        };
        compare_sizes(case, &format!("{what} on 10 rows, then on 100,000"), 1.5, [10, 100_000].map(program))?;
    }
    Ok(())
}

/// A scan would take a hundred times as long in the larger table.
fn index(case: &mut Case) -> Result<()> {
    values(case, "stream.csv", case.scaled(3_000_000))?;
    let program = |rows: u32| {
        format!(
            "TABLE t(k Int, v Int) SOURCE 'stream.csv';
            TABLE known(key Int) BTREE(key) AS SELECT DISTINCT v FROM t WHERE v < {rows};
            SELECT count(*) FROM t WHERE EXISTS (SELECT * FROM known WHERE key = v % {rows})"
        )
    };
    compare_sizes(case, "lookups in 1,000 rows, then in 100,000", 3.0, [1000, 100_000].map(program))
}

fn pipe(case: &mut Case) -> Result<()> {
    values(case, "values.csv", case.scaled(10_000_000))?;
    let exl = ours(case, "STREAM s(k Int, v Int); SELECT k, avg(v) FROM s [PARTITION BY k ROWS 10 PRECEDING]")?.program;
    let mut peaks = vec![];
    for repeats in [1, 10] {
        let script = format!(
            "(echo k,v; for i in $(seq {repeats}); do tail -n +2 values.csv; done) | \"$0\" atlas main.atlas --source s=-"
        );
        peaks.push(case.time(&Contender::new("exl", "sh", &["-c", &script, &exl.to_string_lossy()]))?.peak_megabytes);
    }
    let figure = format!("{:.0} MB, then {:.0} MB", peaks[0], peaks[1]);
    case.figure("memory at ten times the tuples", figure, "within a quarter", Some(peaks[1] <= 1.25 * peaks[0]));
    Ok(())
}
