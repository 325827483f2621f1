//! Tree-sitter grammars of the EXL languages.
