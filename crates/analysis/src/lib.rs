//! Names, types and lints, kept up to date as the text changes. It does no I/O: every outside fact is handed to it.
//!
//! Edits only record what they may have changed. Answers are computed when they are asked for, so a keystroke costs what
//! it affects of what the editor shows.

pub mod annotations;
pub mod atlas;
mod database;
mod diagnostics;
mod edits;
mod exl;
pub mod facts;
mod files;
mod fixture;
mod glossary;
mod graph;
mod index;
mod lake;
mod loading;
pub mod meaning;
mod near;
mod neighbourhood;
mod program;
mod queries;
mod rehearsal;
mod settle;
mod state;
#[cfg(test)]
mod tests;
mod udf;
pub mod wrangle;

use std::cell::RefCell;

pub use diagnostics::{FileSpan, toml_key};
pub use exl::{Checked, Product};
pub use files::Language;
pub use program::{Obstacle, Selection};
pub use queries::Chunk;
pub use state::{ChunkId, FileId, ProjectId, Role};

/// Any number of projects.
pub struct Analysis {
    state: RefCell<state::State>,
}

impl Default for Analysis {
    fn default() -> Analysis {
        Analysis { state: RefCell::new(state::State::new(None)) }
    }
}
