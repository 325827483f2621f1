//! `exl plan`.

mod project;
mod table;
mod variants;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use exl_model::program::Program;
use exl_planner::Amount;
use exl_planner::knapsack::{Limits, Totals};

use crate::project::{ProjectArgs, SelectionArgs};
use crate::terminal::Format;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    limits: LimitArgs,
    /// Choose from this table, with the columns stage, variant, time and cost, and not for a project
    #[arg(long, value_name = "FILE", conflicts_with_all = ["ProjectArgs", "SelectionArgs"])]
    variants: Option<PathBuf>,
    /// Maximize the total of this column of the table, and do not minimize time
    #[arg(long, value_name = "COLUMN", requires = "variants")]
    maximize: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(clap::Args)]
pub struct LimitArgs {
    /// The most time that the plan may take
    #[arg(long, value_name = "SECONDS", value_parser = parse_limit, allow_negative_numbers = true)]
    max_time: Option<Amount>,
    /// The most that the plan may cost
    #[arg(long, value_name = "MONEY", value_parser = parse_limit, allow_negative_numbers = true)]
    budget: Option<Amount>,
}

impl LimitArgs {
    fn limits(&self) -> Limits {
        Limits { budget: self.budget, max_time: self.max_time }
    }
}

fn parse_limit(text: &str) -> Result<Amount, String> {
    let number = text.trim().parse().ok().filter(|number| *number >= 0.0);
    number.and_then(Amount::new).ok_or_else(|| format!("write a number from 0 to {:e}, such as 12.5", Amount::LARGEST))
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let limits = args.limits.limits();
    let totals = match &args.variants {
        Some(path) => variants::choose(path, args.maximize.as_deref(), limits, args.format)?,
        None => {
            let plan = project::choose(&crate::project::load(&args.project, &args.selection)?, limits)?;
            let out = &mut BufWriter::new(io::stdout().lock());
            match args.format {
                Format::Text => project::write_text(&plan, limits, out)?,
                Format::Json => project::write_json(&plan, limits, out)?,
            }
            out.flush()?;
            plan.totals
        }
    };
    check(totals, limits)?;
    Ok(ExitCode::SUCCESS)
}

/// Shows the program's plan, and returns the program with the settings that follow it.
pub fn planned(program: &Program, args: &LimitArgs) -> anyhow::Result<Program> {
    let (plan, mut planned) = (project::choose(program, args.limits())?, program.clone());
    project::write_text(&plan, args.limits(), &mut io::stderr().lock())?;
    check(plan.totals, args.limits())?;
    plan.apply(&mut planned.settings);
    Ok(planned)
}

/// Fails with what is over each limit.
fn check(totals: Totals, limits: Limits) -> anyhow::Result<()> {
    let Totals { cost, time, .. } = totals;
    let mut excesses = Vec::new();
    if let Some(budget) = limits.budget.filter(|budget| cost > *budget) {
        excesses.push(format!("costs {cost}, which is {} over the budget of {budget}", cost - budget));
    }
    if let Some(most) = limits.max_time.filter(|most| time > *most) {
        excesses.push(format!("takes {time} s, which is {} s over the limit of {most} s", time - most));
    }
    anyhow::ensure!(excesses.is_empty(), "no choice is within the limits; the nearest {}", excesses.join(", and "));
    Ok(())
}
