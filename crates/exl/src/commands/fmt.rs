//! `exl fmt`.

use std::path::PathBuf;
use std::process::ExitCode;

use exl_analysis::Language;
use exl_executor::shown;

use crate::{files, project};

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
        let text = files::read(&path)?;
        let formatted = Language::of(&path).and_then(|language| language.format(&text));
        let Some(formatted) = formatted.filter(|formatted| *formatted != text) else { continue };
        if args.check {
            is_formatted = false;
            eprintln!("{} is not formatted", shown(&path));
        } else {
            files::write(&path, &formatted)?;
            eprintln!("formatted {}", shown(&path));
        }
    }
    Ok(if is_formatted { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
