//! Wrangle files. Each statement is parsed alone, so a broken one spoils no other.

pub mod ast;
mod errors;
mod format;
mod lower;
mod selector;
pub mod tokens;

pub use format::format;
pub use lower::parse;

#[cfg(test)]
mod tests;
