//! `exl test`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`exl test` is not supported yet")
}
