//! The server's own requests, as docs/protocol.md describes them.

use exl_ide::Target;
use exl_ide::types as ide;
use lsp_types::{Location, Position, Range, TextDocumentIdentifier, TextDocumentPositionParams};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};

use crate::positions::Lines;
use crate::server::Server;
use crate::settings;

#[derive(Serialize)]
pub struct TargetItem {
    name: &'static str,
    language: &'static str,
}

pub fn targets() -> Vec<TargetItem> {
    Target::all().iter().map(|target| TargetItem { name: target.name(), language: target.language() }).collect()
}

fn target(server: &Server, name: Option<&str>) -> Result<Target> {
    name.map_or(Ok(server.settings.target), |name| settings::target_named(name).map_err(Error::invalid_params))
}

#[derive(Deserialize)]
pub struct CompiledParams {
    #[serde(flatten)]
    at: TextDocumentPositionParams,
    target: Option<String>,
}

#[derive(Serialize)]
pub struct Statement {
    name: String,
    range: Range,
    code: String,
}

impl Statement {
    fn new(compiled: ide::Compiled, lines: &Lines, target: Target) -> Statement {
        let code = compiled.code.unwrap_or_else(|why| target.comment(&why));
        Statement { name: compiled.name, range: lines.range(compiled.span), code }
    }
}

#[derive(Serialize)]
pub struct Compiled {
    #[serde(flatten)]
    statement: Statement,
    target: &'static str,
    language: &'static str,
    tgd: Option<String>,
    materialization: Option<String>,
}

pub fn compiled(server: &mut Server, params: CompiledParams) -> Result<Option<Compiled>> {
    let target = target(server, params.target.as_deref())?;
    let Some((file, lines, offset)) = server.place(&params.at) else { return Ok(None) };
    Ok(exl_ide::compiled_at(server.analysis(), file, offset, target).map(|mut compiled| Compiled {
        target: target.name(),
        language: target.language(),
        tgd: compiled.tgd.take(),
        materialization: compiled.materialization.take(),
        statement: Statement::new(compiled, &lines, target),
    }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InlineSqlParams {
    text_document: TextDocumentIdentifier,
    range: Range,
    target: Option<String>,
}

pub fn inline_sql(server: &mut Server, params: InlineSqlParams) -> Result<Vec<Statement>> {
    let target = target(server, params.target.as_deref())?;
    let Some((file, lines)) = server.file(&params.text_document.uri) else { return Ok(Vec::new()) };
    let statements = exl_ide::compiled_in(server.analysis(), file, lines.span(params.range), target);
    Ok(statements.into_iter().map(|compiled| Statement::new(compiled, &lines, target)).collect())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LineageParams {
    text_document: TextDocumentIdentifier,
    position: Option<Position>,
}

#[derive(Serialize)]
pub struct Lineage {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    focus: Option<usize>,
    truncated: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: usize,
    name: String,
    kind: &'static str,
    detail: String,
    location: Option<Location>,
    composed_into: Option<usize>,
    materialization: Option<String>,
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    to: usize,
}

pub fn lineage(server: &mut Server, params: LineageParams) -> Option<Lineage> {
    let (file, lines) = server.file(&params.text_document.uri)?;
    let lineage = exl_ide::lineage(server.analysis(), file, params.position.map(|position| lines.offset(position)));
    let node = |node: ide::LineageNode| Node {
        id: node.id,
        location: server.location(&node.location),
        name: node.name,
        kind: node.kind,
        detail: node.detail,
        composed_into: node.composed_into,
        materialization: node.materialization,
    };
    Some(Lineage {
        nodes: lineage.nodes.into_iter().map(node).collect(),
        edges: lineage.edges.into_iter().map(|(from, to)| Edge { from, to }).collect(),
        focus: lineage.focus,
        truncated: lineage.is_truncated,
    })
}
