//! Why a run, or one query, stops early.

use std::fmt;

use exl_model::atlas::{Program, Statement};
use exl_model::diagnostic::Span;

/// `Display` gives the cause and the input's place, but not the statement's.
#[derive(Debug, Default)]
pub struct Fault {
    pub cause: String,
    pub help: Option<String>,
    /// The innermost statement, and its line.
    pub statement: Option<(Span, usize)>,
    /// The top-level statement, if that is another.
    pub started_at: Option<Span>,
    /// The rows being read: the innermost, then the outermost.
    pub inputs: Vec<String>,
    /// Set if writing the results failed.
    pub output: Option<std::io::Error>,
}

impl Fault {
    /// With the statement's place, for where the program's text is not shown.
    pub(super) fn in_file(&self, program: &Program) -> String {
        let file = program.file.file_name().unwrap_or_default().display();
        match self.statement {
            Some((_, line @ 1..)) => format!("{file}, line {line}: {self}"),
            _ => self.to_string(),
        }
    }
}

pub enum Stop {
    /// A sink wants no more rows. The query that asked for that knows it, and catches this.
    Enough,
    Fault(Box<Fault>),
}

pub type Outcome<T = ()> = Result<T, Stop>;

impl Stop {
    #[cold]
    pub fn new(cause: impl Into<String>) -> Stop {
        Stop::Fault(Box::new(Fault { cause: cause.into(), ..Fault::default() }))
    }

    #[cold]
    fn amended(mut self, amend: impl FnOnce(&mut Fault)) -> Stop {
        if let Stop::Fault(fault) = &mut self {
            amend(fault);
        }
        self
    }

    pub fn with_help(self, help: &str) -> Stop {
        self.amended(|fault| fault.help = Some(help.into()))
    }

    pub fn at(self, place: (Span, usize)) -> Stop {
        self.amended(|fault| _ = fault.statement.get_or_insert(place))
    }

    pub fn started_at(self, statement: &Statement) -> Stop {
        self.at((statement.span, statement.line)).amended(|fault| {
            fault.started_at = Some(statement.span).filter(|span| fault.statement.is_some_and(|(own, _)| own != *span));
        })
    }

    pub fn reading(self, row: impl FnOnce() -> String) -> Stop {
        self.amended(|fault| {
            fault.inputs.truncate(1);
            fault.inputs.push(row());
            fault.inputs.dedup();
        })
    }
}

/// Takes a sink's wish to stop for success, if `is_own`.
#[inline]
pub fn caught(outcome: Outcome, is_own: bool) -> Outcome {
    match outcome {
        Err(Stop::Enough) if is_own => Ok(()),
        other => other,
    }
}

impl From<exl_data::Error> for Stop {
    fn from(error: exl_data::Error) -> Stop {
        Stop::new(error.message()).amended(|fault| fault.help.clone_from(&error.help))
    }
}

impl From<std::io::Error> for Stop {
    fn from(error: std::io::Error) -> Stop {
        Stop::new(format!("cannot write the results: {error}")).amended(|fault| fault.output = Some(error))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.inputs[..] {
            [] => out.write_str(&self.cause),
            [inner, outer] => write!(out, "{outer}, with {inner}: {}", self.cause),
            [input, ..] => write!(out, "{input}: {}", self.cause),
        }
    }
}
