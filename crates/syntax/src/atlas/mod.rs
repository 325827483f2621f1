//! ATLaS files. Each statement is parsed alone, so a broken one spoils no other.

pub mod ast;
mod errors;
mod expressions;
mod format;
mod lower;
mod queries;
mod shift;
mod structure;
pub mod tokens;

pub use format::format;
pub use structure::{parse, reparse};

#[cfg(test)]
mod tests;
