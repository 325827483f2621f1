//! Every request in every language, in a file of a usual size and in one of ten times that.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::client::Client;
use super::document::{Document, Place};
use super::project::{PYTHON, Project, Shape};
use super::session::{SCREEN_LINES, Session, median_of};
use super::{FRAME_MILLISECONDS, compare};
use crate::bench::commands::MOST_GROWTH;
use crate::bench::programs::{CUBES, Program, QUERIES, RECORDS};
use crate::bench::{Bench, Case, Contender};

const STATEMENTS: usize = 200;
const ROUNDS: usize = 7;

const METHODS: [&str; 22] = [
    "textDocument/hover",
    "textDocument/completion",
    "textDocument/signatureHelp",
    "textDocument/definition",
    "textDocument/references",
    "textDocument/documentHighlight",
    "textDocument/documentSymbol",
    "workspace/symbol",
    "textDocument/prepareCallHierarchy",
    "textDocument/foldingRange",
    "textDocument/selectionRange",
    "textDocument/semanticTokens/range",
    "textDocument/semanticTokens/full",
    "textDocument/inlayHint",
    "textDocument/codeLens",
    "textDocument/codeAction",
    "textDocument/prepareRename",
    "textDocument/rename",
    "textDocument/formatting",
    "exl/compiled",
    "exl/inlineSql",
    "exl/lineage",
];

pub fn run(bench: &mut Bench) {
    for program in [CUBES, RECORDS, QUERIES] {
        bench.case(&format!("requests/{}", program.language), |case| {
            let size = case.scaled(STATEMENTS).next_multiple_of(20);
            let usual = time_all(case, &program, size)?;
            compare_keystroke(case, &program, usual[0], 1.0)?;
            let large = time_all(case, &program, size * 10)?;
            compare_keystroke(case, &program, large[0], 0.2)?;
            let names = METHODS.map(|method| method.trim_start_matches("textDocument/"));
            for ((name, usual), large) in ["keystroke"].into_iter().chain(names).zip(usual).zip(large) {
                let value = format!("{usual:.1} ms for {size} statements, {large:.1} ms for ten times that");
                let is_met = usual <= FRAME_MILLISECONDS && large <= FRAME_MILLISECONDS.max(usual * MOST_GROWTH);
                case.figure(name, value, "one frame, and linear", Some(is_met));
            }
            Ok(())
        });
    }
}

fn main_file(case: &Case, program: &Program) -> PathBuf {
    case.folder().join("main").with_extension(program.language)
}

/// Beside `ty` in a Python file of as many lines.
fn compare_keystroke(case: &mut Case, program: &Program, time: f64, most: f64) -> Result<()> {
    let ty = Contender::new("ty", "ty", &["server"]);
    if case.admits(&ty) {
        let lines = std::fs::read_to_string(main_file(case, program))?.lines().count();
        let project = Project::create(case, &PYTHON, Shape { files: 1, statements: lines })?;
        let theirs = Session::start(&ty, &project)?.change_a_number()?;
        compare(case, &format!("keystroke in {lines} lines"), time, Some(("ty", theirs)), Some(most));
    }
    Ok(())
}

/// A keystroke's time, then each method's. Each request follows an edit, so none is answered from the last one's work.
fn time_all(case: &Case, program: &Program, statements: usize) -> Result<Vec<f64>> {
    (program.write)(case, statements)?;
    let mut client = Client::start(case.exl(&["lsp"]).command(), case.folder())?;
    let mut document = Document::open_file(&mut client, &main_file(case, program), program.language)?;
    client.settle()?;

    let (start, name) = (program.landmark)(statements / 2);
    let at = document.find(&start, &name)?.right(1);
    let line = |line| Place { line, column: 0 }.to_json();
    let screen =
        json!({"start": line(at.line.saturating_sub(SCREEN_LINES / 2)), "end": line(at.line + SCREEN_LINES / 2)});
    let mut params = json!({
        "textDocument": {"uri": document.uri},
        "position": at.to_json(),
        "positions": [at.to_json()],
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
        "options": {"tabSize": 4, "insertSpaces": true},
        "newName": "renamed",
        "query": name,
    });
    let next_line = Place { line: at.line + 1, column: 0 };
    let mut type_space = |client: &mut Client| document.edit(client, next_line, 0, " ", 0);

    let mut times = vec![median_of(ROUNDS, |_| type_space(&mut client))?];
    for method in METHODS {
        let is_at_cursor = method.ends_with("codeAction");
        params["range"] =
            if is_at_cursor { json!({"start": at.to_json(), "end": at.to_json()}) } else { screen.clone() };
        times.push(median_of(ROUNDS, |_| {
            type_space(&mut client)?;
            Ok(client.request(method, params.clone())?.0)
        })?);
    }
    Ok(times)
}
