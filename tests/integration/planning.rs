//! Plans for programs that call real Python.

use serde_json::Value;

use crate::sandbox::Sandbox;

const SETTINGS: &str = r#"
[machines.embedded]
cores = 4

[udf.slow]
skeleton = "map"
file = "functions.py"

[udf.quick]
skeleton = "series"
file = "functions.py"

[udf.total]
skeleton = "reduce"
file = "functions.py"
"#;

const FUNCTIONS: &str = "
import time
def slow(x):
    print('called')
    time.sleep(0.01)
    return x
def quick(values):
    return values
def map(x):
    return x
def reduce(a, b):
    return a + b
";

const PROGRAM: &str = r#"
cube A(k: int, t: year) -> v from "a.csv"
SLOW := slow(A)
QUICK := quick(A)
TOTAL := total(A)
"#;

#[test]
fn a_slow_function_is_sampled_and_then_run_on_every_core() {
    let rows: String = (0..400).map(|row| format!("{},{},1\n", row / 4, 2000 + row % 4)).collect();
    let files = [
        ("exl.toml", SETTINGS),
        ("functions.py", FUNCTIONS),
        ("main.exl", PROGRAM),
        ("a.csv", &format!("k,t,v\n{rows}")),
    ];
    let project = Sandbox::new(&files);
    let outcome = project.succeeds(&["plan"]);
    assert!((2..200).contains(&outcome.stderr.matches("called").count()), "{}", outcome.stderr);
    let reason = |cube: &str| outcome.stdout.lines().find(|line| line.starts_with(cube)).unwrap();
    assert!(reason("SLOW calls slow: ").contains("on 4 workers, against"), "{}", outcome.stdout);

    project.succeeds(&["run", "--plan"]);
    assert_eq!(project.read("out/TOTAL.csv"), "value\n400\n");
    let history: Value = serde_json::from_str(&project.succeeds(&["history", "--format", "json"]).stdout).unwrap();
    let mut steps = history["runs"][0]["steps"].as_array().unwrap().iter();
    assert_eq!(steps.find(|step| step["activity"] == "compute" && step["name"] == "SLOW").unwrap()["workers"], 4);
}
