//! The lines that say what ran where.

use exl_model::names::written;

const NAMES_SHOWN: usize = 20;

/// Names under headings, each in the order that they came.
#[derive(Default)]
pub struct Report(Vec<(String, Vec<String>)>);

impl Report {
    pub fn add(&mut self, heading: String, name: &str) {
        match self.0.iter_mut().find(|(known, _)| *known == heading) {
            Some((_, names)) => names.push(written(name).into()),
            None => self.0.push((heading, vec![written(name).into()])),
        }
    }

    pub fn lines(self) -> Vec<String> {
        let line = |(heading, names): (String, Vec<String>)| match names.split_at_checked(NAMES_SHOWN) {
            Some((shown, others @ [_, ..])) => format!("{heading}: {} and {} more", shown.join(", "), others.len()),
            _ => format!("{heading}: {}", names.join(", ")),
        };
        self.0.into_iter().map(line).collect()
    }
}
