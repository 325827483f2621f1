//! Real Python and R functions: on this machine, and woven for Hadoop Streaming. Spark's own test runs them there.

mod failures;
mod hadoop;
mod manual;
mod values;

use std::fmt::Write;

use crate::sandbox::Sandbox;

const SHOPS: usize = 3;
const MONTHS: usize = 40;

/// Each function has a version in each language, as `words_py` and `words_r`.
const SCRIPTS: [(&str, &str, [&str; 2]); 3] = [
    ("words", "map", [include_str!("project/words.py"), include_str!("project/words.R")]),
    ("drift", "reduce", [include_str!("project/drift.py"), include_str!("project/drift.R")]),
    ("change", "series", [include_str!("project/change.py"), include_str!("project/change.R")]),
];

const LANGUAGES: [(&str, &str); 2] = [("py", "py"), ("r", "R")];

fn word_count(shop: usize, month: usize) -> usize {
    (month * month + 3 * shop) % 11 + 1
}

/// From February 2020 on.
fn period(month: usize) -> String {
    format!("{}-{:02}", 2020 + (month + 1) / 12, (month + 1) % 12 + 1)
}

/// The shop, the period and the text of each review, the latest first.
fn reviews() -> impl Iterator<Item = (String, String, String)> {
    let review =
        |shop, month| (format!("é{shop}"), period(month), format!("the{}", " ünï".repeat(word_count(shop, month))));
    (0..MONTHS).rev().flat_map(move |month| (0..SHOPS).map(move |shop| review(shop, month)))
}

/// The lines of a function's results, computed here, with commas between their fields.
fn expected(function: &str) -> Vec<String> {
    let of_shop = |shop: usize| -> Vec<String> {
        let count = |month| word_count(shop, month) as i64;
        let line = |month, value: i64| format!("é{shop},{},{value}", period(month));
        match function {
            "words" => (0..MONTHS).map(|month| line(month, count(month))).collect(),
            "change" => (1..MONTHS).map(|month| line(month, (count(month) - count(month - 1)) * 12 + 2)).collect(),
            _ => vec![format!("é{shop},{}", (0..MONTHS).map(|month| (month as i64 + 1) * count(month)).sum::<i64>())],
        }
    };
    (0..SHOPS).flat_map(of_shop).collect()
}

fn declaration(name: &str, skeleton: &str, file: &str, more: &str) -> String {
    format!("[udf.{name}]\nskeleton = \"{skeleton}\"\nfile = \"{file}\"\n{more}\n")
}

/// Adds a function of each skeleton and language to a project, with a result for each.
pub fn add_functions(sandbox: &Sandbox) {
    let mut settings = std::fs::read_to_string(sandbox.path("exl.toml")).unwrap_or_default() + "\n";
    let mut program = String::new();
    let mut table = "from \"reviews.csv\"\n\"shop\" << t\"shop\"\n\"month\" << t\"month\"\n".to_owned();
    for (position, (suffix, extension)) in LANGUAGES.into_iter().enumerate() {
        for (name, skeleton, texts) in SCRIPTS {
            let file = format!("udfs/{name}.{extension}");
            sandbox.write(&file, texts[position]);
            settings += &declaration(&format!("{name}_{suffix}"), skeleton, &file, "");
        }
        _ = writeln!(table, "\"{suffix}\" << t\"text\" -> words_{suffix}");
        _ = writeln!(
            program,
            "words_{suffix} := slice(COUNTS, language = \"{suffix}\")\n\
             drift_{suffix} := drift_{suffix}(words_{suffix}, group by shop)\n\
             change_{suffix} := change_{suffix}(words_{suffix})"
        );
    }
    table += "\"counts\" << array(struct(\"language\" << \"py\", \"n\" << t\"py\"), \
              struct(\"language\" << \"r\", \"n\" << t\"r\"))\nexplode \"counts\"";
    let rows: String = reviews().map(|(shop, month, text)| format!("{shop},{month},{text}\n")).collect();
    sandbox.write("reviews.csv", format!("shop,month,text\n{rows}"));
    sandbox.write("reviews.wrangle", table);
    sandbox.write(
        "reviews.exl",
        format!("cube COUNTS(shop: text, month: month, language: text) -> n from reviews\n{program}"),
    );
    sandbox.write("exl.toml", settings);
}

#[track_caller]
pub fn assert_results(sandbox: &Sandbox, folder: &str, functions: &[&str]) {
    for (name, (suffix, _)) in functions.iter().flat_map(|name| LANGUAGES.map(|language| (name, language))) {
        let found = sandbox.read(&format!("{folder}/{name}_{suffix}.csv"));
        assert_eq!(found.lines().skip(1).collect::<Vec<_>>(), expected(name), "{name}_{suffix}");
    }
}

/// A project with one function `f`, and a cube `X` of the numbers 1 to 30.
fn with_function(skeleton: &str, file: &str, script: &str, more_settings: &str) -> Sandbox {
    let rows: String = (1..=30).map(|at| format!("{},{},{at}\n", ["odd", "even"][1 - at % 2], 2000 + at)).collect();
    let call = if skeleton == "reduce" { "f(X, group by kind)" } else { "f(X)" };
    Sandbox::new(&[
        ("exl.toml", &declaration("f", skeleton, file, more_settings)),
        (file, script),
        ("x.csv", &format!("kind,year,v\n{rows}")),
        ("main.exl", &format!("cube X(kind: text, year: year) -> v from \"x.csv\"\nY := {call}")),
    ])
}

