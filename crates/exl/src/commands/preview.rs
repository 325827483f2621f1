//! `exl preview`: a checked program in, and the first rows of one statement out, both as JSON.

use std::io::{self, Write};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The most rows to give
    #[arg(long, default_value_t = 1000)]
    limit: usize,
    /// The program is an ATLaS file's, and ends with the query to run
    #[arg(long)]
    atlas: bool,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let json = io::read_to_string(io::stdin())?;
    let preview = match args.atlas {
        true => exl_kernel::atlas::preview(&exl_executor::program_from_json(&json)?, args.limit)
            .map_err(anyhow::Error::msg)?,
        false => exl_executor::preview(&exl_executor::program_from_json(&json)?, args.limit)?,
    };
    writeln!(io::stdout(), "{}", serde_json::to_string(&preview)?)?;
    Ok(ExitCode::SUCCESS)
}
