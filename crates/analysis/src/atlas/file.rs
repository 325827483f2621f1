//! ATLaS files as chunks: the queries that run their checker, and what they mean to the rest of the project.

use std::cell::LazyCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use exl_model::Name;
use exl_model::atlas::{Callable, Input, TIME_COLUMN, Type};
use exl_model::diagnostic::{Diagnostic, Edit, Namespace, Span};
use exl_model::report::counted;
use exl_model::source::{Source, SourceFix, SourcePart, SourceProblem};
use exl_model::udf::{Body, Form, Returns, UserFunction};
use exl_syntax::atlas::ast::{self, File, ItemKind, Label};
use exl_syntax::atlas::tokens::written;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Checked, SymbolKind, folded, types};
use crate::database::{ChunkInput, Db, Summary};
use crate::facts::{self, Facts, Request};
use crate::meaning::Meaning;
use crate::state::State;
use crate::{Analysis, ChunkId, Language, ProjectId};

#[derive(Clone, Debug, PartialEq)]
pub struct AtlasFile {
    pub syntax: Arc<File>,
    pub checked: Checked,
}

impl AtlasFile {
    /// The tables that read a path, each with what the reader is told of it.
    pub fn sources(&self) -> Vec<(&ast::Table, Source)> {
        let program = &self.checked.program;
        let written = self.syntax.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Table(table) => Some(&**table),
            _ => None,
        });
        let sources = written.zip(&program.tables).filter_map(|(written, table)| {
            let Input::Path(path) = &table.source.as_ref()?.input else { return None };
            Some((written, table.declaration(program.file.parent()?, path)?))
        });
        sources.collect()
    }
}

impl Analysis {
    pub fn atlas_file(&self, chunk: ChunkId) -> Arc<AtlasFile> {
        self.settled(chunk, |state, input| check(&state.db, input).clone())
    }

    /// If an ATLaS file has a routine of this name that other languages cannot call, a message that says why.
    pub fn why_not_callable(&self, project: ProjectId, name: &str) -> Option<String> {
        self.state.borrow().why_not_callable(project, name)
    }
}

/// Why EXL and wrangle files cannot call a routine, if they cannot.
fn obstacle(routine: &ast::Routine) -> Option<String> {
    let unlike_a_number = |columns: &[ast::Column], noun| match columns {
        [only] if only.ty.is_number() => None,
        [only] => Some(types::a(only.ty)),
        _ => Some(counted(columns.len() as u64, noun)),
    };
    if routine.is_function {
        return Some("is a table function".into());
    }
    let takes = unlike_a_number(&routine.parameters, "argument").map(|found| format!("takes {found}"));
    takes.or_else(|| unlike_a_number(&routine.returns, "column").map(|found| format!("returns {found}")))
}

impl State {
    pub(crate) fn why_not_callable(&self, project: ProjectId, name: &str) -> Option<String> {
        let files = self.projects[project].files.values().map(|file| &self.files[*file]);
        let chunks = files.filter(|file| file.language == Language::Atlas).flat_map(|file| &file.chunks);
        chunks.map(|chunk| self.input(&self.chunks[*chunk])).find_map(|input| {
            let obstacle = check(&self.db, input).syntax.items.iter().find_map(|item| match &item.kind {
                ItemKind::Routine(routine) if routine.name.is(name) => obstacle(routine),
                _ => None,
            })?;
            let file = input.file(&self.db).file_name()?.display();
            Some(format!(
                "`{name}` in {file} {obstacle}, and only an aggregate from one number to one number can be called here"
            ))
        })
    }
}

/// The aggregates from one number to one number. Other languages know each as it is written, and in lower case.
fn callable(file: &File) -> Vec<(Name, &Label)> {
    let labels = file.items.iter().filter_map(|item| match &item.kind {
        ItemKind::Routine(own) if obstacle(own).is_none() => Some(&own.name),
        ItemKind::Broken(name) => name.as_ref(),
        _ => None,
    });
    let mut names: Vec<_> =
        labels.flat_map(|label| [(label.text.clone(), label), (folded(&label.text), label)]).collect();
    names.retain(|(name, _)| !exl_model::udf::is_builtin(name));
    names.sort_by(|one, other| one.0.cmp(&other.0));
    names.dedup_by(|one, other| one.0 == other.0);
    names
}

