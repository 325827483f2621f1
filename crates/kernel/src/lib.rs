//! The embedded evaluators.

pub mod wrangle;
