//! The checker of one EXL statement: names, dimensions and arguments, from a typed tree to checked expressions.

mod aggregates;
mod arguments;
mod checker;
mod clauses;
mod comparisons;
mod conditions;
mod declaration;
mod defs;
mod dimensions;
mod keys;
mod literals;
mod mismatch;
mod samples;
mod series;
mod spread;
mod statements;
mod summary;
mod tuple_level;
mod udf;
mod values;

use std::path::Path;
use std::sync::Arc;

use exl_model::Name;
use exl_model::diagnostic::{Diagnostic, Namespace, Span};
use exl_model::expr::Expr;
use exl_model::program::{Check, Equality};
use exl_model::source::Source;
use exl_syntax::ast::Statement;

pub(crate) use literals::parameter_value;
pub(crate) use summary::summarize;

use crate::annotations::Annotations;
use crate::database::{self, ChunkInput, Db, Links};
use crate::facts::{Facts, Request};
use crate::meaning::Meaning;

/// A statement with all that the checker may look at.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'db> {
    pub text: &'db str,
    pub statement: &'db Arc<Statement>,
    pub links: &'db Links,
    pub file: &'db Path,
    pub facts: Option<&'db Facts>,
}

impl<'db> Subject<'db> {
    pub fn of(db: &'db dyn Db, chunk: ChunkInput) -> Subject<'db> {
        Subject {
            text: chunk.text(db),
            statement: database::parse(db, chunk),
            links: chunk.links(db),
            file: chunk.file(db),
            facts: chunk.facts(db).as_deref(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    /// The name that the statement defines, and what it means to others.
    pub defines: Option<(Name, Meaning)>,
    /// Nothing if the statement, or anything that it needs, is broken.
    pub product: Option<Product>,
    /// For each node of a derived cube's expression, the text that it came from.
    pub spans: Vec<Span>,
    pub uses: Vec<(Namespace, Name)>,
    pub diagnostics: Vec<Diagnostic>,
    pub wants: Option<Request>,
}

/// What a statement adds to the checked program.
#[derive(Clone, Debug, PartialEq)]
pub enum Product {
    Derived(Arc<Expr>),
    Source(Arc<Source>),
    Mapping(Arc<Source>),
    Assertion {
        is_fatal: bool,
        check: Arc<Check>,
    },
    Test(Arc<Equality>),
    /// A `def`, a parameter or an `output`, which the back end does not see.
    Nothing,
}

pub(crate) fn check<'db>(db: &'db dyn Db, subject: Subject<'db>, notes: Option<&'db mut Annotations>) -> Checked {
    checker::Checker::new(db, subject, notes).statement()
}

pub(crate) fn annotate(db: &dyn Db, subject: Subject) -> Annotations {
    let mut notes = Annotations::default();
    check(db, subject, Some(&mut notes));
    notes.symbols.sort_by_key(|(span, _)| *span);
    notes.symbols.dedup_by_key(|(span, _)| *span);
    notes
}
