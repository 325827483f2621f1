//! What a script is given and may return, and when a wrangle file calls it.

use super::{declaration, with_function};
use crate::sandbox::Sandbox;

/// A project whose functions are all in one script, with a wrangle file on these records.
fn project(file: &str, script: &str, functions: &[(&str, &str, &str)], records: &str, statements: &str) -> Sandbox {
    let declared = |&(name, skeleton, returns): &(&str, &str, &str)| {
        declaration(name, skeleton, file, &format!("returns = \"{returns}\"\nworkers = 1"))
    };
    let (settings, table) =
        (functions.iter().map(declared).collect::<String>(), format!("from \"in.jsonl\"\n{statements}"));
    Sandbox::new(&[("exl.toml", &settings), (file, script), ("in.jsonl", records), ("t.wrangle", &table)])
}

fn wrangled(sandbox: &Sandbox) -> String {
    sandbox.succeeds(&["wrangle", "t.wrangle"]).stdout
}

#[test]
fn every_type_goes_there_and_back() {
    let types = ["double", "int", "string", "boolean", "date", "timestamp", "array", "struct"];
    let names = types.map(|ty| format!("same_{ty}"));
    let functions: Vec<_> = names.iter().zip(types).map(|(name, ty)| (name.as_str(), "map", ty)).collect();
    let record = r#"{"double":0.30000000000000004,"int":-9007199254740992,"string":"é\"\\\n\u0001😀NA","boolean":false,"date":"1969-12-31","timestamp":"1969-12-31T23:59:58.25","array":[7],"struct":{"a":[1.5,null],"b":{"c":"x"},"d":null}}"#;
    let statements = types.map(|ty| match ty {
        "date" => "\"date\" << t\"date\" -> toDate(\"yyyy-MM-dd\") -> same_date".to_owned(),
        "timestamp" => "\"timestamp\" << (-1750) -> fromEpochMillis -> same_timestamp".to_owned(),
        _ => format!("\"{ty}\" << t\"{ty}\" -> same_{ty}"),
    });
    for (file, assignment, identity) in [("f.py", " = ", "lambda v: v"), ("f.R", " <- ", "function(v) v")] {
        let script = names.join(assignment) + assignment + identity;
        let sandbox = project(file, &script, &functions, record, &statements.join("\n"));
        assert_eq!(wrangled(&sandbox).trim_end().replace("58.250", "58.25"), record, "{file}");
    }
}

#[test]
fn only_python_takes_every_int() {
    let (record, statement) = (r#"{"n":9007199254740993}"#, "\"n\" << t\"n\" -> f");
    let python = project("f.py", "def f(v): return v + 2", &[("f", "map", "int")], record, statement);
    assert_eq!(wrangled(&python), "{\"n\":9007199254740995}\n");
    let r = project("f.R", "f <- function(v) v + 2", &[("f", "map", "int")], record, statement);
    assert!(r.fails(&["wrangle", "t.wrangle"]).stderr.contains("line 1: `f` cannot be called on 9007199254740993"));
}

#[test]
fn a_function_is_called_once_and_only_where_its_result_is_needed() {
    let script =
        "def f(v):\n    print('called', v)\n    return 12 // v\ndef map(v): return v\ndef reduce(a, b): return a * b";
    let records = "{\"n\":0,\"a\":[1,0,null]}\n{\"n\":4,\"a\":[]}\n{\"n\":5}\n{\"a\":[2,3]}\n";
    let statements = r#"where (t"n" ?? 1) != 5
        "nested" << if t"n" != 0 then t"n" -> f -> f else -1
        "each" << t"a" iterate (if t"." = 0 then 6 else t"." -> f) -> f
        "product" << t"a" -> product"#;
    let sandbox = project("f.py", script, &[("f", "map", "int"), ("product", "reduce", "int")], records, statements);
    let outcome = sandbox.succeeds(&["wrangle", "t.wrangle"]);
    let expected = r#"{"nested":-1,"each":[1,2,null],"product":0}
{"nested":4,"each":[],"product":null}
{"nested":null,"each":[2,3],"product":6}
"#;
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.matches("called").count()), (expected, 9));
}

#[test]
fn try_turns_a_failure_into_null_without_shifting_other_results() {
    let records = "{\"a\":[[\"x\",\"1\"],[\"2\",\"3\"]],\"n\":\"\"}\n{\"a\":[[\"4\"]],\"n\":\"5\"}\n";
    let statements =
        "\"sums\" << t\"a\" iterate try((t\".\" iterate t\".\" -> f -> toInt) -> sum)\n\"n\" << try(t\"n\" -> f)";
    let scripts = [
        ("f.py", "def f(v): return v + v[0]"),
        ("f.R", "f <- function(v) if (v == '') stop('empty') else strrep(v, 2)"),
    ];
    for (file, script) in scripts {
        let sandbox = project(file, script, &[("f", "map", "string")], records, statements);
        assert_eq!(wrangled(&sandbox), "{\"sums\":[null,55],\"n\":null}\n{\"sums\":[44],\"n\":\"55\"}\n");
    }
}

#[test]
fn a_large_table_keeps_its_order() {
    let records: String = (0..150_000).map(|n| format!("{{\"n\":{n}}}\n")).collect();
    let sandbox = project("f.py", "def f(v): return v", &[("f", "map", "int")], &records, "\"n\" << t\"n\" -> f");
    sandbox.write("exl.toml", sandbox.read("exl.toml").replace("workers = 1", "workers = 3"));
    assert!(wrangled(&sandbox) == records);
}

#[test]
fn no_result_and_no_finite_result_are_absent() {
    let scripts = [
        ("f.py", "def f(v): return {1: None, 2: float('nan'), 3: float('inf')}.get(v, v > 4)"),
        ("f.R", "f <- function(v) switch(min(v, 4), NULL, NA, Inf, v > 4)"),
    ];
    for (file, script) in scripts {
        let sandbox = with_function("map", file, script, "");
        assert!(sandbox.succeeds(&["run"]).stderr.contains("3 keys lost to an undefined result"));
        assert!(sandbox.read("out/Y.csv").starts_with("kind,year,value\neven,2004,0\neven,2006,1\n"));
    }
}

#[test]
fn a_state_that_cannot_be_sent_is_reduced_by_one_worker() {
    let script = "def map(v): return lambda: v\ndef reduce(a, b): return lambda: a() + b()\ndef finish(a): return a()";
    let sandbox = with_function("reduce", "f.py", script, "");
    sandbox.write("more.exl", "TOTAL := f(X)");
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/TOTAL.csv"), "value\n465\n");
}

#[test]
fn a_group_comes_in_the_order_of_its_declared_keys() {
    let sandbox = with_function("reduce", "f.py", "def map(v): return v\ndef reduce(a, b): return a * 10 + b", "");
    let rows = "(2021, \"b\", 4), (2021, \"a\", 3), (2020, \"b\", 2), (2020, \"a\", 1)";
    sandbox.write("main.exl", format!("cube X(year: year, k: text) -> v from values ({rows})\nY := f(X)"));
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/Y.csv"), "value\n1234\n");
}
