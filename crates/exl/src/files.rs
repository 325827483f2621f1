//! Text files that the commands read and write.

use std::path::Path;

use anyhow::Context;
use exl_executor::{shown, write_together};

pub fn read(path: &Path) -> anyhow::Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", shown(path)))
}

/// Whole or not at all, with its folder if need be, and through any link to the file itself.
pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    Ok(write_together(path.parent().unwrap_or(&path), [(path.clone(), text)])?)
}
