//! However a run on an engine ends, earlier results stay whole and nothing is left behind.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::server::{Server, output_of};
use crate::sandbox::Sandbox;

const SOURCES: &str = r#"
cube A(k: text) -> v from values (("north", 1), ("south", 2))
cube B(k: text) -> v from values (("north", 1))
mapping zone(k: text) -> text from values (("north", "n"))
"#;

/// It keeps an engine busy for much longer than a test waits.
const SLOW: &str = r#"
cube X(k: int, d: day) -> v from values (
    (1, "0001-01-01", 1), (2, "0001-01-01", 1), (3, "0001-01-01", 1), (4, "0001-01-01", 1), (5, "9999-01-01", 1))
Y := median(moving_avg(densify(X, 1), 9))
"#;

#[track_caller]
pub fn wait_for<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "waited in vain");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn start_slow_run(engine: &str, settings: &str) -> (Sandbox, Child) {
    let sandbox =
        Sandbox::new(&[("main.exl", SLOW), ("exl.toml", settings), ("out/Y.csv", "earlier"), ("tmp/.keep", "")]);
    let mut command = sandbox.command(&["run", "--engine", engine]);
    let run = command.env("TMPDIR", sandbox.path("tmp")).stderr(Stdio::piped()).spawn().unwrap();
    (sandbox, run)
}

fn child_of(run: &Child) -> String {
    wait_for(|| {
        let found = Command::new("pgrep").args(["-P", &run.id().to_string()]).output().unwrap();
        String::from_utf8(found.stdout).unwrap().lines().next().map(str::to_owned)
    })
}

/// Whether a process of this group has such a command line.
fn is_running(group: &str, pattern: &str) -> bool {
    Command::new("pgrep").args(["-g", group, "-r", "D,R,S", "-f", pattern]).output().unwrap().status.success()
}

fn signal(name: &str, process: &str) -> bool {
    Command::new("kill").args(["-s", name, "--", process]).output().unwrap().status.success()
}

#[track_caller]
fn assert_ends_cleanly(sandbox: &Sandbox, run: Child, status: i32, message: &str) {
    let output = run.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && said.contains(message), "{}: {said}", output.status);
    assert_eq!(sandbox.read("out/Y.csv"), "earlier");
    assert_eq!(
        output_of(Command::new("ls").args(["-A", "out", "tmp"]).current_dir(sandbox.root())),
        "out:\nY.csv\n\ntmp:\n.keep"
    );
}

#[test]
fn ctrl_c_ends_the_engine() {
    for engine in ["duckdb", "sqlite", "r", "octave", "spark"] {
        let (sandbox, run) = start_slow_run(engine, "");
        let child = child_of(&run);
        let runs = |pattern: &str| is_running(&child, pattern);
        wait_for(|| runs(if engine == "spark" { "SparkSubmit" } else { "." }).then_some(()));
        assert!(signal("INT", &run.id().to_string()));
        assert_ends_cleanly(&sandbox, run, 130, "");
        wait_for(|| (!runs(".")).then_some(()));
    }
}

#[test]
fn a_killed_run_leaves_no_engine_and_no_temporary_file() {
    for engine in ["duckdb", "sqlite", "r", "octave"] {
        let (sandbox, mut run) = start_slow_run(engine, "");
        let child = child_of(&run);
        // The second child guards the first.
        wait_for(|| (output_of(Command::new("pgrep").args(["-c", "-P", &run.id().to_string()])) == "2").then_some(()));
        run.kill().and_then(|()| run.wait()).unwrap();
        wait_for(|| (!is_running(&child, ".") && sandbox.path("tmp").read_dir().unwrap().count() == 1).then_some(()));
    }
}

#[test]
fn a_killed_engine_is_reported() {
    for engine in ["duckdb", "sqlite", "r", "octave"] {
        let (sandbox, run) = start_slow_run(engine, "");
        // The program on PATH may be a launcher, so its whole group is killed.
        assert!(signal("KILL", &format!("-{}", child_of(&run))));
        assert_ends_cleanly(&sandbox, run, 1, &format!("{engine} stopped before it had finished"));
    }
}

#[test]
fn postgres_keeps_nothing_of_a_broken_run() {
    let server = Server::start();
    let ours = "FROM pg_stat_activity WHERE application_name = 'exl'";
    let is_busy =
        || (server.query(&format!("SELECT count(*) {ours} AND query LIKE '%generate_series%'")) == "1").then_some(());
    let is_clean = || (server.query("SELECT count(*) FROM pg_class WHERE relpersistence = 't'") == "0").then_some(());

    let (sandbox, run) = start_slow_run("postgres", &server.settings());
    wait_for(is_busy);
    assert!(signal("INT", &run.id().to_string()));
    assert_ends_cleanly(&sandbox, run, 130, "");
    wait_for(is_clean);

    let (sandbox, run) = start_slow_run("postgres", &server.settings());
    wait_for(is_busy);
    server.query(&format!("SELECT pg_terminate_backend(pid) {ours}"));
    assert_ends_cleanly(&sandbox, run, 1, "postgres: ");
    wait_for(is_clean);

    let settings = server.settings();
    drop(server);
    let (sandbox, run) = start_slow_run("postgres", &settings);
    assert_ends_cleanly(&sandbox, run, 1, "cannot connect to PostgreSQL");
}

#[test]
fn a_missing_program_is_named() {
    let sandbox = Sandbox::new(&[("main.exl", &format!("{SOURCES}C := A * B"))]);
    for (engine, program) in [
        ("duckdb", "`duckdb`"),
        ("sqlite", "`sqlite3`"),
        ("spark", "`pyspark`"),
        ("r", "`R`"),
        ("octave", "`octave-cli`"),
    ] {
        let output = sandbox.command(&["run", "--engine", engine]).env("PATH", sandbox.root()).output().unwrap();
        assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(program));
    }
}

#[test]
fn faults_read_as_they_do_embedded() {
    let server = Server::start();
    let growing = "cube X(k: int, d: day) -> v from \"x.csv\"\nC := densify(X, 0)";
    let rows: String = (0..30).map(|k| format!("{k},0001-01-01,1\n{k},9999-01-01,1\n")).collect();
    for statements in ["C := strict(A / B)", "C := sum(A, group by zone(k))", "C := A * 2 assert same: A = B", growing]
    {
        let sandbox =
            Sandbox::new(&[("main.exl", &format!("{SOURCES}{statements}")), ("exl.toml", &server.settings())]);
        sandbox.write("x.csv", format!("k,d,v\n{rows}"));
        let expected = sandbox.fails(&["run"]).stderr;
        for engine in ["duckdb", "sqlite", "postgres", "r", "octave"] {
            let found = sandbox.fails(&["run", "--engine", engine]).stderr;
            let faults: Vec<&str> =
                found.lines().filter(|line| !line.starts_with("ran ") && !line.starts_with("read by ")).collect();
            assert_eq!(faults, expected.lines().collect::<Vec<_>>(), "on {engine}");
        }
    }
}
