//! What a query without a solution lacks.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use exl_model::names::listed;

use super::Query;
use super::parts::{Obstacle, Parts};
use super::rewriting::Equations;
use crate::graph::{Graph, IndicatorId};

const MOST_SENTENCES: usize = 20;
const MOST_FILES: usize = 3;

pub fn explain(graph: &Graph, query: &Query, equations: &Equations, parts: &Parts<'_>) -> Vec<String> {
    let name = |indicator: IndicatorId| &graph.indicators[indicator].name;
    let derivable = equations.derivable(&|indicator| parts.offers(indicator), query.indicator);
    let (mut pending, mut seen) = (VecDeque::from([(query.indicator, vec![])]), BTreeSet::from([query.indicator]));
    let mut sentences = vec![];
    while sentences.len() < MOST_SENTENCES
        && let Some((indicator, above)) = pending.pop_front()
    {
        sentences.extend(obstacles(graph, parts, indicator));
        let usable =
            equations.of(indicator).iter().filter(|equation| !above.iter().any(|id| equation.operands.contains(id)));
        for equation in usable.take(MOST_SENTENCES) {
            let lacking =
                Vec::from_iter(equation.operands.iter().copied().filter(|operand| !derivable.contains(operand)));
            let verdict = match lacking.is_empty() {
                true => "but the sources of these have no key in common".into(),
                false => format!("which lacks {}", listed(lacking.iter().map(|&operand| name(operand)), "and")),
            };
            sentences.push(format!("{} is {}, {verdict}", name(indicator), graph.text_of(&equation.formula)));
            let path = [&above[..], &[indicator]].concat();
            pending.extend(
                lacking.into_iter().filter(|&operand| seen.insert(operand)).map(|operand| (operand, path.clone())),
            );
        }
    }
    sentences
}

fn obstacles(graph: &Graph, parts: &Parts<'_>, indicator: IndicatorId) -> Vec<String> {
    let name = &graph.indicators[indicator].name;
    let mut files: BTreeMap<Obstacle, BTreeSet<&str>> = BTreeMap::new();
    for &(_, obstacle, source) in parts.refused.iter().filter(|refusal| refusal.0 == indicator) {
        files.entry(obstacle).or_default().insert(&parts.lake.sources[source].file);
    }
    if files.is_empty() {
        return vec![format!("no file has {name}")];
    }
    let sentence = |(obstacle, files): (Obstacle, BTreeSet<&str>)| {
        let more = (files.len() > MOST_FILES).then(|| format!("{} more", files.len() - MOST_FILES));
        let files = listed(files.iter().take(MOST_FILES).map(|file| file.to_string()).chain(more), "and");
        let reason = match obstacle {
            Obstacle::LacksLevel(level) => format!("not by {}", graph.levels[level].full_name()),
            Obstacle::HasOtherLevel(level) => {
                format!("by {}, and it has no aggregation function", graph.levels[level].full_name())
            }
            Obstacle::RepeatsKeys => "rows share a key, and it has no aggregation function".into(),
            Obstacle::HasNoKey => "none of its values has a member in every level".into(),
            Obstacle::DamagedIndex => "the index is damaged; delete .exl/lake".into(),
        };
        format!("{name} is in {files}, but {reason}")
    };
    files.into_iter().map(sentence).collect()
}
