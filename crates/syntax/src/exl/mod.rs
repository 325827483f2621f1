//! EXL statements. `scan` cuts a file into them, and each is parsed alone.

pub mod ast;
mod errors;
mod format;
mod lower;
pub mod print;

pub use format::format;
pub use lower::parse;
