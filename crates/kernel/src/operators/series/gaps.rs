//! The series operators that add periods or drop them.

use std::ops::RangeInclusive;

use exl_model::limits::ADDED_KEYS;
use exl_model::report::counted;
use rayon::prelude::*;

use super::{AllSeries, Slice};
use crate::keys::{Axis, Stretch};
use crate::operators::{Computed, defined};
use crate::{Cube, Error, Result, blocks};

pub fn linear(before: f64, after: f64, share: f64) -> f64 {
    defined(before + (after - before) * share)
}

/// Closes the inner gaps. `between` gets the values on both sides, and how far across the gap the period is.
pub fn close(
    all: &AllSeries,
    name: &str,
    max_gap: Option<u32>,
    between: impl Fn(f64, f64, f64) -> f64 + Sync,
) -> Result<Computed> {
    let stretches = all.iter().flat_map(|series| series.stretches(max_gap.map_or(i64::MAX, i64::from)));
    let spans = stretches.map(|stretch| (stretch, stretch.time(0)..=stretch.last_time())).collect();
    expand(all, name, spans, &|stretch, first, out| {
        let place = |at: usize| (stretch.time(at) - first) as usize;
        out[0] = stretch.values[0];
        for (at, pair) in stretch.values.windows(2).enumerate() {
            let (from, to) = (place(at), place(at + 1));
            for (step, outcome) in out[from..to].iter_mut().enumerate().skip(1) {
                *outcome = between(pair[0], pair[1], step as f64 / (to - from) as f64);
            }
            out[to] = pair[1];
        }
    })
}

pub fn densify(all: &AllSeries, value: f64) -> Result<Computed> {
    let first = all.iter().map(|series| series.time(0)).min().unwrap_or_default();
    let last = all.iter().map(|series| series.last_time()).max().unwrap_or_default();
    expand(all, "densify", all.iter().map(|series| (series, first..=last)).collect(), &|series, first, out| {
        out.fill(value);
        (0..series.len()).for_each(|at| out[(series.time(at) - first) as usize] = series.values[at]);
    })
}

/// Gets a slice, the first period of its span, and the outcomes to write for that span.
type Fill<'a> = dyn Fn(Slice, i64, &mut [f64]) + Sync + 'a;

/// Gives each slice every period of its span.
fn expand(all: &AllSeries, name: &str, spans: Vec<(Slice, RangeInclusive<i64>)>, fill: &Fill) -> Result<Computed> {
    let length = |span: &RangeInclusive<i64>| (span.end() - span.start() + 1) as usize;
    let total: usize = spans.iter().map(|(_, span)| length(span)).sum();
    let added = (total - all.cube.len()) as u64;
    if added == 0 {
        return Ok(all.cube.clone().into());
    }
    let first = spans.iter().map(|(_, span)| *span.start()).min().unwrap_or_default();
    let last = spans.iter().map(|(_, span)| *span.end()).max().unwrap_or_default();
    if added > ADDED_KEYS {
        let (added, limit) = (counted(added, "key"), counted(ADDED_KEYS, "key"));
        let (first, last) = (all.period(first), all.period(last));
        let help = format!("the periods run from {first} to {last}; if one is mistyped, correct it or filter it out");
        return Err(Error::new(format!("`{name}` would add {added}, and the limit is {limit}")).with_help(help));
    }
    let stretch = |(slice, span): &(Slice, RangeInclusive<i64>)| Stretch {
        row: slice.first_row as u32,
        first_code: (span.start() - first) as u32,
        length: length(span) as u32,
    };
    let stretches: Vec<Stretch> = spans.iter().map(stretch).collect();
    let keys = all.cube.keys.of_stretches(Axis::of_numbers((first..=last).collect()), &stretches)?;
    let mut outcomes = vec![0.0; total];
    let pieces = blocks::split(&mut outcomes, spans.iter().map(|(_, span)| length(span)));
    pieces.into_par_iter().zip(spans).for_each(|(out, (slice, span))| fill(slice, *span.start(), out));
    Ok(Computed::from_outcomes(&all.cube.dims, keys, outcomes))
}

pub fn latest_run(all: &AllSeries) -> Cube {
    let rows = all.iter().flat_map(|series| {
        let start = (0..series.len()).rfind(|&at| !series.follows(at)).unwrap_or_default();
        (series.first_row + start) as u32..(series.first_row + series.len()) as u32
    });
    all.cube.select(&rows.collect::<Vec<u32>>())
}
