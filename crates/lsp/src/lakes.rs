//! Loads each project's knowledge graph and lake index in the background.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use exl_analysis::ProjectId;
use exl_workspace::{LakeFacts, LakeRequest};
use rustc_hash::FxHashMap;

use crate::queue;
use crate::server::Server;

#[derive(Default)]
pub struct Lakes {
    /// What each project last asked for.
    asked: FxHashMap<ProjectId, Asked>,
    /// One is loaded at a time, so that answers come in order.
    pub is_busy: bool,
}

struct Asked {
    request: LakeRequest,
    /// The disk has changed since.
    is_stale: bool,
}

impl Lakes {
    /// For when the projects' ids mean nothing any more.
    pub fn forget(&mut self) {
        self.asked.clear();
    }

    pub fn renew(&mut self, changed: &[PathBuf]) {
        for Asked { request, is_stale } in self.asked.values_mut() {
            *is_stale |= changed.iter().any(|path| request.depends_on(path));
        }
    }
}

impl Server {
    pub fn request_lakes(&mut self) {
        for project in self.workspace.analysis.projects() {
            match (self.workspace.lake_request(project), self.lakes.asked.get(&project)) {
                (None, None) => {}
                (Some(request), Some(asked)) if request == asked.request && !asked.is_stale => {}
                (Some(_), _) if self.lakes.is_busy => {}
                (Some(request), _) => self.load_lake(project, request),
                (None, Some(_)) => {
                    self.lakes.asked.remove(&project);
                    self.workspace.provide_lake(project, None);
                    self.withdraw_removed();
                }
            }
        }
    }

    fn load_lake(&mut self, project: ProjectId, request: LakeRequest) {
        self.watch(|watcher, _| request.watch(watcher));
        self.lakes.asked.insert(project, Asked { request: request.clone(), is_stale: false });
        self.lakes.is_busy = true;
        let queue = self.queue.clone();
        queue::spawn("lake", move || {
            let facts = panic::catch_unwind(AssertUnwindSafe(|| request.answer()));
            queue.tell(move |server| server.receive_lake(project, &request, facts.ok()));
        });
    }

    fn receive_lake(&mut self, project: ProjectId, request: &LakeRequest, mut facts: Option<LakeFacts>) {
        self.lakes.is_busy = false;
        if self.lakes.asked.contains_key(&project) && self.workspace.lake_request(project).as_ref() == Some(request) {
            self.workspace.provide_lake(project, facts.as_mut());
            self.withdraw_removed();
        } else {
            self.lakes.asked.remove(&project);
        }
    }
}
