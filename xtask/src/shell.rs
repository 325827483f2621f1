//! The repository's folders, and running other programs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the repository")
}

pub fn target_folder() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

pub fn cargo() -> Command {
    let mut command = without_package_variables(Command::new(env!("CARGO")));
    command.current_dir(root());
    command
}

/// `cargo run` describes xtask in these. Build scripts that watch them would be run again for nothing.
pub fn without_package_variables(mut command: Command) -> Command {
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

/// Looks the program up on `PATH`, so that Windows finds `npm.cmd` too.
pub fn program(name: &str) -> Result<Command> {
    Ok(Command::new(which::which(name).with_context(|| format!("`{name}` is not on PATH"))?))
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{} failed: {status}", command.get_program().display());
    Ok(())
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Profile {
    Release,
    Dev,
}

impl Profile {
    pub fn name(self) -> &'static str {
        match self {
            Profile::Release => "release",
            Profile::Dev => "dev",
        }
    }
}

pub fn build(profile: Profile) -> Result<PathBuf> {
    run(cargo().args(["build", "--profile", profile.name(), "--package", "exl"]))?;
    let folder = match profile {
        Profile::Release => "release",
        Profile::Dev => "debug",
    };
    Ok(target_folder().join(folder).join(format!("exl{}", env::consts::EXE_SUFFIX)))
}
