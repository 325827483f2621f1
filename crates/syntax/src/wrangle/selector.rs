//! The path inside `t"…"`.

use exl_model::diagnostic::{Edit, Span};
use exl_model::wrangle::Step;

use super::ast::Selector;
use crate::errors::error;
use crate::tree::Lowered;

/// Reads a whole selector token that starts at `start`.
pub fn parse(token: &str, start: usize) -> Lowered<Selector> {
    let path = &token[2..token.len() - 1];
    let span = |from: usize, to: usize| Span::new(from, to).shifted(start + 2);
    let mut selector = Selector { is_from_record: path == "$" || path.starts_with("$."), steps: vec![] };
    if matches!(path, "." | "$") {
        return Ok(selector);
    }
    let mut at = if selector.is_from_record { 2 } else { 0 };
    loop {
        let rest = &path[at..];
        if rest.is_empty() || rest.starts_with('.') {
            let error = error(Span::new(start, start + token.len()), "this path lacks a field's name");
            return Err(Box::new(match at {
                0 if rest.is_empty() => error.with_help("`t\".\"` is the current record or element"),
                0 => error.with_fix("Remove the first `.`", vec![Edit::replace(span(0, 1), "")]),
                _ => error.with_help("a key that is empty or holds a `.` goes in single quotes: `t\"'v1.2'\"`"),
            }));
        }
        let (step, length) = first_step(rest).map_err(|message| error(span(at, path.len()), message))?;
        selector.steps.push((step, span(at, at + length)));
        at += length;
        match path[at..].chars().next() {
            None => return Ok(selector),
            Some('.') => at += 1,
            Some(_) => {
                let error = error(span(at, path.len()), "the steps of a path have a `.` between them");
                return Err(Box::new(error.with_fix("Add `.`", vec![Edit::insert(start + 2 + at, ".")])));
            }
        }
    }
}

/// The step, and its length as written.
fn first_step(path: &str) -> Result<(Step, usize), &'static str> {
    let key = |written: &str| Step::Key(written.replace("\"\"", "\"").into());
    if let Some(inside) = path.strip_prefix('[') {
        let index = inside.split_once(']').and_then(|(digits, _)| Some((digits.parse().ok()?, digits.len())));
        let (index, digits) = index.ok_or("an index is a whole number, as in `[0]`; `iterate` takes every element")?;
        return Ok((Step::Index(index), digits + 2));
    }
    if !path.starts_with('\'') {
        let length = path.find('.').unwrap_or(path.len());
        return Ok((key(&path[..length]), length));
    }
    let mut end = 1;
    loop {
        end += path[end..].find('\'').ok_or("this key has no closing `'`")?;
        if !path[end..].starts_with("''") {
            return Ok((key(&path[1..end].replace("''", "'")), end + 1));
        }
        end += 2;
    }
}
