//! Exceptions, deaths, hangs and interruptions. None leaves a result, a process or a temporary file.

use std::process::{Command, Stdio};

use super::with_function;
use crate::engines::failures::wait_for;
use crate::sandbox::Sandbox;

/// Fails the run, and checks that its message has all these parts.
#[track_caller]
fn assert_fails(sandbox: &Sandbox, parts: &[&str]) -> String {
    let message = sandbox.fails(&["run"]).stderr;
    parts.iter().for_each(|part| assert!(message.contains(part), "`{part}` is not in:\n{message}"));
    assert!(!sandbox.path("out/Y.csv").exists());
    message
}

fn is_running(process: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", process]).output().unwrap().stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

#[test]
fn an_exception_names_the_first_bad_tuple_and_shows_the_traceback() {
    let python = "def check(v):\n    if v > 16: raise ValueError('too big')\ndef f(v):\n    check(v)\n    return v";
    let place = "failed on 18.0, at kind = \"even\", year = 2018";
    let message = assert_fails(
        &with_function("map", "f.py", python, ""),
        &[place, "f.py\", line 4, in f", "ValueError: too big"],
    );
    assert!(!message.contains("worker.py"), "{message}");
    let r = "check <- function(v) if (v > 16) stop('too big')\nf <- function(v) {\n  check(v)\n  v\n}";
    assert_fails(&with_function("map", "f.R", r, ""), &[place, "check() at ", "f.R:3", "Error: too big"]);
}

#[test]
fn a_failure_in_a_group_or_a_series_names_it() {
    let reducing = with_function("reduce", "f.py", "def map(v): return 1 / (v - 27)\ndef reduce(a, b): return a", "");
    assert_fails(&reducing, &["on 27.0, at kind = \"odd\", year = 2027"]);
    reducing.write("main.exl", reducing.read("main.exl").replace(", group by kind", ""));
    assert_fails(&reducing, &["on 27.0, at kind = \"odd\", year = 2027"]);
    let finishing = "map <- identity\nreduce <- max\nfinish <- function(a) stop('no end')";
    assert_fails(&with_function("reduce", "f.R", finishing, ""), &["on the group kind = \"even\"", "no end"]);
    let short = with_function("series", "f.py", "def f(values): return values[1:]", "");
    assert_fails(&short, &["`f` returned 14 values for 15 periods on the series kind = \"even\""]);
}

#[test]
fn an_exception_in_a_wrangle_file_names_the_line() {
    let sandbox = with_function("map", "f.py", "def f(v): return 1 / (v - 7)", "");
    sandbox.write("t.wrangle", "from \"x.csv\"\n\"w\" << t\"v\" -> f");
    let outcome = sandbox.fails(&["wrangle", "t.wrangle", "-o", "t.jsonl"]);
    assert!(
        outcome.stderr.contains("x.csv, line 8: `f` (f.py) failed on 7 (for \"w\" in t.wrangle)"),
        "{}",
        outcome.stderr
    );
    assert!(!sandbox.path("t.jsonl").exists());
}

#[test]
fn a_script_that_is_not_what_is_declared_is_explained() {
    let cases = [
        ("f.py", "def g(v): return v", "the file defines no function `f`"),
        ("f.R", "g <- identity", "the file defines no function `f`"),
        ("f.py", "def f(v) return v", "SyntaxError"),
        ("f.R", "f <- function(v) {", "unexpected end of input"),
        ("f.py", "def setup(): open('model')\ndef f(v): return v", "FileNotFoundError"),
        ("f.py", "def f(v): return 'two'", "`f` returned \"two\" on 2.0"),
        ("f.R", "f <- function(v) c(v, v)", "`f` returned an array on 2.0"),
        ("f.py", "def f(v): return {v} if v == 4 else v", "year = 2004\n    it returned a `set`"),
    ];
    for (file, script, part) in cases {
        assert_fails(&with_function("map", file, script, ""), &[part]);
    }
}

#[test]
fn a_script_named_like_a_standard_module_hides_none() {
    let script = "import tokenize\ndef f(v): raise ValueError(tokenize.Name)";
    assert_fails(&with_function("map", "tokenize.py", script, ""), &["ValueError: \\w+"]);
}

#[test]
fn a_dead_worker_is_replaced_once() {
    let python = "import os\ndef f(v):\n    if v == 9 and os.path.exists('doom'):\n        os.remove('doom')\n        os._exit(3)\n    return v";
    let r = "f <- function(v) {\n  if (v == 9 && file.exists('doom') && file.remove('doom')) quit(status = 3)\n  v\n}";
    for (file, script) in [("f.py", python), ("f.R", r)] {
        let always = script.replace("os.remove", "os.stat").replace("file.remove", "file.exists");
        let sandbox = with_function("map", file, &always, "");
        sandbox.write("doom", "");
        assert_fails(&sandbox, &["on 9.0, at kind = \"odd\", year = 2009", "died", "exit status: 3"]);
        sandbox.write(file, script);
        sandbox.succeeds(&["run"]);
        assert_eq!((sandbox.read("out/Y.csv").lines().count(), sandbox.path("doom").exists()), (31, false));
    }
}

/// It starts a child, writes both process ids, and hangs at the value 10.
const HANGING: [(&str, &str); 2] = [
    (
        "f.py",
        "import os, time\ndef f(v):\n    if v == 10:\n        os.system(f'sleep 90 & echo {os.getpid()} $! >ids')\n        \
         time.sleep(90)\n    return v",
    ),
    (
        "f.R",
        "f <- function(v) {\n  if (v == 10) {\n    system(paste('sleep 90 & echo', Sys.getpid(), '$! >ids'))\n    \
         Sys.sleep(90)\n  }\n  v\n}",
    ),
];

fn written_ids(sandbox: &Sandbox) -> Vec<String> {
    let ids = wait_for(|| std::fs::read_to_string(sandbox.path("ids")).ok().filter(|ids| ids.ends_with('\n')));
    ids.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn a_hang_is_stopped_at_the_time_limit() {
    for (file, script) in HANGING {
        let sandbox = with_function("map", file, script, "timeout = 1");
        assert_fails(&sandbox, &["was stopped at its time limit of 1 s on 10.0, at kind = \"even\", year = 2010"]);
        let ids = written_ids(&sandbox);
        wait_for(|| (!ids.iter().any(|id| is_running(id))).then_some(()));
    }
}

#[test]
fn the_time_limit_is_for_one_call_and_not_for_a_batch() {
    let script = "import time\ndef map(v):\n    time.sleep(0.1)\n    return v\ndef reduce(a, b): return a + b";
    let sandbox = with_function("reduce", "f.py", script, "timeout = 1");
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/Y.csv"), "kind,value\neven,240\nodd,225\n");
}

#[test]
fn nothing_is_left_however_the_run_is_ended() {
    let endings = [("INT", &["run"][..]), ("KILL", &["run"]), ("INT", &["wrangle", "t.wrangle"])];
    for ((signal, arguments), (file, script)) in endings.into_iter().zip(HANGING.into_iter().cycle()) {
        let sandbox = with_function("map", file, script, "");
        sandbox.write("t.wrangle", "from \"x.csv\"\n\"w\" << t\"v\" -> f");
        std::fs::create_dir(sandbox.path("tmp")).unwrap();
        let mut run =
            sandbox.command(arguments).env("TMPDIR", sandbox.path("tmp")).stdout(Stdio::null()).spawn().unwrap();
        let ids = written_ids(&sandbox);
        assert!(ids.len() == 2 && ids.iter().all(|id| is_running(id)));
        assert!(Command::new("kill").args(["-s", signal, &run.id().to_string()]).status().unwrap().success());
        assert!(!run.wait().unwrap().success());
        let is_clean = || !ids.iter().any(|id| is_running(id)) && sandbox.path("tmp").read_dir().unwrap().count() == 0;
        wait_for(|| is_clean().then_some(()));
        assert!(!sandbox.path("out/Y.csv").exists());
    }
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let script = "import os, signal, time\ndef setup(): os.kill(os.getppid(), signal.SIGHUP); time.sleep(0.3)\ndef f(v): return v";
    let sandbox = with_function("map", "f.py", script, "workers = 1");
    let mut command = Command::new("nohup");
    let output = command.args([env!("CARGO_BIN_EXE_exl"), "run"]).current_dir(sandbox.root()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
