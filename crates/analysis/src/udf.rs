//! User functions. A file that defines some is one chunk, which gives each of its names a `Meaning::Function`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use exl_model::Name;
use exl_model::diagnostic::{Code, Diagnostic, Namespace, Span};
use exl_model::settings::Settings;
use exl_model::udf::{UserFunction, is_builtin};
use exl_syntax::lexer;
use toml::de::DeTable;

use crate::database::{ChunkInput, Db, Summary};
use crate::facts::{Facts, Request};
use crate::meaning::Meaning;
use crate::state::{ChunkId, NameId, ProjectId, State};
use crate::{Analysis, FileSpan};

/// Where a `[udf.NAME]` table has its name and its values.
struct Places {
    name: String,
    span: Span,
    values: Vec<(String, Span)>,
}

impl Places {
    /// Finds the tables in broken text too, so that one slip in `exl.toml` does not make every call a mistake.
    fn in_text(text: &str) -> Vec<Places> {
        let (document, _) = DeTable::parse_recoverable(text);
        let tables = document.get_ref().get("udf").and_then(|udf| udf.get_ref().as_table());
        let places = tables.into_iter().flatten().map(|(name, table)| {
            let values = table.get_ref().as_table().into_iter().flatten();
            let values = values.map(|(key, value)| (key.get_ref().to_string(), value.span().into())).collect();
            Places { name: name.get_ref().to_string(), span: name.span().into(), values }
        });
        places.collect()
    }

    fn of(&self, key: &str) -> Span {
        self.values.iter().find(|(known, _)| known == key).map_or(self.span, |(_, span)| *span)
    }
}

/// The names that an `exl.toml` defines.
pub(crate) fn declared(text: &str) -> Vec<(Namespace, Name)> {
    let names = Places::in_text(text).into_iter().filter(|places| !is_builtin(&places.name));
    names.map(|places| (Namespace::Function, lexer::normalized(&places.name))).collect()
}

#[salsa::tracked]
pub(crate) fn summarize_settings(db: &dyn Db, chunk: ChunkInput) -> Summary {
    let (text, path) = (chunk.text(db), chunk.file(db));
    let (settings, root) = (Settings::parse(text).unwrap_or_default(), path.parent().unwrap_or(path));
    let mut summary = Summary::default();
    let mut functions = Vec::new();
    for places in Places::in_text(text) {
        let name = lexer::normalized(&places.name);
        summary.name_spans.push((name.clone(), places.span));
        let Some(declaration) = settings.udf.get(&places.name) else { continue };
        let error = match declaration.function(&name, root, &settings.interpreters) {
            _ if is_builtin(&name) => {
                Diagnostic::new(Code::DuplicateDefinition, places.span, format!("`{name}` is a built-in function"))
                    .with_help("give this one another name")
            }
            Err(mistake) => Diagnostic::new(Code::BadArgument, places.of(mistake.key), mistake.message),
            Ok(function) => {
                functions.push((places, function));
                continue;
            }
        };
        summary.diagnostics.push(error);
    }

    let files = functions.iter().flat_map(|(_, function)| function.files());
    let wanted: Arc<[PathBuf]> = files.map(|(_, file)| file.to_owned()).collect();
    let facts = chunk.facts(db).as_deref();
    let request = Some(Request::Files(wanted.clone())).filter(|_| !wanted.is_empty());
    summary.wants = request.filter(|request| facts.and_then(Facts::request).as_ref() != Some(request));
    for (places, function) in functions {
        let is_missing = |(_, file): &(&str, &Path)| facts.and_then(|facts| facts.file(file)) == Some(&None);
        let missing = function.files().into_iter().filter(is_missing).map(|(key, file)| {
            let message = format!("there is no file {}", file.strip_prefix(root).unwrap_or(file).display());
            Diagnostic::new(Code::MissingSource, places.of(key), message)
                .with_help("the path starts at the folder of exl.toml")
        });
        let missing: Vec<Diagnostic> = missing.collect();
        if missing.is_empty() {
            summary.meanings.push((function.name.clone(), Meaning::Function(Arc::new(function))));
        }
        summary.diagnostics.extend(missing);
    }
    summary.meanings.sort_by(|one, other| one.0.cmp(&other.0));
    summary.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    summary
}

impl State {
    /// The defined functions that are not EXL statements, in alphabetical order.
    pub(crate) fn user_function_names(&self, project: ProjectId) -> impl Iterator<Item = &Name> {
        let following = self.projects[project].defined.range((Namespace::Function, Name::default(), NameId(0))..);
        let functions = following.take_while(|(namespace, ..)| *namespace == Namespace::Function);
        let slots = functions.map(|(.., id)| &self.names[*id]);
        slots.filter(|slot| self.chunks[slot.definitions[0]].role.defines_user_functions()).map(|slot| &slot.name)
    }

    pub(crate) fn user_function_span(&self, chunk: ChunkId, name: &str) -> Option<Span> {
        self.summary(chunk).name_spans.iter().find(|(own, _)| own == name).map(|(_, span)| *span)
    }
}

impl Analysis {
    /// Nothing if it is broken, or the name is not a user function's.
    pub fn user_function(&self, project: ProjectId, name: &str) -> Option<Arc<UserFunction>> {
        match self.meaning(project, Namespace::Function, name) {
            Meaning::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The sound ones, in alphabetical order.
    pub fn user_functions(&self, project: ProjectId) -> Vec<Arc<UserFunction>> {
        let names: Vec<Name> = self.state.borrow().user_function_names(project).cloned().collect();
        names.iter().filter_map(|name| self.user_function(project, name)).collect()
    }

    /// Where a user function is given its name. Nothing for any other name.
    pub fn user_function_span(&self, project: ProjectId, name: &str) -> Option<FileSpan> {
        let chunk = self.chunk(self.definition(project, Namespace::Function, name)?);
        let span = self.state.borrow().user_function_span(chunk.id, name)?;
        Some(FileSpan { file: chunk.file, span: span.shifted(chunk.start) })
    }

    /// The text of a function's script, once it has been read.
    pub fn script_text(&self, project: ProjectId, function: &UserFunction) -> Option<Arc<str>> {
        let facts = self.facts(self.definition(project, Namespace::Function, &function.name)?)?;
        facts.file(&function.script()?.file)?.clone()
    }
}
