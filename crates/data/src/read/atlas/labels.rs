//! Text columns. While a column has few different texts, each keeps one code, so that grouping need not look at them.

use std::sync::{Arc, Mutex};

use exl_model::Name;
use rustc_hash::FxHashMap;

use super::Texts;
use crate::formats::Fault;
use crate::parallel::lock;
use crate::read::Context;
use crate::spelling::text;
use crate::{Cell, Memo};

/// Past either, a column is taken to have no end of texts, and a stream must not keep them.
const MOST_LABELS: usize = 1 << 15;
const MOST_BYTES: usize = 2 << 20;

/// The texts of one column so far, for all threads and files.
#[derive(Default)]
pub struct Labels(Mutex<Known>);

#[derive(Default)]
struct Known {
    labels: Arc<Vec<Option<Name>>>,
    codes: FxHashMap<Option<Name>, u32>,
    bytes: usize,
}

impl Labels {
    /// `memo` is the thread's own for this column of this file.
    pub fn read(&self, context: &Context<'_>, column: usize, rows: &[u32], memo: &mut Memo) -> Result<Texts, Fault> {
        if memo.is_full() || self.is_full() {
            let labels = rows.iter().map(|row| label(context, context.grid.cell(*row as usize, column)));
            return Ok(Texts::listed(labels.collect(), false));
        }
        let mut codes = vec![];
        context.grid.map(
            column,
            rows,
            &mut codes,
            #[inline(always)]
            |cell| match cell {
                Cell::Text(text) => memo.get_or(text, || Ok(self.code(context, cell) as i32)).map(i32::cast_unsigned),
                _ => Ok(self.code(context, cell)),
            },
        )?;
        Ok(Texts { codes, labels: lock(&self.0).labels.clone(), is_lasting: true })
    }

    fn is_full(&self) -> bool {
        let known = lock(&self.0);
        known.labels.len() > MOST_LABELS || known.bytes > MOST_BYTES
    }

    #[inline(never)]
    fn code(&self, context: &Context<'_>, cell: Cell<'_>) -> u32 {
        let label = label(context, cell);
        let Known { labels, codes, bytes } = &mut *lock(&self.0);
        *codes.entry(label).or_insert_with_key(|label| {
            *bytes += label.as_ref().map_or(0, Name::len);
            Arc::make_mut(labels).push(label.clone());
            labels.len() as u32 - 1
        })
    }
}

#[inline]
fn label(context: &Context<'_>, cell: Cell<'_>) -> Option<Name> {
    match context.origin.bare_key(cell) {
        Cell::Empty => None,
        Cell::Text("") if context.origin.delimiter.is_some() => None,
        Cell::Text(cell) if context.origin.markers.has_text(cell) => None,
        Cell::Text(cell) => Some(Name::new(text::normalized(cell))),
        other => Some(other.to_string().into()),
    }
}
