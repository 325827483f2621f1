//! Python functions beside other ways to call them, and the similarity join.

use std::io::Write;

use anyhow::Result;
use fastrand::Rng;

use super::{Bench, Case, Contender};

/// The cost of a value varies a hundredfold, so the batches must be dealt out as the workers get free.
const COSTLY: &str = "
def f(value):
    total = 0
    for step in range(40 + int(value) % 4000):
        total = (total * 31 + step) % 1000003
    return total
";

const TRIVIAL: &str = "def f(value):\n    return value * 2 + 1\n";

const POOL: &str = "
import csv, multiprocessing, sys
from f import f
with open('values.csv') as file:
    rows = list(csv.reader(file))[1:]
with multiprocessing.get_context('fork').Pool(2) as pool:
    results = pool.map(f, [float(value) for _, value in rows], chunksize=int(sys.argv[1]))
with open('pool.csv', 'w') as file:
    file.write('id,value\\n')
    file.writelines(f'{row[0]},{result}\\n' for row, result in zip(rows, results))
";

const CHUNK_SIZES: [&str; 4] = ["16", "64", "256", "1024"];

const DEDUP: &str = r#"from "papers.csv"
"id" << t"id"
"pairs" << t"text" -> similar(t"id")
explode "pairs"
"#;

/// The same three stages, with the filters on prefix, length and position. The threshold is 4/5, in whole numbers.
const DEDUP_SQL: &str = "
CREATE TABLE words AS
  SELECT id, unnest(list_distinct(regexp_extract_all(lower(text), '[a-z0-9]+'))) AS word FROM 'papers.csv';
CREATE TABLE ranks AS SELECT word, row_number() OVER (ORDER BY count(*))::INT AS rank FROM words GROUP BY word;
CREATE TABLE sets AS SELECT id, list_sort(list(rank)) AS tokens, count(*)::INT AS n FROM words JOIN ranks USING (word) GROUP BY id;
CREATE TABLE prefixes AS
  SELECT id, n, unnest(prefix) AS token, generate_subscripts(prefix, 1) AS place
  FROM (SELECT id, n, tokens[:n - (4 * n + 4) // 5 + 1] AS prefix FROM sets);
COPY (
  WITH candidates AS (
    SELECT DISTINCT x.id AS one, y.id AS other
    FROM prefixes x JOIN (FROM prefixes WHERE place <= n - (8 * n + 8) // 9 + 1) y USING (token)
    WHERE (y.n < x.n OR (y.n = x.n AND y.id < x.id)) AND 5 * y.n >= 4 * x.n
      AND 9 * (least(x.n - x.place, y.n - y.place) + 1) >= 4 * (x.n + y.n)),
  shared AS (
    SELECT one, other, len(list_intersect(x.tokens, y.tokens)) AS count, x.n + y.n AS total
    FROM candidates JOIN sets x ON x.id = one JOIN sets y ON y.id = other)
  SELECT greatest(one, other) AS id, least(one, other) AS \"of\", count / (total - count) AS similarity
  FROM shared WHERE 9 * count >= 4 * total
) TO 'duckdb.jsonl' (FORMAT json)";

pub fn run(bench: &mut Bench) {
    bench.case("udf/cpu-bound", |case| {
        let ours = mapping(case, COSTLY, case.scaled(20_000))?;
        let pool = |size| Contender::new("Pool(2)", "python3", &["-c", POOL, size]).result("pool.csv").goal(1.0);
        let mut tuned: Vec<(f64, Contender)> = Vec::new();
        for pool in CHUNK_SIZES.map(pool).into_iter().filter(|pool| case.admits(pool)) {
            tuned.push((case.time(&pool)?.wall_seconds, pool));
        }
        let best = tuned.into_iter().min_by(|one, other| one.0.total_cmp(&other.0));
        case.race(ours, best.map(|(_, pool)| pool)).map(drop)
    });
    bench.case("udf/trivial", |case| {
        let ours = mapping(case, TRIVIAL, case.scaled(1_000_000))?;
        let by_batches = "lambda values: pyarrow.array(list(map(f, values.to_numpy().tolist()))), type='arrow'";
        let peers =
            [duckdb_function("DuckDB", "", "f"), duckdb_function("DuckDB, Arrow", "import pyarrow", by_batches)];
        case.race(ours, peers).map(drop)
    });
    bench.case("udf/dedup", |case| {
        let count = case.scaled(100_000);
        case.data("papers.csv", |out, rng| papers(out, rng, count))?;
        case.write("exl.toml", "[udf.similar]\nskeleton = \"dedup\"\nthreshold = 0.8\nreturns = \"array\"\n")?;
        case.write("main.wrangle", DEDUP)?;
        let ours = case.exl(&["wrangle", "main.wrangle", "-o", "exl.jsonl"]).result("exl.jsonl");
        case.race(ours, [Contender::duckdb(DEDUP_SQL).result("duckdb.jsonl").goal(10.0)]).map(drop)
    });
}

/// A project that maps a script's function over so many values, on two workers.
fn mapping(case: &Case, script: &str, count: usize) -> Result<Contender> {
    let name = format!("values-{count}.csv");
    case.data(&name, |out, rng| {
        writeln!(out, "id,value")?;
        (0..count).try_for_each(|id| Ok(writeln!(out, "{id},{}.5", rng.u32(..100_000))?))
    })?;
    std::fs::rename(case.folder().join(name), case.folder().join("values.csv"))?;
    case.write("f.py", script)?;
    case.write("exl.toml", "[udf.f]\nskeleton = \"map\"\nfile = \"f.py\"\nworkers = 2\n")?;
    case.write("main.exl", "cube X(id: int) -> value from \"values.csv\"\nY := f(X)\n")?;
    Ok(case.exl(&["run"]).result("out/Y.csv"))
}

/// `function` is the argument of `create_function`, with any options.
fn duckdb_function(name: &str, imports: &str, function: &str) -> Contender {
    let script = format!(
        "import duckdb\n{imports}\nfrom f import f\n\
         duckdb.create_function('f', parameters=['DOUBLE'], return_type='DOUBLE', function={function})\n\
         duckdb.sql(\"COPY (SELECT id, f(value) AS value FROM 'values.csv') TO 'duckdb.csv'\")"
    );
    Contender::python(name, "duckdb", &script).result("duckdb.csv").goal(2.0)
}

/// Titles with their authors. Words follow Zipf's law, and one record in ten is an edited copy of an earlier one.
fn papers(out: &mut dyn Write, rng: &mut Rng, count: usize) -> Result<()> {
    let made_up = |rng: &mut Rng| (0..rng.usize(3..=10)).map(|_| rng.lowercase()).collect::<String>();
    let vocabulary: Vec<String> = (0..50_000).map(|_| made_up(rng)).collect();
    let word = |rng: &mut Rng| vocabulary[(vocabulary.len() as f64).powf(rng.f64()) as usize - 1].as_str();
    let mut papers: Vec<Vec<&str>> = Vec::with_capacity(count);
    writeln!(out, "id,text")?;
    for id in 0..count {
        let mut words: Vec<&str> = (0..rng.usize(8..=20)).map(|_| word(rng)).collect();
        if id > 0 && rng.usize(..10) == 0 {
            words = papers[rng.usize(..id)].clone();
            for _ in 0..rng.usize(..3) {
                let place = rng.usize(..words.len());
                words[place] = word(rng);
            }
        }
        writeln!(out, "{id},{}", words.join(" "))?;
        papers.push(words);
    }
    Ok(())
}
