//! `exl compile`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use exl_compile::Target;

use crate::project::{self, ProjectArgs, SelectionArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    /// The engine to write code for
    #[arg(long, value_parser = target_parser())]
    target: Target,
    /// Write files into this folder, and print nothing
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    let names = PossibleValuesParser::new(Target::all().iter().map(|target| target.name()));
    names.try_map(|name| Target::from_name(&name).ok_or("it is not a target"))
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let program = project::load(&args.project, &args.selection)?;
    let files = match exl_compile::program(&program, args.target) {
        Ok(files) => files,
        Err(refused) => {
            for step in refused {
                eprintln!("error: {step}");
            }
            eprintln!(
                "help: `--cube NAME` compiles only what one cube needs; `exl run --engine` runs such steps embedded"
            );
            return Ok(ExitCode::FAILURE);
        }
    };
    let Some(folder) = args.out else {
        let mut out = std::io::stdout().lock();
        for file in &files {
            out.write_all(file.text.as_bytes())?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for file in &files {
        let path = folder.join(&file.name);
        std::fs::write(&path, &file.text).with_context(|| format!("cannot write {}", path.display()))?;
        eprintln!("wrote {}", path.display());
    }
    Ok(ExitCode::SUCCESS)
}
