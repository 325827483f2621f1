//! The `from` statement.

use std::path::Path;

use exl_model::diagnostic::{Code, Diagnostic, Edit, Namespace, Place, Span};
use exl_model::source::{SourceFix, SourcePart, SourceProblem};
use exl_model::wrangle::{FileSource, Kind, Step, TableSource, Type, selector};
use exl_model::{Name, names};
use exl_syntax::options;
use exl_syntax::wrangle::ast::{File, From, Label};

use super::{Checker, Context, Upstream};
use crate::facts;

/// The options that only a cube's declaration can use.
const CUBE_OPTIONS: [&str; 3] = ["empty_key", "other_periods", "scale"];

/// The files to take a sample of. `folder` holds the wrangle file.
pub fn source(file: &File, folder: &Path) -> Option<FileSource> {
    let from = file.from().filter(|from| from.tables.is_empty())?;
    Some(FileSource {
        folder: folder.to_owned(),
        paths: from.paths.iter().map(|path| path.text.to_string()).collect(),
        at: from.at.as_ref().map(|(at, _)| at.path()).unwrap_or_default(),
        options: options::check(&from.options).0,
    })
}

/// The other wrangle tables that the file reads.
pub fn upstream(file: &File) -> Vec<Name> {
    file.tables().iter().map(|table| table.text.clone()).collect()
}

impl Checker<'_> {
    pub(super) fn source(&mut self, context: &Context<'_>) {
        let from = self.file.from();
        if let Some(from) = from {
            self.clauses(from);
            if !from.tables.is_empty() {
                return self.tables(from, context);
            }
        }
        if let Some(source) = source(self.file, context.path.parent().unwrap_or(Path::new(""))) {
            let format = context.sample.map(|sample| sample.format).unwrap_or_default();
            self.checked.draft.source = TableSource::Files(Box::new(source), format);
        }
        let Some(sample) = context.sample.filter(|_| self.checked.diagnostics.is_empty()) else { return };
        self.checked.draft.record = sample.record.clone();
        self.checked.draft.inputs = sample.files.clone();
        if let (Some(problem), Some(from)) = (&sample.problem, from) {
            self.report(located(problem, from));
        }
    }

    fn clauses(&mut self, from: &From) {
        self.checked.diagnostics.extend(options::check(&from.options).1);
        let mut refuse = |span: Span, message: &str| self.report(Diagnostic::new(Code::BadArgument, span, message));
        for option in from.options.iter().filter(|option| CUBE_OPTIONS.contains(&option.name.as_str())) {
            refuse(option.name_span, &format!("`{}` is an option of cubes, and not of wrangle files", option.name));
        }
        let mut steps = from.at.iter().flat_map(|(at, _)| &at.steps);
        if let Some((_, span)) = steps.find(|(step, _)| matches!(step, Step::Index(..0))) {
            refuse(*span, "`at` cannot count from the end, since the file is read as a stream");
        }
        if from.tables.is_empty() {
            return;
        }
        if let Some(path) = from.paths.first() {
            refuse(path.span, "a source is either files or wrangle tables; give this file a wrangle file of its own");
        } else if let Some(span) = from.at.as_ref().map(|at| at.1).or(from.options.first().map(|first| first.name_span))
        {
            refuse(span, "`at` and `with` are for files, and this source is a wrangle table");
        }
    }

    fn tables(&mut self, from: &From, context: &Context<'_>) {
        self.checked.draft.source = TableSource::Tables(upstream(self.file));
        let mut found: Vec<(&Label, Type)> = Vec::new();
        for (index, table @ Label { text: name, span }) in from.tables.iter().enumerate() {
            let error = match (context.upstream)(name) {
                _ if from.tables[..index].iter().any(|earlier| earlier.text == *name) => {
                    Diagnostic::new(Code::BadArgument, *span, format!("`{name}` is named twice"))
                }
                Upstream::Missing { near } => {
                    Diagnostic::new(Code::UnknownName, *span, format!("there is no file `{name}.wrangle`"))
                        .with_near(near.as_deref().map(names::written))
                }
                Upstream::Cycle(way) => {
                    Diagnostic::new(Code::Cycle, *span, format!("this table reads itself: {}", way.join(" → ")))
                }
                Upstream::Found(output) => match found.iter().find_map(|earlier| disagreement(earlier, table, &output))
                {
                    Some(error) => error,
                    None => {
                        found.push((table, output));
                        continue;
                    }
                },
            };
            self.report(error);
        }
        if found.len() == from.tables.len() {
            let outputs = found.into_iter().map(|(_, output)| output);
            self.checked.draft.record = outputs.reduce(|all, output| all.merge(&output)).unwrap_or_default();
        }
    }
}

