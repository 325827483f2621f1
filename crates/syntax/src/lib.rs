//! Text to statements and typed trees, and the formatter. It knows one statement or file at a time, and nothing of what
//! names mean.

pub mod ast;
pub mod atlas;
mod errors;
mod format;
mod layout;
pub mod lexer;
mod lower;
pub mod options;
pub mod print;
pub mod scan;
pub mod wrangle;

pub use format::format;
pub use lower::{allowed_codes, documentation, parse};

/// Runs one level of a recursion over a tree, on a new stack segment if need be: a sum of 5,000 terms is that deep.
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
