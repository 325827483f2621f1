//! The limits that the manual states: the largest input that is taken, and the smallest that is refused.

use crate::sandbox::Sandbox;

/// `files` makes an input of the size that it is given.
#[track_caller]
fn has_limit<const N: usize>(
    limit: usize,
    arguments: &str,
    refusal: &str,
    files: impl Fn(usize) -> [(&'static str, String); N],
) {
    let arguments = Vec::from_iter(arguments.split(' '));
    let project = |size| Sandbox::new(&files(size).each_ref().map(|(name, text)| (*name, text.as_str())));
    project(limit).succeeds(&arguments);
    let message = project(limit + 1).fails(&arguments).stderr;
    assert!(message.contains(refusal) && message.len() < 3000, "{message}");
}

fn nested(opening: &str, inner: &str, closing: &str, depth: usize) -> String {
    [&opening.repeat(depth), inner, &closing.repeat(depth)].concat()
}

fn listed(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(",")
}

fn cube(declaration: &str) -> (&'static str, String) {
    ("m.exl", format!("cube X{declaration}\noutput X"))
}

#[test]
fn of_programs() {
    has_limit(256, "run", "more than 256 levels", |n| [("m.exl", format!("R := {}", nested("abs(", "1", ")", n)))]);
    has_limit(9999, "run", "year", |n| [cube(&format!("(y: year) -> v from values (({n}, 1))"))]);
}

#[test]
fn of_sources() {
    has_limit(512, "run", "the limit is 512", |n| {
        let header = listed(n, |column| format!("d{column}"));
        [cube(r#" from "x.csv""#), ("x.csv", format!("{header},value\n{}1\n{}2\n", "a,".repeat(n), "b,".repeat(n)))]
    });
    has_limit(100, "run", "there is no column", |n| {
        [cube(r#"(k: text) -> v from "x.csv""#), ("x.csv", "Title\n".repeat(n - 1) + "k,v\na,1\n")]
    });
    has_limit(1_000_000, "run", "more than 1,000,000 columns", |n| {
        [cube(r#"(k: text) -> v from "x.csv""#), ("x.csv", format!("k,v{}\na,1\n", ",".repeat(n - 2)))]
    });
    has_limit(10_000, "run", "more than 10000 different fields", |n| {
        let record = format!("{{{}}}", listed(n, |field| format!(r#""f{field}":1"#)));
        [cube(r#"(f0: int) -> f1 from "x.json""#), ("x.json", record)]
    });
}

#[test]
fn a_row_that_is_too_long_is_named_by_its_own_line() {
    let table = format!("k,v,note\na,1,\nb,2,{}\n", "x".repeat(65 << 20));
    let project = Sandbox::new(&[("m.exl", &cube(r#"(k: text) -> v from "x.csv""#).1), ("x.csv", &table)]);
    let message = project.fails(&["run"]).stderr;
    assert!(message.contains("x.csv, line 3: a row is longer than 64 MB"), "{message}");
}

#[test]
fn of_wrangle_files() {
    let (run, copy) = ("wrangle t.wrangle x.json", || ("t.wrangle", r#""a" << t"a""#.to_owned()));
    let computing = |value: String| [("t.wrangle", format!(r#""a" << {value}"#)), ("x.json", r#"{"a":1}"#.into())];
    has_limit(512, run, "limit of 512 levels", |n| [copy(), ("x.json", nested(r#"{"a":"#, "1", "}", n))]);
    has_limit(256, run, "more than 256 levels", |n| computing(nested("abs(", "1", ")", n)));
    has_limit(10_000, run, "at most 10000 operators", |n| computing("1 + ".repeat(n) + "1"));
}

#[test]
fn of_atlas() {
    let run = "atlas m.atlas";
    has_limit(254, run, "more than 256 levels", |n| [("m.atlas", format!("SELECT {}", nested("abs(", "1", ")", n)))]);
    has_limit(64, run, "at most 64 tables", |n| {
        [("m.atlas", format!("TABLE t(a Int); SELECT count(*) FROM {}", listed(n, |table| format!("t t{table}"))))]
    });
    has_limit(10_000, run, "more than 10,000 calls", |n| {
        let body = "INSERT INTO RETURN SELECT r FROM TABLE(f(n - 1)) AS d WHERE n > 1";
        [("m.atlas", format!("FUNCTION f(n Int): (r Int) {{ {body} }} SELECT * FROM TABLE(f({n})) AS x"))]
    });
}

#[test]
fn nested_subqueries_do_not_double_at_each_level() {
    let check = |level: fn(String) -> String| {
        let query = (0..40).fold("w".to_owned(), |inner, _| level(inner));
        let program = format!("TABLE u(k Int, w Int) SOURCE 'u.csv'; SELECT {query} FROM u");
        Sandbox::new(&[("m.atlas", &program), ("u.csv", "k,w\n2,1\n")])
    };
    let by_key = check(|inner| format!("(SELECT max(w) + max(w) FROM u WHERE k = {inner})"));
    assert_eq!(by_key.succeeds(&["atlas", "m.atlas"]).stdout.lines().count(), 2);
    let sorted = check(|inner| format!("(SELECT {inner} AS a ORDER BY a + a)"));
    let grouped = check(|inner| format!("(SELECT {inner} AS a FROM u GROUP BY a)"));
    for project in [sorted, grouped] {
        assert!(project.fails(&["atlas", "m.atlas"]).stderr.contains("expands to more than"));
    }
}

fn sum(operands: &[&str]) -> String {
    let argument = |at: usize| format!("[ :hasArgumentPosition {at}; :hasArgumentValue {} ]", operands[at]);
    format!("[ :hasFunction :plus; :hasArgument {} ]", listed(operands.len(), argument))
}

#[test]
fn of_formulas() {
    let lake = |formula: String| {
        let graph = format!(":A a :Indicator . :B a :Indicator; :hasFormula {formula} .");
        [
            ("exl.toml", "[lake]\nknowledge = [\"k.ttl\"]".to_owned()),
            ("k.ttl", format!("@prefix : <http://w3id.org/kpionto/> .\n{graph}")),
            ("lake/x.csv", "year,A\n2020,1\n".to_owned()),
        ]
    };
    has_limit(1000, "lake index", "1000 operands", |n| lake(sum(&vec![":A"; n])));
    has_limit(32, "lake index", "32 levels", |n| lake((0..n).fold(":A".into(), |inner, _| sum(&[&inner, "1"]))));
}

/// Each part can be found or computed, so `n` parts make 2ⁿ formulas.
#[test]
fn a_query_says_when_it_leaves_formulas_untried() {
    let is_cut_short = |parts: usize| {
        let names = Vec::from_iter((0..parts).map(|part| format!(":A{part}")));
        let mut graph =
            format!(":T a :Indicator; :hasFormula {} .", sum(&Vec::from_iter(names.iter().map(String::as_str))));
        let project = Sandbox::new(&[("exl.toml", "[lake]\nknowledge = [\"k.ttl\"]")]);
        for part in 0..parts {
            graph += &format!(
                ":B{part} a :Indicator . :A{part} a :Indicator; :hasFormula {} .",
                sum(&[&format!(":B{part}"), "1"])
            );
            project.write(&format!("lake/{part}.csv"), format!("year,A{part},B{part}\n2020,2,1\n"));
        }
        project.write("k.ttl", format!("@prefix : <http://w3id.org/kpionto/> .\n{graph}"));
        let output = project.succeeds(&["lake", "query", "T", "--by", "Time.Year"]);
        (output.stdout + &output.stderr).contains("too many ways to try them all")
    };
    assert_eq!([9, 10].map(is_cut_short), [false, true]);
}
