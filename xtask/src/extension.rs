//! Packages the VS Code extension.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::shell::{program, root, run};

/// With a server inside, the package is for this platform alone.
pub fn package(vsix: &Path, server: Option<&Path>) -> Result<()> {
    let folder = root().join("editors/vscode");
    run(program("npm")?.current_dir(&folder).args(["install", "--no-audit", "--no-fund", "--no-save"]))?;
    let mut npm = program("npm")?;
    npm.current_dir(&folder).args(["run", "--silent", "package", "--", "--out"]).arg(vsix);
    let Some(server) = server else {
        return run(&mut npm);
    };
    let inside = folder.join("server");
    fs::create_dir_all(&inside)?;
    fs::copy(server, inside.join(format!("exl{EXE_SUFFIX}")))?;
    let outcome = run(npm.args(["--target", &platform()]));
    fs::remove_dir_all(inside)?;
    outcome
}

/// This platform, as VS Code calls it.
pub fn platform() -> String {
    let system = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let processor = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{system}-{processor}")
}
