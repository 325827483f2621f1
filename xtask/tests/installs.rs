//! Each way of installing gives a program that works outside the checkout.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::tempdir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

static RELEASE: LazyLock<String> =
    LazyLock::new(|| succeeds(Command::new(env!("CARGO_BIN_EXE_xtask")).args(["dist", "--profile", "dev"])));

#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn artifact(ending: &str) -> &'static str {
    RELEASE.lines().rfind(|line| line.ends_with(ending)).unwrap()
}

fn only_folder_in(parent: &Path) -> PathBuf {
    fs::read_dir(parent).unwrap().map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap()
}

fn assert_starts_and_runs_a_project(folder_of_exl: &Path) {
    let project = tempdir().unwrap();
    for subcommand in ["init", "run"] {
        succeeds(Command::new(folder_of_exl.join(format!("exl{EXE_SUFFIX}"))).arg(subcommand).current_dir(&project));
    }
    let mut written = fs::read_dir(project.path().join("out")).unwrap().map(|entry| entry.unwrap().path());
    let result = written.find(|path| path.extension().is_some_and(|extension| extension == "csv")).unwrap();
    assert!(fs::read_to_string(result).unwrap().lines().count() > 1);
}

#[test]
fn the_archive() {
    let place = tempdir().unwrap();
    succeeds(Command::new("tar").args(["-xzf", artifact(".tar.gz")]).current_dir(&place));
    let unpacked = only_folder_in(place.path());
    assert!(fs::read_to_string(unpacked.join("completions/exl.bash")).unwrap().contains("wrangle"));
    assert_starts_and_runs_a_project(&unpacked);
}

#[test]
fn the_extension() {
    let (home, extensions) = (tempdir().unwrap(), tempdir().unwrap());
    let mut editor = Command::new("code-server");
    editor.env("XDG_CONFIG_HOME", home.path()).env("XDG_DATA_HOME", home.path());
    succeeds(editor.arg("--extensions-dir").arg(extensions.path()).args(["--install-extension", artifact(".vsix")]));
    assert_starts_and_runs_a_project(&only_folder_in(extensions.path()).join("server"));
}

#[test]
fn the_wheel() {
    let environment = tempdir().unwrap();
    let programs = environment.path().join(if cfg!(windows) { "Scripts" } else { "bin" });
    succeeds(Command::new("python3").args(["-m", "venv"]).arg(environment.path()));
    succeeds(Command::new(programs.join("pip")).args(["install", "--no-index", artifact(".whl")]));
    assert_starts_and_runs_a_project(&programs);
}

#[test]
fn cargo_install_from_git() {
    // This replaces the program in the build directory, which the packages are made from.
    LazyLock::force(&RELEASE);
    let place = tempdir().unwrap();
    let url = format!("file://{}", fs::canonicalize(ROOT).unwrap().display());
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&place).args(["install", "--locked", "--debug", "--git", &url, "exl"]);
    succeeds(cargo.arg("--target-dir").arg(target).arg("--root").arg(place.path()));
    assert_starts_and_runs_a_project(&place.path().join("bin"));
}
