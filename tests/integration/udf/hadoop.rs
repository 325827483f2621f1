//! Each woven pair, as `mapper | sort | reducer`.

use std::process::{Command, Output};

use super::{LANGUAGES, SCRIPTS, add_functions, expected, reviews, with_function};
use crate::sandbox::Sandbox;

fn streamed(sandbox: &Sandbox, function: &str, extension: &str, input: &str) -> Output {
    sandbox.write("input.tsv", input);
    let program = if extension == "py" { "python3" } else { "Rscript" };
    let pipeline = format!(
        "{program} {function}-mapper.{extension} <../input.tsv | LC_ALL=C sort | {program} {function}-reducer.{extension}"
    );
    Command::new("bash").args(["-o", "pipefail", "-c", &pipeline]).current_dir(sandbox.path("job")).output().unwrap()
}

fn lines(output: &Output) -> Vec<String> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let line = |line: &str| line.trim_end_matches(".0").replace('\t', ",");
    str::from_utf8(&output.stdout).unwrap().lines().map(line).collect()
}

#[test]
fn the_woven_pairs_give_what_a_local_run_gives() {
    let sandbox = Sandbox::new(&[]);
    add_functions(&sandbox);
    sandbox.succeeds(&["compile", "--target", "hadoop-streaming", "--out", "job"]);
    std::fs::remove_dir_all(sandbox.path("udfs")).unwrap();
    let texts: String = reviews().map(|(shop, month, text)| format!("{shop}\t{month}\t{text}\r\n")).collect();
    let counts: String = expected("words").iter().rev().map(|line| line.replace(',', "\t") + "\n").collect();
    for ((name, skeleton, _), (suffix, extension)) in
        SCRIPTS.into_iter().flat_map(|it| LANGUAGES.map(|language| (it, language)))
    {
        let input = if skeleton == "map" { &texts } else { &counts };
        assert_eq!(
            lines(&streamed(&sandbox, &format!("{name}_{suffix}"), extension, input)),
            expected(name),
            "{suffix}"
        );
    }
    let checked = Command::new("shellcheck").arg(sandbox.path("job/words_py-job.sh")).output().unwrap();
    assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stdout));
}

#[test]
fn any_text_survives_weaving_and_positions_go_by_number() {
    let scripts = [
        ("py", "\u{feff}# {{ \"\"\" \\\r\ndef map(v): return v + '\\\\é😀'\r\ndef reduce(a, b): return a + b\r\n"),
        ("R", "\u{feff}# {{ \"\"\" \\\r\nmap <- function(v) paste0(v, '\\\\é😀')\r\nreduce <- paste0\r\n"),
    ];
    for (extension, script) in scripts {
        let sandbox = with_function("reduce", &format!("f.{extension}"), script, "");
        sandbox.succeeds(&["compile", "--target", "hadoop-streaming", "--out", "job"]);
        let output = streamed(&sandbox, "f", extension, "k\t10\tlast\nk\t9\t\"12\"\nk\t11\t\n");
        assert_eq!(lines(&output), [r#"k,"12\\é😀last\\é😀""#]);
    }
}

#[test]
fn a_failing_mapper_names_the_record() {
    for (extension, script) in
        [("py", "def f(v): return 1 / v"), ("R", "f <- function(v) if (v == 0) stop('no') else 1")]
    {
        let sandbox = with_function("map", &format!("f.{extension}"), script, "");
        sandbox.succeeds(&["compile", "--target", "hadoop-streaming", "--out", "job"]);
        let output = streamed(&sandbox, "f", extension, "a\t1\nb\t0\n");
        assert!(!output.status.success());
        assert!(String::from_utf8_lossy(&output.stderr).contains("`f` failed on the record b"));
    }
}
