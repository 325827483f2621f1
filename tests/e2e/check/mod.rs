//! `exl check` and `exl fmt`.

mod formatting;
mod projects;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SOURCE: &str = "cube A(k: text) -> v from values ((\"a\", 1))\n";

/// Each diagnostic as `file:line severity code`.
fn found(sandbox: &Sandbox, status: i32, path: &str) -> Vec<String> {
    let printed = sandbox.exits(status, &["check", path, "--format", "json"]).stdout;
    let line = |found: &Value| {
        let text = |key: &str| found[key].as_str().unwrap().replace('\\', "/");
        format!("{}:{} {} {}", text("file"), found["line"], text("severity"), text("code"))
    };
    serde_json::from_str::<Vec<Value>>(&printed).unwrap().iter().map(line).collect()
}

#[test]
fn people_see_the_source_and_related_places() {
    let sandbox = Sandbox::new(&[("a.exl", "TOTAL := 1\n"), ("b.exl", "\nTotal := 2\n")]);
    let outcome = sandbox.fails(&["check"]);
    let expected = "error[duplicate-definition]: `Total` differs from `TOTAL` only in case
  ┌─ b.exl:2:1
  │
2 │ Total := 2
  │ ^^^^^
  │
  ┌─ a.exl:1:1
  │
1 │ TOTAL := 1
  │ ----- the first definition is here
  │
  = help: databases and file systems would take them for one

";
    assert_eq!(outcome.stdout, expected);
    assert_eq!(outcome.stderr, "checked 2 files: 1 error, 0 warnings\n");
}

#[test]
fn json_counts_characters_from_one() {
    let sandbox = Sandbox::new(&[("main.exl", "\u{feff}Città := 1\r\nB := /* 😀 */ Citta\r\n")]);
    let printed: Value = serde_json::from_str(&sandbox.fails(&["check", "--format", "json"]).stdout).unwrap();
    let expected = json!([{
        "file": "main.exl", "line": 2, "column": 14, "end_line": 2, "end_column": 19, "severity": "error",
        "code": "unknown-name", "message": "there is no cube `Citta`; did you mean `Città`?", "help": null,
    }]);
    assert_eq!(printed, expected);
    assert_eq!(Sandbox::new(&[("main.exl", "A := 1")]).succeeds(&["check", "--format", "json"]).stdout, "[]\n");
}

#[test]
fn github_annotations_escape_their_text() {
    let sandbox = Sandbox::new(&[("a,b.exl", "A := 5%\n")]);
    assert_eq!(
        sandbox.fails(&["check", "--format", "github"]).stdout,
        "::error file=a%2Cb.exl,line=1,col=7,title=syntax::there is no operator `%25`\
         %0Ahelp: 5%25 is written `0.05`, and a remainder `A - B * floor(A / B)`\n"
    );
}

#[test]
fn warnings_fail_only_when_denied() {
    let sandbox = Sandbox::new(&[("main.exl", SOURCE)]);
    assert_eq!(found(&sandbox, 0, "."), ["main.exl:1 warning unused"]);
    sandbox.fails(&["check", "--deny", "warnings"]);
    sandbox.exits(2, &["check", "--deny", "errors"]);
    sandbox.exits(2, &["check", "--format", "xml"]);
}

#[test]
fn lints_are_set_for_a_project_and_silenced_for_a_statement() {
    let program = format!("{SOURCE}// exl: allow(unused)\ndef f(X) := X\ndef g(X) := X\n");
    let sandbox = Sandbox::new(&[("main.exl", &program), ("exl.toml", "[lints]\nunused = \"deny\"\n")]);
    assert_eq!(found(&sandbox, 1, "."), ["main.exl:1 error unused", "main.exl:4 error unused"]);
    sandbox.write("exl.toml", "[lints]\nunused = \"allow\"\n");
    sandbox.succeeds(&["check", "--deny", "warnings"]);
    sandbox.write("exl.toml", "[lints]\n\nsyntax = \"allow\"\n");
    assert_eq!(found(&sandbox, 1, ".")[0], "exl.toml:3 error bad-argument");
}

#[test]
fn a_pin_must_name_a_cube() {
    let sandbox = Sandbox::new(&[
        ("main.exl", "TOTAL := 1"),
        ("exl.toml", "[engines]\nTOTAL = \"embedded\"\nTOTLA = \"spark\"\n"),
    ]);
    assert_eq!(found(&sandbox, 1, "."), ["exl.toml:3 error unknown-name"]);
}

#[test]
fn an_error_cannot_be_silenced() {
    let sandbox = Sandbox::new(&[("main.exl", "// exl: allow(unknown-name)\nA := B\n")]);
    assert_eq!(found(&sandbox, 1, "."), ["main.exl:2 error unknown-name"]);
}

#[test]
fn declarations_are_checked_against_their_files() {
    let program = "cube A(k: text) -> v from \"a.csv\"\ncube B(k: text) -> v from \"b.csv\"\ncube C from \"c.csv\"\n\
                   D := sum(C, group by k)\noutput A, B, D\n";
    let sandbox = Sandbox::new(&[("main.exl", program), ("b.csv", "key,v\na,1\n"), ("c.csv", "geo,value\nIT,1\n")]);
    let expected =
        ["main.exl:1 error missing-source", "main.exl:2 error unknown-column", "main.exl:4 error unknown-dimension"];
    assert_eq!(found(&sandbox, 1, "."), expected);
}

#[test]
fn a_parameter_that_is_not_set_is_no_mistake_until_a_run() {
    let program = "param N: int\nparam WHEN: month\nLAG := N - 1\n\
                   cube A(m: month) -> v from \"{WHEN}.csv\"\nB := moving_sum(A, LAG)\n";
    let sandbox = Sandbox::new(&[("main.exl", program), ("2024-01.csv", "m,v\n2024-01,1\n")]);
    assert_eq!(found(&sandbox, 0, "."), [""; 0]);
    assert!(sandbox.fails(&["run", "--set", "WHEN=2024-01"]).stderr.contains("--set N="));
    assert!(sandbox.fails(&["run", "--set", "WHEN=2024-01", "--set", "N=1"]).stderr.contains("at least 1"));
    sandbox.succeeds(&["run", "--set", "WHEN=2024-01", "--set", "N=2"]);
}

#[test]
fn only_a_cube_can_be_asked_for() {
    let sandbox = Sandbox::new(&[("main.exl", &format!("{SOURCE}param P: int = 2\ndef f(X) := X * P\nB := f(A)\n"))]);
    assert!(sandbox.fails(&["run", "--cube", "f"]).stderr.contains("`f` is a function, not a cube"));
    assert!(sandbox.fails(&["run", "--cube", "P"]).stderr.contains("`P` is a parameter, not a cube"));
    assert!(sandbox.succeeds(&["run", "--changed", "P"]).stdout.contains("wrote B"));
}
