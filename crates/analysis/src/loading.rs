//! The first files of a project, indexed in one pass while another thread scans them.

use std::path::Path;
use std::sync::{Arc, mpsc};

use exl_model::diagnostic::Namespace;
use exl_syntax::scan::{self, Head};
use rayon::prelude::*;
use ropey::Rope;
use smol_str::StrExt;

use crate::Analysis;
use crate::files::Language;
use crate::index::Scanned;
use crate::state::{FileId, NameId, ProjectId, Role, State};

/// The statements that are handed over at once.
const BATCH: usize = 512;

/// The batches by which scanning may be ahead.
const AHEAD: usize = 8;

impl Analysis {
    /// Does what `set_file` would for each of these EXL files, several times faster. They must be in the order of
    /// their paths. It leaves out those that are known, and all of them if the project has files already.
    pub fn preload(&mut self, project: ProjectId, files: &[(&Path, &str)]) {
        let state = self.state.get_mut();
        if !state.projects[project].files.is_empty() {
            return;
        }
        let mut texts = Vec::new();
        for (path, text) in files {
            if !state.paths.contains_key(*path) {
                texts.push((state.add_file(project, path, Language::Exl), *text));
            }
        }
        state.reserve(project, texts.iter().map(|(_, text)| text.matches(":=").count()).sum());
        let (sender, batches) = mpsc::sync_channel(AHEAD);
        let texts = &texts;
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let chunks = texts.iter().flat_map(|(id, text)| scan::split(text).into_iter().map(|one| (*id, one)));
                let mut scanned = chunks.map(|(file, text)| (file, Arc::from(text), Scanned::statement(text)));
                let next_batch = || Some(scanned.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|b| !b.is_empty());
                std::iter::from_fn(next_batch).try_for_each(|batch| sender.send(batch)).is_ok()
            });
            texts.iter().for_each(|(file, text)| state.files[*file].text = Rope::from_str(text));
            batches.into_iter().flatten().for_each(|(file, text, names)| state.append(file, text, names));
        });
        state.list_defined(project);
    }
}

impl State {
    fn reserve(&mut self, project: ProjectId, statements: usize) {
        let with_room = statements + statements / 8;
        self.chunks.items.reserve(with_room);
        self.names.items.reserve(with_room);
        self.projects[project].names.reserve(statements);
    }

    /// Nothing is settled yet, so unlike `register` this has nobody to tell.
    fn append(&mut self, id: FileId, text: Arc<str>, scanned: Scanned) {
        let project = self.files[id].project;
        let names = self.intern_all(project, scanned);
        let chunk = self.take_slot(id, text, &names);
        names.defines.iter().for_each(|name| self.names[*name].definitions.push(chunk));
        names.mentions.iter().for_each(|name| self.names[*name].mentioners.push(chunk));
        self.projects[project].outputs += usize::from(names.role == Role::Statement(Head::Output));

        let file = &mut self.files[id];
        let previous = file.starts.last().zip(file.chunks.last());
        file.starts.push(previous.map_or(0, |(start, previous)| start + self.chunks[*previous].text.len()));
        let slot = &mut self.chunks[chunk];
        slot.position = file.chunks.len() as u32;
        (slot.role, slot.defines, slot.mentions) = (names.role, names.defines, names.mentions);
        file.chunks.push(chunk);
    }

    fn list_defined(&mut self, project: ProjectId) {
        let mut defined = Vec::with_capacity(self.projects[project].names.len());
        for chunk in self.chunks_of(project) {
            let is_first = |id: &&NameId| self.names[**id].definitions[0] == chunk;
            let own = self.chunks[chunk].defines.iter().filter(is_first).map(|id| (*id, &self.names[*id]));
            let listed = own.filter(|(_, slot)| !slot.is_all_mappings());
            defined.extend(listed.map(|(id, slot)| (slot.namespace, slot.name.to_lowercase_smolstr(), id)));
        }
        defined.par_sort();
        for spellings in defined.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1)) {
            if spellings.len() > 1 && spellings[0].0 == Namespace::Cube {
                spellings.iter().for_each(|(.., id)| self.names[*id].has_twin = true);
            }
        }
        self.projects[project].defined = defined.into_iter().collect();
    }
}
