//! The plugin in headless Neovim, and the packaged extension in code-server under Chromium.
//!
//! With `EXL_SCREENSHOTS=FOLDER`, the VS Code test saves its pictures there.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::sandbox::Sandbox;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Runs a driver in a folder with two of the example projects, with `exl` on its PATH and a home of its own.
fn drive(program: &str, arguments: &[&str], script: &str) {
    let (workspace, home) = (Sandbox::new(&[]), Sandbox::new(&[]));
    for folder in ["gdp", "gdp/data", "orders", "orders/data"] {
        for entry in fs::read_dir(Path::new(REPOSITORY).join("examples").join(folder)).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                let name = format!("examples/{folder}/{}", entry.file_name().display());
                workspace.write(&name, fs::read(entry.path()).unwrap());
            }
        }
    }
    workspace.write("examples/markup/main.exl", include_str!("markup.exl"));
    workspace.write("examples/tally/tally.atlas", include_str!("tally.atlas"));

    let built = Path::new(env!("CARGO_BIN_EXE_exl")).parent().unwrap().to_owned();
    let path = env::join_paths([built].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut driver = Command::new(program);
    driver.args(arguments).arg(Path::new(REPOSITORY).join("tests/integration/editors").join(script));
    driver.current_dir(workspace.path("examples")).env("PATH", path);
    for kind in ["CACHE", "CONFIG", "DATA", "STATE"] {
        driver.env(format!("XDG_{kind}_HOME"), home.path(kind));
    }
    let output = driver.output().unwrap_or_else(|error| panic!("cannot start {program}: {error}"));
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
}

#[test]
fn neovim() {
    drive("nvim", &["--clean", "--headless", "-l"], "neovim.lua");
}

#[test]
fn vscode() {
    drive("node", &[], "vscode.mjs");
}
