//! Wrangle files. Each statement is parsed alone, so a broken one spoils no other.

pub mod ast;
pub(crate) mod errors;
mod format;
pub(crate) mod lower;
mod selector;
pub mod tokens;

pub use format::format;
pub use lower::parse;

#[cfg(test)]
mod tests;
