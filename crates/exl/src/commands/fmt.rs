//! `exl fmt`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use exl_analysis::Language;

use crate::diagnostics::shown;
use crate::project;

#[derive(clap::Args)]
pub struct Args {
    /// A file, or a folder of programs
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Change nothing, and fail if a file is not formatted
    #[arg(long)]
    check: bool,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let within = project::absolute(&args.path)?;
    let mut is_formatted = true;
    for path in
        project::roots(&args.path)?.iter().flat_map(|root| root.files()).filter(|path| path.starts_with(&within))
    {
        let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", shown(&path)))?;
        let formatted = Language::of(&path).and_then(|language| language.format(&text));
        let Some(formatted) = formatted.filter(|formatted| *formatted != text) else { continue };
        if args.check {
            is_formatted = false;
            eprintln!("{} is not formatted", shown(&path));
        } else {
            replace(&path, &formatted)?;
            eprintln!("formatted {}", shown(&path));
        }
    }
    Ok(if is_formatted { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Through any link to the file itself.
fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    let path = path.canonicalize()?;
    Ok(exl_executor::write_together(path.parent().unwrap_or(&path), [(path.clone(), text)])?)
}
