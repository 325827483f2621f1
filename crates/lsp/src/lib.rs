//! The language server protocol, its threads and position encodings.
