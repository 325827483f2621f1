//! Generates each grammar's parser with the tree-sitter CLI.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::shell::{program, root, run};

pub fn execute(check_only: bool) -> Result<()> {
    for entry in fs::read_dir(root().join("tree-sitter-exl"))? {
        let grammar = entry?.path();
        if !grammar.join("grammar.js").exists() {
            continue;
        }
        if check_only {
            let fresh = tempfile::tempdir()?;
            generate(&grammar, fresh.path())?;
            ensure_same(fresh.path(), &grammar.join("src"))?;
            run(program("tree-sitter")?.current_dir(&grammar).args(["test", "--overview-only"]))?;
        } else {
            generate(&grammar, &grammar.join("src"))?;
        }
    }
    Ok(())
}

fn generate(grammar: &Path, output: &Path) -> Result<()> {
    run(program("tree-sitter")?.current_dir(grammar).args(["generate", "--output"]).arg(output))
}

fn ensure_same(fresh: &Path, committed: &Path) -> Result<()> {
    if fresh.is_dir() {
        for entry in fs::read_dir(fresh)? {
            let entry = entry?;
            ensure_same(&entry.path(), &committed.join(entry.file_name()))?;
        }
        return Ok(());
    }
    let is_current = fs::read(committed).ok() == Some(fs::read(fresh)?);
    ensure!(is_current, "{} is out of date: run `cargo xtask codegen`", committed.display());
    Ok(())
}
