//! Builds what a release offers, all from one build of the program.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::extension;
use crate::shell::{Profile, build, program, root, run, target_folder, without_package_variables};

/// Each shell, and the file name that it looks for.
const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "exl.bash"), ("zsh", "_exl"), ("fish", "exl.fish"), ("powershell", "_exl.ps1")];

pub fn execute(profile: Profile) -> Result<()> {
    let dist = target_folder().join("dist");
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    fs::create_dir_all(&dist)?;

    let exl = build(profile)?;
    let name = format!("exl-{}-{}", env!("CARGO_PKG_VERSION"), extension::platform());
    archive(&exl, &dist, &name)?;
    extension::package(&dist.join(format!("{name}.vsix")), Some(&exl))?;
    wheel(&dist, profile)?;
    for entry in fs::read_dir(&dist)? {
        println!("{}", entry?.path().display());
    }
    Ok(())
}

fn archive(exl: &Path, dist: &Path, name: &str) -> Result<()> {
    let staging = tempfile::tempdir()?;
    let folder = staging.path().join(name);
    fs::create_dir_all(folder.join("completions"))?;
    fs::copy(exl, folder.join(format!("exl{EXE_SUFFIX}")))?;
    fs::copy(root().join("README.md"), folder.join("README.md"))?;
    for (shell, file) in COMPLETIONS {
        let script = File::create(folder.join("completions").join(file))?;
        run(Command::new(exl).args(["completions", shell]).stdout(script))?;
    }
    run(program("tar")?.current_dir(staging.path()).arg("-czf").arg(dist.join(format!("{name}.tar.gz"))).arg(name))
}

fn wheel(dist: &Path, profile: Profile) -> Result<()> {
    let mut maturin = without_package_variables(program("maturin")?);
    maturin.current_dir(root()).args(["build", "--profile", profile.name(), "--locked", "--bindings", "bin"]);
    run(maturin.args(["--manifest-path", "crates/exl/Cargo.toml", "--out"]).arg(dist))
}
