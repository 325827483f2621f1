//! Who defines and who mentions each name, from the chunks' tokens alone.

use std::cell::OnceCell;
use std::sync::Arc;

use exl_model::Name;
use exl_model::diagnostic::Namespace;
use exl_syntax::scan::Head;
use exl_syntax::{atlas, lexer, wrangle};
use salsa::Setter;
use smol_str::StrExt;

use crate::database::{Links, Tree};
use crate::files::Language;
use crate::glossary::{ALL_MAPPINGS, Glossary, Names};
use crate::meaning::Meaning;
use crate::state::{ChunkId, ChunkSlot, Few, FileId, NameId, NameSlot, ProjectId, Role, State};

impl NameSlot {
    pub fn is_all_mappings(&self) -> bool {
        self.namespace == Namespace::Function && self.name == ALL_MAPPINGS
    }
}

impl State {
    fn scan(&mut self, id: FileId, text: &str) -> Names {
        let file = &self.files[id];
        let project = file.project;
        let earlier_text = file.chunks.first().map_or("", |chunk| &self.chunks[*chunk].text);
        let (role, defines, mentions) = match file.language {
            Language::Wrangle => {
                let stem = lexer::normalized(&file.path.file_stem().unwrap_or_default().to_string_lossy());
                let tree = Arc::new(wrangle::reparse(text, earlier_text, &file.tree.wrangle()));
                self.files[id].tree = Tree::Wrangle(tree.clone());
                (Role::Wrangle, vec![(Namespace::Table, stem)], crate::wrangle::file::mentioned(&tree))
            }
            Language::Atlas => {
                let tree = Arc::new(atlas::reparse(text, earlier_text, &file.tree.atlas()));
                self.files[id].tree = Tree::Atlas(tree.clone());
                (Role::Atlas, crate::atlas::file::declared(&tree), Vec::new())
            }
            Language::Settings => (Role::Settings, crate::udf::declared(text), Vec::new()),
            Language::Exl | Language::Turtle => {
                let (names, glossary) = Glossary::of_statement(text);
                return names.with_ids(&self.intern_all(project, glossary));
            }
        };
        let [defines, mentions] = [defines, mentions].map(|keys| self.intern_all(project, keys).into());
        Names { role, defines, mentions }
    }

    pub fn intern_all(&mut self, project: ProjectId, keys: Vec<(Namespace, Name)>) -> Vec<NameId> {
        keys.into_iter().map(|key| self.intern(project, key)).collect()
    }

    fn intern(&mut self, project: ProjectId, key: (Namespace, Name)) -> NameId {
        let State { projects, names, .. } = self;
        *projects[project].names.entry(key).or_insert_with_key(|(namespace, name)| {
            let reused = names.free.pop().map(NameId);
            let made_entry = reused.map(|id| names[id].made_entry.clone()).unwrap_or_default();
            let (definitions, mentioners) = Default::default();
            let (namespace, name) = (*namespace, name.clone());
            let slot = NameSlot { made_entry, project, namespace, name, definitions, mentioners, has_twin: false };
            let Some(id) = reused else { return NameId(names.push(slot)) };
            names[id] = slot;
            id
        })
    }

    pub fn links(&self, mentions: &[NameId]) -> Links {
        let slots = mentions.iter().map(|id| &self.names[*id]);
        let mut links: Vec<_> = slots.map(|slot| (slot.namespace, slot.name.clone(), self.entry(slot))).collect();
        links.sort_unstable_by(|one, other| (one.0, &one.1).cmp(&(other.0, &other.1)));
        Links(links.into())
    }

    /// A chunk that is not yet in its file's list. `register` it once it is.
    pub fn new_chunk(&mut self, file: FileId, text: &str) -> (ChunkId, Names) {
        let names = self.scan(file, text);
        (self.take_slot(file, text.into(), &names), names)
    }

    pub fn take_slot(&mut self, file: FileId, text: Arc<str>, names: &Names) -> ChunkId {
        let reused = self.chunks.free.pop().map(ChunkId);
        let made_input = reused.map_or_else(OnceCell::new, |id| self.chunks[id].made_input.clone());
        if let Some(input) = made_input.get() {
            let (links, path) = (self.links(&names.mentions), self.files[file].path.clone());
            input.set_text(&mut self.db).to(text.clone());
            input.set_tree(&mut self.db).to(self.files[file].tree.clone());
            input.set_links(&mut self.db).to(links);
            input.set_file(&mut self.db).to(path);
        }
        let slot = ChunkSlot {
            text,
            made_input,
            file,
            position: 0,
            role: Role::Statement(Head::Other),
            defines: Few::new(),
            mentions: Few::new(),
            settled_at: None,
            is_new: true,
            is_in_ring: false,
            cycle: Vec::new(),
            has_diagnostics: false,
            fingerprints: Vec::new(),
        };
        let Some(id) = reused else { return ChunkId(self.chunks.push(slot)) };
        self.chunks[id] = slot;
        id
    }

    pub fn free_chunk(&mut self, chunk: ChunkId) {
        self.unsettle(vec![chunk]);
        self.register(chunk, Names { role: Role::Statement(Head::Other), defines: Few::new(), mentions: Few::new() });
        self.set_fingerprints(chunk, &[]);
        let project = self.project_of(chunk);
        self.projects[project].misspelt.remove(&chunk);
        self.wanting.remove(&chunk);
        self.chunks[chunk].text = Arc::default();
        if let Some(input) = self.chunks[chunk].made_input.get() {
            input.set_text(&mut self.db).to(Arc::default());
            input.set_tree(&mut self.db).to(Tree::None);
            input.set_facts(&mut self.db).to(None);
        }
        self.chunks.free.push(chunk.0);
    }

