//! Names and types in a wrangle file, as a pure function of its tree and a sample of its data.

mod calls;
mod cube_source;
mod expressions;
pub(crate) mod file;
mod mismatch;
mod selectors;
mod source;
mod statements;
mod udf;

use std::path::Path;

use exl_model::Name;
use exl_model::diagnostic::{Diagnostic, Severity, Span};
use exl_model::wrangle::{Literal, Node, NodeId, Op, Root, Sample, Table, TableSource, Type};
use exl_syntax::wrangle::ast::{ExprId, File};
use rustc_hash::FxHashMap;

pub(crate) use cube_source::cube_source;
pub use file::WrangleFile;
pub use mismatch::fitting_patterns;
pub use source::{source, upstream};
pub use udf::called;

use crate::meaning::Meaning;

pub struct Context<'a> {
    /// The table's name: the file's, without its extension.
    pub name: Name,
    pub path: &'a Path,
    /// A sample of what `source` asks for. `None` while it is being read.
    pub sample: Option<&'a Sample>,
    pub upstream: &'a dyn Fn(&str) -> Upstream,
    /// What the names that are `called` mean in the project.
    pub functions: Vec<(Name, Meaning)>,
}

/// Another wrangle file, as the one that reads it sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Upstream {
    /// Its `output`.
    Found(Type),
    Missing {
        near: Option<Name>,
    },
    /// The tables on a way that leads back to the reader.
    Cycle(Vec<Name>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if there is an error.
    pub table: Option<Table>,
    /// The table with a null of unknown type for each mistake, for what the editor shows beside the rest.
    pub draft: Table,
    /// The type of a target record.
    pub output: Type,
    /// Whether it selects a field that a partial sample lacks. Only the whole source tells if that is a mistake.
    pub selects_unseen_fields: bool,
    /// That, or the target copies structs that may have more fields, which a reader of the table could ask for.
    pub has_unseen_fields: bool,
    /// Where each of the table's attributes is named.
    pub definitions: Vec<Span>,
    pub selections: Vec<Selection>,
    /// The number of records that the types come from, if the source has more.
    pub partial_sample: Option<u64>,
    functions: Vec<(Name, Meaning)>,
}

/// What one selector refers to.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub expr: ExprId,
    pub root: Root,
    /// The type that it starts from, then the type after each step.
    pub types: Vec<Type>,
}

pub fn check(file: &File, context: &Context<'_>) -> Checked {
    let mut checker = Checker::new(file, context.name.clone(), context.path);
    checker.checked.functions = context.functions.clone();
    checker.source(context);
    checker.checked.partial_sample = context.sample.filter(|sample| !sample.is_complete).map(|sample| sample.records);
    checker.finish()
}

/// Checks another text against the records that an earlier check found.
pub fn check_like(file: &File, earlier: &Checked) -> Checked {
    let mut checker = Checker::new(file, earlier.draft.name.clone(), &earlier.draft.file);
    checker.checked.draft.record = earlier.draft.record.clone();
    checker.checked.functions = earlier.functions.clone();
    checker.finish()
}

struct Checker<'a> {
    file: &'a File,
    checked: Checked,
    /// The type that paths start at, inside a traversal.
    element: Option<Type>,
    /// The mistake is reported where the function is defined.
    calls_broken_function: bool,
    /// The position of each attribute so far.
    attributes: FxHashMap<Name, usize>,
}

impl<'a> Checker<'a> {
    fn new(file: &'a File, name: Name, path: &Path) -> Checker<'a> {
        let draft = Table {
            name,
            file: path.to_owned(),
            source: TableSource::Unnamed,
            inputs: vec![],
            stages: vec![],
            attributes: vec![],
            explode: None,
            nodes: vec![],
            columns: vec![],
            record: Type::default(),
        };
        let checked = Checked {
            diagnostics: vec![],
            table: None,
            draft,
            output: Type::default(),
            selects_unseen_fields: false,
            has_unseen_fields: false,
            definitions: vec![],
            selections: vec![],
            partial_sample: None,
            functions: vec![],
        };
        Checker { file, checked, element: None, calls_broken_function: false, attributes: FxHashMap::default() }
    }

    fn finish(mut self) -> Checked {
        self.statements();
        let mut checked = self.checked;
        checked.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        checked.has_unseen_fields = checked.selects_unseen_fields || checked.output.has_partial_struct();
        let is_sound = checked.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
        checked.table = (is_sound && !self.calls_broken_function).then(|| checked.draft.clone());
        checked
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.checked.diagnostics.push(diagnostic);
    }

    fn node(&mut self, op: Op, ty: Type) -> NodeId {
        let nodes = &mut self.checked.draft.nodes;
        nodes.push(Node { op, ty });
        NodeId(nodes.len() as u32 - 1)
    }

    /// Stands for an expression with a mistake in it.
    fn unknown(&mut self) -> NodeId {
        self.node(Op::Literal(Literal::Null), Type::default())
    }

    fn ty(&self, node: NodeId) -> &Type {
        &self.checked.draft[node].ty
    }
}

#[cfg(test)]
mod tests;
