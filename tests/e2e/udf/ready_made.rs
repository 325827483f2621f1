//! `dedup`, `outliers` and `sentiment` in whole projects.

use std::process::Stdio;

use crate::sandbox::Sandbox;

const SETTINGS: &str = r#"udf.repeats.skeleton = "dedup"
udf.twins = { skeleton = "dedup", tokens = "trigrams", threshold = 0.6, returns = "array" }
udf.odd = { skeleton = "outliers" }
udf.score = { skeleton = "outliers", method = "iqr", returns = "double" }
udf.tone = { skeleton = "sentiment", positive = "good.txt", negative = "bad.txt" }
"#;

fn project(files: &[(&str, &str)]) -> Sandbox {
    Sandbox::new(&[&[("exl.toml", SETTINGS), ("good.txt", "good"), ("bad.txt", "bad")], files].concat())
}

#[test]
fn duplicates_are_found_across_the_tables_of_a_source() {
    let sandbox = project(&[
        ("a.csv", "name,n\nGood Mills,1\nbad harbour,2\n"),
        ("b.jsonl", "{\"firm\":\"MILLS, good\",\"n\":4}\n{\"n\":8}\n{\"firm\":\"good harbour\",\"n\":16}\n"),
        ("a.wrangle", "from \"a.csv\"\n\"name\" << t\"name\"\n\"n\" << t\"n\""),
        ("b.wrangle", "from \"b.jsonl\"\n\"name\" << t\"firm\"\n\"n\" << t\"n\""),
        ("unique.wrangle", "from a, b\nwhere not t\"name\" -> repeats"),
        ("toned.wrangle", "from unique\n\"tone\" << (t\"name\" -> tone -> toInt) ?? 0\n\"n\" << t\"n\""),
        ("main.exl", "cube N(tone: int) -> n from toned combine sum\noutput N"),
    ]);
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/N.csv"), "tone,value\n-1,2\n0,8\n1,17\n");
    assert_eq!(sandbox.succeeds(&["wrangle", "toned.wrangle"]).stdout.lines().count(), 4);
    assert!(sandbox.read("out/run.json").contains("good.txt"));
}

#[test]
fn duplicates_are_found_however_far_apart_in_a_file_or_a_pipe() {
    let filler: String = (0..30_000).map(|id| format!("{{\"id\":{id},\"pad\":\"{:64}\"}}\n", "")).collect();
    let records = format!("{{\"id\":-1,\"name\":\"Kowalski\"}}\n{filler}{{\"id\":-2,\"name\":\"Kowalsky\"}}\n");
    let program = "from \"in.jsonl\"\n\"id\" << t\"id\"\n\"twins\" << twins(t\"name\", t\"id\")\nexplode \"twins\"";
    let sandbox = project(&[("in.jsonl", &records), ("t.wrangle", program)]);
    let expected = "{\"id\":-2,\"of\":-1,\"similarity\":0.6}\n";
    assert_eq!(sandbox.succeeds(&["wrangle", "t.wrangle"]).stdout, expected);
    let input = Stdio::from(std::fs::File::open(sandbox.path("in.jsonl")).unwrap());
    assert_eq!(
        sandbox.command(&["wrangle", "t.wrangle", "-"]).stdin(input).output().unwrap().stdout,
        expected.as_bytes()
    );
}

#[test]
fn outliers_are_judged_within_their_group_or_table() {
    let rows = "k,i,v\na,1,1\na,2,2\na,3,3\na,4,4\na,5,100\nb,1,99\nb,2,100\nb,3,101\nb,4,\n";
    let sandbox = project(&[
        ("x.csv", rows),
        ("main.exl", "cube X(k: text, i: int) -> v from \"x.csv\"\nS := score(X, group except i)"),
        ("odd.exl", "ODD := filter(X, odd(X, group by k) = 1)"),
        ("t.wrangle", "from \"x.csv\"\nwhere t\"k\" = \"a\"\nwhere t\"v\" -> odd"),
    ]);
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/ODD.csv"), "k,i,value\na,5,100\n");
    assert!(sandbox.read("out/S.csv").ends_with("a,5,48\nb,1,-0.5\nb,2,0\nb,3,0.5\n"));
    assert_eq!(sandbox.succeeds(&["wrangle", "t.wrangle"]).stdout, "{\"k\":\"a\",\"i\":5,\"v\":100}\n");
}
