//! The salsa database: its inputs, and the queries on one chunk.
//!
//! No query calls a query on another chunk. A statement sees the others only through the `Entry` of each name that it
//! mentions, which `settle` fills in dependency order. So salsa never recurses along a chain of statements, and never
//! meets a cycle.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use exl_model::Name;
use exl_model::diagnostic::{Diagnostic, Namespace, Span};
use exl_model::expr::Aggregate;
use exl_syntax::ast::Statement;
use exl_syntax::{atlas, wrangle};

use crate::annotations::Annotations;
use crate::exl::{self, Checked};
use crate::facts::{Facts, Request};
use crate::meaning::Meaning;

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    /// The tree of the chunk that `Database::keep_tree` has been given.
    fn take_tree(&self) -> Option<Arc<Statement>>;
}

#[salsa::db]
pub(crate) struct Database {
    storage: salsa::Storage<Database>,
    tree: Cell<Option<Arc<Statement>>>,
}

#[salsa::db]
impl Db for Database {
    fn take_tree(&self) -> Option<Arc<Statement>> {
        self.tree.take()
    }
}

#[salsa::db]
impl salsa::Database for Database {}

pub(crate) type EventHandler = Box<dyn Fn(salsa::Event) + Send + Sync>;

impl Database {
    pub fn new(on_event: Option<EventHandler>) -> Database {
        Database { storage: salsa::Storage::new(on_event), tree: Cell::new(None) }
    }

    /// Spares `parse` its work. No other thread can run that query while inputs are being set, but one can parse.
    pub fn keep_tree(&self, chunk: ChunkInput, tree: Arc<Statement>) {
        self.tree.set(Some(tree));
        parse(self, chunk);
        self.tree.set(None);
    }
}

/// One EXL statement with its comments, or a whole file of another language.
#[salsa::input(debug)]
pub(crate) struct ChunkInput {
    pub text: Arc<str>,
    pub tree: Tree,
    pub links: Links,
    pub file: Arc<Path>,
    pub facts: Option<Arc<Facts>>,
}

/// The tree of a whole file. It is parsed outside salsa, since the index needs it first and the next parse reuses it.
#[derive(Clone, Debug, Default)]
pub(crate) enum Tree {
    #[default]
    None,
    Wrangle(Arc<wrangle::ast::File>),
    Atlas(Arc<atlas::ast::File>),
}

impl Tree {
    pub fn wrangle(&self) -> Arc<wrangle::ast::File> {
        if let Tree::Wrangle(file) = self { file.clone() } else { Arc::default() }
    }

    pub fn atlas(&self) -> Arc<atlas::ast::File> {
        if let Tree::Atlas(file) = self { file.clone() } else { Arc::default() }
    }
}

/// One name of one project.
#[salsa::input(debug)]
pub(crate) struct Entry {
    pub meaning: Meaning,
    /// The outermost aggregate of a cube that its only user may compose into itself.
    pub aggregate: Option<Aggregate>,
}

/// The entries of the names that a chunk mentions, sorted.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Links(pub Arc<[(Namespace, Name, Entry)]>);

impl Links {
    pub fn entry(&self, namespace: Namespace, name: &str) -> Option<Entry> {
        let found = self.0.binary_search_by(|link| (link.0, link.1.as_str()).cmp(&(namespace, name)));
        found.ok().map(|index| self.0[index].2)
    }

    pub fn meaning<'db>(&self, db: &'db dyn Db, namespace: Namespace, name: &str) -> &'db Meaning {
        self.entry(namespace, name).map_or(&Meaning::Undefined, |entry| entry.meaning(db))
    }
}

/// The little that is kept of every chunk, while its tree and its checked form may be evicted.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Summary {
    /// What each name that it defines means, in order of name. A missing one is unknown.
    pub meanings: Vec<(Name, Meaning)>,
    /// Where each user function that it defines is named.
    pub name_spans: Vec<(Name, Span)>,
    pub aggregate: Option<Aggregate>,
    /// A hash of each aggregate in it, the outermost last, to find equal tgds in other statements.
    pub fingerprints: Vec<u64>,
    /// The names that it really refers to, with those inside the `def`s that it calls.
    pub uses: Vec<(Namespace, Name)>,
    pub diagnostics: Vec<Diagnostic>,
    /// The outside facts that it needs and does not have.
    pub wants: Option<Request>,
}

impl Summary {
    pub fn meaning(&self, name: &Name) -> Option<&Meaning> {
        let (found, meaning) = self.meanings.get(self.meanings.partition_point(|(defined, _)| defined < name))?;
        (found == name).then_some(meaning)
    }
}

#[salsa::tracked(lru = 16384)]
pub(crate) fn parse(db: &dyn Db, chunk: ChunkInput) -> Arc<Statement> {
    let text = chunk.text(db);
    db.take_tree().unwrap_or_else(|| Arc::new(exl_syntax::parse(text)))
}

// Comparing these results with their earlier ones would cost more than the little that it could spare.
#[salsa::tracked(lru = 16384, no_eq)]
pub(crate) fn check(db: &dyn Db, chunk: ChunkInput) -> Arc<Checked> {
    Arc::new(exl::check(db, exl::Subject::of(db, chunk), None))
}

#[salsa::tracked(lru = 16384, no_eq)]
pub(crate) fn annotate(db: &dyn Db, chunk: ChunkInput) -> Arc<Annotations> {
    Arc::new(exl::annotate(db, exl::Subject::of(db, chunk)))
}

#[salsa::tracked(no_eq)]
pub(crate) fn summarize_statement(db: &dyn Db, chunk: ChunkInput) -> Summary {
    exl::summarize(db, chunk.links(db), check(db, chunk))
}
