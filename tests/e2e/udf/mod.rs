//! User functions, as far as they need no interpreter: their declarations and calls, and the ready-made ones.

mod commands;
mod ready_made;

use serde_json::Value;

use crate::sandbox::Sandbox;

const SETTINGS: &str = r#"
[udf.tone]
skeleton = "map"
file = "f.py"

[udf.label]
skeleton = "map"
file = "f.py"
returns = "string"

[udf.range]
skeleton = "reduce"
file = "f.py"

[udf.smooth]
skeleton = "series"
file = "f.py"

[udf.repeats]
skeleton = "dedup"
"#;

const CUBE: &str = "cube X(k: text, y: year) -> v from values ((\"a\", 2020, 1))\n";

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(&[("exl.toml", SETTINGS), ("f.py", "open('ran', 'w')"), ("in.csv", "text,n\na,1\n")]);
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

/// The project's one mistake, as `file:line code: message`.
#[track_caller]
fn mistake(files: &[(&str, &str)]) -> String {
    let printed = project(files).fails(&["check", "--format", "json"]).stdout;
    let found: Vec<Value> = serde_json::from_str(&printed).unwrap();
    let [only] = &found[..] else { panic!("{printed}") };
    let text = |key: &str| only[key].as_str().unwrap();
    format!("{}:{} {}: {}", text("file"), only["line"], text("code"), text("message"))
}

#[test]
fn a_wrong_call_in_exl_is_explained() {
    let cases = [
        ("tonee(X)", "unknown-name: there is no function `tonee`; did you mean `tone`?"),
        ("tone(X, 2)", "bad-argument: `tone` is called as `tone(X)`"),
        ("tone(X, group by k)", "bad-argument: `tone` is called as `tone(X)`"),
        ("range(X, k)", "bad-argument: `range` is called as `range(X, [group by …])`"),
        ("label(X)", "type-mismatch: `label` returns `string`, and a cube holds numbers"),
        ("repeats(X)", "type-mismatch: `repeats` takes a string, and a cube holds numbers"),
    ];
    for (call, expected) in cases {
        assert_eq!(mistake(&[("main.exl", &format!("{CUBE}Y := {call}"))]), format!("main.exl:2 {expected}"));
    }
    assert!(mistake(&[("main.exl", &format!("{CUBE}Y := smooth(sum(X, group by k))"))]).contains("time dimension"));
}

#[test]
fn a_wrong_call_in_a_wrangle_file_is_explained() {
    let cases = [
        ("t\"n\" -> lable", "unknown-name: there is no function `lable`; did you mean `label`?"),
        ("t\"n\" -> tone(1)", "bad-argument: `tone` is called as `tone(value)`"),
        ("t\"n\" -> smooth", "bad-argument: `smooth` works on the series of a cube"),
        ("t\"n\" -> range", "type-mismatch: `range` needs an array"),
        ("t\"n\" -> repeats", "type-mismatch: `repeats` needs a string"),
        ("(t\"n\" -> label) * 2", "type-mismatch: `*` needs a number"),
    ];
    for (call, expected) in cases {
        let found = mistake(&[("t.wrangle", &format!("from \"in.csv\"\n\"a\" << {call}"))]);
        assert!(found.starts_with(&format!("t.wrangle:2 {expected}")), "{found}");
    }
}

#[test]
fn a_wrong_declaration_is_one_mistake_however_often_it_is_called() {
    let cases = [
        ("skeleton = \"map\"\nfile = \"gone.py\"", "3 missing-source: there is no file gone.py"),
        ("skeleton = \"map\"\nfile = \"in.csv\"", "3 bad-argument: a function's file ends in `.py` or `.R`"),
        ("skeleton = \"map\"", "2 bad-argument: the skeleton `map` needs `file = \"PATH\"`"),
        ("skeleton = \"mapp\"", "2 bad-argument: unknown variant `mapp`"),
        ("skeleton = \"map\nfile = \"f.py\"", "2 syntax"),
        ("skeleton = \"outliers\"\nfile = \"f.py\"", "3 bad-argument: the skeleton `outliers` has no `file`"),
        ("skeleton = \"map\"\nfile = \"f.py\"\ntimeout = 0", "4 bad-argument: `timeout` is a number above 0"),
        ("skeleton = \"dedup\"\nthreshold = 80", "3 bad-argument: a similarity is at most 1"),
    ];
    let (cubes, table) = (format!("{CUBE}Y := f(X)\nZ := f(Y)"), "from \"in.csv\"\n\"a\" << t\"n\" -> f");
    for (keys, expected) in cases {
        let files = [("exl.toml", &*format!("[udf.f]\n{keys}")), ("main.exl", &cubes), ("t.wrangle", table)];
        let found = mistake(&files);
        assert!(found.starts_with(&format!("exl.toml:{expected}")), "{found}");
        assert!(project(&files).fails(&["run"]).stderr.contains("exl.toml"));
        project(&files).fails(&["wrangle", "t.wrangle"]);
    }
}

#[test]
fn a_name_is_defined_once() {
    let builtin = mistake(&[("exl.toml", "[udf.Trend]\nskeleton = \"outliers\"")]);
    assert_eq!(builtin, "exl.toml:1 duplicate-definition: `Trend` is a built-in function");
    for (file, place) in [("a.exl", "exl.toml:2"), ("z.exl", "z.exl:1")] {
        let found = mistake(&[(file, "def tone(A) := A\nY := tone(1)")]);
        assert_eq!(found, format!("{place} duplicate-definition: `tone` is already defined"));
    }
}

#[test]
fn a_map_composes_and_nothing_distributes_over_an_aggregate() {
    let program = format!("{CUBE}R := range(tone(X) + 1, group by k)\nY := R * 2\nS := smooth(X + 1) + 1");
    let sandbox = project(&[("main.exl", &program)]);
    assert!(sandbox.succeeds(&["check"]).stdout.contains("* does not distribute over range"));
    let explained: Value = serde_json::from_str(&sandbox.succeeds(&["explain", "--format", "json"]).stdout).unwrap();
    let tgds = explained["tgds"].as_array().unwrap();
    assert_eq!(tgds.len(), 5);
    assert!(tgds[0]["text"].as_str().unwrap().contains("range(tone("), "{}", tgds[0]);
    let refused = sandbox.fails(&["compile", "--target", "postgres"]).stderr;
    assert!(refused.contains("S uses the user function smooth, which postgres cannot express"), "{refused}");
    assert!(!sandbox.path("ran").exists());
}
