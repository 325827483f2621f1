//! Tgds: splitting, sharing, composing and printing.
