//! The series operators that keep their operand's keys. Each leaves NaN where it lacks the periods that it needs.

use std::ops::RangeInclusive;

use exl_model::period::Frequency;

use super::{AllSeries, Slice};
use crate::operators::aggregate::statistics::Moments;
use crate::operators::defined;
use crate::operators::sum::Sum;

/// With `within`, whether each code of time is the first period of a coarser one.
pub struct Restarts(Option<Vec<bool>>);

impl Restarts {
    pub fn new(all: &AllSeries, within: Option<Frequency>) -> Restarts {
        let opens = |ordinal: i64, within| *all.period(ordinal).roll_up(within).parts(all.frequency).start() == ordinal;
        Restarts(within.map(|within| all.time.axis.numbers().iter().map(|&ordinal| opens(ordinal, within)).collect()))
    }
}

pub fn cumsum(series: Slice, restarts: &Restarts, out: &mut [f64]) {
    accumulate(series, restarts, out, Sum::default(), Sum::plus, Sum::value);
}

pub fn cumprod(series: Slice, restarts: &Restarts, out: &mut [f64]) {
    accumulate(series, restarts, out, 1.0, |product, value| product * value, |product| product);
}

fn accumulate<S: Copy>(
    series: Slice,
    restarts: &Restarts,
    out: &mut [f64],
    empty: S,
    add: impl Fn(S, f64) -> S,
    value: impl Fn(S) -> f64,
) {
    let mut running = None;
    for (at, outcome) in out.iter_mut().enumerate() {
        let restarts = restarts.0.as_ref().map_or(at == 0, |opens| opens[series.codes[at] as usize]);
        let before = if restarts { Some(empty) } else { running.filter(|_| series.follows(at)) };
        running = before.map(|before| add(before, series.values[at]));
        *outcome = running.map_or(f64::NAN, |running| defined(value(running)));
    }
}

pub fn diff(series: Slice, restarts: &Restarts, out: &mut [f64]) {
    for (at, outcome) in out.iter_mut().enumerate() {
        if restarts.0.as_ref().is_some_and(|opens| opens[series.codes[at] as usize]) {
            *outcome = series.values[at];
        } else if series.follows(at) {
            *outcome = defined(series.values[at] - series.values[at - 1]);
        }
    }
}

/// The sum of each window over `divisor`. A window is the end of one piece of `width` values and the start of the
/// next, so it costs the same at any width, and nothing is ever subtracted: a window of zeros gives exactly zero.
pub fn moving(series: Slice, width: u32, divisor: u32, out: &mut [f64]) {
    let (width, divisor) = (width as usize, f64::from(divisor));
    let mut tails = Vec::new();
    for stretch in series.stretches(0).filter(|stretch| stretch.len() >= width) {
        let out = &mut out[stretch.first_row - series.first_row..];
        tails.clear();
        for (piece, out) in stretch.values.chunks(width).zip(out.chunks_mut(width)) {
            let mut head = Sum::default();
            for (at, (&value, outcome)) in piece.iter().zip(out).enumerate() {
                head = head.plus(value);
                let tail = if at + 1 == width { Some(Sum::default()) } else { tails.get(at + 1).copied() };
                *outcome = tail.map_or(f64::NAN, |tail| defined(tail.merged(head).value() / divisor));
            }
            tails.resize(piece.len(), Sum::default());
            let mut sum = Sum::default();
            for (tail, &value) in tails.iter_mut().zip(piece).rev() {
                sum = sum.plus(value);
                *tail = sum;
            }
        }
    }
}

pub fn rebase(series: Slice, base: &RangeInclusive<i64>, out: &mut [f64]) {
    let before = |limit: i64| series.codes.partition_point(|&code| series.ordinals[code as usize] < limit);
    let in_base = &series.values[before(*base.start())..before(base.end() + 1)];
    if !in_base.is_empty() {
        let mean = Sum::of(in_base.iter().copied()) / in_base.len() as f64;
        out.iter_mut().zip(series.values).for_each(|(outcome, value)| *outcome = defined(value * 100.0 / mean));
    }
}

pub fn trend(series: Slice, out: &mut [f64]) {
    let elapsed = |at: usize| (series.time(at) - series.time(0)) as f64;
    let line = Moments::of((0..series.len()).map(|at| (series.values[at], elapsed(at))));
    out.iter_mut().enumerate().for_each(|(at, outcome)| *outcome = defined(line.fitted(elapsed(at))));
}
