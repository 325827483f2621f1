//! One process that has loaded a script, and runs batches.

use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use exl_kernel::udf::Failure;
use exl_model::udf::{Language, Script};

use super::job::{Ending, Job, Progress};
use crate::process::{Group, Scratch};
use crate::shown;

/// How often a busy worker is looked at.
const GLANCE: Duration = Duration::from_millis(50);

/// How long a worker that has been dismissed may take to close its files.
const WINDING_UP: Duration = Duration::from_secs(1);

/// What is added to the time limit while the interpreter starts, so that a short limit is no trap.
pub const STARTING: Duration = Duration::from_secs(5);

/// The end of the line that follows a reply. The harnesses write the same.
const DONE: &[u8] = b"\x01exl: done\x01";

pub struct Worker {
    /// Nothing once it has been dismissed.
    orders: Option<ChildStdin>,
    replies: Receiver<()>,
    is_loaded: bool,
    group: Group,
    folder: Scratch,
}

impl Worker {
    pub fn start(job: &Job) -> Result<Worker, Failure> {
        let script = job.script;
        require_script(script)?;
        let folder = Scratch::new().map_err(|error| Failure::new("cannot run").with_details(error.cause))?;
        let (name, harness) = job.harness();
        fs::write(folder.path().join(name), harness).map_err(scratch_failure)?;
        fs::write(folder.path().join("progress"), Progress::IDLE).map_err(scratch_failure)?;

        let mut command = Command::new(&script.interpreter);
        command.arg(folder.path().join(name)).arg(folder.path()).args(job.harness_arguments()).arg(&script.file);
        if script.language == Language::R {
            // R keeps a folder of its own there, which it cannot remove when it is killed.
            command.env("TMPDIR", folder.path());
        }
        command.current_dir(&script.folder);
        let started = Group::start(command, folder.path()).map_err(|error| start_failure(job, &error))?;
        let (group, orders, output) = started;
        let (sender, replies) = std::sync::mpsc::channel();
        std::thread::spawn(move || listen(output, || _ = sender.send(())));
        Ok(Worker { orders: Some(orders), replies, is_loaded: false, group, folder })
    }

    pub fn is_loaded(&self) -> bool {
        self.is_loaded
    }

    /// Waits until the script has been loaded and set up, if it has not been.
    pub fn load(&mut self, job: &Job, is_moot: &dyn Fn() -> bool) -> Ending {
        let ending = if self.is_loaded { Ending::Replied(Vec::new()) } else { self.wait(job, is_moot) };
        self.is_loaded = matches!(&ending, Ending::Replied(reply) if reply.is_empty());
        ending
    }

    pub fn ask(&mut self, job: &Job, request: &[u8], is_moot: &dyn Fn() -> bool) -> Result<Ending, Failure> {
        fs::write(self.file("request"), request).map_err(scratch_failure)?;
        // If the worker has gone, waiting finds that out.
        _ = self.orders.as_mut().map(|orders| orders.write_all(job.order().as_bytes()));
        let ending = self.wait(job, is_moot);
        // Some file systems write a file out to the disk when it is overwritten, and not when it is made anew.
        _ = fs::remove_file(self.file("request"));
        Ok(ending)
    }

    /// The time limit starts again whenever the worker moves on to another value.
    fn wait(&mut self, job: &Job, is_moot: &dyn Fn() -> bool) -> Ending {
        let (mut seen, mut since) = (Progress::default(), Instant::now());
        loop {
            match self.replies.recv_timeout(GLANCE) {
                Ok(()) => {
                    let Ok(reply) = fs::read(self.file("reply")) else { continue };
                    _ = fs::remove_file(self.file("reply"));
                    return Ending::Replied(reply);
                }
                Err(RecvTimeoutError::Disconnected) => std::thread::sleep(GLANCE / 10),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(status) = self.group.exit_status() {
                return Ending::Died(status.to_string());
            }
            let progress = self.progress();
            if is_moot() {
                return Ending::Dropped;
            } else if progress != seen {
                (seen, since) = (progress, Instant::now());
            } else if since.elapsed() > self.time_limit(job) {
                return Ending::TimedOut;
            }
        }
    }

    fn time_limit(&self, job: &Job) -> Duration {
        job.time_limit().saturating_add(if self.is_loaded { Duration::ZERO } else { STARTING })
    }

    pub fn progress(&self) -> Progress {
        Progress(fs::read(self.file("progress")).unwrap_or_default())
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Tells an idle worker to end. Any other is killed when it is dropped.
    pub fn dismiss(&mut self) {
        self.orders = None;
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.orders.is_none() {
            _ = self.replies.recv_timeout(WINDING_UP);
        }
    }
}

/// Passes what the worker prints on to standard error, and says when it has replied.
pub fn listen(output: impl Read, replied: impl Fn()) {
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        let before_mark = line.trim_ascii_end().strip_suffix(DONE);
        if before_mark != Some(b"") {
            _ = io::stderr().write_all(&[before_mark.unwrap_or(&line), b"\n"].concat());
        }
        if before_mark.is_some() {
            replied();
        }
    }
}

pub fn scratch_failure(error: io::Error) -> Failure {
    Failure::new("cannot run").with_details(format!("cannot use a temporary file: {error}"))
}

pub fn require_script(script: &Script) -> Result<(), Failure> {
    let missing = || format!("there is no file {}", shown(&script.file));
    script.file.is_file().then_some(()).ok_or_else(|| Failure::new("cannot run").with_details(missing()))
}

fn start_failure(job: &Job, error: &io::Error) -> Failure {
    let program = shown(&job.script.interpreter);
    let cause = match error.kind() {
        ErrorKind::NotFound => format!("there is no program `{program}`"),
        _ => format!("cannot start `{program}`: {error}"),
    };
    missing_interpreter(job, cause)
}

pub fn missing_interpreter(job: &Job, cause: String) -> Failure {
    let (language, name) = (job.script.language.name(), &job.call.function.name);
    let help = format!("install {language}, or name it with `interpreter = \"PATH\"` under `[udf.{name}]` in exl.toml");
    Failure::new("cannot run").with_details(cause).with_help(help)
}
