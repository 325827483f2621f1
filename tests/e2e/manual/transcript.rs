//! The commands of a `console` block, and whether one printed what the block shows.

pub struct Exchange<'a> {
    pub command: &'a str,
    pub expected: Vec<&'a str>,
}

pub fn exchanges(block: &str) -> Vec<Exchange<'_>> {
    let mut exchanges = Vec::new();
    for line in block.lines() {
        if let Some(command) = line.strip_prefix("$ ") {
            exchanges.push(Exchange { command, expected: Vec::new() });
        } else if let Some(exchange) = exchanges.last_mut() {
            exchange.expected.push(line);
        }
    }
    exchanges
}

/// A line `...` matches any lines, and `...` inside a line any text. Space at the ends of lines does not count.
pub fn matches(expected: &[&str], printed: &[&str]) -> bool {
    match (expected, printed) {
        ([], rest) | (rest, []) => rest.iter().all(|line| line.trim().is_empty() || is_gap(line) && printed.is_empty()),
        ([first, rest @ ..], _) if is_gap(first) => (0..=printed.len()).any(|skip| matches(rest, &printed[skip..])),
        ([pattern, patterns @ ..], [line, lines @ ..]) => {
            line_matches(pattern.trim_end(), line.trim_end()) && matches(patterns, lines)
        }
    }
}

fn is_gap(line: &str) -> bool {
    line.trim() == "..."
}

fn line_matches(pattern: &str, line: &str) -> bool {
    let Some((before, after)) = pattern.split_once("...") else {
        return pattern == line;
    };
    line.strip_prefix(before)
        .is_some_and(|rest| (0..=rest.len()).filter_map(|skip| rest.get(skip..)).any(|tail| line_matches(after, tail)))
}

#[test]
fn only_dots_stand_for_other_text() {
    assert!(matches(&["a", "...", "took ... ms"], &["a", "b", "c", "took 12 ms"]));
    assert!(matches(&["a", "...", ""], &["a"]));
    assert!(!matches(&["a"], &["a", "b"]));
    assert!(!matches(&["a", "b"], &["a"]));
    assert!(!matches(&["took ... ms"], &["took 12 s"]));
}
