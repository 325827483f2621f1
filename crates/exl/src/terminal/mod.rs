//! How the commands show things.

mod columns;
pub mod diagnostics;
pub mod progress;
pub mod steps;

pub use self::columns::Columns;

/// The values of `--format` for a command that prints a report.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[value(alias = "human")]
    Text,
    Json,
}

/// A cube's value at some key.
pub fn value(value: Option<f64>) -> String {
    value.map_or_else(|| "absent".to_owned(), exl_model::report::number)
}

/// Data must not steer the terminal.
pub fn printable(text: &str) -> String {
    let visible = |character: char| match character.is_control() {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    text.chars().map(visible).collect()
}
