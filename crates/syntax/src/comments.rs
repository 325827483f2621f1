//! The comments that say something about the statement after them.

/// The text of a `///` comment.
pub fn documentation(comment: &str) -> Option<&str> {
    let line = comment.strip_prefix("///").filter(|line| !line.starts_with('/'))?;
    Some(line.strip_prefix(' ').unwrap_or(line).trim_end())
}

/// The codes in a line comment that reads `exl: allow(…)`.
pub fn allowed_codes(comment: &str) -> Option<impl Iterator<Item = String>> {
    let text = comment.strip_prefix("//").or_else(|| comment.strip_prefix("--"))?;
    let directive = text.trim_start().strip_prefix("exl:")?;
    let (codes, _) = directive.trim_start().strip_prefix("allow(")?.split_once(')')?;
    Some(codes.split(',').map(|code| code.trim().to_owned()))
}
