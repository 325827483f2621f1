//! The `[lake]` table of a project's settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Real;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LakeSettings {
    /// Relative to the project, as the files of `knowledge` are.
    pub folder: String,
    pub knowledge: Vec<String>,
    pub threshold: Threshold,
    /// From `FILE:COLUMN` to an indicator, or to `""` for a column to ignore. The file may be a glob.
    pub measures: BTreeMap<String, String>,
    /// From a file or a glob to what a `with (…)` would hold for it.
    pub options: BTreeMap<String, String>,
}

impl Default for LakeSettings {
    fn default() -> LakeSettings {
        LakeSettings {
            folder: "lake".into(),
            knowledge: vec![],
            threshold: Threshold(0.8.into()),
            measures: BTreeMap::new(),
            options: BTreeMap::new(),
        }
    }
}

/// The share of a column's distinct values that must be members of a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Threshold(Real);

impl Threshold {
    pub fn share(self) -> f64 {
        self.0.0
    }
}

impl TryFrom<f64> for Threshold {
    type Error = &'static str;

    fn try_from(share: f64) -> Result<Threshold, &'static str> {
        let threshold = (0.0..=1.0).contains(&share).then(|| Threshold(share.into()));
        threshold.ok_or("the threshold is a share from 0 to 1, such as 0.8")
    }
}
