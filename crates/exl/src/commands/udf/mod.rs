//! `exl udf`.

pub mod hadoop;
mod new;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use exl_executor::shown;
use exl_workspace::Root;

use crate::project;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a starter for a function, and declare it in exl.toml
    New(new::Args),
    /// Copy the Hadoop Streaming templates into the project, where they replace the built-in ones
    Templates {
        /// A folder of the project
        #[arg(default_value = ".")]
        path: PathBuf,
    },
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    match args.command {
        Command::New(args) => new::execute(&args)?,
        Command::Templates { path } => hadoop::copy_templates(&root(&path)?.folder)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn root(path: &Path) -> anyhow::Result<Root> {
    let path = project::absolute(path)?;
    Ok(if path.is_dir() { Root::of_folder(&path) } else { Root::of_file(&path) })
}

/// A file that is already there is the user's, and stays as it is.
fn write_unless_present(path: &Path, text: &str) -> anyhow::Result<()> {
    if path.exists() {
        writeln!(std::io::stdout(), "kept {}", shown(path).display())?;
        return Ok(());
    }
    let written = std::fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| std::fs::write(path, text));
    written.with_context(|| format!("cannot write {}", shown(path).display()))?;
    writeln!(std::io::stdout(), "wrote {}", shown(path).display())?;
    Ok(())
}
