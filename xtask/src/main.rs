//! The repository's own tasks: `cargo xtask --help` lists them.

mod bench;
mod codegen;
mod dist;
mod extension;
mod install;
mod shell;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use crate::shell::{cargo, root, run};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Run `exl check` over the repository's programs, with warnings denied
    Check {
        /// A file or folder to check instead
        path: Option<PathBuf>,
    },
    /// Regenerate the parsers from their grammars
    Codegen {
        /// Change nothing, and fail if a committed parser is out of date or fails its corpus
        #[arg(long)]
        check: bool,
    },
    /// Run the tests that need real engines and editors
    Integration {
        /// Passed on to the test harness, such as part of a test's name
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Time whole commands beside the peers on PATH, and print a Markdown table
    Bench(bench::Options),
    /// Build and install the `exl` program, and the extension for each VS Code on PATH
    Install,
    /// Build the archive, the .vsix with the server inside, and the Python wheel into target/dist
    Dist {
        /// `dev` is quicker to build, to try the packaging
        #[arg(long, default_value = "release")]
        profile: shell::Profile,
    },
    #[command(hide = true)]
    Measure(bench::measure::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Check { path } => check(path),
        Task::Codegen { check } => codegen::execute(check),
        Task::Integration { arguments } => {
            run(cargo().args(["test", "--workspace", "--test", "integration", "--"]).args(arguments))
        }
        Task::Bench(options) => bench::execute(options),
        Task::Install => install::execute(),
        Task::Dist { profile } => dist::execute(profile),
        Task::Measure(options) => bench::measure::execute(options),
    }
}

fn check(path: Option<PathBuf>) -> Result<()> {
    let path = std::path::absolute(path.unwrap_or_else(|| root().join("examples")))?;
    run(cargo().args(["run", "--quiet", "--package", "exl", "--", "check", "--deny", "warnings"]).arg(path))
}
