//! Why a cube could not be computed.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// What to do about data that the embedded engine cannot hold.
pub const LARGE_DATA_HELP: &str = "cubes larger than memory can be computed by `exl run --engine duckdb` or `spark`";

/// `Display` gives the cause on one line, then `help: …` on another if there is any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub cause: String,
    pub help: Option<String>,
}

impl Error {
    pub fn new(cause: impl Into<String>) -> Error {
        Error { cause: cause.into(), help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Error {
        Error { help: Some(help.into()), ..self }
    }

    pub(crate) fn too_large(reason: &str) -> Error {
        Error::new(format!("the cube is too large for the embedded engine: {reason}")).with_help(LARGE_DATA_HELP)
    }
}

impl From<exl_data::Error> for Error {
    fn from(error: exl_data::Error) -> Error {
        Error { cause: error.message(), help: error.help.clone() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause)?;
        self.help.iter().try_for_each(|help| write!(out, "\nhelp: {help}"))
    }
}

impl std::error::Error for Error {}