#[test]
fn every_skeleton_gives_the_same_in_both_languages_with_any_number_of_workers() {
    let sandbox = Sandbox::new(&[]);
    add_functions(&sandbox);
    let settings = sandbox.read("exl.toml");
    for (workers, engine) in [(1, "embedded"), (3, "duckdb")] {
        sandbox.write("exl.toml", settings.replace("skeleton =", &format!("workers = {workers}\nskeleton =")));
        let outcome = sandbox.succeeds(&["run", "--all", "--engine", engine, "--out", engine]);
        assert_results(&sandbox, engine, &["words", "drift", "change"]);
        assert_eq!(outcome.stderr.matches("a line without its end").count(), 2 * SHOPS * MONTHS);
        assert!(!outcome.stdout.contains("a line") && !outcome.stderr.contains("Warning"), "{outcome:?}");
    }
}

#[test]
fn workers_last_for_the_run_and_a_step_can_have_its_own_number() {
    let script =
        "import os, time\ndef setup(): print('set up')\ndef f(v):\n    time.sleep(0.02)\n    return os.getpid()";
    let sandbox = with_function("map", "f.py", script, "workers = 3\n[workers]\nZ = 1");
    sandbox.write("more.exl", "Z := f(X + 1)");
    assert_eq!(sandbox.succeeds(&["run"]).stderr.matches("set up").count(), 3);
    let processes = |cube: &str| {
        let result = sandbox.read(&format!("out/{cube}.csv"));
        result.lines().skip(1).map(|line| line.rsplit(',').next()).collect::<std::collections::BTreeSet<_>>().len()
    };
    assert_eq!((processes("Y"), processes("Z")), (3, 1));
}

#[test]
fn a_function_runs_in_its_own_virtual_environment() {
    let script = "import sys\nimport helper\ndef f(v): return helper.TEN * sys.prefix.endswith('.venv')";
    let sandbox = with_function("map", "udfs/f.py", script, "[interpreters]\npython = \".venv/bin/python\"");
    sandbox.write("udfs/helper.py", "TEN = 10");
    assert!(sandbox.fails(&["run"]).stderr.contains("there is no program `.venv/bin/python`"));
    let made =
        std::process::Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(sandbox.path(".venv")).status();
    assert!(made.unwrap().success());
    sandbox.succeeds(&["run"]);
    assert!(sandbox.read("out/Y.csv").contains("odd,2001,10\n"));
    assert!(!sandbox.path("udfs/__pycache__").exists());
}

#[test]
fn every_starter_runs_as_it_is_written() {
    let sandbox = Sandbox::new(&[]);
    let mut program = "cube X(q: quarter) -> v from values ((\"2020-Q1\", 2), (\"2020-Q2\", 6))\n".to_owned();
    let results = [("map", "2020-Q2,6"), ("reduce", "4"), ("series", "2020-Q2,4")];
    let names = || ["python", "r"].into_iter().flat_map(|language| results.map(|result| (language, result)));
    for (language, (skeleton, _)) in names() {
        let name = format!("{language}_{skeleton}");
        sandbox.succeeds(&["udf", "new", &name, "--skeleton", skeleton, "--language", language]);
        _ = writeln!(program, "{name} := {name}(X)");
    }
    sandbox.write("main.exl", program);
    sandbox.succeeds(&["run"]);
    for (language, (skeleton, last)) in names() {
        assert_eq!(sandbox.read(&format!("out/{language}_{skeleton}.csv")).lines().last(), Some(last));
    }
}

#[test]
fn a_table_that_several_sources_read_calls_its_function_once_for_each_record() {
    const ROWS: usize = 60_000;
    let rows: String = (0..ROWS).map(|at| format!("{{\"k\": {at}, \"pad\": \"{:40}\"}}\n", "")).collect();
    let table = "from \"x.jsonl\"\n\"k\" << t\"k\"\n\"v\" << t\"k\" -> f\n\"g\" << \"é\"\n\"w\" << 2";
    let program = "cube A(k: int) -> v from t\ncube B(k: int) -> w from t\nmapping group_of(k: int) -> text = \"g\" from t\n\
                   C := sum(A * B, group by group_of(k) as g)";
    let sandbox = Sandbox::new(&[
        ("exl.toml", &declaration("f", "map", "f.py", "returns = \"double\"")),
        ("f.py", "def f(k):\n    if k % 1000 == 0: print('called')\n    return k + 0.5"),
        ("x.jsonl", &rows),
        ("t.wrangle", table),
        ("main.exl", program),
    ]);
    for engine in ["embedded", "sqlite"] {
        let outcome = sandbox.succeeds(&["run", "--engine", engine]);
        assert_eq!(outcome.stderr.matches("called").count(), ROWS / 1000, "on {engine}");
        assert_eq!(sandbox.read("out/C.csv"), format!("g,value\né,{}\n", ROWS * ROWS));
    }
}
