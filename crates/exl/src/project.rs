//! From the command line's arguments to a checked program.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use exl_analysis::meaning::Literal;
use exl_analysis::{Analysis, Chunk, Language, Obstacle, Selection};
use exl_model::atlas;
use exl_model::diagnostic::{Code, Severity};
use exl_model::program::Program;
use exl_model::report::counted;
use exl_model::settings::Engine;
use exl_workspace::{Depth, Root, Workspace};

use crate::terminal::diagnostics::{self, Found};

/// A mistake in the command line that only the project shows. It exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// The arguments that name a project and set its parameters.
#[derive(clap::Args)]
pub struct ProjectArgs {
    /// A file or folder of the project
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// Set a parameter; repeatable
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = parse_assignment)]
    pub parameters: Vec<(String, String)>,
}

pub fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// The arguments that choose which cubes are results.
#[derive(clap::Args)]
pub struct SelectionArgs {
    /// Every derived cube
    #[arg(long, conflicts_with_all = ["cubes", "changed"])]
    pub all: bool,
    /// This cube, and only what it needs; repeatable
    #[arg(long = "cube", value_name = "NAME", conflicts_with = "changed")]
    pub cubes: Vec<String>,
    /// The results downstream of this cube, and only what they need; repeatable
    #[arg(long, value_name = "NAME")]
    pub changed: Vec<String>,
}

impl SelectionArgs {
    fn or(&self, default: Selection) -> Selection {
        match (self.cubes.as_slice(), self.changed.as_slice()) {
            _ if self.all => Selection::All,
            ([], []) => default,
            (cubes, []) => Selection::Cubes(cubes.to_vec()),
            (_, changed) => Selection::Changed(changed.to_vec()),
        }
    }
}

/// The chosen results with what they need, and the assertions to check. Diagnostics go to standard error.
pub fn load(project: &ProjectArgs, selection: &SelectionArgs) -> anyhow::Result<Program> {
    load_selection(project, &selection.or(Selection::Results), Depth::Needed)
}

/// Like `load`, for a run on this engine.
pub fn load_for(engine: Engine, project: &ProjectArgs, selection: &SelectionArgs) -> anyhow::Result<Program> {
    let depth = if exl_executor::engines::wrangles(engine) { Depth::Typed } else { Depth::Needed };
    load_selection(project, &selection.or(Selection::Results), depth)
}

/// Like `load`, with every wrangle table too, typed by all of its records.
pub fn load_with_tables(project: &ProjectArgs, selection: &SelectionArgs) -> anyhow::Result<Program> {
    load_selection(project, &selection.or(Selection::ResultsAndTables), Depth::Whole)
}

/// The project's tests with what they need.
pub fn load_tests(project: &ProjectArgs) -> anyhow::Result<Program> {
    load_selection(project, &Selection::Tests, Depth::Needed)
}

/// A program with the project's settings and no statement.
pub fn load_settings(project: &ProjectArgs) -> anyhow::Result<Program> {
    load_selection(project, &Selection::Cubes(Vec::new()), Depth::Needed)
}

/// The path from the file system's root, without `..`. Links are not followed, as an editor does not follow them.
pub fn absolute(path: &Path) -> anyhow::Result<PathBuf> {
    path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
    let mut whole = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        match part {
            Component::ParentDir => _ = whole.pop(),
            _ => whole.push(part),
        }
    }
    Ok(whole)
}

/// The project of a file or a folder.
pub fn root(path: &Path) -> anyhow::Result<Root> {
    let whole = absolute(path)?;
    Ok(if whole.is_dir() { Root::of_folder(&whole) } else { Root::of_file(&whole) })
}

/// The project of a file, or the projects in and under a folder.
pub fn roots(path: &Path) -> anyhow::Result<Vec<Root>> {
    let whole = absolute(path)?;
    Ok(if whole.is_dir() { exl_workspace::roots_under(&whole) } else { vec![Root::of_file(&whole)] })
}

/// The checked programs of the project's ATLaS files.
pub fn atlas_programs(args: &ProjectArgs) -> anyhow::Result<Vec<Arc<atlas::Program>>> {
    let mut workspace = Workspace::default();
    let project = workspace.load(&root(&args.path)?);
    let analysis = keep(workspace);
    let files = analysis.files(project).into_iter().filter(|file| analysis.language(*file) == Language::Atlas);
    let program = |chunk: Chunk| {
        let checked = &analysis.atlas_file(chunk.id).checked;
        if !checked.is_sound {
            diagnostics::to_stderr(
                analysis,
                &checked.diagnostics.iter().map(|own| (chunk.file, own.clone())).collect::<Vec<_>>(),
            )?;
            bail!("{} has an error", exl_executor::shown(&analysis.path(chunk.file)));
        }
        Ok(checked.program.clone())
    };
    files.flat_map(|file| analysis.chunks(file)).map(program).collect()
}

/// Leaves a workspace to the end of the process, since freeing a large one takes as long as checking it.
pub fn keep(workspace: Workspace) -> &'static Analysis {
    &Box::leak(Box::new(workspace)).analysis
}

fn load_selection(args: &ProjectArgs, selection: &Selection, depth: Depth) -> anyhow::Result<Program> {
    let mut workspace = Workspace::default();
    let project = workspace.load(&root(&args.path)?);
    if workspace.analysis.files(project).is_empty() {
        bail!("{} holds no program; `exl init` creates one", args.path.display());
    }
    for (name, value) in &args.parameters {
        let outcome = workspace.analysis.set_parameter(project, name, value);
        outcome.map_err(|cause| Usage(format!("cannot set `{name}`: {cause}")))?;
    }
    workspace.complete(project, depth);
    let analysis = &workspace.analysis;
    let mut errors = diagnostics::of_project(analysis, project);
    errors.retain(|(_, diagnostic)| diagnostic.severity == Severity::Error);
    // A fault in data that this run does not read need not stop it.
    let is_in_data =
        |(_, error): &Found| matches!(error.code, Code::MissingSource | Code::BadSource | Code::UnknownColumn);
    match errors.iter().all(is_in_data).then(|| analysis.program(project, selection)) {
        Some(Ok(program)) => Ok(program),
        Some(Err(Obstacle::Unknown(message))) => bail!(message),
        Some(Err(Obstacle::UnsetParameter(name, like))) => {
            bail!("the parameter `{name}` has no value; add `--set {name}={}`", example(&like))
        }
        Some(Err(Obstacle::Broken(_))) | None => {
            diagnostics::to_stderr(analysis, &errors)?;
            bail!("the project has {}", counted(errors.len() as u64, "error"))
        }
    }
}

fn example(like: &Literal) -> &'static str {
    match like {
        Literal::Member(member) => member.ty().frequency().map_or("VALUE", |frequency| frequency.example()),
        Literal::Number(_) => "NUMBER",
    }
}
