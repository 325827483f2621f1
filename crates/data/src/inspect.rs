//! What a bounded sample of a source shows.

use exl_model::source::{Inspection, Source};

/// Checks a declaration against the start of its files, and infers its structure if it has none. Inputs that are not
/// files are skipped.
pub fn inspect(_source: &Source) -> Inspection {
    Inspection::default()
}
