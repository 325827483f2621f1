//! From a name to its declaration, and from a path to its data.

use exl_analysis::facts::Facts;

use super::Document;
use crate::types::Location;

impl Document<'_> {
    pub(super) fn origin(&self, offset: usize) -> Vec<Location> {
        let Some(found) = self.names().at(offset) else { return self.data_at(offset).unwrap_or_default() };
        let file = self.analysis.path(self.chunk.file).to_path_buf();
        vec![Location { file, span: self.names().all[found.symbol].span }]
    }

    fn data_at(&self, offset: usize) -> Option<Vec<Location>> {
        let mut sources = self.file.sources().into_iter();
        let (_, own) =
            sources.find(|(table, _)| table.source.as_ref().is_some_and(|it| it.input.span.touches(offset)))?;
        let facts = self.analysis.facts(self.chunk.id)?;
        let Facts::Headings(sampled, inspections) = &*facts else { return None };
        let inspection = &inspections[sampled.iter().position(|source| source.inputs == own.inputs)?];
        Some(inspection.files.iter().take(Location::MOST).map(Location::start_of).collect())
    }
}