fn disagreement((first, expected): &(&Label, Type), table: &Label, output: &Type) -> Option<Diagnostic> {
    let difference = difference((&first.text, expected), (&table.text, output), &mut Vec::new())?;
    let message = format!("`{}` and `{}` differ in schema: {difference}", first.text, table.text);
    let place = |label: &Label| Place::Definition(Namespace::Table, label.text.clone());
    let error = Diagnostic::new(Code::TypeMismatch, table.span, message).with_help("tables read as one must agree");
    Some(error.with_related(place(first), "one table").with_related(place(table), "the other table"))
}

/// The first difference between two tables' types at a path, in words. Fields may come in any order.
pub(super) fn difference(left: (&str, &Type), right: (&str, &Type), path: &mut Vec<Step>) -> Option<String> {
    let mut inside = |step: Step, left_type: &Type, right_type: &Type| {
        path.push(step);
        let found = difference((left.0, left_type), (right.0, right_type), path);
        path.pop();
        found
    };
    match (&left.1.kind, &right.1.kind) {
        (Kind::Array(ours), Kind::Array(theirs)) => inside(Step::Index(0), ours, theirs),
        (Kind::Struct(ours), Kind::Struct(theirs)) => {
            let mut shared = ours.named.iter().filter_map(|field| Some((field, theirs.get(&field.name)?)));
            let unlike = shared.find_map(|(field, other)| inside(Step::Key(field.name.clone()), &field.ty, other));
            let alone =
                [(left.0, ours, theirs), (right.0, theirs, ours)].into_iter().find_map(|(table, has, lacks)| {
                    let name = has.names().find(|name| !lacks.is_partial && lacks.get(name).is_none())?;
                    Some(format!("only `{table}` has {}", selector(path.iter().chain([&Step::Key(name.into())]))))
                });
            alone.or(unlike)
        }
        _ if left.1.agrees_with(right.1) => None,
        _ => Some(format!(
            "{} is {} in `{}` and {} in `{}`",
            selector(&*path),
            left.1.noun(),
            left.0,
            right.1.noun(),
            right.0
        )),
    }
}

fn located(problem: &SourceProblem, from: &From) -> Diagnostic {
    let path = |index: usize| from.paths.get(index).unwrap_or(&from.paths[0]).span;
    let at = from.at.as_ref().map(|(_, span)| *span);
    let (span, is_path) = match (&problem.part, at) {
        (SourcePart::Option("at"), Some(at)) => (at, false),
        (SourcePart::Option(name), _) => {
            (from.options.iter().find(|option| option.name == *name).map_or(path(0), |option| option.value_span), true)
        }
        (SourcePart::Input(index), _) => (path(*index), true),
        _ => (path(0), true),
    };
    let diagnostic = facts::diagnostic(problem, span);
    problem.fixes.iter().fold(diagnostic, |diagnostic, fix| match fix {
        SourceFix::Replace(text) => {
            let text = if is_path { names::quoted(text) } else { text.clone() };
            diagnostic.with_fix(format!("Change to `{text}`"), vec![Edit::replace(span, text)])
        }
        SourceFix::AddOption(option) => {
            let edit = match from.options.last() {
                Some(last) => Edit::insert(last.value_span.end, format!(", {option}")),
                None => Edit::insert(at.unwrap_or(path(from.paths.len() - 1)).end, format!(" with ({option})")),
            };
            diagnostic.with_fix(format!("Add `{option}`"), vec![edit])
        }
        SourceFix::Declare(_) => diagnostic,
    })
}
