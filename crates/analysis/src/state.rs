//! What is kept outside salsa: which chunks a file has, who defines and mentions each name, and what is settled.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use exl_model::Name;
use exl_model::diagnostic::{Diagnostic, Namespace};
use exl_model::report::LastRun;
use exl_model::settings::Settings;
use exl_syntax::scan::Head;
use ropey::Rope;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::database::{ChunkInput, Database, Entry, EventHandler, Tree};
use crate::files::Language;
use crate::meaning::Meaning;

/// Most lists of names and of chunks are this short, and then take no memory of their own.
pub(crate) type Few<T> = SmallVec<[T; 4]>;

/// Declares an index into one of the state's vectors.
macro_rules! index_type {
    ($id:ident, $item:ty) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub(crate) u32);

        impl std::ops::Index<$id> for Slots<$item> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.items[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Slots<$item> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.items[id.0 as usize]
            }
        }
    };
}

index_type!(ProjectId, Project);
index_type!(FileId, File);
index_type!(ChunkId, ChunkSlot);
index_type!(NameId, NameSlot);

/// Salsa never frees an input, so the slots that hold one are used again.
pub(crate) struct Slots<T> {
    pub items: Vec<T>,
    pub free: Vec<u32>,
}

impl<T> Slots<T> {
    fn new() -> Slots<T> {
        Slots { items: Vec::new(), free: Vec::new() }
    }

    pub fn push(&mut self, item: T) -> u32 {
        self.items.push(item);
        self.items.len() as u32 - 1
    }
}

pub(crate) struct State {
    pub db: Database,
    pub projects: Slots<Project>,
    pub files: Slots<File>,
    pub chunks: Slots<ChunkSlot>,
    pub names: Slots<NameSlot>,
    pub paths: FxHashMap<Arc<Path>, FileId>,
    /// Counts the chunks settled so far.
    pub clock: u64,
    /// Names whose users have changed, which may change whether their cube can be composed.
    pub recounted: Vec<NameId>,
    /// Chunks that wait for outside facts which nobody has been asked for.
    pub wanting: BTreeSet<ChunkId>,
    /// Files with a statement whose own diagnostics may have changed.
    pub touched: BTreeSet<FileId>,
    /// Files whose diagnostics speak of other statements, and may change with any edit.
    pub volatile: BTreeSet<FileId>,
    pub has_changed: bool,
}

impl State {
    pub fn new(on_event: Option<EventHandler>) -> State {
        State {
            db: Database::new(on_event),
            projects: Slots::new(),
            files: Slots::new(),
            chunks: Slots::new(),
            names: Slots::new(),
            paths: FxHashMap::default(),
            clock: 0,
            recounted: Vec::new(),
            wanting: BTreeSet::new(),
            touched: BTreeSet::new(),
            volatile: BTreeSet::new(),
            has_changed: false,
        }
    }

    /// A loaded chunk enters salsa only when it is first asked about, so that loading a project costs little.
    pub fn input(&self, slot: &ChunkSlot) -> ChunkInput {
        *slot.made_input.get_or_init(|| {
            let (links, path) = (self.links(&slot.mentions), self.files[slot.file].path.clone());
            ChunkInput::new(&self.db, slot.text.clone(), self.files[slot.file].tree.clone(), links, path, None)
        })
    }

    pub fn entry(&self, slot: &NameSlot) -> Entry {
        *slot.made_entry.get_or_init(|| Entry::new(&self.db, Meaning::Undefined, None))
    }

    pub fn touch(&mut self, chunk: ChunkId) {
        self.touched.insert(self.chunks[chunk].file);
        self.has_changed = true;
    }

    pub fn has_head(&self, chunk: ChunkId, head: Head) -> bool {
        self.chunks[chunk].role == Role::Statement(head)
    }

    pub fn project_of(&self, chunk: ChunkId) -> ProjectId {
        self.files[self.chunks[chunk].file].project
    }

    /// Sorts chunks by file, then by position.
    pub fn text_order(&self, chunk: ChunkId) -> (&Path, u32) {
        (&self.files[self.chunks[chunk].file].path, self.chunks[chunk].position)
    }

    pub fn chunks_of(&self, project: ProjectId) -> Vec<ChunkId> {
        self.projects[project].files.values().flat_map(|file| &self.files[*file].chunks).copied().collect()
    }
}

#[derive(Default)]
pub(crate) struct Project {
    pub root: PathBuf,
    pub settings: Settings,
    pub last_run: Arc<LastRun>,
    pub lake: Option<crate::lake::OpaqueLake>,
    pub files: BTreeMap<Arc<Path>, FileId>,
    pub names: FxHashMap<(Namespace, Name), NameId>,
    /// The defined names in lower case and in order, for near names, completion and cubes that differ only in case.
    pub defined: BTreeSet<(Namespace, Name, NameId)>,
    /// The chunks that hold each aggregate.
    pub aggregates: FxHashMap<u64, Vec<ChunkId>>,
    /// The settled chunks that name something undefined.
    pub misspelt: FxHashSet<ChunkId>,
    /// The number of `output` statements.
    pub outputs: usize,
}

pub(crate) struct File {
    /// Of the text of its first chunk.
    pub tree: Tree,
    pub path: Arc<Path>,
    pub project: ProjectId,
    pub language: Language,
    pub text: Rope,
    pub chunks: Vec<ChunkId>,
    /// Where each chunk starts.
    pub starts: Vec<usize>,
    /// Faults in the file as a whole, such as bytes that are not text.
    pub faults: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Statement(Head),
    /// A whole wrangle file.
    Wrangle,
    /// A whole ATLaS file.
    Atlas,
    /// A whole `exl.toml`.
    Settings,
}

impl Role {
    /// Whether it is a file that defines any number of functions.
    pub fn defines_user_functions(self) -> bool {
        matches!(self, Role::Settings | Role::Atlas)
    }
}

pub(crate) struct ChunkSlot {
    pub text: Arc<str>,
    /// See `State::input`.
    pub made_input: OnceCell<ChunkInput>,
    pub file: FileId,
    pub position: u32,
    pub role: Role,
    pub defines: Few<NameId>,
    pub mentions: Few<NameId>,
    /// When its summary was last brought up to date; `None` if it may be stale. The chunks that a settled one mentions
    /// are settled too.
    pub settled_at: Option<u64>,
    /// It has never been settled.
    pub is_new: bool,
    /// It mentions itself, by any route.
    pub is_in_ring: bool,
    /// For the first statement of a cycle, the statements on it.
    pub cycle: Vec<ChunkId>,
    pub has_diagnostics: bool,
    pub fingerprints: Vec<u64>,
}

pub(crate) struct NameSlot {
    /// See `State::entry`.
    pub made_entry: OnceCell<Entry>,
    pub project: ProjectId,
    pub namespace: Namespace,
    pub name: Name,
    /// In the order of the text. The first one counts.
    pub definitions: Few<ChunkId>,
    pub mentioners: Few<ChunkId>,
    /// Another cube's name differs only in case.
    pub has_twin: bool,
}
