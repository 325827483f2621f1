//! What makes generated code legible: its comments, and the names of its steps.

use exl_mappings::{Composition, Graph, Tgd, operator_name};
use exl_model::expr::NodeId;

/// The longest tgd that is shown above its statement.
const MAX_TGD_TEXT: usize = 400;

/// A tgd in logical notation, or nothing if that is too long to help a reader.
pub fn tgd_note(composition: &Composition, tgd: &Tgd) -> String {
    Some(composition.text(tgd)).filter(|text| text.len() <= MAX_TGD_TEXT).unwrap_or_default()
}

pub fn documentation<'p>(graph: &Graph<'p>, cube: &str) -> &'p str {
    graph.listed(cube).and_then(|cube| cube.documentation.as_deref()).unwrap_or_default()
}

/// The documentation of a tgd's target, and then that of each cube which is composed into it.
pub fn documentation_in(graph: &Graph, tgd: &Tgd) -> Vec<String> {
    let inner = tgd.nodes.iter().filter(|id| **id != tgd.root).flat_map(|id| graph.names(*id));
    let words = |cube: &str| Some(documentation(graph, cube)).filter(|words| !words.is_empty());
    let of_inner = inner.filter_map(|name| Some(format!("{name}: {}", words(name)?)));
    words(&tgd.target).map(str::to_owned).into_iter().chain(of_inner).collect()
}

/// A name for a node's value: that of its cube, or else one that says what it does to which.
pub fn stem(composition: &Composition, mut id: NodeId) -> String {
    let graph = composition.graph;
    let named = |id| graph.names(id).first().or(composition.relation(id));
    if let Some(name) = named(id) {
        return name.to_string();
    }
    let operator = Some(operator_name(&graph[id].op)).filter(|name| name.starts_with(char::is_alphabetic));
    while let (None, Some(operand)) = (named(id), graph[id].operands.first()) {
        id = *operand;
    }
    match (operator, named(id)) {
        (Some(operator), Some(operand)) => format!("{operator}_of_{operand}"),
        (operator, _) => operator.unwrap_or("computed").to_owned(),
    }
}
