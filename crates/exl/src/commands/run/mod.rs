//! `exl run`.

mod view;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use exl_data::write::OutputFormat;
use exl_executor::{Options, Outcome, engines, recorded};
use exl_model::program::Program;
use exl_model::settings::{EMBEDDED, Engine};

use super::one_of;
use crate::project::{self, ProjectArgs, SelectionArgs};
use crate::terminal::progress;

#[derive(clap::Args)]
#[command(mut_group("LimitArgs", |limits| limits.requires("plan")))]
pub struct Args {
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// The format of the results
    #[arg(long, default_value = "csv", value_parser = one_of(&OutputFormat::ALL, OutputFormat::name))]
    format: OutputFormat,
    /// The engine that computes. A step that it cannot do runs embedded
    #[arg(long, default_value = EMBEDDED, value_parser = one_of(&Engine::ALL, Engine::name))]
    engine: Engine,
    /// Choose engines and workers as `exl plan` does, and run only if that is within the limits
    #[arg(long, conflicts_with = "engine")]
    plan: bool,
    #[command(flatten)]
    limits: super::plan::LimitArgs,
    /// Run again whenever a program or data file changes
    #[arg(long)]
    watch: bool,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    if args.watch {
        return watch::watch(&args);
    }
    let outcome = run(&project::load_for(args.engine, &args.project, &args.selection)?, &args)?;
    Ok(if outcome.is_published { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run(program: &Program, args: &Args) -> anyhow::Result<Outcome> {
    let planned = args.plan.then(|| super::plan::planned(program, &args.limits)).transpose()?;
    let program = planned.as_ref().unwrap_or(program);
    let options = Options { out: args.out.clone(), format: args.format };
    let (outcome, places) = progress::show(|monitor| {
        recorded(program, args.engine, monitor, || engines::run(program, &options, args.engine, monitor))
    })?;
    places.iter().for_each(|line| eprintln!("{line}"));
    let printed = view::outcome(program, &outcome, &args.out);
    // A reader that has gone away must not turn a failure into a success.
    if outcome.is_published {
        printed?;
    }
    Ok(outcome)
}
