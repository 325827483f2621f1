//! Checked programs of the wrangling language.

mod path;

pub use path::{Step, selector};
use serde::{Deserialize, Serialize};

use crate::Name;

/// A checked wrangle file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: Name,
}
