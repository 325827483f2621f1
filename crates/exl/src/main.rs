//! The `exl` command: arguments, and what is shown on the terminal.

/// Hides the standard macro, which panics if standard error is a closed pipe or a file on a full disk.
macro_rules! eprintln {
    ($($message:tt)*) => {{
        _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", format_args!($($message)*)));
    }};
}

mod commands;
mod files;
mod project;
mod signals;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: exl_executor::Budgeted<mimalloc::MiMalloc> = exl_executor::Budgeted(mimalloc::MiMalloc);

/// Checks, compiles and runs programs that turn raw files into published figures.
#[derive(Parser)]
#[command(name = "exl", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the mistakes in every project under a path
    Check(commands::check::Args),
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
    /// Find the files of a data lake that give an indicator
    #[command(subcommand)]
    Lake(commands::lake::Command),
    /// Start a Python, R or ready-made function
    Udf(commands::udf::Args),
    /// Show the recorded runs, the latest one's steps and its bottlenecks
    History(commands::history::Args),
    /// Choose how to run within a time and a budget
    Plan(commands::plan::Args),
    /// Run one ATLaS file, and print its queries as CSV
    Atlas(commands::atlas::Args),
    /// Format programs
    Fmt(commands::fmt::Args),
    /// Create a small working project
    Init(commands::init::Args),
    /// Start the language server, on standard input and output
    Lsp {
        /// Some editors pass this; it is the only transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
    /// Compute a checked program from standard input, for the language server
    #[command(hide = true)]
    Preview(commands::preview::Args),
}

fn main() -> ExitCode {
    execute(Cli::parse().command).unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {error:#}");
        if error.is::<project::Usage>() { ExitCode::from(2) } else { ExitCode::FAILURE }
    })
}

fn execute(command: Command) -> anyhow::Result<ExitCode> {
    signals::clean_up_on_them()?;
    match command {
        Command::Check(args) => commands::check::execute(args),
        Command::Fmt(args) => commands::fmt::execute(args),
        Command::Completions { shell } => {
            // It panics if its writer fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "exl", &mut script);
            std::io::stdout().write_all(&script).map(|()| ExitCode::SUCCESS).map_err(Into::into)
        }
        Command::Run(args) => commands::run::execute(args),
        Command::Test(args) => commands::test::execute(args),
        Command::Explain(args) => commands::explain::execute(args),
        Command::Compile(args) => commands::compile::execute(args),
        Command::Udf(args) => commands::udf::execute(args),
        Command::Wrangle(args) => commands::wrangle::execute(args),
        Command::Lake(command) => commands::lake::execute(command),
        Command::History(args) => commands::history::execute(args),
        Command::Plan(args) => commands::plan::execute(args),
        Command::Atlas(args) => commands::atlas::execute(args),
        Command::Init(args) => commands::init::execute(args),
        Command::Lsp { .. } => exl_lsp::serve().map_err(Into::into),
        Command::Preview(args) => commands::preview::execute(args),
    }
}

/// The reader of standard output has seen enough, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    causes.any(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
}
