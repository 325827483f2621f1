//! `exl preview`: a checked program in, and the first rows of one statement out, both as JSON.

use std::io::{self, Write};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The most rows to give
    #[arg(long, default_value_t = 1000)]
    limit: usize,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let program = exl_executor::program_from_json(&io::read_to_string(io::stdin())?)?;
    let preview = exl_executor::preview(&program, args.limit)?;
    writeln!(io::stdout(), "{}", serde_json::to_string(&preview)?)?;
    Ok(ExitCode::SUCCESS)
}
