//! `exl compile --target hadoop-streaming`, and a project's own templates for it.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use exl_compile::{File, udf};
use exl_model::program::Program;

use super::write_unless_present;
use crate::files::read;

fn templates_folder(root: &Path) -> PathBuf {
    root.join("templates").join(udf::TARGET)
}

/// The files of every Python and R function that the project declares. None of them is run.
pub fn files(program: &Program) -> anyhow::Result<Vec<File>> {
    let (settings, templates) = (&program.settings, own_templates(&program.root)?);
    let mut files = Vec::new();
    for (name, declaration) in &settings.udf {
        let function = declaration.function(name, &program.root, &settings.interpreters);
        let function = function.map_err(|mistake| anyhow!(mistake.message))?;
        let Some(script) = function.script() else { continue };
        let woven = udf::weave(&function, declaration.skeleton, &read(&script.file)?, &templates);
        files.extend(woven.map_err(|fault| anyhow!("cannot weave `{name}`: {fault}"))?);
    }
    ensure!(!files.is_empty(), "the project has no Python or R function to weave; `exl udf new` starts one");
    Ok(files)
}

fn own_templates(root: &Path) -> anyhow::Result<Vec<(String, String)>> {
    let paths = std::fs::read_dir(templates_folder(root)).into_iter().flatten().flatten().map(|entry| entry.path());
    let template = |path: PathBuf| {
        let text = read(&path)?.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Ok((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), text))
    };
    paths.filter(|path| path.extension() == Some("j2".as_ref())).map(template).collect()
}

pub fn copy_templates(root: &Path) -> anyhow::Result<String> {
    udf::TEMPLATES.iter().map(|(name, text)| write_unless_present(&templates_folder(root).join(name), text)).collect()
}
