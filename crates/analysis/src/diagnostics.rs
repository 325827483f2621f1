//! A file's diagnostics: those of its chunks, and those that take the whole project to see.

mod calls;
mod cycles;
mod pins;
mod unknown;

use exl_model::diagnostic::{Code, Diagnostic, Namespace, Place, Severity, Span};
use exl_model::{Name, names};
use exl_syntax::scan::{self, Head};
use rustc_hash::FxHashMap;
use smol_str::StrExt;

pub use self::pins::toml_key;
use crate::state::{ChunkId, FileId, NameId, ProjectId, Role, State};
use crate::{Analysis, database};

/// With more statements that name something undefined, they are not searched for the cause of each `unused`.
const SLIPS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileSpan {
    pub file: FileId,
    pub span: Span,
}

impl Analysis {
    /// In the order of the text. After `limit` of them, the rest of the file is left out.
    pub fn diagnostics(&self, file: FileId, limit: usize) -> Vec<Diagnostic> {
        let mut state = self.state.borrow_mut();
        let chunks = state.files[file].chunks.clone();
        state.settle(&chunks);
        let mut collector = Collector::new(&state, file);
        let mut diagnostics = state.files[file].faults.clone();
        // What follows from a fault in the whole file is not worth telling.
        let limit = if diagnostics.is_empty() { limit } else { 0 };
        for (chunk, start) in chunks.iter().zip(&state.files[file].starts) {
            if diagnostics.len() >= limit {
                break;
            }
            diagnostics.extend(collector.of(*chunk).into_iter().map(|diagnostic| diagnostic.shifted(*start)));
        }
        let is_volatile = collector.is_volatile;
        state.touched.remove(&file);
        if is_volatile {
            state.volatile.insert(file);
        } else {
            state.volatile.remove(&file);
        }
        diagnostics
    }

    /// Those that touch a span.
    pub fn diagnostics_in(&self, file: FileId, span: Span) -> Vec<Diagnostic> {
        let chunks = self.chunks_in(file, span);
        self.settle(&Vec::from_iter(chunks.iter().map(|chunk| chunk.id)));
        let state = self.state.borrow();
        let mut collector = Collector::new(&state, file);
        let mut diagnostics = state.files[file].faults.clone();
        for chunk in chunks {
            diagnostics.extend(collector.of(chunk.id).into_iter().map(|diagnostic| diagnostic.shifted(chunk.start)));
        }
        diagnostics.retain(|diagnostic| diagnostic.span.overlaps(span));
        diagnostics
    }

    /// A file whose diagnostics may have changed since they were last asked for.
    pub fn next_touched(&mut self) -> Option<FileId> {
        let state = self.state.get_mut();
        if state.touched.is_empty() && std::mem::take(&mut state.has_changed) {
            state.touched.extend(&state.volatile);
        }
        state.touched.pop_first()
    }

    /// Where a related place of one of this file's diagnostics is.
    pub fn locate(&self, file: FileId, place: &Place) -> Option<FileSpan> {
        match place {
            Place::Here(span) => Some(FileSpan { file, span: *span }),
            Place::Definition(namespace, name) => {
                let chunk = self.definition(self.project(file), *namespace, name)?;
                match self.chunk(chunk).role.defines_user_functions() {
                    true => self.user_function_span(self.project(file), name),
                    false => Some(self.name_span(chunk)),
                }
            }
        }
    }

    /// The name that a chunk defines, or its start if it is a whole file.
    pub fn name_span(&self, chunk: ChunkId) -> FileSpan {
        let state = self.state.borrow();
        let slot = &state.chunks[chunk];
        FileSpan {
            file: slot.file,
            span: state.own_name_span(chunk).shifted(state.files[slot.file].starts[slot.position as usize]),
        }
    }
}

impl State {
    fn own_name_span(&self, chunk: ChunkId) -> Span {
        let slot = &self.chunks[chunk];
        let outline = matches!(slot.role, Role::Statement(_)).then(|| scan::outline(&slot.text));
        outline.map(|outline| outline.defines.map_or(outline.span, |name| name.span)).unwrap_or_default()
    }

    /// The definition that makes this chunk's a duplicate.
    pub(crate) fn earlier_definition(&self, chunk: ChunkId) -> Option<NameId> {
        let own = *self.chunks[chunk].defines.first()?;
        let slot = &self.names[own];
        if slot.definitions[0] != chunk {
            return Some(own);
        }
        if !slot.has_twin {
            return None;
        }
        self.spellings(slot.project, &slot.name.to_lowercase_smolstr())
            .into_iter()
            .min_by_key(|twin| self.text_order(self.names[*twin].definitions[0]))
            .filter(|first| *first != own)
    }
}

