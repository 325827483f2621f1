//! What is wrong with a source, and where.

use std::fmt;
use std::ops::{Deref, DerefMut};

use exl_model::diagnostic::Code;
use exl_model::source::{SourceFix, SourcePart, SourceProblem};

use crate::Cell;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// `Display` gives the place and the cause on one line, then `help: …` on another if there is any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Details {
    pub code: Code,
    /// The file as the program names it.
    pub file: Option<String>,
    /// Such as `line 7`, then `column "Value"`.
    pub place: Vec<String>,
    pub cause: String,
    pub help: Option<String>,
    /// The part of the declaration that is at fault, if it is not the path.
    pub part: Option<SourcePart>,
    pub fixes: Vec<SourceFix>,
    /// Whether one cell's contents are at fault, rather than the declaration or the shape of the file.
    pub(crate) is_about_cell: bool,
}

impl Error {
    #[cold]
    pub fn new(cause: impl Into<String>) -> Error {
        let cause = cause.into();
        let code = Code::BadSource;
        Error(Box::new(Details {
            code,
            file: None,
            place: vec![],
            cause,
            help: None,
            part: None,
            fixes: vec![],
            is_about_cell: false,
        }))
    }

    /// A fault in one cell, which the message quotes before the complaint.
    #[cold]
    pub(crate) fn cell(cell: Cell<'_>, complaint: &str) -> Error {
        let mut error = Error::new(format!("{} {complaint}", shown(cell.to_string().trim())));
        error.is_about_cell = true;
        error
    }

    /// Names the file, unless the error already names one.
    pub fn in_file(mut self, file: &str) -> Error {
        self.file.get_or_insert_with(|| file.to_string());
        self
    }

    pub fn at_line(self, line: u64) -> Error {
        self.at(format!("line {line}"))
    }

    /// Adds a place that holds those already named.
    pub fn at(mut self, place: String) -> Error {
        self.place.insert(0, place);
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Error {
        self.help = Some(help.into());
        self
    }

    /// Suggests an option, as it would be written: "{purpose}, add `with ({option})`".
    pub fn with_option(mut self, purpose: &str, option: impl Into<String>) -> Error {
        let option = option.into();
        let advice = format!("{purpose}, add `with ({option})`");
        self.help = Some(match self.help.take() {
            Some(earlier) => format!("{earlier}; {advice}"),
            None => advice,
        });
        self.with_fix(SourceFix::AddOption(option))
    }

    pub(crate) fn without_advice(mut self) -> Error {
        self.help = None;
        self.fixes.clear();
        self
    }

    pub(crate) fn with_fix(mut self, fix: SourceFix) -> Error {
        self.fixes.push(fix);
        self
    }

    pub(crate) fn with_code(mut self, code: Code) -> Error {
        self.code = code;
        self
    }

    pub(crate) fn on(mut self, part: SourcePart) -> Error {
        self.part = Some(part);
        self
    }

    /// The place and the cause, without the help.
    pub fn message(&self) -> String {
        let place: Vec<&str> = self.file.iter().chain(&self.place).map(String::as_str).collect();
        if place.is_empty() { self.cause.clone() } else { format!("{}: {}", place.join(", "), self.cause) }
    }

    pub(crate) fn into_problem(self, input: usize) -> SourceProblem {
        let message = self.message();
        let Details { code, part, help, fixes, .. } = *self.0;
        SourceProblem { code, part: part.unwrap_or(SourcePart::Input(input)), message, help, fixes }
    }
}

impl Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message())?;
        self.help.iter().try_for_each(|help| write!(out, "\nhelp: {help}"))
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::new(format!("cannot be read: {error}"))
    }
}

/// A cell or a heading in a message: quoted, on one line, and cut short if it is long.
pub(crate) fn shown(text: &str) -> String {
    const LONGEST: usize = 80;
    let visible = |character: char| match character.is_control() {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    let start: String = text.chars().take(LONGEST).map(visible).collect();
    let rest = if text.chars().nth(LONGEST).is_some() { "…" } else { "" };
    format!("\"{start}{rest}\"")
}
