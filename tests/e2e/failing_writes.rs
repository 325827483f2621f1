//! Whatever befalls a command other than `exl run`, the files that it writes are wholly old or wholly new.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use crate::lake::lake;
use crate::sandbox::Sandbox;

fn project() -> Sandbox {
    Sandbox::new(&[
        ("main.exl", "cube X(k: text) -> v from \"x.csv\"\nR:=X*2\n"),
        ("x.csv", "k,v\na,1\n"),
        ("t.wrangle", "from \"x.csv\"\n\"v\" << t\"v\"\n"),
    ])
}

fn hidden_files(project: &Sandbox) -> usize {
    let names = fs::read_dir(project.root()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with('.') && name != ".exl").count()
}

#[track_caller]
fn keeps_when_nothing_can_be_written(project: &Sandbox, arguments: &str, file: &str) {
    let before = project.read(file);
    let script = format!("trap '' XFSZ && ulimit -f 0 && exec \"$0\" {arguments}");
    let mut capped = Command::new("sh");
    let output = capped.args(["-c", &script, env!("CARGO_BIN_EXE_exl")]).current_dir(project.root()).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains(&format!("cannot write {file}: ")), "{output:?}");
    assert_eq!((project.read(file), hidden_files(project)), (before, 0));
}

#[test]
fn a_write_that_fails_leaves_the_earlier_file() {
    let project = project();
    for (arguments, file) in [
        ("compile --target sqlite --out sql", "sql/program.sql"),
        ("compile --target r --with-inputs --out job", "job/input/X.csv"),
        ("wrangle t.wrangle -o t.jsonl", "t.jsonl"),
    ] {
        project.succeeds(&Vec::from_iter(arguments.split(' ')));
        keeps_when_nothing_can_be_written(&project, arguments, file);
    }
    keeps_when_nothing_can_be_written(&project, "fmt", "main.exl");
}

#[test]
fn a_write_that_fails_leaves_the_program_emitted_earlier() {
    let project = lake(&[("a.csv", "year,Price\n2020,1\n")]);
    let arguments = "lake query Price --by Time.Year --emit main.exl";
    project.succeeds(&Vec::from_iter(arguments.split(' ')));
    keeps_when_nothing_can_be_written(&project, arguments, "main.exl");
}

#[test]
fn a_source_that_cannot_be_read_leaves_the_compiled_job() {
    let (project, arguments) = (project(), ["compile", "--target", "r", "--with-inputs", "--out", "job"]);
    project.succeeds(&arguments);
    let before = project.read("job/program.R");
    project.write("main.exl", project.read("main.exl").replace('2', "3"));
    project.write("x.csv", "k,v\na,1\na,2\n");
    project.fails(&arguments);
    assert_eq!(project.read("job/program.R"), before);
}

#[test]
fn what_a_killed_wrangle_leaves_is_removed_by_the_next() {
    let project = project();
    project.write("t.wrangle", "\"v\" << t\"v\"");
    project.write("t.jsonl", "earlier");
    let mut run =
        project.command(&["wrangle", "t.wrangle", "-", "-o", "t.jsonl"]).stdin(Stdio::piped()).spawn().unwrap();
    run.stdin.as_mut().unwrap().write_all(b"{\"v\":1}\n{\"v\":2}\n").unwrap();
    while hidden_files(&project) == 0 {
        assert_eq!(run.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(5));
    }
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_eq!(project.read("t.jsonl"), "earlier");
    project.succeeds(&["wrangle", "t.wrangle", "x.csv", "-o", "t.jsonl"]);
    assert_eq!((project.read("t.jsonl").as_str(), hidden_files(&project)), ("{\"v\":1}\n", 0));
}

#[test]
fn a_full_log_is_no_crash() {
    let project = project();
    let full = || File::options().write(true).open("/dev/full").unwrap();
    for (arguments, status) in [("check", 0), ("run", 1), ("completions bash", 1), ("udf new f --skeleton map", 1)] {
        let mut command = project.command(&Vec::from_iter(arguments.split(' ')));
        assert_eq!(command.stdout(full()).stderr(full()).status().unwrap().code(), Some(status), "{arguments}");
    }
}
