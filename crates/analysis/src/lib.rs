//! Names, types and lints as incremental queries.
