//! `exl/preview`: a child process computes the rows, so that it can be killed and cannot take the server down.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use exl_analysis::{Analysis, ChunkId, Language, Obstacle, Selection};
use exl_model::diagnostic::Severity;
use exl_model::report::Preview;
use lsp_types::{Range, TextDocumentPositionParams};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tower_lsp::jsonrpc::Result;

use crate::queue::{Queue, failure};
use crate::server::Server;

const DEFAULT_LIMIT: usize = 1000;
const AWAITING_SAMPLES: Duration = Duration::from_millis(20);

#[derive(Clone, Deserialize)]
pub struct Params {
    #[serde(flatten)]
    at: TextDocumentPositionParams,
    limit: Option<usize>,
}

#[derive(Serialize)]
pub struct Answer {
    #[serde(flatten)]
    preview: Preview,
    range: Range,
}

enum Preparation {
    /// The checked program as JSON, its language, and the statement that it computes.
    Ready(Vec<u8>, Language, Range),
    AwaitingSamples,
    NoStatement,
}

pub async fn run(queue: &Queue, exl: &Path, params: Params) -> Result<Option<Answer>> {
    loop {
        match queue.ask(prepare, params.at.clone()).await?? {
            Preparation::Ready(program, language, range) => {
                let preview = compute(exl, program, language, params.limit.unwrap_or(DEFAULT_LIMIT)).await?;
                return Ok(Some(Answer { preview, range }));
            }
            Preparation::AwaitingSamples => tokio::time::sleep(AWAITING_SAMPLES).await,
            Preparation::NoStatement => return Ok(None),
        }
    }
}

fn prepare(server: &mut Server, at: TextDocumentPositionParams) -> Result<Preparation> {
    let Some((file, lines, offset)) = server.place(&at) else { return Ok(Preparation::NoStatement) };
    let analysis = server.analysis();
    if let Some((program, span)) = exl_ide::query_at(analysis, file, offset) {
        let error = || analysis.chunk_at(file, offset).and_then(|chunk| first_error(analysis, chunk.id));
        let program = program.ok_or_else(|| failure(error().unwrap_or_default()))?;
        return Ok(Preparation::Ready(
            serde_json::to_vec(&program).map_err(failure)?,
            Language::Atlas,
            lines.range(span),
        ));
    }
    let Some((chunk, span)) = exl_ide::preview_target(analysis, file, offset) else {
        return Ok(Preparation::NoStatement);
    };
    match analysis.program(analysis.project(file), &Selection::Only(chunk)) {
        Ok(program) => {
            Ok(Preparation::Ready(serde_json::to_vec(&program).map_err(failure)?, Language::Exl, lines.range(span)))
        }
        Err(Obstacle::Broken(chunk)) => {
            let error = first_error(analysis, chunk);
            server.request_samples();
            match error {
                Some(error) => Err(failure(error)),
                None if server.samples.is_busy() => Ok(Preparation::AwaitingSamples),
                None => Err(failure("a statement that this needs has an error")),
            }
        }
        Err(Obstacle::UnsetParameter(name, _)) => {
            Err(failure(format!("the parameter `{name}` has no value; give it a default to see a preview")))
        }
        Err(Obstacle::Unknown(message)) => Err(failure(message)),
    }
}

/// With its file and line.
fn first_error(analysis: &Analysis, chunk: ChunkId) -> Option<String> {
    let chunk = analysis.chunk(chunk);
    let own = chunk.start..=chunk.start + chunk.text.len();
    let mut diagnostics = analysis.diagnostics(chunk.file, usize::MAX).into_iter();
    let error = diagnostics.find(|found| found.severity == Severity::Error && own.contains(&found.span.start))?;
    let line = analysis.text(chunk.file).byte_to_line(error.span.start) + 1;
    Some(format!("{}:{line}: {}", analysis.path(chunk.file).file_name()?.display(), error.message))
}

async fn compute(exl: &Path, program: Vec<u8>, language: Language, limit: usize) -> Result<Preview> {
    let mut command = Command::new(exl);
    command.args(["preview", "--limit", &limit.to_string()]).env("NO_COLOR", "1").kill_on_drop(true);
    command.args((language == Language::Atlas).then_some("--atlas"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| failure(format!("cannot start {}: {error}", exl.display())))?;
    let mut input = child.stdin.take().expect("it is piped");
    // If the child stops reading, its own message says why.
    let (_, output) = tokio::join!(async move { input.write_all(&program).await }, child.wait_with_output());
    let output = output.map_err(failure)?;
    let message = String::from_utf8_lossy(&output.stderr);
    match message.trim() {
        _ if output.status.success() => serde_json::from_slice(&output.stdout).map_err(failure),
        "" => Err(failure(format!("the preview ended with {}", output.status))),
        message => Err(failure(message.strip_prefix("error: ").unwrap_or(message))),
    }
}
