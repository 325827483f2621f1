//! Answers the analysis' requests for samples of data.

use std::path::Path;
use std::sync::Arc;

use exl_analysis::facts::{Facts, Request};
use exl_analysis::{ProjectId, Role};
use exl_model::source::Inspection;
use exl_model::udf;
use exl_model::wrangle::Extent;
use rayon::prelude::*;

use crate::Workspace;

/// How much of the data to look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Only what types depend on. A run finds the faults in the rest as it reads.
    Needed,
    /// The same, with all the records of wrangle files.
    Typed,
    /// A bounded sample of everything.
    Sample,
    /// All the records of wrangle files, too.
    Whole,
}

pub fn answer(request: Request, depth: Depth) -> Facts {
    match request {
        Request::Inspect(source) if matches!(depth, Depth::Needed | Depth::Typed) && source.structure.is_some() => {
            Facts::Inspection(source, Inspection::default())
        }
        Request::Inspect(source) => {
            let mut inspection = exl_data::inspect(&source);
            if depth == Depth::Sample {
                inspection.contents = exl_data::contents(&source, inspection.problems.is_empty()).unwrap_or_default();
            }
            Facts::Inspection(source, inspection)
        }
        Request::Sample(source) => {
            let extent = if matches!(depth, Depth::Whole | Depth::Typed) { Extent::Whole } else { Extent::Bounded };
            Facts::Sample(source.clone(), exl_data::wrangle::sample(&source, extent))
        }
        Request::Headings(sources) => {
            let inspect =
                |source| if depth == Depth::Needed { Inspection::default() } else { exl_data::atlas::inspect(source) };
            Facts::Headings(sources.clone(), sources.iter().map(inspect).collect())
        }
        Request::Files(paths) => Facts::Files(paths.clone(), paths.iter().map(|path| script_text(path)).collect()),
    }
}

/// Nothing if there is no such file. Only a script is read, for its signatures.
fn script_text(path: &Path) -> Option<Arc<str>> {
    const LONGEST: u64 = 1 << 20;
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    let is_read = udf::Language::of(path).is_some() && metadata.len() <= LONGEST;
    let bytes = if is_read { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

impl Workspace {
    /// Checks a whole project, waiting for its samples.
    pub fn complete(&mut self, project: ProjectId, depth: Depth) {
        loop {
            self.analysis.settle_project(project);
            let requests = self.analysis.take_requests();
            if requests.is_empty() {
                break;
            }
            let answers: Vec<_> =
                requests.into_par_iter().map(|(chunk, request)| (chunk, answer(request, depth))).collect();
            answers.into_iter().for_each(|(chunk, facts)| self.analysis.provide(chunk, facts));
        }
        if depth == Depth::Needed {
            self.seek_unseen_fields(project);
        }
    }

    /// A field that a sample lacks is a mistake only if the whole source lacks it.
    fn seek_unseen_fields(&mut self, project: ProjectId) {
        for (chunk, facts) in self.analysis.answered() {
            if self.analysis.chunk(chunk).role == Role::Wrangle
                && self.analysis.wrangle_file(chunk).checked.has_unseen_fields
                && let Some(request) = facts.request()
            {
                self.analysis.provide(chunk, answer(request, Depth::Whole));
            }
        }
        self.analysis.settle_project(project);
    }
}
