//! Whatever befalls a run, the results are wholly old or wholly new, or there is no `run.json`.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::says;
use crate::sandbox::Sandbox;

const RESULTS: usize = 12;
const ROWS: usize = 2000;

fn data(value: usize) -> String {
    "k,v\n".to_owned() + &(0..ROWS).map(|key| format!("{key},{value}\n")).collect::<String>()
}

/// Each result is a copy of the data, read by a cube of its own.
fn project() -> Sandbox {
    let copy = |index| format!("cube X{index}(k: int) -> v from \"x*.csv\"\nR{index} := X{index} * 1\n");
    let project = Sandbox::new(&[("main.exl", &(0..RESULTS).map(copy).collect::<String>()), ("x.csv", &data(0))]);
    project.succeeds(&["run"]);
    project
}

/// The one value in each result, which must be whole.
fn values(project: &Sandbox) -> Vec<usize> {
    let value = |index| {
        let result = project.read(&format!("out/R{index}.csv"));
        let value = result.trim_end().rsplit(',').next().unwrap().parse().unwrap();
        assert!(result == data(value).replacen("k,v", "k,value", 1), "R{index} is not whole");
        value
    };
    (0..RESULTS).map(value).collect()
}

#[test]
fn a_run_killed_at_any_moment_leaves_whole_results() {
    const KILLS: u32 = 25;
    let project = project();
    let start = Instant::now();
    project.succeeds(&["run"]);
    let length = start.elapsed();
    for kill in 1..=KILLS {
        project.write("x.csv", data(kill as usize));
        let mut run = project.command(&["run"]).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(length * kill / (KILLS - 3));
        run.kill().and_then(|()| run.wait()).unwrap();
        let values = values(&project);
        if project.path("out/run.json").exists() {
            assert_eq!(values, [values[0]; RESULTS]);
        }
    }
    project.succeeds(&["run"]);
    assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), RESULTS + 1);
}

#[test]
fn a_write_that_fails_halfway_leaves_the_earlier_results() {
    let project = project();
    project.write("x.csv", data(1));
    let mut capped = Command::new("sh");
    capped.args(["-c", "trap '' XFSZ && ulimit -f 4 && exec \"$0\" run", env!("CARGO_BIN_EXE_exl")]);
    let output = capped.current_dir(project.root()).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    says(&String::from_utf8_lossy(&output.stderr), "cannot write out/R");
    assert_eq!(values(&project), [0; RESULTS]);
    assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), RESULTS + 1);
}

/// Makes the change while a run waits for its turn at the folder of results, and returns the run's messages.
fn refusal_after(arguments: &[&str], change: impl Fn(&Sandbox)) -> String {
    // Nothing shows that the run has started to wait. If it had not, it succeeds, and the next one is given longer.
    for patience in (0..9).map(|attempt| Duration::from_millis(100 << attempt)) {
        let project = project();
        project.write("copy.wrangle", "\"k\" << 1");
        let turn = fs::File::open(project.path("out")).unwrap();
        turn.lock().unwrap();
        let run = project.command(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        thread::sleep(patience);
        change(&project);
        turn.unlock().unwrap();
        let output = run.wait_with_output().unwrap();
        if !output.status.success() {
            assert_eq!(values(&project), [0; RESULTS]);
            return String::from_utf8(output.stderr).unwrap();
        }
    }
    panic!("no run noticed the change");
}

#[test]
fn an_input_that_changes_during_a_run_fails_it() {
    for arguments in [&["run"][..], &["wrangle", "copy.wrangle", "x.csv", "-o", "out/R0.csv"]] {
        says(&refusal_after(arguments, |project| project.write("x.csv", data(1))), "x.csv changed during the run");
    }
}

#[test]
fn a_file_that_joins_a_pattern_during_a_run_fails_it() {
    says(&refusal_after(&["run"], |project| project.write("x2.csv", "k,v\n-1,0\n")), "x2.csv changed during the run");
}

#[test]
fn runs_at_once_into_one_folder_do_not_mix() {
    let project = project();
    project.write("main.exl", "param N: number\n".to_owned() + &project.read("main.exl").replace("* 1", "+ N"));
    let start =
        |value| project.command(&["run", "--set", &format!("N={value}")]).stdout(Stdio::null()).spawn().unwrap();
    for mut run in [1, 2, 3].map(start) {
        assert!(run.wait().unwrap().success());
    }
    let record: serde_json::Value = serde_json::from_str(&project.read("out/run.json")).unwrap();
    let last: usize = record["parameters"]["N"].as_str().unwrap().parse().unwrap();
    assert_eq!(values(&project), [last; RESULTS]);
}
