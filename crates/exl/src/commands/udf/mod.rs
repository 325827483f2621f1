//! `exl udf`.

pub mod hadoop;
mod new;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use exl_executor::shown;

use crate::{files, project};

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
    let report = match args.command {
        Command::New(args) => new::execute(&args)?,
        Command::Templates { path } => hadoop::copy_templates(&project::root(&path)?.folder)?,
    };
    // Last, so that a reader who goes away cannot leave the work half done.
    std::io::stdout().write_all(report.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// A file that is already there is the user's, and stays as it is. Gives the line that says which it was.
fn write_unless_present(path: &Path, text: &str) -> anyhow::Result<String> {
    let is_present = path.exists();
    if !is_present {
        files::write(path, text)?;
    }
    Ok(format!("{} {}\n", if is_present { "kept" } else { "wrote" }, shown(path)))
}
