//! What the language's own words mean. The functions have their table elsewhere.

/// Markdown for a keyword or a symbol.
pub(super) fn explanation(word: &str) -> Option<&'static str> {
    Some(match word {
        "from" => "The source: paths or globs, or other wrangle files. Several are read as one.",
        "at" => "The way to the array of records inside each document.",
        "with" => "Options for reading the file.",
        "let" => "An attribute that later statements can select, but that the target leaves out.",
        "where" => "Keeps the records for which the condition is true.",
        "explode" => "One record for each element of this array. A struct's fields take its place.",
        "iterate" => "Computes what follows for each element. Paths start at the element, and `$.` at the record.",
        "filter" => "Keeps the elements for which what follows is true. Paths start at the element.",
        "if" | "then" | "else" => "Chooses a value. It is null if the condition is.",
        "??" => "The left value, or the right one where that is null.",
        "->" => "`X -> f(a)` is `f(X, a)`.",
        _ => return None,
    })
}