pub(crate) fn declared(file: &File) -> Vec<(Namespace, Name)> {
    callable(file).into_iter().map(|(name, _)| (Namespace::Function, name)).collect()
}

#[salsa::tracked(no_eq)]
fn check(db: &dyn Db, chunk: ChunkInput) -> Arc<AtlasFile> {
    let syntax = chunk.tree(db).atlas();
    Arc::new(AtlasFile { checked: super::check(&syntax, chunk.text(db), chunk.file(db)), syntax })
}

#[salsa::tracked]
pub(crate) fn summarize(db: &dyn Db, chunk: ChunkInput) -> Summary {
    let file = check(db, chunk);
    let mut summary = Summary { diagnostics: file.checked.diagnostics.clone(), ..Summary::default() };
    let aggregates = numeric_aggregates(&file.checked);
    for (name, label) in callable(&file.syntax) {
        let found = aggregates.get(&folded(&name));
        let (span, function) = found.map(|(span, body)| (*span, user_function(&name, body))).unzip();
        summary.name_spans.push((name.clone(), span.unwrap_or(label.span)));
        summary.meanings.extend(function.map(|function| (name, Meaning::Function(Arc::new(function)))));
    }
    let (tables, sources): (Vec<_>, Vec<_>) = file.sources().into_iter().unzip();
    match chunk.facts(db).as_deref() {
        Some(Facts::Headings(asked, found)) if **asked == sources[..] => {
            let problems = tables
                .iter()
                .zip(found)
                .flat_map(|(table, found)| found.problems.iter().map(|problem| in_data(table, problem)));
            summary.diagnostics.extend(problems);
            summary.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        }
        _ => summary.wants = (!sources.is_empty()).then(|| Request::Headings(sources.into())),
    }
    summary
}

/// By its name in lower case, the version of each that is called without a window, and where it is named.
fn numeric_aggregates(checked: &Checked) -> FxHashMap<Name, (Span, Callable)> {
    let (program, digest) = (&checked.program, LazyCell::new(|| FxBuildHasher.hash_one(&checked.program)));
    let mut found = FxHashMap::default();
    for symbol in checked.symbols.all.iter().filter(|_| checked.is_sound) {
        let SymbolKind::Routine(routine) = symbol.kind else { continue };
        let (own, name) = (&program.routines[routine], folded(&symbol.name));
        if own.is_numeric_aggregate() && (own.revise.is_none() || !found.contains_key(&name)) {
            let (header, documentation) = (symbol.detail.clone(), symbol.documentation.clone());
            let body = Callable { digest: *digest, program: program.clone(), routine, header, documentation };
            found.insert(name, (symbol.span, body));
        }
    }
    found
}

fn user_function(name: &Name, body: &Callable) -> UserFunction {
    let is_whole = body.program.routines[body.routine].returns[0].ty == Type::Int;
    let returns = if is_whole { Returns::Int } else { Returns::Double };
    UserFunction { name: name.clone(), form: Form::Aggregate, returns, body: Body::Atlas(body.clone()) }
}

fn in_data(table: &ast::Table, problem: &SourceProblem) -> Diagnostic {
    let source = table.source.as_ref();
    let is_time =
        |column: &&ast::Column| table.is_stream && column.name.is(TIME_COLUMN) && column.ty == Type::Timestamp;
    let own = match &problem.part {
        SourcePart::Key(index) => {
            table.columns.iter().filter(|column| !is_time(column)).nth(*index).map(|column| column.name.span)
        }
        SourcePart::Option(name) => source
            .and_then(|source| source.options.iter().find(|option| option.name == *name))
            .map(|option| option.value_span),
        _ => None,
    };
    let span = own.or(source.map(|source| source.input.span)).unwrap_or(table.name.span);
    let diagnostic = facts::diagnostic(problem, span);
    problem.fixes.iter().fold(diagnostic, |diagnostic, fix| {
        let text = match (fix, &problem.part) {
            (SourceFix::Replace(column), SourcePart::Key(_)) => written(column).into_owned(),
            (SourceFix::Replace(text), _) => format!("'{}'", text.replace('\'', "''")),
            _ => return diagnostic,
        };
        diagnostic.with_fix(format!("Use {text}"), vec![Edit::replace(span, text)])
    })
}
