//! Text to statements and typed trees, and the formatter. It knows one statement or file at a time, and nothing of what
//! names mean.

pub mod atlas;
pub mod comments;
mod errors;
mod exl;
mod layout;
pub mod lexer;
pub mod options;
mod reuse;
pub mod scan;
mod tree;
pub mod wrangle;

pub use exl::{ast, format, parse, print};

/// Runs one level of a recursion over a tree, on a new stack segment if need be: a sum of 5,000 terms is that deep.
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
