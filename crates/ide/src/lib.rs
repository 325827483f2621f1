//! Editor features on byte offsets.

pub mod refactor;
pub mod types;
pub mod wrangle;

pub use refactor::{actions, references, renamable, rename};
