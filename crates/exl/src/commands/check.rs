//! `exl check`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use exl_model::diagnostic::Severity;
use exl_model::report::counted;
use exl_workspace::{Depth, Workspace};

use crate::project;
use crate::terminal::diagnostics;

#[derive(clap::Args)]
pub struct Args {
    /// A file of one project, or a folder of any number
    #[arg(default_value = ".")]
    path: PathBuf,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Fail on warnings too
    #[arg(long, value_parser = ["warnings"])]
    deny: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Github,
    Json,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let mut workspace = Workspace::default();
    let (mut found, mut files) = (Vec::new(), 0);
    for root in project::roots(&args.path)? {
        let project = workspace.load(&root);
        workspace.complete(project, Depth::Whole);
        let mut lake = workspace.lake_request(project).map(|request| request.check());
        workspace.provide_lake(project, lake.as_mut());
        found.extend(diagnostics::of_project(&workspace.analysis, project));
        files += workspace.analysis.files(project).len() as u64;
    }
    let analysis = project::keep(workspace);
    let errors = found.iter().filter(|(_, diagnostic)| diagnostic.severity == Severity::Error).count() as u64;
    let warnings = found.len() as u64 - errors;
    match args.format {
        Format::Human => {
            diagnostics::to_stdout(analysis, &found)?;
            eprintln!(
                "checked {}: {}, {}",
                counted(files, "file"),
                counted(errors, "error"),
                counted(warnings, "warning")
            );
        }
        Format::Github => {
            found.iter().try_for_each(|one| writeln!(std::io::stdout(), "{}", diagnostics::github(analysis, one)))?
        }
        Format::Json => writeln!(std::io::stdout(), "{:#}", diagnostics::json(analysis, &found))?,
    }
    let fails = errors > 0 || (warnings > 0 && args.deny.is_some());
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
