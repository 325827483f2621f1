//! `exl init`: a small working project, or the declarations for a folder of data files.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use exl_data::{DataFile, Proposal};
use exl_model::names;
use exl_model::settings::FILE_NAME as SETTINGS_FILE;
use exl_model::source::ReadOptions;

/// How many levels of subfolders are searched.
const DEPTH: usize = 3;

const SETTINGS: &str = "# This file makes its folder, with the subfolders, one EXL project.\n";

const STARTER_PROGRAM: &str = r#"/// What each shop sold in each month, in euros.
cube SALES(shop: text, month: month) -> euros from "data/sales.csv"

/// All shops together, by quarter.
TOTAL := sum(SALES, group by quarter(month))

/// The change from the quarter before, in percent.
GROWTH := round((TOTAL / shift(TOTAL, 1) - 1) * 100, 1)

assert positive: SALES > 0

output TOTAL, GROWTH
"#;

const STARTER_DATA: &str = "shop,month,euros
Harbour,2024-01,1200
Harbour,2024-02,1150
Harbour,2024-03,1400
Harbour,2024-04,1520
Harbour,2024-05,1610
Harbour,2024-06,1870
Station,2024-01,2050
Station,2024-02,1980
Station,2024-03,2220
Station,2024-04,2100
Station,2024-05,2140
Station,2024-06,2010
";

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder. If it holds data files, they are declared
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let root = &args.dir;
    fs::create_dir_all(root).with_context(|| format!("cannot create the folder {}", root.display()))?;
    let mut folder = Folder::default();
    folder.search(root, "", DEPTH)?;
    folder.data.retain(|path| !folder.declared.contains(&root.join(path)));
    if folder.has_program && folder.data.is_empty() {
        bail!("{} already holds a project, and no data file in it is left to declare", root.display());
    }

    if !folder.has_program && !root.join(SETTINGS_FILE).exists() {
        create(root, SETTINGS_FILE, SETTINGS)?;
    }
    if folder.data.is_empty() {
        create(root, "data/sales.csv", STARTER_DATA)?;
        create(root, "main.exl", STARTER_PROGRAM)?;
    } else {
        let mut file_names = (1..).map(|number| format!("{}.exl", numbered("sources", number)));
        let file_name = file_names.find(|name| !root.join(name).exists()).unwrap_or_default();
        let (program, unsettled) = folder.declarations(root)?;
        create(root, &file_name, &program)?;
        for name in unsettled {
            writeln!(std::io::stdout(), "`{name}` needs a decision: see the comment in {file_name}")?;
        }
    }
    let place = if root == Path::new(".") { String::new() } else { format!(" {}", root.display()) };
    writeln!(std::io::stdout(), "next: exl run{place}")?;
    Ok(ExitCode::SUCCESS)
}

fn create(root: &Path, name: &str, contents: &str) -> Result<()> {
    let path = root.join(name);
    let shown = path.strip_prefix(".").unwrap_or(&path).display();
    let written = fs::create_dir_all(path.parent().unwrap_or(root))
        .and_then(|()| File::create_new(&path)?.write_all(contents.as_bytes()));
    written.with_context(|| format!("cannot create {shown}"))?;
    Ok(writeln!(std::io::stdout(), "created {shown}")?)
}

fn numbered(name: &str, number: usize) -> String {
    if number == 1 { name.into() } else { format!("{name}_{number}") }
}

#[derive(Default)]
struct Folder {
    /// As a program in the folder would write them.
    data: Vec<String>,
    has_program: bool,
    /// The files that the programs already there name, and their words in upper case.
    declared: HashSet<PathBuf>,
    words: HashSet<String>,
}

impl Folder {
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
    fn declarations(&mut self, root: &Path) -> Result<(String, Vec<String>)> {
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
