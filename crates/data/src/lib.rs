//! Every file format, in and out.
//!
//! - [`inspect`] reads a bounded sample of a source, for the editor and `exl check`.
//! - [`Reader`] reads all of a source as batches of coded keys and values.
//! - [`open_table`] reads one file as rows of cells, and [`DataFile`] finds, decompresses and decodes files.
//! - [`census`] finds what the columns of a file could be, without a declaration.
//! - [`atlas`] reads a source as typed tuples, in one pass.
//! - [`json`] cuts a stream into records, and parses them. [`wrangle`] gives a wrangle file its records and their types.
//! - [`propose`] finds declarations that read a file.
//! - [`spelling`] reads one cell as a number, a period or a key.
//! - [`write`] writes results.

mod bits;
mod error;
mod file;
mod formats;
mod inspect;
pub mod json;
mod memo;
pub mod parallel;
mod propose;
mod read;
pub mod spelling;
mod table;
pub mod wrangle;
pub mod write;

pub use error::{Error, Result};
pub use file::{DataFile, Format, Progress};
pub use formats::open_table;
pub use inspect::{contents, inspect};
pub use memo::Memo;
pub use propose::{Proposal, propose};
pub use read::{Batch, Dictionary, NoTables, Provider, Reader, atlas, census};
pub use table::{Cell, Part, Rows, Table};
