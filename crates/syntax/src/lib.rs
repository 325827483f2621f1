//! Text to statements and typed trees, and the formatter.

pub mod wrangle;
