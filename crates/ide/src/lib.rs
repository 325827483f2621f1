//! Editor features on byte offsets.

pub mod types;
