//! What the text of every target is made of, whatever its language.

use exl_mappings::{Composition, Fate, Graph, Tgd, operator_name};
use exl_model::expr::{NodeId, Op};
use exl_model::names::{file_name, listed};
use exl_model::schema::DimType;
use exl_model::source::{Input, Source, ValuesRow};
use rustc_hash::FxHashSet;

use crate::Unsupported;

/// The longest tgd that is shown above its statement.
const MAX_TGD_TEXT: usize = 400;

/// The tgds of one cube's statement, in order and ending with its own: several, where that is too large for one.
pub fn statement_tgds(composition: &Composition, cube: &str) -> Vec<Tgd> {
    let Some(own) = composition.tgd_of(cube) else { return Vec::new() };
    let mut needed: FxHashSet<_> = own.sources.iter().cloned().collect();
    let mut tgds = vec![own];
    for tgd in composition.tgds.iter().rev() {
        if needed.contains(&tgd.target) && is_part(composition, tgd) {
            needed.extend(tgd.sources.iter().cloned());
            tgds.push(tgd.clone());
        }
    }
    tgds.reverse();
    tgds
}

/// Whether a tgd has no statement of its own in the program, where a reader could look it up.
fn is_part(composition: &Composition, tgd: &Tgd) -> bool {
    composition.graph.names(tgd.root).is_empty() && matches!(composition.fate(tgd.root), Fate::Materialized(_))
}

/// A tgd in logical notation, or nothing if that is too long to help a reader.
pub fn tgd_note(composition: &Composition, tgd: &Tgd) -> String {
    Some(composition.text(tgd)).filter(|text| text.len() <= MAX_TGD_TEXT).unwrap_or_default()
}

pub fn documentation<'p>(graph: &Graph<'p>, cube: &str) -> &'p str {
    graph.listed(cube).and_then(|cube| cube.documentation.as_deref()).unwrap_or_default()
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

/// Those of some cubes that may have a key which the others lack, each once and in order.
pub fn key_givers(graph: &Graph, cubes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
    const MAX_STEPS: usize = 16;
    let mut seen = FxHashSet::default();
    let mut givers: Vec<NodeId> = cubes.into_iter().filter(|id| seen.insert(*id)).collect();
    // These operators have only keys of their widest operand.
    let source_of_keys = |id: &NodeId| match graph[*id].op {
        Op::Unary(_) | Op::Binary(_) | Op::Filter(_) => {
            graph[*id].operands.iter().copied().find(|operand| graph[*operand].dims.len() == graph[*id].dims.len())
        }
        _ => None,
    };
    let sources = |id: NodeId| std::iter::successors(source_of_keys(&id), source_of_keys).take(MAX_STEPS);
    givers.retain(|id| !sources(*id).any(|source| seen.contains(&source)));
    givers
}

/// A source's rows, if the program holds them all as they are.
pub fn literal_rows(source: &Source) -> Option<Vec<&ValuesRow>> {
    let rows: Option<Vec<&Vec<ValuesRow>>> =
        source.inputs.iter().map(|input| if let Input::Values(rows) = input { Some(rows) } else { None }).collect();
    rows.filter(|_| source.combine.is_none()).map(|rows| rows.into_iter().flatten().collect())
}

/// Says what the user must supply for a source, and where the program takes it from.
pub fn input_note(source: &Source) -> String {
    let origin = |input: &Input| match input {
        Input::File { path, .. } => path.clone(),
        Input::Wrangled(table) => format!("{table}.wrangle"),
        Input::Values(_) => "the values in the program".to_owned(),
        Input::Database(table) => format!("the table {table}"),
    };
    let measure = source.structure.as_ref().map_or("values", |structure| &structure.measure.name);
    format!("Input: {measure} from {}", listed(source.inputs.iter().map(origin), "and"))
}

/// The name of the file that holds a source's or a mapping's rows. A mapping may have the name of a cube.
pub fn input_file(name: &str, source: &Source) -> String {
    let is_mapping = source.structure.as_ref().is_some_and(|structure| structure.measure.ty.is_some());
    file_name(name, if is_mapping { "mapping.csv" } else { "csv" })
}

/// The sections that have any text, or else every step that the target cannot express.
pub fn all_supported(sections: Vec<Result<String, Unsupported>>) -> Result<Vec<String>, Vec<Unsupported>> {
    let refused: Vec<Unsupported> = sections.iter().filter_map(|section| section.as_ref().err().cloned()).collect();
    if refused.is_empty() {
        Ok(sections.into_iter().flatten().filter(|it| !it.is_empty()).collect())
    } else {
        Err(refused)
    }
}

/// Describes a shift so far out of range that engines fail on it, each in its own way.
pub fn excessive_shift(graph: &Graph, id: NodeId) -> Option<String> {
    let Op::Shift { dimension, steps } = &graph[id].op else { return None };
    let reach = match graph[id].dims.named(dimension)?.ty {
        DimType::Time(frequency) => frequency.ordinals().end() - frequency.ordinals().start(),
        _ => i64::from(i32::MAX),
    };
    (steps.unsigned_abs() > reach.unsigned_abs()).then(|| format!("a shift by {steps} steps"))
}
