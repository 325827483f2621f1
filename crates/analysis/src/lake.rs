//! What the analysis holds of a project's lake. No name or type depends on it: only the editor's suggestions do.

use std::any::Any;
use std::sync::Arc;

use exl_model::diagnostic::Namespace;
use exl_model::lake::LakeSettings;

use crate::{Analysis, ChunkId, ProjectId};

/// Its type belongs to a crate that reads files, which this one does not know.
pub type OpaqueLake = Arc<dyn Any + Send + Sync>;

impl Analysis {
    pub fn lake_settings(&self, project: ProjectId) -> Option<LakeSettings> {
        self.state.borrow().projects[project].settings.lake.clone()
    }

    pub fn set_lake(&mut self, project: ProjectId, lake: Option<OpaqueLake>) {
        self.state.get_mut().projects[project].lake = lake;
    }

    pub fn lake(&self, project: ProjectId) -> Option<OpaqueLake> {
        self.state.borrow().projects[project].lake.clone()
    }

    /// The definitions of a name in any case, which a new definition must not repeat.
    pub fn namesakes(&self, project: ProjectId, namespace: Namespace, name: &str) -> Vec<ChunkId> {
        let folded = name.to_lowercase();
        self.defined(project, namespace, name, usize::MAX, |other| other == folded)
    }
}
