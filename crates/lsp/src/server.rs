//! The state of a session, and the loop of the thread that owns it.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use exl_analysis::Analysis;
use exl_workspace::Workspace;
use lsp_types::{InitializeParams, InitializeResult, MessageType};
use rustc_hash::FxHashMap;

use crate::capabilities::{self, Abilities};
use crate::disk::Disk;
use crate::documents::Document;
use crate::lakes::Lakes;
use crate::outbox::{Outbox, Progress};
use crate::publish::Publisher;
use crate::queue::{Job, Queue};
use crate::samples::Samples;
use crate::settings::Settings;

/// After a keystroke, the rest of the project waits this long, so that the editor's own questions come first.
const AFTER_EDIT: Duration = Duration::from_millis(5);

/// Changes that come within this time of each other make the editor ask for its hints and lenses only once.
const BEFORE_REFRESH: Duration = Duration::from_millis(150);

pub struct Server {
    pub workspace: Workspace,
    pub documents: FxHashMap<PathBuf, Document>,
    pub abilities: Abilities,
    pub settings: Settings,
    pub publisher: Publisher,
    pub samples: Samples,
    pub lakes: Lakes,
    pub disk: Disk,
    pub queue: Queue,
    pub outbox: Outbox,
    /// Shown until there is nothing left to load or check.
    loading: Option<Progress>,
    /// A panic may have left the analysis half changed. The next edit builds it anew.
    pub is_suspect: bool,
    idle_from: Instant,
    refresh_at: Option<Instant>,
}

impl Server {
    pub fn new(queue: Queue, outbox: Outbox) -> Server {
        Server {
            workspace: Workspace::default(),
            documents: FxHashMap::default(),
            abilities: Abilities::default(),
            settings: Settings::default(),
            publisher: Publisher::default(),
            samples: Samples::default(),
            lakes: Lakes::default(),
            disk: Disk::default(),
            queue,
            outbox,
            loading: None,
            is_suspect: false,
            idle_from: Instant::now(),
            refresh_at: None,
        }
    }

    pub fn analysis(&self) -> &Analysis {
        &self.workspace.analysis
    }

    pub fn initialize(&mut self, params: InitializeParams) -> InitializeResult {
        self.abilities = Abilities::of(&params.capabilities);
        self.configure(params.initialization_options.unwrap_or_default());
        let folders = params.workspace_folders.map(|folders| folders.into_iter().map(|folder| folder.uri).collect());
        let folders: Vec<_> = folders.unwrap_or_else(|| params.root_uri.into_iter().collect());
        self.disk.folders = folders.iter().filter_map(crate::uri::to_path).collect();
        capabilities::offer(self.abilities.encoding)
    }

    /// Jobs come first, then the edited files' diagnostics, then the rest in steps that a new job can interrupt.
    pub fn run(mut self, jobs: &Receiver<Job>) {
        let mut wake = None;
        loop {
            let next = match wake {
                Some(time) => jobs.recv_deadline(time),
                None => jobs.recv().map_err(RecvTimeoutError::from),
            };
            let outcome = match next {
                Ok(job) => self.survive(job).map(|()| Some(Instant::now())),
                Err(RecvTimeoutError::Timeout) => self.survive(Server::step),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            self.is_suspect |= outcome.is_none();
            wake = outcome.unwrap_or_else(|| Some(Instant::now()));
        }
    }

    /// Does one piece of work, and says when the next is due. Each is taken off its list before it can panic.
    fn step(&mut self) -> Option<Instant> {
        if self.publish_edited() {
            self.idle_from = Instant::now() + AFTER_EDIT;
        }
        self.request_samples();
        self.request_lakes();
        let now = Instant::now();
        if now < self.idle_from {
            return Some(self.idle_from);
        }
        if self.refresh_at.take_if(|time| *time <= now).is_some() {
            self.outbox.refresh(&self.abilities);
        }
        if self.follow_disk(now) || self.publish_next() || self.load_next() {
            return Some(now);
        }
        if !self.samples.is_busy() && !self.lakes.is_busy && !self.disk.is_searching() {
            self.loading = None;
        }
        self.disk.due().into_iter().chain(self.refresh_at).min()
    }

    /// Nothing if the work panics.
    pub fn survive<T>(&mut self, work: impl FnOnce(&mut Server) -> T) -> Option<T> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        if outcome.is_err() {
            self.outbox.log(MessageType::ERROR, "The server met a bug of its own, and goes on. Please report it.");
        }
        outcome.ok()
    }

    /// Has the editor ask again for hints, lenses and colours, which have changed for a reason that it cannot see.
    pub fn refresh_soon(&mut self) {
        self.refresh_at = Some(Instant::now() + BEFORE_REFRESH);
    }

    pub fn show_loading(&mut self, what: String) {
        if self.abilities.progress {
            self.loading.get_or_insert_with(|| self.outbox.progress("Loading")).report(what);
        }
    }
}
