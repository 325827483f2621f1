//! What a user does in an editor, timed. Each figure is a median in milliseconds.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::client::Client;
use super::document::{Document, Place};
use super::project::Project;
use crate::bench::Contender;

const KEYSTROKES: usize = 30;
/// A very fast typist's.
const PAUSE: Duration = Duration::from_millis(30);
pub const SCREEN_LINES: usize = 60;

pub struct Session<'a> {
    project: &'a Project,
    pub client: Client,
    /// The last file, which depends on the longest chain of others.
    document: Document,
}

pub fn median_of(count: usize, mut timed: impl FnMut(usize) -> Result<Duration>) -> Result<f64> {
    let mut times = Vec::new();
    for round in 0..count {
        thread::sleep(PAUSE);
        times.push(timed(round)?);
    }
    times.sort();
    Ok(times[count / 2].as_secs_f64() * 1000.0)
}

impl<'a> Session<'a> {
    pub fn start(server: &Contender, project: &'a Project) -> Result<Session<'a>> {
        let mut client = Client::start(server.command(), &project.folder)?;
        let document = Document::open(&mut client, project, project.shape.files - 1)?;
        Ok(Session { project, client, document })
    }

    /// From starting the server to the open file's diagnostics.
    pub fn cold_start(server: &Contender, project: &Project) -> Result<f64> {
        median_of(5, |_| {
            let start = Instant::now();
            let _running = Session::start(server, project)?;
            Ok(start.elapsed())
        })
    }

    pub fn change_a_number(&mut self) -> Result<f64> {
        median_of(KEYSTROKES, |round| self.type_number(round))
    }

    pub fn break_and_mend_a_name(&mut self) -> Result<f64> {
        let at = self.document.find("LEAF", "ROOT")?;
        median_of(KEYSTROKES, |round| match round % 2 {
            0 => self.document.edit(&mut self.client, at, 0, "X", 1),
            _ => self.document.edit(&mut self.client, at, 1, "", 0),
        })
    }

    pub fn type_a_new_name(&mut self) -> Result<f64> {
        let at = Place { line: self.document.find("LEAF", "LEAF")?.line + 1, column: 0 };
        let statement = format!("N {} ROOT * 3\n", self.project.language.assign);
        self.document.edit(&mut self.client, at, 0, &statement, 0)?;
        median_of(KEYSTROKES, |round| self.document.edit(&mut self.client, at.right(round + 1), 0, "E", 0))
    }

    pub fn retype_the_root(&mut self) -> Result<f64> {
        let mut first_file;
        let document = if self.project.shape.files == 1 {
            &mut self.document
        } else {
            first_file = Document::open(&mut self.client, self.project, 0)?;
            &mut first_file
        };
        let at = document.find("ROOT", "BASE")?;
        let versions = ["BASE".to_owned(), self.project.other_root()];
        median_of(6, |round| {
            let (old, new) = (&versions[round % 2], &versions[(round + 1) % 2]);
            document.edit(&mut self.client, at, old.len(), new, 0)
        })
    }

    /// Each request follows an edit, so none is answered from the last one's work.
    pub fn ask(&mut self, method: &str) -> Result<f64> {
        let at = self.document.find("LEAF", "EDITED")?.right(2);
        let line = |line| Place { line, column: 0 }.to_json();
        let last = (at.line + SCREEN_LINES / 2).min(self.project.shape.statements);
        let params = json!({
            "textDocument": {"uri": self.document.uri},
            "position": at.to_json(),
            "range": {"start": line(last.saturating_sub(SCREEN_LINES)), "end": line(last)},
        });
        median_of(11, |round| {
            self.type_number(round)?;
            let (time, answer) = self.client.request(method, params.clone())?;
            ensure!(answer != Value::Null && answer != json!([]), "{method} answered nothing");
            Ok(time)
        })
    }

    /// Every number and every name is new, so whatever the server keeps for them piles up.
    pub fn edit_without_pause(&mut self, rounds: std::ops::Range<usize>) -> Result<()> {
        let name = self.document.find("LEAF", "ROOT")?;
        for round in rounds {
            match round % 4 {
                0 => self.document.edit(&mut self.client, name, 4, &format!("X{round:06}"), 1)?,
                1 => self.document.edit(&mut self.client, name, 7, "ROOT", 0)?,
                _ => self.type_number(round)?,
            };
        }
        Ok(())
    }

    fn type_number(&mut self, round: usize) -> Result<Duration> {
        let at = self.document.find("EDITED", "* 1000")?.right(2);
        self.document.edit(&mut self.client, at, 4, &(1001 + round % 8999).to_string(), 0)
    }
}
