//! What the analysis holds of a project's lake. No name or type depends on it: only the editor's suggestions do.

use std::any::Any;
use std::sync::Arc;

use exl_model::lake::LakeSettings;

use crate::{Analysis, ProjectId};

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
}
