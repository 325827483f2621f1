//! Checked programs of the wrangling language.

use serde::{Deserialize, Serialize};

use crate::Name;

/// A checked wrangle file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: Name,
}
