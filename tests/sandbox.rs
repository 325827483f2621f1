//! A scratch project in which tests run the real binary.

use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Sandbox {
    folder: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox { folder: tempfile::tempdir().unwrap() };
        for (name, text) in files {
            sandbox.write(name, text);
        }
        sandbox
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_exl"));
        command.args(args).current_dir(self.root()).env("NO_COLOR", "1");
        command
    }

    #[track_caller]
    pub fn exits(&self, status: i32, args: &[&str]) -> Outcome {
        let output = self.command(args).output().unwrap();
        let outcome = Outcome {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        };
        assert_eq!(outcome.status, Some(status), "exl {args:?}\n{}{}", outcome.stdout, outcome.stderr);
        outcome
    }

    #[track_caller]
    pub fn succeeds(&self, args: &[&str]) -> Outcome {
        self.exits(0, args)
    }

    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> Outcome {
        self.exits(1, args)
    }
}