struct Collector<'a> {
    state: &'a State,
    project: ProjectId,
    near: FxHashMap<NameId, Option<Name>>,
    is_volatile: bool,
}

impl<'a> Collector<'a> {
    fn new(state: &'a State, file: FileId) -> Collector<'a> {
        Collector { state, project: state.files[file].project, near: FxHashMap::default(), is_volatile: false }
    }

    fn of(&mut self, chunk: ChunkId) -> Vec<Diagnostic> {
        let state = self.state;
        let slot = &state.chunks[chunk];
        if slot.role.defines_user_functions() {
            return self.of_functions(chunk);
        }
        let may_be_unused = matches!(slot.role, Role::Statement(Head::Cube | Head::Def));
        let is_unused =
            may_be_unused && slot.defines.first().is_some_and(|own| state.names[*own].mentioners.is_empty());
        let earlier = state.earlier_definition(chunk);
        if !slot.has_diagnostics && !is_unused && earlier.is_none() && slot.cycle.is_empty() {
            return Vec::new();
        }
        self.is_volatile = true;
        let mut found: Vec<Diagnostic> = earlier.map(|earlier| self.duplicate(chunk, earlier)).into_iter().collect();
        found.extend(state.cycle(chunk));
        found.extend(self.in_text(chunk));
        if is_unused && found.is_empty() {
            found.extend(self.unused(chunk));
        }
        if matches!(slot.role, Role::Statement(_))
            && found.iter().any(|diagnostic| diagnostic.severity == Severity::Warning)
        {
            let allowed = &database::parse(&state.db, state.input(slot)).allowed;
            found.retain(|own| own.severity == Severity::Error || allowed.iter().all(|code| code != own.code.name()));
        }
        found.into_iter().filter_map(|diagnostic| state.projects[self.project].settings.apply(diagnostic)).collect()
    }

    fn of_functions(&mut self, chunk: ChunkId) -> Vec<Diagnostic> {
        let state = self.state;
        let mut found = state.summary(chunk).diagnostics.clone();
        let own = state.chunks[chunk].defines.iter().map(|own| &state.names[*own]);
        let repeated: Vec<_> = own.filter(|own| own.definitions[0] != chunk).collect();
        self.is_volatile |= !repeated.is_empty();
        // ATLaS files are programs of their own, so two may use one name until another language calls it.
        let is_atlas = state.chunks[chunk].role == Role::Atlas;
        for name in repeated.iter().filter(|own| !is_atlas || !own.mentioners.is_empty()).map(|own| &own.name) {
            let span = state.user_function_span(chunk, name).unwrap_or_default();
            let error = Diagnostic::new(Code::DuplicateDefinition, span, format!("`{name}` is already defined"));
            let first = Place::Definition(Namespace::Function, name.clone());
            found.push(error.with_related(first, "the first definition is here"));
        }
        if state.chunks[chunk].role == Role::Settings {
            found.extend(self.unknown_pins(chunk));
        }
        self.is_volatile |= !found.is_empty();
        found.into_iter().filter_map(|diagnostic| state.projects[self.project].settings.apply(diagnostic)).collect()
    }

    fn duplicate(&self, chunk: ChunkId, earlier: NameId) -> Diagnostic {
        let (own, first) = (&self.state.names[self.state.chunks[chunk].defines[0]].name, &self.state.names[earlier]);
        let span = self.state.own_name_span(chunk);
        let error = if *own == first.name {
            Diagnostic::new(Code::DuplicateDefinition, span, format!("`{own}` is already defined"))
        } else {
            Diagnostic::new(
                Code::DuplicateDefinition,
                span,
                format!("`{own}` differs from `{}` only in case", first.name),
            )
            .with_help("databases and file systems would take them for one")
        };
        error.with_related(Place::Definition(first.namespace, first.name.clone()), "the first definition is here")
    }

    /// Nothing if an unknown name is a slip for this one, since that is one mistake.
    fn unused(&self, chunk: ChunkId) -> Option<Diagnostic> {
        let state = self.state;
        let own = &state.names[state.chunks[chunk].defines[0]];
        let misspelt = Some(&state.projects[self.project].misspelt).filter(|chunks| chunks.len() <= SLIPS);
        let mut mentioned = misspelt.into_iter().flatten().flat_map(|other| &state.chunks[*other].mentions);
        let is_slip = |other: &NameId| {
            let other = &state.names[*other];
            other.definitions.is_empty()
                && (other.name == own.name
                    || other.namespace == own.namespace && names::nearest(&other.name, [own.name.as_str()]).is_some())
        };
        let warning = Diagnostic::new(Code::Unused, state.own_name_span(chunk), format!("nothing uses `{}`", own.name));
        (!mentioned.any(is_slip)).then_some(warning)
    }
}
