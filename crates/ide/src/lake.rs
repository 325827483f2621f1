//! The indicators of a project's knowledge graph, and the programs that compute them from its lake.

use std::sync::Arc;

use exl_analysis::{Analysis, Chunk, ProjectId};
use exl_lake::Lake;
use exl_lake::emit::{self, Destination};
use exl_lake::graph::{Graph, IndicatorId, folded};
use exl_lake::search::{self, Query, Solution};
use exl_model::diagnostic::{Code, Diagnostic, Edit, Namespace};
use exl_model::names::{listed, written};
use exl_model::report::abridged;
use exl_model::report::counted;
use exl_model::schema::Dimension;
use exl_syntax::lexer;

use crate::markdown::{self, code, fenced};
use crate::types::{Action, ActionKind, Completion, FileEdits, Kind};

const MOST_FIXES: usize = 5;
const FIXES_FOR_A_QUERY: usize = 3;
const MOST_QUERIES: usize = 6;
const FILES_NAMED: usize = 5;

pub(crate) fn of(analysis: &Analysis, project: ProjectId) -> Option<Arc<Lake>> {
    analysis.lake(project)?.downcast().ok()
}

/// Paragraphs about the indicator of this name, or none.
pub(crate) fn describe(lake: &Lake, name: &str) -> Vec<String> {
    let Some(id) = lake.graph.indicator(name) else { return vec![] };
    let indicator = &lake.graph.indicators[id];
    let formula = |formula| format!("{} = {}", written(name), lake.graph.text_of(formula));
    let formulas = Vec::from_iter(indicator.formulas.iter().map(formula)).join("\n");
    let rolls_up = match &indicator.aggregate {
        Some(aggregate) => format!("It rolls up by {}.", code(aggregate.name())),
        None => "It is never rolled up.".into(),
    };
    let holders = lake.sources.iter().filter(|source| source.indicators.contains(&Some(id)));
    let mut files = Vec::from_iter(holders.map(|source| code(&source.file)));
    files.dedup();
    let others = (files.len() > FILES_NAMED).then(|| counted((files.len() - FILES_NAMED) as u64, "other file"));
    let held = match files.is_empty() {
        true => "No indexed file holds it.".into(),
        false => format!("It is in {}.", listed(files.into_iter().take(FILES_NAMED).chain(others), "and")),
    };
    let about = indicator.comment.as_deref().or(indicator.labels.first().map(|label| label.as_str()));
    vec![
        if formulas.is_empty() { String::new() } else { fenced("exl", &formulas) },
        about.map(markdown::text).unwrap_or_default(),
        format!("An indicator of the knowledge graph. {rolls_up} {held}"),
    ]
}

pub(crate) fn completion(lake: &Lake, name: &str) -> Completion {
    let item = Completion::new(name, Kind::Cube).with_detail("indicator").with_insert(written(name));
    item.with_documentation(markdown::sections(describe(lake, name)))
}

/// For an unknown name that is an indicator, the best solutions. Each adds its program to the end of the file.
pub(crate) fn fixes(analysis: &Analysis, chunk: &Chunk, diagnostic: &Diagnostic, newline: &str) -> Vec<Action> {
    let project = analysis.project(chunk.file);
    let Some(lake) = of(analysis, project).filter(|_| diagnostic.code == Code::UnknownName) else { return vec![] };
    let (path, text) = (analysis.path(chunk.file), analysis.text(chunk.file));
    let name = lexer::name_of(&text.byte_slice(diagnostic.span.range()).to_string());
    let is_taken = |namespace: Namespace, name: &str| !analysis.namesakes(project, namespace, name).is_empty();
    let Some(indicator) = lake.graph.indicator(&name).filter(|_| !is_taken(Namespace::Cube, &name)) else {
        return vec![];
    };

    let destination = Destination { folder: path.parent().unwrap_or(&path), is_taken: &is_taken };
    let gap = if text.chars_at(text.len_chars()).prev() == Some('\n') { "\n" } else { "\n\n" };
    let action = |query: &Query, solution: &Solution| {
        let program = emit::program(&lake, query, solution, &destination);
        let edit = Edit::insert(text.len_bytes(), format!("{gap}{}", program.text).replace('\n', newline));
        let changes = vec![FileEdits { file: path.to_path_buf(), edits: vec![edit] }];
        Action { title: title(&lake, query, solution), kind: ActionKind::QuickFix, changes }
    };
    // Nested JSON needs files of its own, which an edit cannot create.
    let is_flat =
        |solution: &&Solution| solution.parts.iter().all(|part| lake.sources[part.source].profile.nesting.is_none());
    let beside = query_beside(analysis, chunk, &lake.graph, indicator);
    let likely = search::likely_queries(&lake, indicator).into_iter().filter(|query| !is_alike(query, beside.as_ref()));
    let actions = beside.clone().into_iter().chain(likely).take(MOST_QUERIES).flat_map(|query| {
        let answer = search::search(&lake, &query);
        let best = answer.solutions.iter().filter(is_flat).take(FIXES_FOR_A_QUERY);
        Vec::from_iter(best.map(|solution| action(&query, solution)))
    });
    actions.take(MOST_FIXES).collect()
}

fn is_alike(query: &Query, other: Option<&Query>) -> bool {
    other.is_some_and(|other| {
        other.levels.len() == query.levels.len() && other.levels.iter().all(|level| query.levels.contains(level))
    })
}

/// By the dimensions of the widest other cube in the statement, if they are all levels.
fn query_beside(analysis: &Analysis, chunk: &Chunk, graph: &Graph, indicator: IndicatorId) -> Option<Query> {
    let annotations = analysis.annotations(chunk.id);
    let (_, dims) = annotations.cubes.iter().max_by_key(|(_, dims)| dims.len())?;
    let level = |dimension: &Dimension| {
        let mut levels = graph.levels.iter();
        let is_named = |level: &exl_lake::graph::Level| {
            level.frequency.is_some() || folded(&level.name) == folded(&dimension.name)
        };
        levels
            .find(|level| level.frequency == dimension.ty.frequency() && is_named(level))
            .map(|level| level.full_name())
    };
    let levels: Vec<String> = dims.iter().map(level).collect::<Option<_>>()?;
    Query::parse(graph, &graph.indicators[indicator].name, &levels).ok().filter(|query| !query.levels.is_empty())
}

fn title(lake: &Lake, query: &Query, solution: &Solution) -> String {
    let graph = &lake.graph;
    let (name, formula) = (written(&graph.indicators[query.indicator].name), graph.text_of(&solution.formula));
    let formula = if formula == name { String::new() } else { format!(" as {}", abridged(&formula, 60)) };
    let levels = listed(query.levels.iter().map(|&level| &graph.levels[level].name), "and");
    let files = abridged(&listed(solution.files(lake), "and"), 80);
    format!("Define {name} by {levels}{formula}, from {files} ({})", counted(solution.rows, "row"))
}
