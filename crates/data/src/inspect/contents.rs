//! What each column of a file holds, for completion.

use std::collections::BTreeSet;

use exl_model::schema::{DimType, Dimension};
use exl_model::source::{ColumnSample, Input, Source};

use super::profile::Profile;
use super::{open, snake_case};
use crate::read;

const COLUMNS: usize = 500;
const CELLS: usize = 1000;

/// The named columns of the source's first file, before its `where`. Nothing if the file cannot be read.
/// A declaration that names wrong columns must not guide the search for the header.
pub fn contents(source: &Source, is_sound: bool) -> Option<Vec<ColumnSample>> {
    let source = &Source { structure: source.structure.clone().filter(|_| is_sound), filter: None, ..source.clone() };
    let file = source.inputs.iter().find_map(|input| match input {
        Input::File { folder, path } => read::source_files(folder, path).ok()?.into_iter().next(),
        _ => None,
    })?;
    let opened = open(source, &file, &mut Vec::new()).ok()?;
    let headings = opened.headings.names.clone();
    let rows = read::sample_rows(source, &file, opened).ok()?;
    let pattern = read::date_pattern(&source.options).ok()?;
    let sample = |(column, heading): (usize, String)| {
        let cells = || (0..rows.len()).map(|row| rows.cell(row, column));
        let profile = Profile::new(&heading, cells(), &source.options.missing, pattern.as_ref());
        let has_fractions = profile.could_be_measure() && profile.ty() != DimType::Int;
        let mut distinct = BTreeSet::new();
        for cell in cells().filter(|cell| !has_fractions && !cell.is_blank()) {
            if distinct.len() < CELLS {
                distinct.insert(cell.to_string());
            }
        }
        ColumnSample {
            dimension: Dimension::new(snake_case(&heading), profile.ty()),
            heading,
            could_be_measure: profile.could_be_measure(),
            cells: distinct.into_iter().collect(),
        }
    };
    Some(
        headings.into_iter().enumerate().filter(|(_, heading)| !heading.is_empty()).take(COLUMNS).map(sample).collect(),
    )
}
