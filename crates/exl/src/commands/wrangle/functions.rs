//! The user functions that one wrangle file calls.

use std::path::Path;

use anyhow::bail;
use exl_analysis::meaning::Meaning;
use exl_model::Name;
use exl_model::diagnostic::Namespace;
use exl_syntax::wrangle::ast::File;
use exl_workspace::{Root, Workspace};

use crate::project;
use crate::terminal::diagnostics;

/// What the called names mean in the file's project, which is not read unless there are any.
pub fn called_by(file: &File, path: &Path) -> anyhow::Result<Vec<(Name, Meaning)>> {
    let names = exl_analysis::wrangle::called(file);
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let mut workspace = Workspace::default();
    let project = workspace.load(&Root::of_file(&project::absolute(path)?));
    let analysis = &workspace.analysis;
    let meaning = |name: Name| {
        let meaning = analysis.meaning(project, Namespace::Function, &name);
        if let (Meaning::Unknown, Some(chunk)) = (&meaning, analysis.definition(project, Namespace::Function, &name)) {
            let file = analysis.chunk(chunk).file;
            let found: Vec<_> = analysis.diagnostics(file, usize::MAX).into_iter().map(|found| (file, found)).collect();
            diagnostics::to_stderr(analysis, &found)?;
            bail!("`{name}` cannot be called until its definition is put right");
        }
        if let (Meaning::Undefined, Some(cause)) = (&meaning, analysis.why_not_callable(project, &name)) {
            bail!(cause);
        }
        Ok((name, meaning))
    };
    names.into_iter().map(meaning).collect()
}
