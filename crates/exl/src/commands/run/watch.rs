//! `exl run --watch`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Context;
use notify::{Event, RecursiveMode, Watcher};

use super::Args;
use crate::project;

/// Saving a file takes several events, and a large one many.
const SETTLE: Duration = Duration::from_millis(150);

/// A new file with one of these may be part of the program, match a glob, or be the one that was missing.
const EXTENSIONS: [&str; 17] = [
    "exl", "wrangle", "atlas", "toml", "csv", "tsv", "json", "jsonl", "ndjson", "xlsx", "xls", "ods", "parquet", "gz",
    "zst", "py", "r",
];

pub fn watch(args: &Args) -> anyhow::Result<ExitCode> {
    let root = project::root(&args.project.path)?.folder.canonicalize()?;
    let (sender, events) = mpsc::channel::<notify::Result<Event>>();
    let mut watcher = notify::recommended_watcher(sender)?;
    watcher.watch(&root, RecursiveMode::Recursive)?;
    let mut files = Files { root, inputs: BTreeSet::new(), outputs: BTreeSet::new() };
    loop {
        if let Err(error) = run_once(args, &mut files, &mut watcher) {
            if crate::is_closed_pipe(&error) {
                return Err(error);
            }
            eprintln!("error: {error:#}");
        }
        eprintln!("watching for changes; press Ctrl-C to stop");
        let changed = |event: notify::Result<Event>| {
            let event = event.ok().filter(|event| !event.kind.is_access())?;
            event.paths.into_iter().find(|path| files.matters(path))
        };
        let first = events.iter().find_map(changed).context("the files can no longer be watched")?;
        loop {
            std::thread::sleep(SETTLE);
            if events.try_iter().filter_map(changed).count() == 0 {
                break;
            }
        }
        eprintln!("\n{} changed", exl_executor::shown(&first));
    }
}

fn run_once(args: &Args, files: &mut Files, watcher: &mut impl Watcher) -> anyhow::Result<()> {
    let program = project::load_for(args.engine, &args.project, &args.selection)?;
    for input in exl_executor::input_files(&program)?.iter().filter_map(|input| input.canonicalize().ok()) {
        // Editors replace a file rather than write to it, so its folder is what can be watched.
        if let Some(folder) = input.parent().filter(|folder| !folder.starts_with(&files.root)) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        files.inputs.insert(input);
    }
    let outcome = super::run(&program, args)?;
    let out = args.out.canonicalize()?;
    let results = outcome.results.iter().filter_map(|result| result.path.file_name());
    files.outputs.extend(results.chain(["run.json".as_ref(), "checks".as_ref()]).map(|name| out.join(name)));
    Ok(())
}

struct Files {
    root: PathBuf,
    inputs: BTreeSet<PathBuf>,
    /// The files and folders that runs write.
    outputs: BTreeSet<PathBuf>,
}

impl Files {
    fn matters(&self, path: &Path) -> bool {
        let is_hidden = |inside: &Path| inside.iter().any(|part| part.to_string_lossy().starts_with('.'));
        let extension = path.extension().unwrap_or_default();
        self.inputs.contains(path)
            || (EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
                && !path.strip_prefix(&self.root).is_ok_and(is_hidden)
                && !path.ancestors().any(|path| self.outputs.contains(path)))
    }
}
