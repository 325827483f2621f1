//! Times `exl` beside its peers on generated data. Each workload module adds its cases with [`Bench::case`].

mod case;
mod compare;
mod contender;
pub mod measure;
mod report;

mod atlas;
mod commands;
mod cubes;
mod editor;
mod formats;
mod lake;
mod operators;
mod planning;
mod programs;
mod sql;
mod udf;
mod wrangle;

use std::path::PathBuf;

use anyhow::{Result, ensure};

pub use self::case::Case;
pub use self::contender::Contender;
use self::report::Report;
use crate::shell;

#[derive(clap::Args)]
pub struct Options {
    /// Only the cases whose `group/name` contains this
    filter: Option<String>,
    /// Multiplies the size of every input
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Each command is run this often, and its best time counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Time `exl` alone
    #[arg(long)]
    no_peers: bool,
    /// Time this binary, and build none
    #[arg(long)]
    exl: Option<PathBuf>,
}

pub struct Bench {
    options: Options,
    exl: PathBuf,
    report: Report,
    failed: Vec<String>,
}

pub fn execute(options: Options) -> Result<()> {
    let exl = match &options.exl {
        Some(path) => std::path::absolute(path)?,
        None => shell::build(shell::Profile::Release)?,
    };
    let mut bench = Bench { options, exl, report: Report::default(), failed: Vec::new() };
    for group in [
        cubes::run,
        operators::run,
        formats::run,
        commands::run,
        sql::run,
        wrangle::run,
        atlas::run,
        udf::run,
        planning::run,
        lake::run,
        editor::run,
    ] {
        group(&mut bench);
    }
    print!("{}", bench.report);
    ensure!(bench.failed.is_empty(), "these cases failed: {}", bench.failed.join(", "));
    ensure!(!bench.report.is_empty(), "no case matches the filter");
    Ok(())
}

impl Bench {
    /// Runs the case called `group/name` in an empty folder, if the filter selects it. A failure stops no other case.
    pub fn case(&mut self, name: &str, body: impl FnOnce(&mut Case) -> Result<()>) {
        if self.options.filter.as_ref().is_some_and(|filter| !name.contains(filter)) {
            return;
        }
        eprintln!("{name}");
        let outcome = Case::new(name, &self.options, &self.exl, &mut self.report).and_then(|mut case| body(&mut case));
        if let Err(error) = outcome {
            eprintln!("  error: {error:#}");
            self.failed.push(name.to_owned());
        }
    }
}
