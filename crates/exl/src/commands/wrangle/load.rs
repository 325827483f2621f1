//! One wrangle file and those that it reads, checked. The rest of its project may be broken.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use exl_analysis::Language;
use exl_analysis::meaning::Meaning;
use exl_analysis::wrangle::{self, Checked, Context, Upstream};
use exl_model::wrangle::{Extent, FileSource, Sample, Table};
use exl_model::{Name, names};
use exl_syntax::wrangle::ast::{File, StatementKind};
use exl_workspace::{Root, Workspace};

use crate::project;
use crate::terminal::diagnostics;

#[derive(Clone)]
pub struct Script {
    pub name: Name,
    pub path: PathBuf,
    text: String,
    file: File,
    functions: Vec<(Name, Meaning)>,
}

fn table_name(path: &Path) -> Name {
    exl_syntax::lexer::normalized(&path.file_stem().unwrap_or_default().to_string_lossy())
}

impl Script {
    pub fn read(path: &Path) -> anyhow::Result<Script> {
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let file = exl_syntax::wrangle::parse(&text);
        let functions = super::functions::called_by(&file, path)?;
        Ok(Script { name: table_name(path), path: path.to_owned(), text, file, functions })
    }

    pub fn source(&self) -> Option<FileSource> {
        wrangle::source(&self.file, self.path.parent().unwrap_or(Path::new("")))
    }

    /// Makes way for an input that the command names.
    pub fn forget_tables(&mut self) {
        self.file
            .statements
            .retain(|statement| !matches!(&statement.kind, StatementKind::From(from) if !from.tables.is_empty()));
    }

    pub fn check(&self, sample: &Sample) -> Checked {
        self.check_with(Some(sample), &|_| Upstream::Missing { near: None })
    }

    fn check_with(&self, sample: Option<&Sample>, upstream: &dyn Fn(&str) -> Upstream) -> Checked {
        let (name, functions) = (self.name.clone(), self.functions.clone());
        wrangle::check(&self.file, &Context { name, path: &self.path, sample, upstream, functions })
    }

    /// Shows the diagnostics, and gives the table if none is an error.
    pub fn shown(&self, checked: Checked) -> anyhow::Result<Option<Table>> {
        if !checked.diagnostics.is_empty() {
            // The project is loaded only to show the places in its other files.
            let mut workspace = Workspace::default();
            let file = workspace.open(&project::absolute(&self.path)?, Language::Wrangle, &self.text);
            let found: Vec<_> = checked.diagnostics.into_iter().map(|diagnostic| (file, diagnostic)).collect();
            diagnostics::to_stderr(&workspace.analysis, &found)?;
        }
        Ok(checked.table)
    }
}

fn project_files(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Root::of_file(&project::absolute(path)?).files();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "wrangle"));
    Ok(files)
}

pub struct Loader {
    extent: Extent,
    project: Vec<PathBuf>,
    /// Each after those that it reads.
    loaded: Vec<(Script, Checked)>,
    /// The tables whose loading led to this one.
    readers: Vec<Name>,
}

impl Loader {
    pub fn load(script: &Script, extent: Extent) -> anyhow::Result<Loader> {
        let project = if wrangle::upstream(&script.file).is_empty() { vec![] } else { project_files(&script.path)? };
        let mut loader = Loader { extent, project, loaded: vec![], readers: vec![] };
        loader.add(script.clone())?;
        Ok(loader)
    }

    fn add(&mut self, script: Script) -> anyhow::Result<()> {
        self.readers.push(script.name.clone());
        for name in wrangle::upstream(&script.file) {
            let found: Vec<&PathBuf> = self.project.iter().filter(|path| table_name(path) == name).collect();
            match found[..] {
                _ if self.readers.contains(&name) || self.checked(&name).is_some() => {}
                [] => {}
                [path] => self.add(Script::read(path)?)?,
                [first, second, ..] => anyhow::bail!("`{name}` is both {} and {}", first.display(), second.display()),
            }
        }
        let sample = script.source().map(|source| exl_data::wrangle::sample(&source, self.extent));
        let checked = script.check_with(sample.as_ref(), &|name| self.upstream(name));
        self.readers.pop();
        self.loaded.push((script, checked));
        Ok(())
    }

    fn checked(&self, name: &str) -> Option<&Checked> {
        self.loaded.iter().find(|(script, _)| script.name == name).map(|(_, checked)| checked)
    }

    fn upstream(&self, name: &str) -> Upstream {
        if let Some(start) = self.readers.iter().position(|reader| reader == name) {
            return Upstream::Cycle([&self.readers[start..], &[name.into()]].concat());
        }
        let known: Vec<Name> = self.project.iter().map(|path| table_name(path)).collect();
        let missing =
            || Upstream::Missing { near: names::nearest(name, known.iter().map(Name::as_str)).map(Name::new) };
        self.checked(name).map_or_else(missing, |checked| Upstream::Found(checked.output.clone()))
    }

    pub fn selects_unseen_fields(&self) -> bool {
        self.loaded.iter().any(|(_, checked)| checked.selects_unseen_fields)
    }

    /// Shows every file's diagnostics, and gives the tables if none is an error.
    pub fn tables(self) -> anyhow::Result<Option<Vec<Table>>> {
        let shown = self.loaded.into_iter().map(|(script, checked)| script.shown(checked));
        Ok(shown.collect::<anyhow::Result<Vec<_>>>()?.into_iter().collect())
    }
}
