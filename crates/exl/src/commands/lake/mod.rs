//! `exl lake`.

mod emit;
mod index;
mod query;

use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, bail};
use exl_analysis::{Language, ProjectId};
use exl_lake::index::{Index, Monitor, Updated};
use exl_model::diagnostic::Severity;
use exl_model::report::{counted, grouped};
use exl_model::step::size;
use exl_workspace::Workspace;

use crate::project;
use crate::terminal::{diagnostics, progress};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Profile the files of the lake that are new or have changed
    Index(index::Args),
    /// Find the ways to compute an indicator, and write the program for one
    Query(query::Args),
}

pub fn execute(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Index(args) => index::execute(args),
        Command::Query(args) => query::execute(args),
    }
    .map(|()| ExitCode::SUCCESS)
}

struct Project {
    workspace: Workspace,
    id: ProjectId,
    index: Index,
}

impl Project {
    /// Mistakes in the settings and in the graph go to standard error.
    fn open(path: &Path, shows_warnings: bool) -> anyhow::Result<Project> {
        let mut workspace = Workspace::default();
        let id = workspace.load(&project::root(path)?);
        let mut facts = workspace.lake_request(id).map(|request| request.check());
        workspace.provide_lake(id, facts.as_mut());

        let analysis = &workspace.analysis;
        let files = analysis.files(id).into_iter();
        let files = files.filter(|file| matches!(analysis.language(*file), Language::Settings | Language::Turtle));
        let mut found = Vec::from_iter(files.flat_map(|file| diagnostics::of_file(analysis, file)));
        let errors = found.iter().filter(|(_, diagnostic)| diagnostic.severity == Severity::Error).count();
        found.retain(|(_, diagnostic)| shows_warnings || diagnostic.severity == Severity::Error);
        diagnostics::to_stderr(analysis, &found)?;
        if errors > 0 {
            bail!("the lake's settings and knowledge graph have {}", counted(errors as u64, "error"));
        }
        let (knowledge, index) = facts.and_then(|facts| facts.knowledge.zip(facts.index)).context(
            "the project has no lake; add this to its exl.toml:\n\n[lake]\nfolder = \"lake\"\nknowledge = [\"graph.ttl\"]",
        )?;
        knowledge.save(&analysis.root(id))?;
        Ok(Project { workspace, id, index })
    }

    fn update(&self) -> anyhow::Result<Updated> {
        let monitor = Monitor::default();
        let describe = || {
            let load = |count: &AtomicU64| count.load(Ordering::Relaxed);
            let (bytes, files) = (load(&monitor.bytes), counted(load(&monitor.files), "file"));
            let read = size(monitor.bytes_done.bytes().min(bytes));
            format!("indexed {} of {files}, {read} of {}", grouped(load(&monitor.files_done)), size(bytes))
        };
        Ok(progress::describe_during(describe, || self.index.update(&monitor))?)
    }
}
