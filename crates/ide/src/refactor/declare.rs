//! Declares a data file as a cube. Its structure is inferred, and another action writes that out.

use exl_analysis::{Analysis, Chunk, FileId};
use exl_model::diagnostic::{Code, Edit, Namespace, Span};
use exl_model::names;
use exl_syntax::lexer::{self, Kind, Token};

use super::changes::{Changes, line_before, own_start};
use super::fixes::free_name;
use super::subject::Subject;
use crate::types::{Action, ActionKind};

const MOST_OFFERS: usize = 5;

/// A line that holds only a path, as when one is pasted.
pub(super) fn bare_path(analysis: &Analysis, chunk: &Chunk) -> Option<Action> {
    let tokens: Vec<Token> = lexer::code_tokens(&chunk.text).take(2).collect();
    let [path @ Token { kind: Kind::String, .. }] = tokens[..] else { return None };
    let base = Some(cube_name(&lexer::text_of(path.text))).filter(|name| name.starts_with(names::is_name_start));
    let name = free_name(analysis, chunk, &base.unwrap_or("DATA".to_owned()));
    let edit = Edit::insert(path.start, format!("cube {name} from "));
    Some(Changes::of(chunk, [edit]).into_action(analysis, ActionKind::QuickFix, format!("Declare the cube `{name}`")))
}

/// For an unknown cube in the span, a declaration for each data file that is named like it. `data_files` lists them
/// as the program would name them, and is only called for such a cube.
pub fn declarations(
    analysis: &Analysis,
    file: FileId,
    span: Span,
    data_files: impl FnOnce() -> Vec<String>,
) -> Vec<Action> {
    let unknown = analysis.diagnostics_in(file, span).into_iter().find(|found| found.code == Code::UnknownName);
    let subject = unknown.and_then(|unknown| Subject::at(analysis, file, unknown.span.start));
    let Some((chunk, _, Subject::Named(Namespace::Cube, name))) = subject else { return Vec::new() };
    let wanted = name.to_uppercase();
    let mut paths = data_files();
    paths.retain(|path| cube_name(path).contains(&wanted));
    paths.sort_by_key(|path| (cube_name(path).len(), path.clone()));
    let declare = |path: &String| {
        let path = names::quoted(path);
        let edit =
            line_before(analysis, &chunk, own_start(&chunk), &format!("cube {} from {path}", names::written(&name)));
        Changes::of(&chunk, [edit]).into_action(analysis, ActionKind::QuickFix, format!("Declare `{name}` from {path}"))
    };
    paths.iter().take(MOST_OFFERS).map(declare).collect()
}

/// `data/sales 2024.csv.gz` gives `SALES_2024`.
fn cube_name(path: &str) -> String {
    let file_name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = file_name.split('.').next().unwrap_or_default().to_uppercase();
    let words = stem.split(|character| !names::is_name_part(character)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}