    pub fn rewrite_chunk(&mut self, chunk: ChunkId, text: &str) {
        if *self.chunks[chunk].text == *text {
            return;
        }
        let input = self.input(&self.chunks[chunk]);
        let names = self.scan(self.chunks[chunk].file, text);
        self.chunks[chunk].text = text.into();
        input.set_text(&mut self.db).to(self.chunks[chunk].text.clone());
        input.set_tree(&mut self.db).to(self.files[self.chunks[chunk].file].tree.clone());
        if names.mentions != self.chunks[chunk].mentions {
            let links = self.links(&names.mentions);
            input.set_links(&mut self.db).to(links);
        }
        self.register(chunk, names);
        self.revise(chunk);
    }

    /// Makes the index show these names for the chunk, in place of its earlier ones.
    pub fn register(&mut self, chunk: ChunkId, names: Names) {
        let project = self.project_of(chunk);
        let slot = &mut self.chunks[chunk];
        let old_role = std::mem::replace(&mut slot.role, names.role);
        let old_defines = std::mem::replace(&mut slot.defines, names.defines.clone());
        let old_mentions = std::mem::replace(&mut slot.mentions, names.mentions.clone());
        let is_output = |role| usize::from(role == Role::Statement(Head::Output));
        self.projects[project].outputs += is_output(names.role);
        self.projects[project].outputs -= is_output(old_role);
        if old_role != names.role {
            self.recounted.extend(old_mentions.iter().filter(|name| !self.names[**name].definitions.is_empty()));
        }
        for name in difference(&names.mentions, &old_mentions) {
            self.names[name].mentioners.push(chunk);
            self.users_changed(name);
        }
        for name in difference(&old_mentions, &names.mentions) {
            let mentioners = &mut self.names[name].mentioners;
            if let Some(position) = mentioners.iter().rposition(|mentioner| *mentioner == chunk) {
                mentioners.swap_remove(position);
            }
            self.users_changed(name);
        }
        for name in difference(&names.defines, &old_defines) {
            let order = self.text_order(chunk);
            let position = self.names[name].definitions.partition_point(|other| self.text_order(*other) < order);
            self.names[name].definitions.insert(position, chunk);
            self.definitions_changed(name);
        }
        for name in difference(&old_defines, &names.defines) {
            self.names[name].definitions.retain(|definition| *definition != chunk);
            self.definitions_changed(name);
        }
        self.recounted.extend(difference(&old_defines, &names.defines));
    }

    fn users_changed(&mut self, name: NameId) {
        let slot = &self.names[name];
        match slot.definitions.first() {
            Some(definition) if self.chunks[*definition].settled_at.is_none() => return,
            Some(definition) => self.touch(*definition),
            None if slot.mentioners.is_empty() => {}
            None => return,
        }
        self.recounted.push(name);
    }

    fn definitions_changed(&mut self, name: NameId) {
        let slot = &self.names[name];
        let (project, is_defined) = (slot.project, !slot.definitions.is_empty());
        let key = (slot.namespace, slot.name.to_lowercase_smolstr(), name);
        let is_settled = |chunk: &ChunkId| self.chunks[*chunk].settled_at.is_some();
        let affected = slot.definitions.iter().chain(&slot.mentioners).copied().filter(is_settled).collect();
        let is_listed = is_defined && !slot.is_all_mappings();
        self.unsettle(affected);
        if is_listed {
            self.projects[project].defined.insert(key.clone());
        } else {
            self.projects[project].defined.remove(&key);
        }
        if !is_defined {
            self.set_meaning(name, Meaning::Undefined, None);
        }
        if key.0 == Namespace::Cube {
            let twins = self.spellings(project, &key.1);
            for twin in &twins {
                if std::mem::replace(&mut self.names[*twin].has_twin, twins.len() > 1) || twins.len() > 1 {
                    self.touch(self.names[*twin].definitions[0]);
                }
            }
        }
    }

    /// The defined cubes whose names are this in lower case.
    pub fn spellings(&self, project: ProjectId, folded: &Name) -> Vec<NameId> {
        let from = self.projects[project].defined.range((Namespace::Cube, folded.clone(), NameId(0))..);
        from.take_while(|(namespace, other, _)| *namespace == Namespace::Cube && other == folded)
            .map(|(.., id)| *id)
            .collect()
    }

    /// Forgets a name that nothing defines or mentions any more, as most that are typed letter by letter.
    pub fn release_if_unused(&mut self, name: NameId) {
        let slot = &self.names[name];
        if slot.definitions.is_empty() && slot.mentioners.is_empty() {
            let key = (slot.namespace, slot.name.clone());
            self.names.free.extend(self.projects[slot.project].names.remove(&key).map(|id| id.0));
        }
    }
}

/// The items of `all` that are not in `others`.
fn difference(all: &[NameId], others: &[NameId]) -> Vec<NameId> {
    let mut others = others.to_vec();
    others.sort_unstable();
    all.iter().copied().filter(|name| others.binary_search(name).is_err()).collect()
}
