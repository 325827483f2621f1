//! Wrangle files. Each statement is parsed alone, so a broken one spoils no other.

pub mod ast;
mod errors;
mod format;
mod lower;
mod reuse;
mod selector;
pub mod tokens;

pub use format::format;
pub use lower::{parse, reparse};

#[cfg(test)]
mod tests;
