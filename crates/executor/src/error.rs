//! Why a run stopped.

use std::fmt;
use std::path::Path;

use exl_model::program::Origin;
use exl_model::{Name, names};

pub type Result<T> = std::result::Result<T, Error>;

/// `Display` gives the cause, then the statement and the help on lines of their own.
#[derive(Clone, Debug)]
pub struct Error {
    pub cause: String,
    pub help: Option<String>,
    /// As in `GDP (main.exl:4)`.
    pub statement: Option<String>,
}

impl Error {
    pub fn new(cause: impl Into<String>) -> Error {
        Error { cause: cause.into(), help: None, statement: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Error {
        Error { help: Some(help.into()), ..self }
    }

    /// Names the statement, unless the error already names one.
    pub fn in_statement(mut self, name: &Name, origin: &Origin) -> Error {
        self.statement.get_or_insert_with(|| heading(name, origin));
        self
    }

    /// Only a program that did not come from the analysis can lack something.
    pub(crate) fn lacking(kind: &str, name: &str) -> Error {
        Error::new(format!("the program lacks the {kind} {name}"))
    }

    pub(crate) fn writing(path: &Path, error: &std::io::Error) -> Error {
        Error::new(format!("cannot write {}: {error}", shown(path)))
    }
}

/// A statement in a message: `GDP (main.exl:4)`.
pub fn heading(name: &Name, origin: &Origin) -> String {
    format!("{} ({}:{})", names::written(name), shown(&origin.file), origin.line)
}

/// Relative to the working folder, if it lies inside.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

impl From<exl_kernel::Error> for Error {
    fn from(error: exl_kernel::Error) -> Error {
        Error { cause: error.cause, help: error.help, statement: None }
    }
}

impl From<exl_data::Error> for Error {
    fn from(error: exl_data::Error) -> Error {
        exl_kernel::Error::from(error).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause)?;
        self.statement.iter().try_for_each(|statement| write!(out, "\n  in {statement}"))?;
        self.help.iter().try_for_each(|help| write!(out, "\nhelp: {help}"))
    }
}

impl std::error::Error for Error {}
