//! Writing the first statements from the data. The fixes of mistakes come with their diagnostics.

use exl_analysis::wrangle::fitting_patterns;
use exl_model::diagnostic::{Edit, Span};
use exl_model::names;
use exl_model::wrangle::{Kind, Step, Type, selector};
use exl_syntax::wrangle::ast::StatementKind;

use super::Document;
use crate::types::{Action, ActionKind, FileEdits};

/// A struct with more fields is probably a map, or too wide to spell out, and is copied whole.
const MAX_SPELLED_FIELDS: usize = 40;
const MAX_ATTRIBUTES: usize = 200;
const MAX_LEVELS: usize = 3;

impl Document<'_> {
    /// Offered anywhere in a file that has only its `from`.
    pub fn actions(self) -> Vec<Action> {
        let [statement] = &self.file.statements[..] else { return vec![] };
        let StatementKind::From(from) = &statement.kind else { return vec![] };
        let record = &self.checked.draft.record;
        let action = |title: String, edits: Vec<Edit>| Action {
            title,
            kind: ActionKind::QuickFix,
            changes: vec![FileEdits { file: self.path.to_owned(), edits }],
        };
        let newline = exl_syntax::lexer::line_end(self.text);
        let starter = |record: &Type| {
            let lines = attributes(record).join(newline);
            Edit::replace(
                Span::new(self.text.trim_end().len(), self.text.len()),
                format!("{newline}{newline}{lines}{newline}"),
            )
        };
        let mut actions = Vec::new();
        if !record.is_open() {
            actions.push(action("Write a starter program from the data".into(), vec![starter(record)]));
        }
        if let (Some(last), None) = (from.paths.last(), &from.at) {
            for (path, element) in record_arrays(record).take(5) {
                let edits = vec![Edit::insert(last.span.end, format!(" at {}", selector(&path))), starter(&element)];
                actions.push(action(format!("Write a starter program for the records in {}", selector(&path)), edits));
            }
        }
        actions
    }
}

/// The arrays of structs in a document, each with its path and its element.
pub(super) fn record_arrays(document: &Type) -> impl Iterator<Item = (Vec<Step>, Type)> + use<> {
    let arrays = leaves(document, &[]).into_iter().filter_map(|(path, ty)| Some((path, ty.element()?)));
    arrays.filter(|(_, element)| element.fields().is_some())
}

/// The fields that are not small structs, with the paths to them.
fn leaves(ty: &Type, path: &[Step]) -> Vec<(Vec<Step>, Type)> {
    let is_spelled =
        |count: usize| count > 0 && (path.is_empty() || (count <= MAX_SPELLED_FIELDS && path.len() < MAX_LEVELS));
    match ty.fields().filter(|fields| is_spelled(fields.named.len())) {
        None => vec![(path.to_vec(), ty.clone())],
        Some(fields) => {
            let named = fields.named.iter().filter(|field| !field.name.contains(['\n', '\r']));
            named.flat_map(|field| leaves(&field.ty, &[path, &[Step::Key(field.name.clone())]].concat())).collect()
        }
    }
}

/// One statement for each leaf. It is named by its own key, or by its whole path if that key is not unique or would
/// hide a field of the source.
pub(super) fn attributes(record: &Type) -> Vec<String> {
    let key = |step: &Step| if let Step::Key(key) = step { key.to_string() } else { step.to_string() };
    let mut leaves = leaves(record, &[]);
    leaves.truncate(MAX_ATTRIBUTES);
    let mut taken: Vec<String> =
        record.fields().into_iter().flat_map(|fields| fields.names()).map(str::to_owned).collect();
    let mut lines = Vec::new();
    for (path, ty) in &leaves {
        let mut name = path.last().map_or("value".into(), key);
        if path.len() > 1 {
            if taken.contains(&name) || leaves.iter().filter(|(other, _)| other.last() == path.last()).count() > 1 {
                name = path.iter().map(key).collect::<Vec<_>>().join("_");
            }
            while taken.contains(&name) {
                name.push('_');
            }
            taken.push(name.clone());
        }
        lines.push(format!("{} << {}{}", names::quoted(&name), selector(path), date_cast(ty).unwrap_or_default()));
    }
    lines
}

/// Only where one pattern fits, and the text is more than digits, which may be a code.
fn date_cast(ty: &Type) -> Option<String> {
    let first = ty.examples.iter().map(|text| text.trim()).find(|text| !text.is_empty())?;
    let is_text = ty.kind == Kind::String && first.parse::<u64>().is_err();
    match &fitting_patterns(ty)[..] {
        [pattern] if is_text => Some(format!(" -> toDate({})", names::quoted(pattern.text()))),
        _ => None,
    }
}
