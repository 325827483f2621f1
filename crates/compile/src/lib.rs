//! Tgds to the text of a target.

pub mod wrangle;
