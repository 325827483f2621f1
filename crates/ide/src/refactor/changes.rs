//! Edits to several statements, gathered before they become edits to files.

use std::collections::BTreeMap;

use exl_analysis::{Analysis, Chunk, ChunkId};
use exl_model::diagnostic::{Edit, Span};
use exl_syntax::comments;
use exl_syntax::lexer::{self, Kind};

use crate::types::{Action, ActionKind, FileEdits};

/// Spans count from the start of each chunk.
#[derive(Default)]
pub(super) struct Changes(BTreeMap<ChunkId, Vec<Edit>>);

impl Changes {
    pub fn of(chunk: &Chunk, edits: impl IntoIterator<Item = Edit>) -> Changes {
        let mut changes = Changes::default();
        changes.add(chunk, edits);
        changes
    }

    /// With no edits, this only marks the chunk as one whose meaning may be affected.
    pub fn add(&mut self, chunk: &Chunk, edits: impl IntoIterator<Item = Edit>) {
        self.0.entry(chunk.id).or_default().extend(edits);
    }

    /// Each chunk's new text.
    pub fn texts(&self, analysis: &Analysis) -> Vec<(ChunkId, String)> {
        self.0.iter().map(|(chunk, edits)| (*chunk, applied(&analysis.chunk(*chunk).text, edits))).collect()
    }

    pub fn into_files(self, analysis: &Analysis) -> Vec<FileEdits> {
        let mut files: BTreeMap<_, Vec<Edit>> = BTreeMap::new();
        for (chunk, edits) in self.0.into_iter().filter(|(_, edits)| !edits.is_empty()) {
            let chunk = analysis.chunk(chunk);
            let shifted = edits.into_iter().map(|edit| Edit::replace(edit.span.shifted(chunk.start), edit.text));
            files.entry(analysis.path(chunk.file)).or_default().extend(shifted);
        }
        files.values_mut().for_each(|edits| edits.sort_by_key(|edit| edit.span));
        files.into_iter().map(|(file, edits)| FileEdits { file: file.to_path_buf(), edits }).collect()
    }

    pub fn into_action(self, analysis: &Analysis, kind: ActionKind, title: impl Into<String>) -> Action {
        Action { title: title.into(), kind, changes: self.into_files(analysis) }
    }
}

pub(super) fn applied(text: &str, edits: &[Edit]) -> String {
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| edit.span);
    let (mut result, mut copied) = (String::new(), 0);
    for edit in edits {
        result += &text[copied..edit.span.start];
        result += &edit.text;
        copied = edit.span.end;
    }
    result + &text[copied..]
}

pub(super) fn line_end(analysis: &Analysis, chunk: &Chunk) -> &'static str {
    lexer::line_end(&analysis.text(chunk.file).line(0).to_string())
}

/// Puts a line before a token of a chunk, which then opens a line too.
pub(super) fn line_before(analysis: &Analysis, chunk: &Chunk, offset: usize, line: &str) -> Edit {
    let (text, newline) = (analysis.text(chunk.file), line_end(analysis, chunk));
    let in_file = chunk.start + offset;
    let before = text.byte_slice(text.line_to_byte(text.byte_to_line(in_file))..in_file).to_string();
    match before.trim().is_empty() {
        true => Edit::insert(offset, format!("{line}{newline}{before}")),
        false => Edit::insert(offset, format!("{newline}{line}{newline}")),
    }
}

/// Where a statement starts, counting the documentation and the `allow` comments that belong to it.
pub(super) fn own_start(chunk: &Chunk) -> usize {
    let is_own = |token: &lexer::Token| {
        token.kind != Kind::Comment
            || comments::documentation(token.text).is_some()
            || comments::allowed_codes(token.text).is_some()
    };
    lexer::tokens(&chunk.text).find(is_own).map_or(0, |token| token.start)
}

/// Removes a statement with what belongs to it. Other comments before it stay.
pub(super) fn removal(analysis: &Analysis, chunk: &Chunk) -> Edit {
    let start = chunk.text[..own_start(chunk)].trim_end_matches([' ', '\t']).len();
    let text = analysis.text(chunk.file);
    let opens_line = text.line_to_byte(text.byte_to_line(chunk.start + start)) == chunk.start + start;
    let tokens: Vec<lexer::Token> = lexer::tokens(&chunk.text).collect();
    let last_code = tokens.iter().rposition(|token| token.kind != Kind::Comment).unwrap_or_default();
    let on_last_line = tokens.iter().skip(last_code + 1).take_while(|token| token.breaks_before == 0);
    let end = on_last_line.last().or(tokens.get(last_code)).map_or(start, lexer::Token::end);
    let rest = chunk.text[end..].trim_start_matches([' ', '\t']);
    let after_break = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r'])).filter(|_| opens_line);
    Edit::replace(Span::new(start, chunk.text.len() - after_break.unwrap_or(rest).len()), "")
}
