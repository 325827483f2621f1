//! `exl udf`, and the templates of `exl compile --target hadoop-streaming`.

use super::project;
use crate::sandbox::Sandbox;

const WEAVE: [&str; 5] = ["compile", "--target", "hadoop-streaming", "--out", "job"];

#[test]
fn a_new_function_keeps_what_is_already_there() {
    let sandbox = Sandbox::new(&[("exl.toml", "# Mine\r\n[lints]\r\nunused = \"allow\""), ("udfs/città.py", "mine")]);
    sandbox.write("deep/main.exl", "Y := città(1)");
    assert!(sandbox.succeeds(&["udf", "new", "città", "deep"]).stdout.starts_with("kept udfs"));
    let settings = sandbox.read("exl.toml");
    assert!(settings.starts_with("# Mine\r\n[lints]\r\nunused = \"allow\"\r\n\r\n[udf.\"città\"]\r\n"), "{settings}");
    sandbox.succeeds(&["check"]);

    assert!(sandbox.fails(&["udf", "new", "città"]).stderr.contains("already has a function"));
    for name in ["sum", "upper", "lambda", "group", "../up", "2x"] {
        sandbox.exits(2, &["udf", "new", name]);
    }
    assert_eq!((sandbox.read("exl.toml"), sandbox.read("udfs/città.py").as_str()), (settings, "mine"));
}

#[test]
fn every_skeleton_starts_without_a_mistake() {
    let sandbox = Sandbox::new(&[]);
    for skeleton in ["map", "reduce", "series", "dedup", "outliers", "sentiment"] {
        sandbox.succeeds(&["udf", "new", &format!("my_{skeleton}"), "--skeleton", skeleton]);
    }
    sandbox.succeeds(&["check", "--deny", "warnings"]);
    assert_eq!(sandbox.succeeds(&WEAVE).stderr.lines().count(), 9);
}

#[test]
fn a_project_replaces_templates_one_by_one() {
    let sandbox = project(&[]);
    sandbox.succeeds(&WEAVE);
    let (mapper, reducer) = (sandbox.read("job/range-mapper.py"), sandbox.read("job/range-reducer.py"));
    sandbox.write("templates/hadoop-streaming/mapper.py.j2", "# {{ name }}: {{ lines[0] | literal }}\r\n");
    sandbox.succeeds(&["udf", "templates"]);
    sandbox.succeeds(&WEAVE);
    assert!(mapper.contains("\"open('ran', 'w')\",") && !sandbox.path("ran").exists());
    assert_eq!(sandbox.read("job/range-mapper.py"), "# range: \"open('ran', 'w')\"\n");
    assert_eq!(sandbox.read("job/range-reducer.py"), reducer);

    sandbox.write("templates/hadoop-streaming/common.py.j2", "\n{{ nmae }}");
    let message = sandbox.fails(&WEAVE).stderr;
    assert!(message.contains("undefined value") && message.contains("common.py.j2:2"), "{message}");
}
