//! What the editor asks about chunks and names.

use std::sync::Arc;

use exl_model::Name;
use exl_model::diagnostic::{Namespace, Span};
use exl_syntax::ast::Statement;
use smol_str::StrExt;

use crate::annotations::Annotations;
use crate::database;
use crate::exl::Checked;
use crate::meaning::Meaning;
use crate::state::{ChunkId, FileId, NameId, ProjectId, Role, State};
use crate::{Analysis, glossary};

/// A chunk as it stands until the next edit.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub id: ChunkId,
    pub file: FileId,
    pub role: Role,
    /// Its offset in the file.
    pub start: usize,
    pub text: Arc<str>,
    pub name: Option<(Namespace, Name)>,
}

impl State {
    pub(crate) fn name_id(&self, project: ProjectId, namespace: Namespace, name: &str) -> Option<NameId> {
        self.projects[project].names.get(&(namespace, Name::from(name))).copied()
    }

    pub(crate) fn definition(&self, project: ProjectId, namespace: Namespace, name: &str) -> Option<ChunkId> {
        self.names[self.name_id(project, namespace, name)?].definitions.first().copied()
    }
}

impl Analysis {
    pub fn chunk(&self, id: ChunkId) -> Chunk {
        let state = self.state.borrow();
        let slot = &state.chunks[id];
        let own = slot.defines.first().filter(|_| !slot.role.defines_user_functions());
        Chunk {
            id,
            file: slot.file,
            role: slot.role,
            start: state.files[slot.file].starts[slot.position as usize],
            text: slot.text.clone(),
            name: own.map(|own| (state.names[*own].namespace, state.names[*own].name.clone())),
        }
    }

    /// The chunks that hold any offset of the span, its end included.
    pub fn chunks_in(&self, file: FileId, span: Span) -> Vec<Chunk> {
        let state = self.state.borrow();
        let file = &state.files[file];
        let first = file.starts.partition_point(|start| *start <= span.start).saturating_sub(1);
        let end = file.starts.partition_point(|start| *start <= span.end).max(first);
        file.chunks[first..end].iter().map(|id| self.chunk(*id)).collect()
    }

    pub fn chunks(&self, file: FileId) -> Vec<Chunk> {
        self.chunks_in(file, Span::new(0, usize::MAX))
    }

    pub fn chunk_at(&self, file: FileId, offset: usize) -> Option<Chunk> {
        self.chunks_in(file, Span::empty(offset)).pop()
    }

    /// Checks these chunks now, which is quicker than one by one.
    pub fn settle(&self, chunks: &[ChunkId]) {
        self.state.borrow_mut().settle(chunks);
    }

    pub fn settle_project(&self, project: ProjectId) {
        let chunks = self.state.borrow().chunks_of(project);
        self.settle(&chunks);
    }

    /// The tree of a chunk of an EXL file.
    pub fn statement(&self, chunk: ChunkId) -> Arc<Statement> {
        let state = self.state.borrow();
        database::parse(&state.db, state.input(&state.chunks[chunk])).clone()
    }

    pub(crate) fn settled<T>(&self, chunk: ChunkId, query: impl FnOnce(&State, database::ChunkInput) -> T) -> T {
        self.settle(&[chunk]);
        let state = self.state.borrow();
        query(&state, state.input(&state.chunks[chunk]))
    }

    pub fn checked(&self, chunk: ChunkId) -> Arc<Checked> {
        self.settled(chunk, |state, input| database::check(&state.db, input).clone())
    }

    pub fn annotations(&self, chunk: ChunkId) -> Arc<Annotations> {
        self.settled(chunk, |state, input| database::annotate(&state.db, input).clone())
    }

    /// The statements that a chunk refers to.
    pub fn used(&self, chunk: ChunkId) -> Vec<ChunkId> {
        self.settled(chunk, |state, _| state.used_chunks(chunk))
    }

    pub fn definition(&self, project: ProjectId, namespace: Namespace, name: &str) -> Option<ChunkId> {
        self.state.borrow().definition(project, namespace, name)
    }

    pub fn meaning(&self, project: ProjectId, namespace: Namespace, name: &str) -> Meaning {
        let Some(chunk) = self.definition(project, namespace, name) else { return Meaning::Undefined };
        self.settled(chunk, |state, _| {
            let entry = state.name_id(project, namespace, name).map(|id| state.entry(&state.names[id]));
            entry.map_or(Meaning::Undefined, |entry| entry.meaning(&state.db).clone())
        })
    }

    /// What a definition meant when it was last checked. It checks nothing, so it suits long lists.
    pub fn last_meaning(&self, chunk: ChunkId) -> Meaning {
        let state = self.state.borrow();
        let own = state.chunks[chunk].defines.first();
        own.map_or(Meaning::Undefined, |own| state.entry(&state.names[*own]).meaning(&state.db).clone())
    }

    /// The chunks in whose text a name stands, in order. In some it may be a dimension.
    pub fn mentioners(&self, project: ProjectId, namespace: Namespace, name: &str) -> Vec<ChunkId> {
        let state = self.state.borrow();
        let mut chunks =
            state.name_id(project, namespace, name).map(|id| state.names[id].mentioners.to_vec()).unwrap_or_default();
        chunks.sort_by_key(|chunk| (state.chunks[*chunk].file, state.chunks[*chunk].position));
        chunks
    }

    /// The statements with a `spread`, which may use any mapping without naming it.
    pub fn spreaders(&self, project: ProjectId) -> Vec<ChunkId> {
        self.mentioners(project, Namespace::Function, glossary::ALL_MAPPINGS)
    }

    /// The definitions of a name in any case, which a new definition must not repeat.
    pub fn namesakes(&self, project: ProjectId, namespace: Namespace, name: &str) -> Vec<ChunkId> {
        let folded = name.to_lowercase();
        self.defined(project, namespace, name, usize::MAX, |other| other == folded)
    }

    /// A defined name that this one would be a duplicate of, though it differs in case.
    pub fn twin(&self, project: ProjectId, namespace: Namespace, name: &str) -> Option<Name> {
        let state = self.state.borrow();
        let spellings = state.spellings(project, &name.to_lowercase_smolstr()).into_iter();
        spellings.map(|id| state.names[id].name.clone()).find(|twin| namespace == Namespace::Cube && twin != name)
    }

    /// Up to `limit` definitions in alphabetical order from `from` on, whose names in lower case pass the test.
    /// User functions are not among them.
    pub fn defined(
        &self,
        project: ProjectId,
        namespace: Namespace,
        from: &str,
        limit: usize,
        test: impl Fn(&str) -> bool,
    ) -> Vec<ChunkId> {
        let state = self.state.borrow();
        let following = state.projects[project].defined.range((namespace, from.to_lowercase_smolstr(), NameId(0))..);
        let matching = following.take_while(|(other, ..)| *other == namespace).filter(|(_, folded, _)| test(folded));
        let chunks = matching.map(|(.., id)| state.names[*id].definitions[0]);
        chunks.filter(|chunk| !state.chunks[*chunk].role.defines_user_functions()).take(limit).collect()
    }
}
