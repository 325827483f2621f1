//! The declarations for the data files of a folder.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use exl_data::{DataFile, Proposal};
use exl_model::names;
use exl_model::settings::FILE_NAME as SETTINGS_FILE;
use exl_model::source::ReadOptions;

/// How many levels of subfolders are searched.
const DEPTH: usize = 3;

pub fn numbered(name: &str, number: usize) -> String {
    if number == 1 { name.into() } else { format!("{name}_{number}") }
}

#[derive(Default)]
pub struct Folder {
    /// The files that no program names, as a program in the folder would write them.
    pub data: Vec<String>,
    pub has_program: bool,
    /// The files that the programs already there name, and their words in upper case.
    declared: HashSet<PathBuf>,
    words: HashSet<String>,
}

impl Folder {
    pub fn at(root: &Path) -> Result<Folder> {
        let mut folder = Folder::default();
        folder.search(root, "", DEPTH)?;
        folder.data.retain(|path| !folder.declared.contains(&root.join(path)));
        Ok(folder)
    }

    fn search(&mut self, root: &Path, prefix: &str, depth: usize) -> Result<()> {
        let here = root.join(prefix);
        let entries = fs::read_dir(&here).with_context(|| format!("cannot read the folder {}", here.display()))?;
        let mut entries: Vec<String> =
            entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
        entries.sort();
        for name in entries.iter().filter(|name| !name.starts_with(['.', '~'])) {
            let (path, file) = (here.join(name), DataFile { path: None, name: format!("{prefix}{name}") });
            if path.is_dir() {
                // Results, other projects and the folders of build tools hold no sources of this project.
                let is_foreign = ["run.json", SETTINGS_FILE, "CACHEDIR.TAG", "pyvenv.cfg"]
                    .iter()
                    .any(|mark| path.join(mark).exists());
                if depth > 0 && !is_foreign && name != "node_modules" {
                    self.search(root, &format!("{}/", file.name), depth - 1)?;
                }
            } else if name.ends_with(".exl") || name.ends_with(".wrangle") {
                self.has_program |= name.ends_with(".exl") && prefix.is_empty();
                self.note_program(&here, &String::from_utf8_lossy(&fs::read(&path)?));
            } else if file.format(&ReadOptions::default())?.is_some() {
                self.data.push(file.name);
            }
        }
        Ok(())
    }

    fn note_program(&mut self, folder: &Path, text: &str) {
        self.words.extend(text.split(|character| !names::is_name_part(character)).map(str::to_uppercase));
        let paths = text
            .lines()
            .flat_map(|line| line.split("from").skip(1))
            .flat_map(|rest| rest.split('"').skip(1).step_by(2));
        self.declared
            .extend(paths.flat_map(|path| DataFile::find(folder, path)).flatten().filter_map(|file| file.path));
    }

    /// The text of a program, and the cubes in it that are commented out.
    pub fn declarations(&mut self, root: &Path) -> Result<(String, Vec<String>)> {
        let (mut text, mut readable, mut unsettled) = (String::new(), vec![], vec![]);
        for (path, proposal) in proposals(root, &self.data) {
            let base = proposal.name.to_uppercase();
            let base = if base.starts_with(names::is_name_start) {
                base
            } else {
                format!("DATA_{base}").trim_end_matches('_').into()
            };
            let name = (1..)
                .map(|number| numbered(&base, number))
                .find(|name| self.words.insert(name.clone()))
                .unwrap_or_default();
            let structure = proposal.source.structure.as_ref().map(exl_syntax::print::structure).unwrap_or_default();
            let ReadOptions { skip_other_periods, scale, .. } = &proposal.source.options;
            let skip = skip_other_periods.then(|| r#"other_periods = "skip""#.to_string());
            let options = Vec::from_iter(
                skip.into_iter().chain(scale.iter().map(|column| format!("scale = {}", names::quoted(column)))),
            );
            let options = if options.is_empty() { String::new() } else { format!(" with ({})", options.join(", ")) };
            let declaration = format!("cube {name}{structure} from {}{options}", names::quoted(&path));
            match proposal.fault {
                None => {
                    writeln!(text, "{declaration}\n")?;
                    readable.push(name);
                }
                Some(fault) => {
                    format!("{fault}\n{declaration}").lines().try_for_each(|line| writeln!(text, "// {line}"))?;
                    text.push('\n');
                    unsettled.push(name);
                }
            }
        }
        // In a project that exists, an `output` would change which cubes are its results.
        if !readable.is_empty() && !self.has_program {
            writeln!(text, "output {}", readable.join(", "))?;
        }
        Ok((format!("{}\n", text.trim_end()), unsettled))
    }
}

/// Each with its path. A series of files becomes one glob if it can be read as one.
fn proposals(root: &Path, paths: &[String]) -> Vec<(String, Proposal)> {
    let mut families: BTreeMap<(&str, String), Vec<(&str, &str)>> = BTreeMap::new();
    for path in paths {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_compressed = [".gz", ".zst"].iter().any(|extension| name.to_lowercase().ends_with(extension));
        let stem = name.rsplitn(if is_compressed { 3 } else { 2 }, '.').last().unwrap_or(name);
        // Files of one series differ only in their digits, as in `2024-01.csv`.
        let mut pattern = String::new();
        for character in name.chars().map(|character| if character.is_ascii_digit() { '*' } else { character }) {
            pattern.extend((character != '*' || !pattern.ends_with('*')).then_some(character));
        }
        families.entry((folder, pattern)).or_default().push((path, stem));
    }
    let propose = |path: &str, name: &str| {
        Vec::from_iter(exl_data::propose(root, path, name).into_iter().map(|found| (path.to_string(), found)))
    };
    let mut all = vec![];
    for ((folder, pattern), files) in families {
        let glob = if folder.is_empty() { pattern.clone() } else { format!("{folder}/{pattern}") };
        let words = pattern.split('.').next().filter(|stem| stem.contains(char::is_alphabetic));
        let is_exact = files.len() > 1 && DataFile::find(root, &glob).is_ok_and(|found| found.len() == files.len());
        let together = is_exact.then(|| propose(&glob, words.or(folder.rsplit('/').next()).unwrap_or_default()));
        match together.filter(|found| found.iter().all(|(_, proposal)| proposal.fault.is_none())) {
            Some(found) => all.extend(found),
            None => all.extend(files.into_iter().flat_map(|(path, stem)| propose(path, stem))),
        }
    }
    all
}
