//! Remembers alignments and groupings, since programs combine the same key sets again and again.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use exl_model::schema::Dimension;

use super::packed::Packed;
use super::{Alignment, Column, Field, KeySet, Places, Projection, collect};
use crate::Result;

const MOST_ENTRIES: usize = 128;
/// Beyond this, only the latest entry is kept.
const MOST_BYTES: usize = 32 << 20;
/// With fewer rows, computing again costs no more than looking.
const FEWEST_ROWS: usize = 1024;

/// The most recently used entry is last.
#[derive(Default)]
pub struct Memo(VecDeque<Entry>);

struct Entry {
    keys: Weak<Packed>,
    columns: Vec<Column>,
    answer: Answer,
}

enum Answer {
    Alignment { target: Weak<Packed>, fields: Arc<[Field]>, alignment: Arc<Alignment> },
    Grouping { groups: KeySet, places: Arc<Places> },
}

impl Memo {
    /// Finds each key's partner by the dimensions of the same name.
    pub fn align(&mut self, keys: &KeySet, target: &KeySet) -> Arc<Alignment> {
        self.align_by(keys, keys.columns(&target.dimensions()), target)
    }

    pub fn align_by(&mut self, keys: &KeySet, columns: Vec<Column>, target: &KeySet) -> Arc<Alignment> {
        if let Some(alignment) = Alignment::obvious(keys, &columns, target) {
            return Arc::new(alignment);
        }
        let known = self.recall(keys, &columns, |answer| match answer {
            Answer::Alignment { target: known, fields, alignment } => {
                (is_of(known, target) && *fields == target.fields).then(|| alignment.clone())
            }
            Answer::Grouping { .. } => None,
        });
        known.unwrap_or_else(|| {
            let alignment = Arc::new(Alignment::new(keys, &columns, target));
            let (fields, target) = (target.fields.clone(), Arc::downgrade(&target.packed));
            self.remember(keys, columns, Answer::Alignment { target, fields, alignment: alignment.clone() });
            alignment
        })
    }

    /// The distinct keys that the columns give, and each row's place among them.
    pub fn group(
        &mut self,
        keys: &KeySet,
        dimensions: &[Dimension],
        columns: Vec<Column>,
    ) -> Result<(KeySet, Arc<Places>)> {
        let known = self.recall(keys, &columns, |answer| match answer {
            Answer::Grouping { groups, places } => {
                (groups.dimensions() == dimensions).then(|| (groups.clone(), places.clone()))
            }
            Answer::Alignment { .. } => None,
        });
        if let Some(known) = known {
            return Ok(known);
        }
        let (groups, places) = collect(dimensions, vec![Projection { keys: keys.clone(), columns: columns.clone() }])?;
        let places = Arc::new(places);
        self.remember(keys, columns, Answer::Grouping { groups: groups.clone(), places: places.clone() });
        Ok((groups, places))
    }

    /// Drops what is known of key sets that no longer exist.
    pub fn forget_freed(&mut self) {
        self.0.retain(|entry| match &entry.answer {
            Answer::Alignment { target, .. } if target.strong_count() == 0 => false,
            _ => entry.keys.strong_count() > 0,
        });
    }

    fn recall<T>(&mut self, keys: &KeySet, columns: &[Column], read: impl Fn(&Answer) -> Option<T>) -> Option<T> {
        let mut candidates = self.0.iter().enumerate().filter(|(_, entry)| is_of(&entry.keys, keys));
        let (position, answer) = candidates.find_map(|(position, entry)| {
            (entry.columns == columns).then(|| Some((position, read(&entry.answer)?))).flatten()
        })?;
        let entry = self.0.remove(position)?;
        self.0.push_back(entry);
        Some(answer)
    }

    fn remember(&mut self, keys: &KeySet, columns: Vec<Column>, answer: Answer) {
        if keys.len() < FEWEST_ROWS {
            return;
        }
        self.0.push_back(Entry { keys: Arc::downgrade(&keys.packed), columns, answer });
        let bytes = |entries: &VecDeque<Entry>| entries.iter().map(|entry| entry.answer.bytes()).sum::<usize>();
        while self.0.len() > MOST_ENTRIES || (self.0.len() > 1 && bytes(&self.0) > MOST_BYTES) {
            self.0.pop_front();
        }
    }
}

impl Answer {
    fn bytes(&self) -> usize {
        match self {
            Answer::Alignment { alignment, .. } => alignment.bytes(),
            Answer::Grouping { places, .. } => match &**places {
                Places::Same => 0,
                Places::Rows(rows) => size_of_val(&rows[..]),
            },
        }
    }
}

/// A weak reference keeps its address from being reused, so equal addresses mean the same keys.
fn is_of(packed: &Weak<Packed>, keys: &KeySet) -> bool {
    packed.as_ptr() == Arc::as_ptr(&keys.packed)
}
