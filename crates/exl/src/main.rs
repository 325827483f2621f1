//! The `exl` command: arguments, and what is shown on the terminal.

mod commands;
mod project;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Checks, compiles and runs programs that turn raw files into published figures.
#[derive(Parser)]
#[command(name = "exl", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compute the project's results
    Run(commands::run::Args),
    /// Run the project's `test` statements
    Test(commands::test::Args),
    /// Show the tgds, and why each one is materialized
    Explain(commands::explain::Args),
    /// Print the program for another engine
    Compile(commands::compile::Args),
    /// Run one wrangle file
    Wrangle(commands::wrangle::Args),
    /// Create a small working project
    Init(commands::init::Args),
    /// Compute a checked program from standard input, for the language server
    #[command(hide = true)]
    Preview(commands::preview::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => commands::run::execute(args),
        Command::Test(args) => commands::test::execute(args),
        Command::Explain(args) => commands::explain::execute(args),
        Command::Compile(args) => commands::compile::execute(args),
        Command::Wrangle(args) => commands::wrangle::execute(args),
        Command::Init(args) => commands::init::execute(args),
        Command::Preview(args) => commands::preview::execute(args),
    };
    outcome.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

/// The reader of standard output has seen enough, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    causes.any(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
}
