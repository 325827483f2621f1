//! The lines that say what ran where.

use exl_mappings::Composition;
use exl_model::expr::NodeId;
use exl_model::names::written;
use exl_model::settings::EMBEDDED;

use super::BACKENDS;
use super::placement::Placement;
use super::worker::Notes;
use crate::Farm;

const NAMES_SHOWN: usize = 20;

/// `notes` are those of each kind of engine.
pub fn lines(
    composition: &Composition,
    placement: &Placement,
    notes: &[Notes],
    farm: &Farm,
    is_published: bool,
) -> Vec<String> {
    let mut report = Report::default();
    for (backend, notes) in BACKENDS.iter().zip(notes) {
        for (table, is_by_engine) in &notes.wrangled {
            let place = if *is_by_engine { format!("on {}", backend.engine.name()) } else { EMBEDDED.to_owned() };
            report.add(format!("wrangled {place}"), table);
        }
        notes.read.iter().for_each(|source| report.add(format!("read by {}", backend.engine.name()), source));
    }
    let on_spark = farm.called_on_spark();
    on_spark.iter().for_each(|function| report.add("called on spark".to_owned(), function));
    let is_on_spark = |id: &NodeId| {
        let function = composition.graph[*id].op.user_function();
        placement.fallbacks.contains_key(id) && function.is_some_and(|function| on_spark.contains(&function.name))
    };
    for tgd in composition.tgds.iter().filter(|tgd| !tgd.nodes.is_empty()) {
        let heading =
            match placement.engine(tgd.root).map(|engine| (BACKENDS[engine].engine.name(), &notes[engine].refused)) {
                Some((engine, refused)) => match refused.get(&tgd.root) {
                    Some(reason) => format!("ran {EMBEDDED} ({engine}: {reason})"),
                    None => format!("ran on {engine}"),
                },
                None if tgd.nodes.iter().all(is_on_spark) => "ran on spark".to_owned(),
                None => match tgd.nodes.iter().find_map(|id| placement.fallbacks.get(id)) {
                    Some(reason) => format!("ran {EMBEDDED} ({reason})"),
                    None => format!("ran {EMBEDDED}"),
                },
            };
        report.add(heading, &tgd.target);
    }
    let program = composition.graph.program;
    if let Some(schema) = program.settings.postgres.publish.as_ref().filter(|_| is_published) {
        program.results.iter().for_each(|name| report.add(format!("published in the schema {schema}"), name));
    }
    report.lines()
}

/// Names under headings, each in the order that they came.
#[derive(Default)]
struct Report(Vec<(String, Vec<String>)>);

impl Report {
    fn add(&mut self, heading: String, name: &str) {
        match self.0.iter_mut().find(|(known, _)| *known == heading) {
            Some((_, names)) if names.iter().take(NAMES_SHOWN).any(|known| *known == written(name)) => {}
            Some((_, names)) => names.push(written(name).into()),
            None => self.0.push((heading, vec![written(name).into()])),
        }
    }

    fn lines(self) -> Vec<String> {
        let line = |(heading, names): (String, Vec<String>)| match names.split_at_checked(NAMES_SHOWN) {
            Some((shown, others @ [_, ..])) => format!("{heading}: {} and {} more", shown.join(", "), others.len()),
            _ => format!("{heading}: {}", names.join(", ")),
        };
        self.0.into_iter().map(line).collect()
    }
}
