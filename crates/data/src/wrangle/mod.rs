//! The records that wrangle files read, and their types.

mod columns;
mod rows;
mod sample;
mod shape;
mod stream;

pub use columns::Column;
pub use rows::{TablePiece, TypedRows};
pub use sample::{Survey, sample};
pub use stream::{Content, Piece, Stream, Wanted, files};
