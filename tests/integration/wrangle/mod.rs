//! The SQL of wrangle files on real engines, against the embedded evaluator.

#[path = "../../e2e/wrangle/corpus.rs"]
mod corpus;

use std::process::Command;

use crate::engines::server::{Server, output_of};
use crate::sandbox::Sandbox;

/// Each way of reading a source and of shaping a target, beside the corpus.
const SHAPES: [(&str, &str); 7] = [
    (
        "hollow",
        r#"from "hollow.jsonl" "a" << t"none.n" + 1 "b" << t"empty" filter t"n" < 5 iterate t"n" "c" << t"empty" -> sum"#,
    ),
    (
        "north",
        r#"from "north.json" at t"data.[0].rows" "id" << t"id" let "k" << t"kwh" "wh" << t"k" iterate t"." * 1000 explode "wh""#,
    ),
    ("south", r#"from "south-*.json" "wh" << t"wh" "id" << t"Meter" where t"wh" > 0"#),
    ("both", r#"from north, south "record" << t"id" -> upper "x1" << array(t"wh") iterate t"." + t"$.wh""#),
    ("lifted", r#"from "in.jsonl" "i" << t"i" "rows" << t"rows" "I2" << t"i" + 1 explode "rows""#),
    (
        "keyed",
        r#"from "keys.json" "e" << t"." -> entries iterate struct(t"key", "v" << t"value.a" ?? t"value.A") explode "e""#,
    ),
    ("passed", "from south"),
];

fn project() -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("corpus.wrangle", &corpus::program()),
        ("in.jsonl", corpus::RECORDS),
        ("hollow.jsonl", r#"{"none": null, "empty": []}"#),
        (
            "north.json",
            "{\"data\": [{\"rows\": [\n{\"id\": \"a\", \"kwh\": [1.5, null]},\n{\"id\": \"b\", \"kwh\": []}]}]}",
        ),
        ("south-1.json", "[{\"Meter\": \"c\\\\ \\\"\", \"meter\": 0, \"wh\": 1},\r\n {\"Meter\": \"d\", \"wh\": 0}]"),
        ("south-2.json", r#"[{"Meter": "e", "wh": 2}]"#),
        ("keys.json", "{\n\"3.9\": {\"a\": 1},\n\"3.10\": {\"A\": 2}}"),
    ]);
    for (name, program) in SHAPES {
        sandbox.write(&format!("{name}.wrangle"), program);
    }
    sandbox
}

fn script(sandbox: &Sandbox, target: &str) -> String {
    sandbox.succeeds(&["compile", "--target", target]).stdout
}

/// `select` gives the query that prints a view as JSON Lines, and `run` runs a script file.
fn agrees(target: &str, select: impl Fn(&str) -> String, run: impl Fn(&Sandbox) -> String) {
    let sandbox = project();
    let names: Vec<&str> = std::iter::once("corpus").chain(SHAPES.map(|(name, _)| name)).collect();
    let queries: String = names.iter().map(|name| format!("SELECT '==';\n{};\n", select(name))).collect();
    sandbox.write("all.sql", script(&sandbox, target) + &queries);
    let output = run(&sandbox);
    let views: Vec<&str> = output.split("==\n").skip(1).collect();
    assert_eq!(views.len(), names.len(), "{output}");
    corpus::assert_values(views[0]);
    for (name, view) in names.iter().zip(views).skip(1) {
        let embedded = sandbox.succeeds(&["wrangle", &format!("{name}.wrangle")]).stdout;
        let [found, expected] = [view, &embedded].map(|lines| corpus::records(lines).into());
        assert!(!embedded.is_empty() && corpus::same(&found, &expected), "{name}:\n{view}\n{embedded}");
    }
}

fn duckdb(sandbox: &Sandbox) -> Command {
    let mut command = Command::new("duckdb");
    command.args(["-bail", "-list", "-noheader", "-f", "all.sql"]).current_dir(sandbox.root());
    command
}

#[test]
fn duckdb_gives_the_same_records() {
    agrees("duckdb", |view| format!("SELECT to_json(t) FROM \"{view}\" t"), |sandbox| output_of(&mut duckdb(sandbox)));
}

#[test]
fn postgres_gives_the_same_records() {
    let server = Server::start();
    let select = |view: &str| format!("SELECT CAST(to_json(t) AS text) FROM \"{view}\" t");
    agrees("postgres", select, |sandbox| output_of(server.psql().args(["-f", "all.sql"]).current_dir(sandbox.root())));
}

#[test]
fn spark_gives_the_same_records() {
    let select = |view: &str| format!("SELECT to_json(struct(*), map('ignoreNullFields', 'false')) FROM `{view}`");
    let arguments = ["--master", "local[1]", "--conf", "spark.ui.enabled=false", "--silent", "-f", "all.sql"];
    agrees("spark", select, |sandbox| {
        let mut command = Command::new("spark-sql");
        output_of(
            command
                .args(arguments)
                .env("LC_ALL", "C.UTF-8")
                .env("SPARK_LOCAL_IP", "127.0.0.1")
                .current_dir(sandbox.root()),
        )
    });
}

#[test]
fn a_failed_cast_stops_the_query() {
    let server = Server::start();
    for cast in ["toInt", "toDouble", "toBoolean", "toDate(\"yyyy-MM-dd\")"] {
        let program = format!("from \"in.jsonl\" \"n\" << t\"n\" -> {cast}");
        let sandbox = Sandbox::new(&[("t.wrangle", &program), ("in.jsonl", r#"{"n": "2023-02-29"}"#)]);
        let mut psql = server.psql();
        psql.args(["-f", "all.sql"]).current_dir(sandbox.root());
        for (target, mut engine) in [("duckdb", duckdb(&sandbox)), ("postgres", psql)] {
            sandbox.write("all.sql", script(&sandbox, target) + "SELECT * FROM t;\n");
            let message = String::from_utf8(engine.output().unwrap().stderr).unwrap();
            assert!(message.contains("cannot read 2023-02-29 as "), "{target}, {cast}: {message}");
        }
    }
}

#[test]
fn duckdb_reads_tables_as_the_embedded_engine_does() {
    let sandbox = Sandbox::new(&[("t.wrangle", "from \"in.csv\""), ("in.csv", "zip;n;x\n01067;NA;1,5\n;2;3\n")]);
    let copy = "COPY (SELECT *, [{'a': n}] AS nested, DATE '2020-01-31' AS day FROM t) TO 'out.parquet';\n";
    for (input, after) in [("in.csv", copy), ("out.parquet", "")] {
        sandbox.write("t.wrangle", format!("from \"{input}\""));
        sandbox.write("all.sql", script(&sandbox, "duckdb") + after + "SELECT to_json(t) FROM t;\n");
        let (found, expected) = (output_of(&mut duckdb(&sandbox)), sandbox.succeeds(&["wrangle", "t.wrangle"]).stdout);
        assert_eq!(found.lines().count(), 2);
        assert!(
            corpus::same(&corpus::records(&found).into(), &corpus::records(&expected).into()),
            "{found}\n{expected}"
        );
    }
}
