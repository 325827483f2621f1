//! `exl atlas`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use exl_analysis::{Analysis, FileId, Language};
use exl_kernel::atlas::{Binding, Fault};
use exl_model::atlas::{Input, Program, Table};
use exl_model::diagnostic::{Code, Diagnostic, Place, Severity};
use exl_model::names;
use exl_syntax::atlas::ast::same_name;
use exl_workspace::Workspace;

use crate::project::{self, Usage};
use crate::terminal::diagnostics;

#[derive(clap::Args)]
pub struct Args {
    /// The ATLaS file
    file: PathBuf,
    /// Bind a source to a file or a glob; `-` is CSV on standard input; repeatable
    #[arg(long = "source", value_name = "NAME=PATH", value_parser = project::parse_assignment)]
    sources: Vec<(String, String)>,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let path = project::absolute(&args.file)?;
    if Language::of(&path).is_some_and(|language| language != Language::Atlas) || path.is_dir() {
        bail!(Usage(format!("{} is not an ATLaS file", args.file.display())));
    }
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", args.file.display()))?;
    let mut workspace = Workspace::default();
    let file = workspace.open(&path, Language::Atlas, text.trim_start_matches('\u{feff}'));
    let analysis = project::keep(workspace);
    let Some(chunk) = analysis.chunk_at(file, 0) else { return Ok(ExitCode::SUCCESS) };
    let checked = &analysis.atlas_file(chunk.id).checked;

    let settings = analysis.settings(analysis.project(file));
    let found = checked.diagnostics.iter().filter_map(|diagnostic| Some((file, settings.apply(diagnostic.clone())?)));
    let found: Vec<_> = found.collect();
    diagnostics::to_stderr(analysis, &found)?;
    if found.iter().any(|(_, diagnostic)| diagnostic.severity == Severity::Error) {
        return Ok(ExitCode::FAILURE);
    }
    let bindings = bindings(&checked.program, &args.sources)?;
    match exl_kernel::atlas::write_csv(&checked.program, &bindings, &mut std::io::stdout().lock()) {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(fault) => show(analysis, file, *fault).map(|()| ExitCode::FAILURE),
    }
}

/// A table that reads a path goes by its own name.
fn source_name(table: &Table) -> Option<&str> {
    Some(match &table.source.as_ref()?.input {
        Input::Named(name) => name,
        Input::Path(_) => &table.name,
    })
}

fn bindings(program: &Program, given: &[(String, String)]) -> Result<Vec<Binding>, Usage> {
    let known = || program.tables.iter().filter_map(source_name);
    if let Some((name, _)) = given.iter().find(|(name, _)| !known().any(|known| same_name(known, name))) {
        let near = names::nearest(name, known()).map(|near| format!("; did you mean `{near}`?"));
        return Err(Usage(format!("the program has no source `{name}`{}", near.unwrap_or_default())));
    }
    let mut bindings: Vec<Binding> = vec![];
    for (index, table) in program.tables.iter().enumerate() {
        let Some((source, name)) = table.source.as_ref().filter(|source| source.readers > 0).zip(source_name(table))
        else {
            continue;
        };
        let paths: Vec<&String> = given.iter().filter(|(own, _)| same_name(own, name)).map(|(_, path)| path).collect();
        match (&paths[..], &source.input) {
            ([], Input::Path(_)) => {}
            ([], Input::Named(_)) => {
                return Err(Usage(format!(
                    "the source `{name}` needs `--source {name}=PATH`, where `-` is standard input"
                )));
            }
            ([path], _) if *path == "-" && bindings.iter().any(|earlier| earlier.path == "-") => {
                return Err(Usage(format!("`{}` cannot read standard input, since another table does", table.name)));
            }
            ([path], _) => bindings.push(Binding { table: index, path: path.to_string() }),
            _ => return Err(Usage(format!("`{name}` is bound twice; a glob reads several files"))),
        }
    }
    Ok(bindings)
}

fn show(analysis: &Analysis, file: FileId, mut fault: Fault) -> anyhow::Result<()> {
    if let Some(error) = fault.output.take() {
        return Err(error).context("cannot write the results");
    }
    let Some((span, _)) = fault.statement else { bail!("{fault}") };
    let error = Diagnostic { help: fault.help.clone(), ..Diagnostic::new(Code::Failed, span, fault.to_string()) };
    let error = fault
        .started_at
        .into_iter()
        .fold(error, |error, span| error.with_related(Place::Here(span), "called from here"));
    diagnostics::to_stderr(analysis, &[(file, error)])
}
