//! Checks other texts for some statements without changing the project, for completion and for refactorings.

use std::collections::BTreeMap;
use std::sync::Arc;

use exl_syntax::ast::{Statement, StatementKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Analysis;
use crate::annotations::Annotations;
use crate::database::Db;
use crate::exl::{self, Checked, Subject};
use crate::glossary::Glossary;
use crate::graph::rings;
use crate::state::{ChunkId, NameId, State};

impl Analysis {
    /// Annotates another text for a chunk, such as a repair of it. Nothing if it does not parse.
    pub fn annotate_text(&self, chunk: ChunkId, text: &str) -> Option<(Arc<Statement>, Annotations)> {
        self.in_place_of(chunk, text, |db, subject| (subject.statement.clone(), exl::annotate(db, subject)))
    }

    pub fn check_text(&self, chunk: ChunkId, text: &str) -> Option<Checked> {
        self.in_place_of(chunk, text, |db, subject| exl::check(db, subject, None))
    }

    fn in_place_of<T>(&self, chunk: ChunkId, text: &str, query: impl FnOnce(&dyn Db, Subject) -> T) -> Option<T> {
        let statement = Arc::new(exl_syntax::parse(text));
        if matches!(statement.kind, StatementKind::Broken(_)) {
            return None;
        }
        let mut state = self.state.borrow_mut();
        let known = &state.projects[state.project_of(chunk)].names;
        let (scanned, keys) = Glossary::of_statement(text);
        let names: Vec<NameId> =
            scanned.mentions.iter().filter_map(|number| known.get(&keys[*number as usize])).copied().collect();
        let definers: Vec<ChunkId> = names.iter().flat_map(|name| state.definers(*name)).copied().collect();
        state.settle(&definers);
        let (links, file) = (state.links(&names), &state.files[state.chunks[chunk].file].path);
        Some(query(&state.db, Subject { text, statement: &statement, links: &links, file, facts: None }))
    }

    /// A project of these chunks with their new texts, all that they can affect, and all that those need. It knows the
    /// data that this one knows. Each pair is a chunk and its copy.
    pub fn rehearse(&self, texts: Vec<(ChunkId, String)>) -> (Analysis, Vec<(ChunkId, ChunkId)>) {
        let texts: FxHashMap<ChunkId, String> = texts.into_iter().collect();
        let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let members = self.state.borrow().affected_and_needed(texts.keys().copied().collect());
        self.settle(&members);
        for chunk in members.into_iter().map(|chunk| self.chunk(chunk)) {
            files.entry(chunk.file).or_default().push(chunk);
        }

        let (mut copy, mut pairs) = (Analysis::default(), Vec::new());
        let Some(first) = files.keys().next() else { return (copy, pairs) };
        let project = copy.add_project(&self.root(self.project(*first)));
        for (file, mut chunks) in files {
            chunks.sort_by_key(|chunk| chunk.start);
            let pieces: Vec<&str> =
                chunks.iter().map(|chunk| texts.get(&chunk.id).map_or(&*chunk.text, |text| text)).collect();
            let copied = copy.set_file(project, &self.path(file), self.language(file), "");
            // The pieces are given as they are, since a broken one might swallow a new neighbour.
            let state = copy.state.get_mut();
            state.files[copied].text = pieces.concat().into();
            state.replace_chunks(copied, 0..state.files[copied].chunks.len(), &pieces);
            pairs.extend(chunks.iter().map(|chunk| chunk.id).zip(state.files[copied].chunks.iter().copied()));
        }
        for (original, copied) in &pairs {
            self.facts(*original).into_iter().for_each(|facts| copy.provide(*copied, (*facts).clone()));
        }
        copy.settle_project(project);
        (copy, pairs)
    }
}

impl State {
    fn affected_and_needed(&self, mut pending: Vec<ChunkId>) -> Vec<ChunkId> {
        let mut affected = FxHashSet::default();
        while let Some(chunk) = pending.pop() {
            if affected.insert(chunk) {
                pending.extend(self.chunks[chunk].defines.iter().flat_map(|name| &self.names[*name].mentioners));
            }
        }
        let affected: Vec<ChunkId> = affected.into_iter().collect();
        rings(&affected, |chunk| self.mentioned_chunks(chunk).collect()).into_iter().flatten().collect()
    }
}
