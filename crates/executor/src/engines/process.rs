//! Child programs and scratch folders, none of which outlives a run, however it ends.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// The line with which a program ends each answer.
pub const DONE: &str = "exl: done";

const LINES_SHOWN: usize = 8;

type Cleanup = Box<dyn FnOnce() + Send>;

/// What to undo if the run is interrupted, in the order that it was started.
static CLEANUPS: Mutex<Vec<Option<Cleanup>>> = Mutex::new(Vec::new());

fn cleanups() -> MutexGuard<'static, Vec<Option<Cleanup>>> {
    CLEANUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that is about to exit. The run then blocks as it unwinds, so it reports no fault of its own.
pub fn abandon() {
    let mut cleanups = cleanups();
    cleanups.drain(..).rev().flatten().for_each(|cleanup| cleanup());
    std::mem::forget(cleanups);
}

/// Stops the engines of a run that has failed, so that it need not wait for their work.
pub fn interrupt() {
    cleanups().iter_mut().rev().filter_map(Option::take).for_each(|cleanup| cleanup());
}

/// Something that is undone when this is dropped or the run is interrupted.
pub struct Undo(usize);

impl Undo {
    pub fn new(cleanup: impl FnOnce() + Send + 'static) -> Undo {
        let mut cleanups = cleanups();
        cleanups.push(Some(Box::new(cleanup)));
        Undo(cleanups.len() - 1)
    }

    /// Takes the cleanup back, since it is no longer needed.
    pub fn dismiss(&self) {
        cleanups()[self.0] = None;
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        if let Some(cleanup) = cleanups()[self.0].take() {
            cleanup();
        }
    }
}

pub struct Scratch {
    path: PathBuf,
    _removal: Undo,
}

impl Scratch {
    pub fn new() -> Result<Scratch> {
        Scratch::inside(&std::env::temp_dir())
    }

    pub fn inside(parent: &Path) -> Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = builder.prefix("exl-").tempdir_in(parent).map_err(|error| Error::writing(parent, &error))?.keep();
        let doomed = path.clone();
        Ok(Scratch { path, _removal: Undo::new(move || _ = fs::remove_dir_all(doomed)) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the file's path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path.join(name);
        fs::write(&path, contents).map_err(|error| Error::writing(&path, &error))?;
        Ok(path)
    }
}

/// A program that is asked on its standard input and answers on its standard output. Declare it before the `Scratch`
/// that it writes to, so that it is dropped first.
pub struct Process {
    name: String,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    messages: File,
    _end: Undo,
}

impl Process {
    pub fn start(mut command: Command, name: &str) -> Result<Process> {
        let program = command.get_program().to_string_lossy().into_owned();
        let fail = |error: std::io::Error| match error.kind() {
            ErrorKind::NotFound => {
                Error::new(format!("the {name} engine needs the program `{program}`, which is not on PATH"))
                    .with_help("install it, or leave out `--engine` to run embedded")
            }
            _ => Error::new(format!("cannot start `{program}`: {error}")),
        };
        let messages = tempfile::tempfile().map_err(fail)?;
        // A group of its own can be ended whole, and does not get the terminal's Ctrl-C before this process does.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(messages.try_clone().map_err(fail)?);
        let mut child = command.spawn().map_err(fail)?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Process {
            name: name.into(),
            input,
            output: BufReader::new(output),
            messages,
            _end: Undo::new(|| end(child)),
        })
    }

    /// Sends text, and returns what the program prints before it says that it is done.
    pub fn ask(&mut self, text: &str) -> Result<String> {
        let is_sent = self.input.write_all(text.as_bytes()).and_then(|()| self.input.flush()).is_ok();
        let (mut answer, mut line) = (String::new(), Vec::new());
        while is_sent && self.output.read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
            if line.trim_ascii_end() == DONE.as_bytes() {
                return Ok(answer);
            }
            answer += &String::from_utf8_lossy(&line);
            line.clear();
        }
        Err(self.failure())
    }

    /// Drops what the program has said so far, which would be mistaken for the cause of a later fault.
    pub fn forget_messages(&mut self) {
        _ = self.messages.set_len(0).and_then(|()| self.messages.rewind());
    }

    /// The lines that the program has said, without its advice on how to call it.
    fn said(&mut self) -> Vec<String> {
        let mut said = Vec::new();
        _ = self.messages.rewind().and_then(|()| self.messages.read_to_end(&mut said));
        let is_news = |line: &&str| !line.trim().is_empty() && !line.starts_with("hint: -");
        String::from_utf8_lossy(&said).lines().filter(is_news).map(str::to_owned).collect()
    }

    /// The error of a request that the program has turned down.
    pub fn fault(&mut self) -> Error {
        let lines = self.said();
        Error::new(format!("{}: {}", self.name, lines[..lines.len().min(LINES_SHOWN)].join("\n  ")))
    }

    /// The error of a program that has stopped, with the last of what it said.
    fn failure(&mut self) -> Error {
        let lines = self.said();
        let stopped = format!("{} stopped before it had finished", self.name);
        match &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
            [] => Error::new(format!("{stopped}, without a message; it may have been killed")),
            last => Error::new(format!("{stopped}:\n  {}", last.join("\n  "))),
        }
    }
}

pub fn end(mut child: Child) {
    #[cfg(unix)]
    {
        _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&child),
            rustix::process::Signal::KILL,
        );
    }
    _ = child.kill();
    _ = child.wait();
}
