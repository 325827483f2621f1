//! The parameters of a built-in function, as its signature spells them: `x`, `[digits]` or `…`.

/// The fewest and the most arguments.
pub fn arity(parameters: &[&str]) -> (usize, usize) {
    let required = parameters.iter().filter(|name| !name.starts_with(['[', '…'])).count();
    (required, if parameters.contains(&"…") { usize::MAX } else { parameters.len() })
}

pub fn admit(parameters: &[&str], arguments: usize) -> bool {
    let (fewest, most) = arity(parameters);
    (fewest..=most).contains(&arguments)
}
