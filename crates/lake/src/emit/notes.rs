//! The sentences in which a program says what it does with values that match nothing.

use exl_model::names::{listed, quoted};
use exl_model::report::counted;

use super::Writer;
use crate::Source;
use crate::profile::LevelColumn;
use crate::search::Part;

const MOST_NAMED: usize = 12;

impl Writer<'_> {
    fn note(&mut self, sentence: String) {
        if !self.program.notes.contains(&sentence) {
            self.program.notes.push(sentence);
        }
    }

    /// `values` are the first of `count`.
    pub(super) fn leave_out(
        &mut self,
        source: &Source,
        column: usize,
        complaint: &str,
        values: &[impl AsRef<str>],
        count: usize,
    ) {
        if count > 0 {
            let (file, heading, values) = (&source.file, &source.profile.headings[column], named(values, count));
            self.note(format!("Left out of {file}, the values of \"{heading}\" {complaint}: {values}."));
        }
    }

    pub(super) fn note_unmatched(&mut self, source: &Source, column: &LevelColumn) {
        let complaint = format!("that are unmatched in {}", self.lake.graph.levels[column.level].full_name());
        self.leave_out(source, column.column, &complaint, &column.unmatched, column.unmatched_count);
        let are_headings = source.profile.periods_column() == Some(column.column);
        if column.has_other_periods || are_headings && source.profile.options.skip_other_periods {
            let (file, heading) = (&source.file, &source.profile.headings[column.column]);
            self.note(format!("Left out of {file}: the periods of other frequencies in \"{heading}\"."));
        }
    }

    pub(super) fn note_last_line(&mut self, source: &Source) {
        if let Some(last) = source.profile.options.rows.and_then(|rows| rows.last) {
            self.note(format!(
                "Left out of {}: all that follows line {last}. Emit again if the file grows.",
                source.file
            ));
        }
    }

    /// A dimension that is not asked for is merged whole, and what the graph does not know of it may be a total.
    pub(super) fn note_merged(&mut self, source: &Source, part: &Part) {
        let levels = &self.lake.graph.levels;
        let is_asked = |column: &LevelColumn| {
            self.query.levels.iter().any(|&asked| levels[asked].dimension == levels[column.level].dimension)
        };
        let merged = source.profile.levels.iter().filter(|column| part.merges && !is_asked(column));
        for column in Vec::from_iter(merged.filter(|column| column.unmatched_count > 0 || column.has_other_periods)) {
            let (file, heading) = (&source.file, &source.profile.headings[column.column]);
            let values = match column.unmatched_count {
                0 => "periods of several frequencies".into(),
                count => named(&column.unmatched, count),
            };
            self.note(format!(
                "All the rows of {file} are merged over \"{heading}\", with those that are unmatched in {}: {values}. \
                 Leave out with `where` any that are totals.",
                levels[column.level].full_name()
            ));
        }
    }
}

fn named(values: &[impl AsRef<str>], count: usize) -> String {
    let name = |value: &str| if value.is_empty() { "the empty cell".into() } else { quoted(value) };
    let named = Vec::from_iter(values.iter().take(MOST_NAMED).map(|value| name(value.as_ref())));
    let others = (count > named.len()).then(|| counted((count - named.len()) as u64, "other"));
    listed(named.into_iter().chain(others), "and")
}
