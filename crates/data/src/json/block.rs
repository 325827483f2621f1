//! A run of whole records, and the messages about broken ones.

use exl_model::diagnostic::Code;
use exl_model::wrangle::{Step, selector};

use super::window::count_lines;
use super::{Broken, Cursor, Kind, NESTING};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Block {
    pub(super) text: String,
    pub(super) first_line: u64,
    pub(super) layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// Values one after another.
    Sequence,
    /// Values with commas between them.
    FirstElements,
    /// Values with a comma before each.
    LaterElements,
}

impl Block {
    /// In bytes.
    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// Whether its records are the elements of an array.
    pub fn is_in_array(&self) -> bool {
        self.layout != Layout::Sequence
    }

    /// Adds the elements of a later array, on the lines that they had. This block ends on `last_line`.
    pub(super) fn append(&mut self, later: &Block, last_line: u64) {
        let is_blank = |block: &Block| block.text.trim_ascii_start().is_empty();
        if self.layout == Layout::FirstElements && is_blank(self) {
            return self.clone_from(later);
        }
        if later.layout == Layout::FirstElements && !is_blank(later) {
            self.text.push(',');
        }
        self.text.extend((last_line..later.first_line).map(|_| '\n'));
        self.text.push_str(&later.text);
    }

    pub fn records(&self) -> Records<'_> {
        Records::new(&self.text, self.first_line, self.layout)
    }
}

/// While `advance` gives true, read exactly one value from `cursor`.
pub struct Records<'a> {
    pub cursor: Cursor<'a>,
    layout: Layout,
    start: usize,
    /// `line` is the line of this position.
    counted: usize,
    line: u64,
}

impl<'a> Records<'a> {
    pub(super) fn new(text: &'a str, line: u64, layout: Layout) -> Records<'a> {
        Records { cursor: Cursor::new(text), layout, start: 0, counted: 0, line }
    }

    /// Moves to the start of the next record, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        let token = self.cursor.token();
        // Files that were joined end to end each keep their byte-order mark.
        if !token.is_ascii()
            && self.layout == Layout::Sequence
            && self.cursor.text[self.cursor.at..].starts_with('\u{feff}')
        {
            self.cursor.at += '\u{feff}'.len_utf8();
            self.cursor.token();
        }
        if self.cursor.is_at_end() {
            return Ok(false);
        }
        match self.layout {
            Layout::Sequence => {}
            Layout::FirstElements => self.layout = Layout::LaterElements,
            Layout::LaterElements if token == b',' => {
                self.cursor.at += 1;
                self.cursor.token();
            }
            Layout::LaterElements => {
                self.start = self.cursor.at;
                let line = self.line();
                return Err(describe(Broken::AfterElement, &self.cursor, line, self.start, &[]));
            }
        }
        self.start = self.cursor.at;
        Ok(true)
    }

    /// The line that the record starts on.
    pub fn line(&mut self) -> u64 {
        self.line += count_lines(&self.cursor.text[self.counted..self.start]);
        self.counted = self.start;
        self.line
    }

    /// The record's text, once it has been read.
    pub fn text(&self) -> &'a str {
        self.cursor.since(self.start)
    }

    /// The message for a fault that the cursor met in this record.
    #[cold]
    pub fn explain(&mut self, broken: Broken) -> Error {
        let mut path = Vec::new();
        let _ = descend(&mut Cursor::new(&self.cursor.text[self.start..]), &mut path);
        let line = self.line();
        describe(broken, &self.cursor, line, self.start, &path)
    }
}

/// Skips a value, and leaves in `path` the steps to its first fault.
fn descend(cursor: &mut Cursor<'_>, path: &mut Vec<Step>) -> Result<(), Broken> {
    let is_array = match cursor.peek()? {
        Kind::Array => true,
        Kind::Object => false,
        _ => return cursor.skip(),
    };
    let mut has_more = if is_array { cursor.enter_array()? } else { cursor.enter_object()? };
    let mut index = 0;
    while has_more {
        path.push(if is_array { Step::Index(index) } else { Step::Key(cursor.key()?.decoded().into()) });
        descend(cursor, path)?;
        has_more = if is_array { cursor.more_elements()? } else { cursor.more_fields()? };
        path.pop();
        index += 1;
    }
    Ok(())
}

/// `start` is a position on the line `first_line`, before the fault.
pub(super) fn describe(broken: Broken, cursor: &Cursor<'_>, first_line: u64, start: usize, path: &[Step]) -> Error {
    const STEPS_SHOWN: usize = 12;
    let (before, after) = (&cursor.text[start..cursor.at], &cursor.text[cursor.at..]);
    let found = found(after);
    let cause = match broken {
        Broken::Value => format!("expected a value, {found}"),
        Broken::Key => format!("expected a key in double quotes, {found}"),
        Broken::Colon => format!("expected `:` after the key, {found}"),
        Broken::AfterField => format!("expected `,` or `}}`, {found}"),
        Broken::AfterElement => format!("expected `,` or `]`, {found}"),
        Broken::Number => "the number has a leading zero, or lacks a digit".into(),
        Broken::Escape => format!("the string has a bad escape, {found}"),
        Broken::ControlCharacter => "the string holds a tab or another control character that is not escaped".into(),
        Broken::OpenText => "the string is not closed".into(),
        Broken::TooDeep => format!("arrays and objects are nested deeper than the limit of {NESTING} levels"),
    };
    // What is missing belongs after the last thing written, which may be on an earlier line.
    let is_missing = after.is_empty() || matches!(broken, Broken::AfterField | Broken::AfterElement | Broken::Colon);
    let line = first_line + count_lines(if is_missing { before.trim_end() } else { before });

    let mut error = match broken {
        Broken::TooDeep => Error::new(cause).with_code(Code::Limit),
        _ => Error::new(format!("broken JSON: {cause}")),
    };
    if !path.is_empty() {
        let rest = if path.len() > STEPS_SHOWN { "…" } else { "" };
        error = error.at(format!("at {}{rest}", selector(path.iter().take(STEPS_SHOWN))));
    }
    if line != first_line {
        error = error.at(format!("in the record from line {first_line}"));
    }
    error.at_line(line)
}

fn found(after: &str) -> String {
    let Some(first) = after.chars().next() else { return "but the text ends".into() };
    let rest = after.chars().skip(1).take(20).take_while(|next| next.is_alphanumeric());
    let rest: String = rest.filter(|_| first.is_alphanumeric() || first == '\\').collect();
    if first.is_control() || first == '\u{feff}' {
        return format!("found the character U+{:04X}", u32::from(first));
    }
    format!("found `{first}{rest}`")
}
