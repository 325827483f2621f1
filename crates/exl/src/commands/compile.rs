//! `exl compile`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use exl_compile::{File, Target, Unsupported, udf, wrangle};
use exl_executor::{Inputs, Monitor};
use exl_model::program::Program;

use crate::project::{self, ProjectArgs, SelectionArgs, Usage};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    /// The engine to write code for
    #[arg(long, value_parser = target_parser())]
    target: Goal,
    /// Write files into this folder, and print nothing
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Supply the sources' rows too: in SQL as part of the script, and otherwise as files in DIR/input
    #[arg(long, requires = "out")]
    with_inputs: bool,
}

#[derive(Clone, Copy)]
enum Goal {
    Program(Target),
    /// Takes the user functions, and not the statements.
    HadoopStreaming,
}

fn target_parser() -> impl TypedValueParser<Value = Goal> {
    let names = PossibleValuesParser::new(Target::all().iter().map(|target| target.name()).chain([udf::TARGET]));
    names.map(|name| Target::from_name(&name).map_or(Goal::HadoopStreaming, Goal::Program))
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let Goal::Program(target) = args.target else {
        if args.with_inputs {
            bail!(Usage(format!("the target {} takes no `--with-inputs`", udf::TARGET)));
        }
        let files = super::udf::hadoop::files(&project::load_settings(&args.project)?)?;
        return deliver(&files, args.out.as_deref()).map(|()| ExitCode::SUCCESS);
    };
    let mut program = project::load_with_tables(&args.project, &args.selection)?;
    // Code can be written for sources whose files are missing.
    let originals = Inputs::new(exl_executor::input_files(&program).unwrap_or_default());
    // The other targets write the rows of a `values` source themselves.
    let reads_input_files = matches!(target, Target::R | Target::Matlab);
    if args.with_inputs && !reads_input_files && !program.cubes.is_empty() {
        program = exl_executor::with_inputs_inline(&program, &Monitor::default())?;
    }
    let mut files = match files(&program, aggregates(&args.project, target)?, target) {
        Ok(files) => files,
        Err(refused) => {
            refused.iter().for_each(|step| eprintln!("error: {step}"));
            eprintln!(
                "help: `--cube NAME` compiles only what one cube needs; `exl run --engine` runs such steps embedded"
            );
            return Ok(ExitCode::FAILURE);
        }
    };
    let mut inputs = Vec::new();
    if let Some(folder) = &args.out {
        files.iter().try_for_each(|file| originals.refuse_to_overwrite(&folder.join(&file.name)))?;
        // The inputs go first, since reading them can fail.
        if args.with_inputs && reads_input_files {
            inputs = exl_executor::write_inputs(&program, &folder.join("input"), &Monitor::default())?;
        }
    } else if matches!(target, Target::Vtl | Target::Kettle) {
        files.retain(|file| !file.name.ends_with(".csv") && !file.name.ends_with(".json"));
        eprintln!("note: to be run, the program needs the separate files that `--out DIR` writes");
    }
    deliver(&files, args.out.as_deref())?;
    inputs.iter().for_each(|path| eprintln!("wrote {}", path.display()));
    Ok(ExitCode::SUCCESS)
}

/// The code of the project's ATLaS aggregates, which only PostgreSQL takes.
fn aggregates(project: &ProjectArgs, target: Target) -> anyhow::Result<Option<File>> {
    let programs = if target == Target::Postgres { project::atlas_programs(project)? } else { Vec::new() };
    let script = exl_compile::sql::atlas::script(programs.iter().map(|program| &**program));
    Ok(script.map(|text| File { name: "aggregates.sql".into(), text }))
}

/// The aggregates, the code of the wrangle files, then that of the cubes. A target that cannot run wrangle files takes
/// their rows as inputs.
fn files(program: &Program, aggregates: Option<File>, target: Target) -> Result<Vec<File>, Vec<Unsupported>> {
    let mut files = Vec::from_iter(aggregates);
    if !program.tables.is_empty() && (program.cubes.is_empty() || wrangle::TARGETS.contains(&target)) {
        let text = wrangle::script(&program.tables, target).map_err(|refused| vec![refused])?;
        files.push(File { name: "wrangle.sql".into(), text });
    }
    if !program.cubes.is_empty() || files.is_empty() {
        files.extend(exl_compile::program(program, target)?);
    }
    Ok(files)
}

/// Into the folder, or else to standard output.
fn deliver(files: &[File], folder: Option<&Path>) -> anyhow::Result<()> {
    let Some(folder) = folder else {
        let mut out = std::io::stdout().lock();
        return Ok(files.iter().try_for_each(|file| out.write_all(file.text.as_bytes()))?);
    };
    exl_executor::write_together(folder, files.iter().map(|file| (folder.join(&file.name), file.text.as_str())))?;
    files.iter().for_each(|file| eprintln!("wrote {}", folder.join(&file.name).display()));
    Ok(())
}
