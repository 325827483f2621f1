//! A database that keeps its tables between scripts.

use std::process::{Command, Stdio};

use anyhow::Result;
use tempfile::TempDir;

use crate::bench::{Case, Contender};
use crate::shell::{program, run};

pub enum Engine {
    DuckDb,
    /// A server that listens only on a socket in this folder.
    Postgres(TempDir),
}

impl Engine {
    pub fn start(target: &str) -> Result<Engine> {
        if target == "duckdb" {
            return Ok(Engine::DuckDb);
        }
        let folder = tempfile::tempdir()?;
        if is_root() {
            run(program("chown")?.arg("postgres").arg(folder.path()))?;
        }
        run(as_owner("initdb", &folder).args([
            "--no-sync",
            "-A",
            "trust",
            "-U",
            "bench",
            "--locale",
            "C",
            "-D",
            "data",
        ]))?;
        let options = format!("-k {} -h '' -F -c work_mem=64MB -c jit=off", folder.path().display());
        run(as_owner("pg_ctl", &folder).args(["-D", "data", "-l", "log", "-w", "-o", &options, "start"]))?;
        Ok(Engine::Postgres(folder))
    }

    pub fn target(&self) -> &'static str {
        match self {
            Engine::DuckDb => "duckdb",
            Engine::Postgres(_) => "postgres",
        }
    }

    pub fn script(&self, case: &Case, label: &str, sql: &str) -> Result<Contender> {
        let file = format!("{label}.sql");
        case.write(&file, sql)?;
        Ok(match self {
            Engine::DuckDb => Contender::new(label, "duckdb", &["-bail", "-csv", "tables.db", "-f", &file]),
            Engine::Postgres(folder) => {
                let server = format!("host={} port=5432 user=bench dbname=postgres", folder.path().display());
                Contender::new(label, "psql", &["-XqAt", "-v", "ON_ERROR_STOP=1", "-f", &file, &server])
            }
        })
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        if let Engine::Postgres(folder) = self {
            _ = as_owner("pg_ctl", folder).args(["-D", "data", "-m", "immediate", "stop"]).status();
        }
    }
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}

/// The server refuses to run as root.
fn as_owner(name: &str, folder: &TempDir) -> Command {
    let mut command = Command::new(if is_root() { "runuser" } else { name });
    if is_root() {
        command.args(["-u", "postgres", "--", name]);
    }
    command.current_dir(folder.path()).env_remove("PGPORT").stdout(Stdio::null());
    command
}
