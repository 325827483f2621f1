//! The wall time, CPU time and peak memory of one process.
//!
//! A child's peak memory starts at its parent's, so a fresh `xtask measure` starts each command.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use super::Contender;

#[derive(Clone, Copy)]
pub struct Usage {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

impl Usage {
    pub fn best(self, other: Usage) -> Usage {
        Usage {
            wall_seconds: self.wall_seconds.min(other.wall_seconds),
            cpu_seconds: self.cpu_seconds.min(other.cpu_seconds),
            peak_megabytes: self.peak_megabytes.max(other.peak_megabytes),
        }
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.3} s, {:.3} s CPU, {:.0} MB", self.wall_seconds, self.cpu_seconds, self.peak_megabytes)
    }
}

pub(super) fn once(contender: &Contender, folder: &Path) -> Result<Usage> {
    let mut command = Command::new(std::env::current_exe()?);
    command.current_dir(folder).arg("measure");
    if let Some(file) = &contender.stdout {
        command.args(["--stdout", file]);
    }
    let output = command.arg(&contender.program).arg("--").args(&contender.arguments).output()?;
    ensure!(output.status.success(), "{} failed:\n{}", contender.name, String::from_utf8_lossy(&output.stderr));
    let [wall_seconds, cpu_seconds, peak_megabytes] = serde_json::from_slice(&output.stdout)?;
    Ok(Usage { wall_seconds, cpu_seconds, peak_megabytes })
}

#[derive(clap::Args)]
pub struct Options {
    #[arg(long)]
    stdout: Option<PathBuf>,
    program: PathBuf,
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

pub fn execute(options: Options) -> Result<()> {
    let stdout = match options.stdout {
        Some(file) => File::create(file)?.into(),
        None => Stdio::null(),
    };
    let start = Instant::now();
    let child = Command::new(&options.program).args(options.arguments).stdout(stdout).spawn();
    let ended = child.with_context(|| format!("cannot start {}", options.program.display()))?.wait4()?;
    let wall = start.elapsed();
    ensure!(ended.status.success(), "{}", ended.status);
    let cpu = ended.rusage.utime + ended.rusage.stime;
    println!("{:?}", [wall.as_secs_f64(), cpu.as_secs_f64(), ended.rusage.maxrss as f64 / 1e6]);
    Ok(())
}
