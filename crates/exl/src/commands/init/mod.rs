//! `exl init`: a small working project, or the declarations for a folder of data files.

mod declarations;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use exl_model::settings::FILE_NAME as SETTINGS_FILE;

use self::declarations::{Folder, numbered};

const SETTINGS: &str = "# This file makes its folder, with the subfolders, one EXL project.\n";

const STARTER_PROGRAM: &str = include_str!("starter.exl.txt");
const STARTER_DATA: &str = include_str!("starter.csv");

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder. If it holds data files, they are declared
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let root = &args.dir;
    fs::create_dir_all(root).with_context(|| format!("cannot create the folder {}", root.display()))?;
    let mut folder = Folder::at(root)?;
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
