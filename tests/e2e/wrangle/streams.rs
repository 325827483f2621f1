//! Standard input and output, order, and files that appear whole or not at all.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Output, Stdio};

use super::{assert_says, many, project};
use crate::sandbox::Sandbox;

fn start(sandbox: &Sandbox, args: &[&str]) -> Child {
    sandbox.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn piped(program: &str, input: String) -> Output {
    let sandbox = Sandbox::new(&[("t.wrangle", program)]);
    let mut child = start(&sandbox, &["wrangle", "t.wrangle", "-"]);
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    child.wait_with_output().unwrap()
}

fn numbered(count: usize) -> Vec<String> {
    (0..count).map(|n| format!("{{\"n\":{n}}}")).collect()
}

#[test]
fn one_huge_array_on_standard_input_keeps_its_order() {
    let records = numbered(100_000);
    let outcome = piped(r#""n" << t"n""#, format!("[{}]", records.join(",")));
    assert!(outcome.stdout == (records.join("\n") + "\n").as_bytes());
}

#[test]
fn a_table_can_come_on_standard_input() {
    let outcome = piped(r#"from "unused" with (format = "csv") "n" << t"n" + 1"#, "n,s\n1,a\n".into());
    assert_eq!(String::from_utf8_lossy(&outcome.stdout), "{\"n\":2}\n");
}

#[test]
fn the_end_of_standard_input_settles_unknown_fields() {
    let input = many(r#"{"n":1}"#) + r#"{"late":true}"#;
    let found = piped(r#""a" << 1 where t"late""#, input.clone());
    assert_eq!((found.status.code(), found.stdout, found.stderr), (Some(0), b"{\"a\":1}\n".to_vec(), vec![]));
    let missing = piped(r#""a" << 1 where t"never""#, input);
    assert_eq!(missing.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&missing.stderr), "there is no field `never`");
}

#[test]
fn records_come_out_while_the_input_is_still_open() {
    let sandbox = Sandbox::new(&[("t.wrangle", r#""n" << t"n" + 1"#)]);
    let mut child = start(&sandbox, &["wrangle", "t.wrangle", "-"]);
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for n in 0..3 {
        writeln!(child.stdin.as_mut().unwrap(), "{{\"n\":{n}}}").unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), format!("{{\"n\":{}}}", n + 1));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = project("", &numbered(100_000).join("\n"));
    let mut child = start(&sandbox, &["wrangle", "t.wrangle"]);
    drop(child.stdout.take());
    let outcome = child.wait_with_output().unwrap();
    assert_eq!((outcome.status.code(), outcome.stderr), (Some(0), vec![]));
}

#[test]
fn a_failed_run_leaves_the_output_file_as_it_was() {
    let sandbox = project(r#""n" << t"n""#, &(many(r#"{"n":1}"#) + r#"{"n":1,"other":[tru]}"#));
    sandbox.write("out/n.jsonl", "earlier");
    let outcome = sandbox.fails(&["wrangle", "t.wrangle", "-o", "out/n.jsonl"]);
    assert_says(&outcome.stderr, r#"in.jsonl, line 3001, at t"other.[0]": broken JSON: expected a value, found `tru`"#);
    assert_eq!((sandbox.read("out/n.jsonl").as_str(), sandbox.path("out").read_dir().unwrap().count()), ("earlier", 1));

    sandbox.write("good.json", r#"[{"n":2}]"#);
    sandbox.succeeds(&["wrangle", "t.wrangle", "good.json", "-o", "out/n.jsonl"]);
    assert_eq!(sandbox.read("out/n.jsonl"), "{\"n\":2}\n");
    assert_says(&sandbox.fails(&["wrangle", "t.wrangle", "good.json", "-o", "./good.json"]).stderr, "is an input");
}
