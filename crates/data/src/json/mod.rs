//! JSON as a stream of records. [`Frames`] cuts the text into [`Block`]s of whole records without parsing them, and
//! any thread can then read a block through a [`Cursor`].

mod block;
mod boundary;
mod cursor;
mod frames;
mod number;
mod text;
mod window;

pub use block::{Block, Records};
pub use cursor::{Broken, Cursor, Kind};
pub use frames::Frames;
pub use number::Number;
pub use text::{RawText, WrittenKey, write_text};

/// Levels of arrays and objects in one record.
pub const NESTING: usize = 512;

/// The size of one record.
pub const RECORD_BYTES: usize = 1 << 30;

#[cfg(test)]
mod tests;
