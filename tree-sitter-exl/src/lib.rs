//! Tree-sitter grammars of the EXL languages.

use tree_sitter_language::LanguageFn;

unsafe extern "C" {
    fn tree_sitter_exl() -> *const ();
    fn tree_sitter_wrangle() -> *const ();
    fn tree_sitter_atlas() -> *const ();
}

// SAFETY: tree-sitter generated the function, and it returns its grammar's static tables.
pub const EXL: LanguageFn = unsafe { LanguageFn::from_raw(tree_sitter_exl) };

// SAFETY: as for `EXL`.
pub const WRANGLE: LanguageFn = unsafe { LanguageFn::from_raw(tree_sitter_wrangle) };

// SAFETY: as for `EXL`.
pub const ATLAS: LanguageFn = unsafe { LanguageFn::from_raw(tree_sitter_atlas) };

#[cfg(test)]
mod tests {
    #[test]
    fn highlight_queries_fit_their_grammars() {
        for (language, query) in [
            (super::EXL, include_str!("../exl/queries/highlights.scm")),
            (super::WRANGLE, include_str!("../wrangle/queries/highlights.scm")),
            (super::ATLAS, include_str!("../atlas/queries/highlights.scm")),
        ] {
            let query = tree_sitter::Query::new(&language.into(), query).unwrap();
            assert!(query.capture_names().contains(&"keyword"));
        }
    }
}
