//! Spark takes long to start, so each test starts it once.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use super::failures::wait_for;
use super::server::free_port;
use super::{assert_agrees, assert_runs_everything, everything, files};
use crate::sandbox::Sandbox;
use crate::udf;

/// The tables are tiny, so compiling code, for each query or in Java, would take most of the time.
const QUICK_JAVA: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

fn quick_settings() -> String {
    format!(
        r#"
        [spark.conf]
        "spark.sql.shuffle.partitions" = 1
        "spark.sql.codegen.wholeStage" = false
        "spark.sql.codegen.factoryMode" = "NO_CODEGEN"
        "spark.sql.adaptive.enabled" = false
        "spark.driver.host" = "127.0.0.1"
        "spark.driver.extraJavaOptions" = "{QUICK_JAVA}"
        "spark.executor.extraJavaOptions" = "{QUICK_JAVA}"
        "#
    )
}

#[test]
fn spark_runs_every_operator() {
    assert_runs_everything(&Sandbox::new(&[("main.exl", &everything(2)), ("exl.toml", &quick_settings())]), "spark");
}

/// The kernel names the member from the rows that it fetches back, so it would find no fault if they were lost.
#[test]
fn a_source_that_spark_gives_up_on_keeps_its_rows() {
    let rows: String = (0..20_000).map(|key| format!("k{key},{key}\n")).collect();
    let program = "cube X(k: text) -> v from \"x.csv\"\nmapping m(k: text) -> text from values ((\"k0\", \"a\"))\n\
                   Y := sum(X, group by m(k))";
    let sandbox = Sandbox::new(&[
        ("main.exl", program),
        ("x.csv", &format!("k,v\n{rows}last,\"1,000.5\"\n")),
        ("exl.toml", &quick_settings()),
    ]);
    let message = sandbox.fails(&["run", "--engine", "spark"]).stderr;
    assert!(message.contains("the mapping m does not cover"), "{message}");
}

/// A master or a worker, which ends with all that it started.
struct Daemon(Child);

impl Daemon {
    fn start(sandbox: &Sandbox, name: &str, class: &str, arguments: &[&str]) -> Daemon {
        let log = std::fs::File::create(sandbox.path(&format!("{name}.log"))).unwrap();
        let mut command = Command::new("spark-class");
        command.arg(format!("org.apache.spark.deploy.{class}")).args(["--host", "127.0.0.1"]);
        command.args(["--webui-port", &free_port().to_string()]).args(arguments);
        command
            .env("SPARK_LOCAL_IP", "127.0.0.1")
            .env("SPARK_LOCAL_DIRS", sandbox.root())
            .env("SPARK_SCALA_VERSION", "2.13");
        command.env("SPARK_MASTER_OPTS", "-Dspark.master.rest.enabled=false").env("SPARK_DAEMON_JAVA_OPTS", QUICK_JAVA);
        Daemon(command.process_group(0).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap())
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = Command::new("kill").args(["-s", "KILL", "--", &format!("-{}", self.0.id())]).status();
        _ = self.0.wait();
    }
}

#[test]
fn a_job_runs_on_a_master_with_two_workers() {
    let sandbox = files::project();
    let port = free_port().to_string();
    let master = format!("spark://127.0.0.1:{port}");
    let _master = Daemon::start(&sandbox, "master", "master.Master", &["--port", &port]);
    let _workers = ["first", "second"].map(|name| {
        let folder = sandbox.path(name).display().to_string();
        Daemon::start(
            &sandbox,
            name,
            "worker.Worker",
            &["--cores", "1", "--memory", "1g", "--work-dir", &folder, &master],
        )
    });
    wait_for(|| (sandbox.read("master.log").matches("Registering worker").count() >= 2).then_some(()));
    sandbox.write("exl.toml", format!("[spark]\nmaster = \"{master}\"\nscratch = \".\"{}", quick_settings()));
    udf::add_functions(&sandbox);
    let mut expected = files::places("spark").to_vec();
    expected[1] += ", reviews";
    let ran = expected.pop().unwrap() + ", words_py, drift_py, change_py, words_r, drift_r, change_r";
    expected.extend(["called on spark: change_py, change_r, drift_py, drift_r, words_py, words_r".into(), ran]);
    assert_eq!(assert_agrees(&sandbox, "spark", &[]), expected);
    udf::assert_results(&sandbox, "found", &["drift", "change"]);
    for worker in ["first.log", "second.log"] {
        assert!(sandbox.read(worker).contains("Asked to launch executor"), "{}", sandbox.read(worker));
    }
}
