//! Child programs and temporary folders, none of which outlives a run, however it ends.

mod group;
mod scratch;
mod undo;

pub use self::group::Group;
pub use self::scratch::Scratch;
pub use self::undo::{Undo, abandon, interrupt};
