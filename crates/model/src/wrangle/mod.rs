//! Checked programs of the wrangling language, their types, and what a sample of their data shows.

mod function;
mod path;
mod sample;
mod table;
mod types;

pub use function::{FUNCTIONS, Form, Function, FunctionInfo, Traversal};
pub use path::{Step, selector};
pub use sample::{Extent, FileSource, Sample, SourceFormat};
pub use table::{Attribute, Literal, Node, NodeId, Op, Operator, Root, Stage, Table, TableSource};
pub use types::{Field, Fields, Kind, Type};

/// Operators on the way from a statement to its deepest operand.
pub const DEPTH: usize = 10_000;
