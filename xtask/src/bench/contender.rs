//! A command to time, the files that it writes, and the goal that `exl` has against it.

use std::path::PathBuf;
use std::process::{Command, Stdio};

#[derive(Clone)]
pub struct Contender {
    pub(super) name: String,
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<String>,
    pub(super) stdout: Option<String>,
    pub(super) results: Vec<String>,
    pub(super) speed_goal: Option<f64>,
    pub(super) memory_goal: Option<f64>,
    python_module: Option<&'static str>,
}

impl Contender {
    pub fn new(name: &str, program: impl Into<PathBuf>, arguments: &[&str]) -> Contender {
        Contender {
            name: name.to_owned(),
            program: program.into(),
            arguments: arguments.iter().map(|&argument| argument.to_owned()).collect(),
            stdout: None,
            results: Vec::new(),
            speed_goal: None,
            memory_goal: None,
            python_module: None,
        }
    }

    pub fn duckdb(sql: &str) -> Contender {
        Contender::new("DuckDB", "duckdb", &["-bail", "-c", sql])
    }

    /// The script starts with Polars imported as `pl`.
    pub fn polars(script: &str) -> Contender {
        Contender::python("Polars", "polars", &format!("import polars as pl\n{script}"))
    }

    /// The script starts with a session called `ctx`.
    pub fn datafusion(script: &str) -> Contender {
        let script = format!("import datafusion\nctx = datafusion.SessionContext()\n{script}");
        Contender::python("DataFusion", "datafusion", &script)
    }

    pub fn python(name: &str, module: &'static str, script: &str) -> Contender {
        Contender { python_module: Some(module), ..Contender::new(name, "python3", &["-c", script]) }
    }

    pub fn arguments(mut self, more: &[&str]) -> Contender {
        self.arguments.extend(more.iter().map(|&argument| argument.to_owned()));
        self
    }

    /// Sends standard output to this file.
    pub fn stdout(self, file: &str) -> Contender {
        Contender { stdout: Some(file.to_owned()), ..self }
    }

    /// Adds a file that the command writes: `.csv` with a header, `.jsonl` or `.parquet`. A peer's nth result must
    /// have the rows of our nth, in any order.
    pub fn result(mut self, file: impl Into<String>) -> Contender {
        self.results.push(file.into());
        self
    }

    /// `exl` should be at least this many times faster than this peer.
    pub fn goal(self, times_faster: f64) -> Contender {
        Contender { speed_goal: Some(times_faster), ..self }
    }

    /// `exl` should need at most this many times the peer's memory.
    pub fn memory_goal(self, times: f64) -> Contender {
        Contender { memory_goal: Some(times), ..self }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }

    pub(super) fn is_installed(&self) -> bool {
        let imports = |module| {
            let mut python = Command::new(&self.program);
            python.args(["-c", &format!("import {module}")]).stderr(Stdio::null());
            python.status().is_ok_and(|status| status.success())
        };
        which::which(&self.program).is_ok() && self.python_module.is_none_or(imports)
    }
}
