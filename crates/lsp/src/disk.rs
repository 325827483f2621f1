//! Finds the projects of the workspace folders, and follows changes on the disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use exl_analysis::Language;
use exl_workspace::{Root, WatchResult, Watcher};
use lsp_types::{MessageType, WorkspaceFoldersChangeEvent};

use crate::server::Server;
use crate::{queue, uri};

/// Saving a file takes several events, so they are followed after a pause.
const PAUSE: Duration = Duration::from_millis(40);
/// If no pause comes.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Disk {
    /// The workspace folders.
    pub folders: Vec<PathBuf>,
    pub to_load: BTreeSet<Root>,
    /// The number of searches for projects that are under way.
    searches: usize,
    /// Searches add to it from their own threads.
    watcher: Option<Arc<Mutex<Watcher>>>,
    changes: Option<Changes>,
}

struct Changes {
    paths: BTreeSet<PathBuf>,
    first: Instant,
    last: Instant,
}

impl Disk {
    pub fn is_searching(&self) -> bool {
        self.searches > 0
    }

    /// When the changes so far should be followed.
    pub fn due(&self) -> Option<Instant> {
        self.changes.as_ref().map(|changes| (changes.last + PAUSE).min(changes.first + LONGEST_WAIT))
    }

    fn is_in_workspace(&self, root: &Root) -> bool {
        let holds = |folder: &PathBuf| root.has_settings && folder.starts_with(&root.folder);
        self.folders.iter().any(|folder| root.folder.starts_with(folder) || holds(folder))
    }
}

impl Server {
    pub fn start(&mut self) {
        let queue = self.queue.clone();
        match Watcher::new(move |paths| queue.tell(|server| server.note_changes(paths))) {
            Ok(watcher) => self.disk.watcher = Some(Arc::new(Mutex::new(watcher))),
            Err(error) => self.outbox.log(MessageType::WARNING, format!("Changes on the disk will be missed: {error}")),
        }
        for folder in self.disk.folders.clone() {
            self.add_folder(folder);
        }
    }

    pub fn change_folders(&mut self, event: WorkspaceFoldersChangeEvent) {
        let removed: Vec<_> = event.removed.iter().filter_map(|folder| uri::to_path(&folder.uri)).collect();
        self.disk.folders.retain(|folder| !removed.contains(folder));
        for folder in event.added.iter().filter_map(|folder| uri::to_path(&folder.uri)) {
            self.disk.folders.push(folder.clone());
            self.add_folder(folder);
        }
        self.unload_strays();
    }

    fn add_folder(&mut self, folder: PathBuf) {
        self.show_loading(name_of(&folder));
        self.watch(|watcher, _| watcher.watch(&folder, false));
        self.search(vec![folder]);
    }

    fn search(&mut self, folders: Vec<PathBuf>) {
        self.disk.searches += 1;
        let (queue, watcher) = (self.queue.clone(), self.disk.watcher.clone());
        queue::spawn("search", move || {
            // A folder that cannot be watched still has its projects found when a file of theirs is opened.
            let watch = |folder: &Path| _ = watcher.as_deref().map(|watcher| lock(watcher).watch_for_projects(folder));
            let roots: Vec<Root> = folders.iter().flat_map(|folder| exl_workspace::search(folder, watch)).collect();
            queue.tell(|server| {
                server.disk.searches -= 1;
                server.disk.to_load.extend(roots);
            });
        });
    }

    /// Whether there was a project to load.
    pub fn load_next(&mut self) -> bool {
        let Some(root) = self.disk.to_load.pop_first() else { return false };
        if self.disk.is_in_workspace(&root) {
            self.load(&root);
        }
        true
    }

    pub fn load(&mut self, root: &Root) {
        self.prepare(root);
        self.workspace.load(root);
    }

    /// What comes before a project's loading.
    pub fn prepare(&mut self, root: &Root) {
        if !self.workspace.is_loaded(root) {
            self.show_loading(name_of(&root.folder));
            self.watch(|watcher, _| watcher.watch_project(root));
        }
    }

    /// Forgets the projects that are outside the workspace folders and have no open file.
    pub fn unload_strays(&mut self) {
        let strays: Vec<_> = self.workspace.roots().filter(|root| !self.disk.is_in_workspace(root)).cloned().collect();
        strays.iter().for_each(|root| self.workspace.unload(root));
        self.withdraw_removed();
    }

    pub fn watch(&mut self, add: impl FnOnce(&mut Watcher, &exl_workspace::Workspace) -> WatchResult) {
        if let Some(Err(error)) = self.disk.watcher.as_deref().map(|watcher| add(&mut lock(watcher), &self.workspace)) {
            self.outbox.log(MessageType::WARNING, format!("Some changes on the disk will be missed: {error}"));
        }
    }

    pub fn note_changes(&mut self, paths: Vec<PathBuf>) {
        let now = Instant::now();
        let changes = self.disk.changes.get_or_insert(Changes { paths: BTreeSet::new(), first: now, last: now });
        changes.paths.extend(paths);
        changes.last = now;
    }

    /// Whether any changes were due.
    pub fn follow_disk(&mut self, now: Instant) -> bool {
        let is_due = self.disk.due().is_some_and(|time| time <= now);
        let Some(changes) = self.disk.changes.take_if(|_| is_due) else { return false };
        let paths = match &self.disk.watcher {
            Some(watcher) => lock(watcher).resolve(changes.paths),
            None => changes.paths.into_iter().collect(),
        };
        let watch_projects = |server: &mut Server| {
            server.watch(|watcher, workspace| workspace.roots().try_for_each(|root| watcher.watch_project(root)));
        };
        // Before, for the folders that have come back; after, for the projects that have changed shape.
        watch_projects(self);
        if self.workspace.notice(&paths) {
            watch_projects(self);
            self.withdraw_removed();
            self.refresh_soon();
        }
        self.renew_samples(&paths);
        self.lakes.renew(&paths);
        self.seek_new_projects(&paths);
        true
    }

    fn seek_new_projects(&mut self, changed: &[PathBuf]) {
        let is_visible = |path: &&PathBuf| {
            self.disk.folders.iter().any(|folder| Root { folder: folder.clone(), has_settings: true }.holds(path))
        };
        let is_new_program = |path: &Path| Language::of(path).is_some() && self.analysis().file(path).is_none();
        let is_outside = |path: &Path| !self.workspace.roots().any(|root| root.has_settings && root.holds(path));
        let (mut roots, mut folders) = (Vec::new(), Vec::new());
        for path in changed.iter().filter(is_visible) {
            if is_new_program(path) && path.is_file() {
                roots.push(Root::of_file(path));
            } else if is_outside(path) && path.is_dir() {
                folders.push(path.clone());
            }
        }
        self.disk.to_load.extend(roots);
        if !folders.is_empty() {
            self.search(folders);
        }
    }
}

fn lock(watcher: &Mutex<Watcher>) -> MutexGuard<'_, Watcher> {
    watcher.lock().unwrap_or_else(PoisonError::into_inner)
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
