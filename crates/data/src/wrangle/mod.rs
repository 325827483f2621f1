//! The records that wrangle files read.

pub mod json;
