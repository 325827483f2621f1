//! `exl lake query --emit`.

use std::fs;
use std::path::Path;

use anyhow::{Context, bail};
use exl_analysis::{ChunkId, Language};
use exl_executor::shown;
use exl_lake::Lake;
use exl_lake::emit::{self, Destination};
use exl_lake::search::{Query, Solution};
use exl_model::diagnostic::Namespace;

use super::Project;
use crate::project::{Usage, absolute};
use crate::terminal::printable;

/// A file that starts with this is replaced without a question.
const MARK: &str = "// Written by `exl lake query ";

pub fn write(project: &Project, lake: &Lake, query: &Query, solution: &Solution, file: &Path) -> anyhow::Result<()> {
    let (Some(Language::Exl), Some(name)) = (Language::of(file), file.file_name()) else {
        bail!(Usage(format!("the name of a program ends with .exl, and {} does not", file.display())));
    };
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let folder = absolute(folder)?;
    let (file, analysis) = (folder.join(name), &project.workspace.analysis);
    let indicator = &lake.graph.indicators[query.indicator].name;
    let signature = format!(" for {}.", name.to_string_lossy());
    let first_line =
        |path: &Path| fs::read_to_string(path).ok().map(|text| text.lines().next().unwrap_or_default().to_owned());
    if file.metadata().is_ok_and(|metadata| metadata.len() > 0)
        && !first_line(&file).is_some_and(|line| line.starts_with(MARK))
    {
        bail!("{} was not written by this command; delete it, or name another file", shown(&file));
    }

    // The wrangle files of the program that is replaced go with it.
    let is_companion = |path: &Path| {
        Language::of(path) == Some(Language::Wrangle)
            && path.parent() == Some(&folder)
            && first_line(path).is_some_and(|line| line.starts_with(MARK) && line.ends_with(&signature))
    };
    let companions = Vec::from_iter(
        analysis.files(project.id).into_iter().map(|id| analysis.path(id)).filter(|path| is_companion(path)),
    );
    let is_in_project = folder.starts_with(analysis.root(project.id));
    let rival = |namespace: Namespace, name: &str| {
        let place = |chunk: ChunkId| analysis.path(analysis.chunk(chunk).file);
        let mut places = analysis.namesakes(project.id, namespace, name).into_iter().map(place);
        places.find(|path| is_in_project && **path != *file && !companions.contains(path))
    };
    if let Some(other) = rival(Namespace::Cube, indicator) {
        bail!("{} already defines `{indicator}`; emit to that file to replace it", shown(&other));
    }
    let is_taken = |namespace: Namespace, name: &str| {
        let path = folder.join(format!("{name}.wrangle"));
        rival(namespace, name).is_some() || namespace == Namespace::Table && path.exists() && !is_companion(&path)
    };
    let program = emit::program(lake, query, solution, &Destination { folder: &folder, is_taken: &is_taken });

    let command = printable(&format!("{MARK}{indicator} --by {}`", query.levels_text(&lake.graph)));
    let tables =
        program.wrangle_files.iter().map(|(name, text)| (folder.join(name), format!("{command}{signature}\n{text}")));
    let files = Vec::from_iter(tables.chain([(file.clone(), format!("{command}.\n\n{}", program.text))]));
    program.notes.iter().for_each(|sentence| eprintln!("{}", printable(sentence)));
    exl_executor::write_together(&folder, files.iter().map(|(path, text)| (path.clone(), text.as_str())))?;
    files.iter().for_each(|(path, _)| eprintln!("wrote {}", shown(path)));
    let mut outdated = companions.iter().filter(|old| files.iter().all(|(new, _)| new != &***old));
    outdated.try_for_each(|path| fs::remove_file(path).with_context(|| format!("cannot remove {}", shown(path))))
}
