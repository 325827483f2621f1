//! The first files of a project, indexed in one pass while another thread scans them.

use std::path::Path;
use std::sync::{Arc, mpsc};

use exl_model::Name;
use exl_model::diagnostic::Namespace;
use exl_syntax::scan::{self, Head};
use rayon::prelude::*;
use ropey::Rope;
use smol_str::StrExt;

use crate::Analysis;
use crate::files::Language;
use crate::glossary::{Glossary, Names};
use crate::state::{FileId, NameId, ProjectId, Role, State};

/// A batch ends with the file that brings it to this many statements.
const BATCH: usize = 1024;

/// The batches by which scanning may be ahead.
const AHEAD: usize = 32;

/// The statements of some files, and the keys that their names are numbered by.
struct Batch {
    /// Each with the position of its file.
    statements: Vec<(usize, Arc<str>, Names<u32>)>,
    keys: Vec<(Namespace, Name)>,
}

impl Batch {
    fn scan<'t>(texts: &mut impl Iterator<Item = (usize, &'t str)>) -> Option<Batch> {
        let (mut glossary, mut statements) = (Glossary::with_capacity(3 * BATCH / 2), Vec::with_capacity(2 * BATCH));
        while statements.len() < BATCH
            && let Some((file, text)) = texts.next()
        {
            scan::for_each_chunk(text, |chunk, tokens| statements.push((file, chunk.into(), glossary.add(tokens))));
        }
        (!statements.is_empty()).then_some(Batch { statements, keys: glossary.keys })
    }
}

/// What will be `Project::defined`.
type Defined = Vec<(Namespace, Name, NameId)>;

impl Analysis {
    /// Does what `set_file` would for each of these EXL files, several times faster. They must be in the order of
    /// their paths. It leaves out those that are known, and all of them if the project has files already.
    pub fn preload(&mut self, project: ProjectId, files: &[(&Path, &str)]) {
        let state = self.state.get_mut();
        if !state.projects[project].files.is_empty() {
            return;
        }
        let files: Vec<_> = files.iter().filter(|(path, _)| !state.paths.contains_key(*path)).collect();
        let mut texts = files.iter().map(|(_, text)| *text).enumerate();
        let (sender, batches) = mpsc::sync_channel(AHEAD);
        let mut defined = Defined::new();
        std::thread::scope(|scope| {
            scope.spawn(move || std::iter::from_fn(|| Batch::scan(&mut texts)).all(|batch| sender.send(batch).is_ok()));
            let add = |(path, text): &&(&Path, &str)| {
                let id = state.add_file(project, path, Language::Exl);
                state.files[id].text = Rope::from_str(text);
                id
            };
            let ids: Vec<FileId> = files.iter().map(add).collect();
            state.reserve(project, ids.iter().map(|id| state.files[*id].text.len_lines()).sum());
            for Batch { statements, keys } in batches {
                let names = state.intern_all(project, keys);
                for (file, text, scanned) in statements {
                    state.append(ids[file], text, scanned.with_ids(&names), &mut defined);
                }
            }
        });
        state.list_defined(project, defined);
    }
}

impl State {
    /// Most statements take a line.
    fn reserve(&mut self, project: ProjectId, lines: usize) {
        const MOST_RESERVED: usize = 1 << 20;
        let statements = lines.min(MOST_RESERVED);
        self.chunks.items.reserve(statements + statements / 8);
        self.names.items.reserve(statements + statements / 8);
        self.projects[project].names.reserve(statements);
    }

    /// Nothing is settled yet, so unlike `register` this has nobody to tell.
    fn append(&mut self, id: FileId, text: Arc<str>, names: Names, defined: &mut Defined) {
        let chunk = self.take_slot(id, text, &names);
        for &name in &names.defines {
            let slot = &mut self.names[name];
            if slot.definitions.is_empty() && !slot.is_all_mappings() {
                defined.push((slot.namespace, slot.name.to_lowercase_smolstr(), name));
            }
            slot.definitions.push(chunk);
        }
        names.mentions.iter().for_each(|name| self.names[*name].mentioners.push(chunk));

        let file = &mut self.files[id];
        self.projects[file.project].outputs += usize::from(names.role == Role::Statement(Head::Output));
        let previous = file.starts.last().zip(file.chunks.last());
        file.starts.push(previous.map_or(0, |(start, previous)| start + self.chunks[*previous].text.len()));
        let slot = &mut self.chunks[chunk];
        slot.position = file.chunks.len() as u32;
        (slot.role, slot.defines, slot.mentions) = (names.role, names.defines, names.mentions);
        file.chunks.push(chunk);
    }

    fn list_defined(&mut self, project: ProjectId, mut defined: Defined) {
        defined.par_sort();
        for spellings in defined.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1)) {
            if spellings.len() > 1 && spellings[0].0 == Namespace::Cube {
                spellings.iter().for_each(|(.., id)| self.names[*id].has_twin = true);
            }
        }
        self.projects[project].defined = defined.into_iter().collect();
    }
}
