//! Wrangle files as chunks: the queries that run their checker, and what they mean to the rest of the project.

use std::sync::Arc;

use exl_model::Name;
use exl_model::diagnostic::Namespace;
use exl_syntax::lexer;
use exl_syntax::wrangle::ast::File;

use super::{Checked, Context, Upstream};
use crate::database::{ChunkInput, Db, Summary};
use crate::facts::{Facts, Request};
use crate::meaning::Meaning;
use crate::{Analysis, ChunkId};

#[derive(Clone, Debug, PartialEq)]
pub struct WrangleFile {
    pub syntax: Arc<File>,
    pub checked: Checked,
    wants: Option<Request>,
}

impl Analysis {
    pub fn wrangle_file(&self, chunk: ChunkId) -> Arc<WrangleFile> {
        self.settled(chunk, |state, input| check(&state.db, input).clone())
    }
}

pub(crate) fn mentioned(file: &File) -> Vec<(Namespace, Name)> {
    let mut tables = super::upstream(file);
    tables.sort_unstable();
    tables.dedup();
    let functions = super::called(file).into_iter().map(|function| (Namespace::Function, function));
    functions.chain(tables.into_iter().map(|table| (Namespace::Table, table))).collect()
}

#[salsa::tracked(no_eq)]
pub(crate) fn check(db: &dyn Db, chunk: ChunkInput) -> Arc<WrangleFile> {
    let (syntax, path) = (chunk.tree(db).wrangle(), chunk.file(db));
    let source = super::source(&syntax, path.parent().unwrap_or(path));
    let sample = match chunk.facts(db).as_deref() {
        Some(Facts::Sample(sampled, sample)) if Some(&**sampled) == source.as_ref() => Some(sample),
        _ => None,
    };
    let upstream = |name: &str| match chunk.links(db).meaning(db, Namespace::Table, name) {
        Meaning::Undefined => Upstream::Missing { near: None },
        Meaning::Table(output) => Upstream::Found(output.clone()),
        _ => Upstream::Found(Default::default()),
    };
    let name = lexer::normalized(&path.file_stem().unwrap_or_default().to_string_lossy());
    let called = chunk.links(db).0.iter().filter(|(namespace, ..)| *namespace == Namespace::Function);
    let functions = called.map(|(_, name, entry)| (name.clone(), entry.meaning(db).clone())).collect();
    let checked = super::check(&syntax, &Context { name, path, sample, upstream: &upstream, functions });
    let wants = source.filter(|_| sample.is_none()).map(|source| Request::Sample(Arc::new(source)));
    Arc::new(WrangleFile { syntax, checked, wants })
}

#[salsa::tracked]
pub(crate) fn summarize(db: &dyn Db, chunk: ChunkInput) -> Summary {
    let WrangleFile { checked, wants, .. } = &**check(db, chunk);
    Summary {
        meanings: vec![(checked.draft.name.clone(), Meaning::Table(checked.output.clone()))],
        uses: chunk.links(db).0.iter().map(|(namespace, name, _)| (*namespace, name.clone())).collect(),
        diagnostics: checked.diagnostics.clone(),
        wants: wants.clone(),
        ..Summary::default()
    }
}
