//! An engine's program, which is asked on its standard input and answers on its standard output.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::process::{ChildStdin, ChildStdout, Command};

use crate::process::{Group, Scratch};
use crate::{Error, Result};

/// The line with which a program ends each answer.
pub const DONE: &str = "exl: done";

const LINES_SHOWN: usize = 8;

/// Declare it before the `Scratch` that it writes to, so that it is dropped first.
pub struct Dialogue {
    name: String,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    messages: File,
    _group: Group,
}

impl Dialogue {
    /// The program works in `scratch`, and keeps its own temporary files there.
    pub fn start(mut command: Command, name: &str, scratch: &Scratch) -> Result<Dialogue> {
        let program = command.get_program().to_string_lossy().into_owned();
        let fail = |error: std::io::Error| match error.kind() {
            ErrorKind::NotFound => {
                Error::new(format!("the {name} engine needs the program `{program}`, which is not on PATH"))
                    .with_help("install it, or leave out `--engine` to run embedded")
            }
            _ => Error::new(format!("cannot start `{program}`: {error}")),
        };
        let messages = tempfile::tempfile().map_err(fail)?;
        command.stderr(messages.try_clone().map_err(fail)?).current_dir(scratch.path()).env("TMPDIR", scratch.path());
        let (group, input, output) = Group::start(command, scratch.path()).map_err(fail)?;
        Ok(Dialogue { name: name.into(), input, output: BufReader::new(output), messages, _group: group })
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
