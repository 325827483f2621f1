//! Runs the examples in the README and under docs/ and examples/.
//!
//! Each `##` section has a scratch folder. A block marked `LANG file=NAME` is written there, the `$ exl` and `$ cat`
//! lines of a `console` block are run there, and any other `exl` block must parse. `EXL_PAGE=name` picks one page.
//! A block marked `console scripts` needs Python or R, so the integration tests run it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use super::folders::{REPOSITORY, copy_folder};
use super::{CONSOLE, transcript};
use crate::sandbox::Sandbox;

struct Block {
    line: usize,
    info: String,
    text: String,
}

#[test]
fn the_examples_of_every_page_hold() {
    let chosen = env::var("EXL_PAGE").unwrap_or_default();
    let pages: Vec<_> = pages().into_iter().filter(|page| page.to_string_lossy().contains(&chosen)).collect();
    assert!(!pages.is_empty());
    let faults: Vec<String> = thread::scope(|scope| {
        let checks: Vec<_> = pages.iter().map(|page| scope.spawn(|| check_page(page))).collect();
        checks.into_iter().flat_map(|check| check.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

fn pages() -> Vec<PathBuf> {
    let list = |folder: &'static str| {
        let entries = fs::read_dir(Path::new(REPOSITORY).join(folder)).unwrap();
        entries.map(move |entry| Path::new(folder).join(entry.unwrap().file_name()))
    };
    let readmes = list("examples").chain([PathBuf::new()]).map(|folder| folder.join("README.md"));
    let is_page = |path: &PathBuf| path.extension() == Some("md".as_ref()) && Path::new(REPOSITORY).join(path).exists();
    list("docs").chain(readmes).filter(is_page).collect()
}

fn check_page(page: &Path) -> Vec<String> {
    let mut faults = Vec::new();
    for section in sections(&fs::read_to_string(Path::new(REPOSITORY).join(page)).unwrap()) {
        let sandbox = Sandbox::new(&[]);
        for block in section {
            if let Err(fault) = check_block(&sandbox, &block) {
                faults.push(format!("{}:{}: {fault}", page.display(), block.line));
            }
        }
    }
    faults
}

fn sections(page: &str) -> Vec<Vec<Block>> {
    let mut sections = vec![Vec::new()];
    let mut lines = page.lines().zip(1..);
    while let Some((text, line)) = lines.next() {
        if text.starts_with("## ") {
            sections.push(Vec::new());
        } else if text.starts_with("```") {
            let info = text.trim_start_matches('`');
            let fence = &text[..text.len() - info.len()];
            let body = lines.by_ref().take_while(|(text, _)| *text != fence).map(|(text, _)| format!("{text}\n"));
            sections.last_mut().unwrap().push(Block { line, info: info.to_owned(), text: body.collect() });
        }
    }
    sections
}

fn check_block(sandbox: &Sandbox, block: &Block) -> Result<(), String> {
    match (block.info.split_once("file="), block.info.as_str()) {
        (Some((_, name)), _) => sandbox.write(name, &block.text),
        (None, CONSOLE) => check_console(sandbox, &block.text)?,
        (None, "exl") => check_syntax(&block.text)?,
        _ => {}
    }
    Ok(())
}

fn check_console(sandbox: &Sandbox, block: &str) -> Result<(), String> {
    for transcript::Exchange { command, expected } in transcript::exchanges(block) {
        if !command.starts_with("exl ") && !command.starts_with("cat ") {
            continue;
        }
        if command.contains("examples/") && !sandbox.path("examples").exists() {
            copy_folder(&Path::new(REPOSITORY).join("examples"), &sandbox.path("examples"));
        }
        let printed = run_in_shell(sandbox, command);
        if !transcript::matches(&expected, &printed.lines().collect::<Vec<_>>()) {
            return Err(format!("$ {command}\n--- the page shows\n{}\n--- it printed\n{printed}", expected.join("\n")));
        }
    }
    Ok(())
}

fn run_in_shell(sandbox: &Sandbox, command: &str) -> String {
    let built = Path::new(env!("CARGO_BIN_EXE_exl")).parent().unwrap().to_owned();
    let path = env::join_paths([built].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(sandbox.root()).env("PATH", path).env("NO_COLOR", "1");
    let output = shell.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn check_syntax(program: &str) -> Result<(), String> {
    let output = Sandbox::new(&[("main.exl", program)]).command(&["check", "--format", "json"]).output().unwrap();
    let diagnostics: Vec<serde_json::Value> = serde_json::from_slice(&output.stdout)
        .map_err(|_| format!("exl check failed: {}", String::from_utf8_lossy(&output.stderr)))?;
    match diagnostics.iter().find(|diagnostic| diagnostic["code"] == "syntax") {
        Some(diagnostic) => Err(format!("line {} of the block: {}", diagnostic["line"], diagnostic["message"])),
        None => Ok(()),
    }
}
