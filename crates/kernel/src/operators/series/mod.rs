//! Series operators. Time is a key's last field, so each series is a slice of the cube.

mod gaps;
mod running;
mod stl;
mod udf;

use std::ops::Range;

use exl_model::expr::Series;
use exl_model::period::{Frequency, Period};
use rayon::prelude::*;

use self::running::Restarts;
pub use self::udf::apply_user_function;
use super::Computed;
use crate::cube::describe;
use crate::keys::Column;
use crate::{Cube, Result, blocks};

pub fn apply(operator: &Series, cube: &Cube) -> Result<Computed> {
    let all = AllSeries::new(cube.compact());
    let running = |compute: fn(Slice, &Restarts, &mut [f64]), within: Option<Frequency>| {
        let restarts = Restarts::new(&all, within);
        all.map(&|series, out| compute(series, &restarts, out))
    };
    let moving = |width: u32, divisor: u32| all.map(&|series, out| running::moving(series, width, divisor, out));
    Ok(match operator {
        Series::CumSum { within } => running(running::cumsum, *within),
        Series::CumProd { within } => running(running::cumprod, *within),
        Series::Diff { within } => running(running::diff, *within),
        Series::MovingSum(width) => moving(*width, 1),
        Series::MovingAvg(width) => moving(*width, *width),
        Series::Rebase(base) => {
            let is_single = base.frequency == all.frequency;
            let base = if is_single { base.ordinal..=base.ordinal } else { base.parts(all.frequency) };
            all.map(&|series, out| running::rebase(series, &base, out))
        }
        Series::Trend => all.map(&running::trend),
        Series::Stl(options) => stl::decompose(&all, operator.name(), options)?,
        Series::Fill { max_gap } => gaps::close(&all, operator.name(), *max_gap, |before, _, _| before)?,
        Series::Interpolate { max_gap } => gaps::close(&all, operator.name(), *max_gap, gaps::linear)?,
        Series::Densify(value) => gaps::densify(&all, value.0)?,
        Series::LatestRun => gaps::latest_run(&all).into(),
    })
}

/// A cube that has a value in every row, cut into series.
struct AllSeries {
    cube: Cube,
    frequency: Frequency,
    time: Column,
    /// Each row's code of time.
    codes: Vec<u32>,
    bounds: Vec<u32>,
}

/// One series, or a part of one. It is never empty.
#[derive(Clone, Copy)]
struct Slice<'a> {
    first_row: usize,
    codes: &'a [u32],
    values: &'a [f64],
    /// Of every code.
    ordinals: &'a [i64],
}

impl AllSeries {
    fn new(cube: Cube) -> AllSeries {
        let dimension = cube.dims.times().next().expect("a series has a time dimension");
        let frequency = dimension.ty.frequency().expect("it is a time dimension");
        let time = cube.keys.column(&dimension.name);
        AllSeries { frequency, codes: time.read_all(&cube.keys), bounds: cube.keys.series_bounds(), time, cube }
    }

    fn slice(&self, rows: Range<usize>) -> Slice<'_> {
        let (codes, values) = (&self.codes[rows.clone()], &self.cube.values[rows.clone()]);
        Slice { first_row: rows.start, codes, values, ordinals: self.time.axis.numbers() }
    }

    fn iter(&self) -> impl Iterator<Item = Slice<'_>> {
        self.bounds.windows(2).map(|bounds| self.slice(bounds[0] as usize..bounds[1] as usize))
    }

    /// Computes an outcome for every row, which starts as NaN.
    fn map(&self, compute: &(dyn Fn(Slice, &mut [f64]) + Sync)) -> Computed {
        let mut outcomes = vec![f64::NAN; self.codes.len()];
        let pieces = blocks::split(&mut outcomes, self.iter().map(|series| series.len()));
        let work = pieces.into_par_iter().zip(self.bounds.par_windows(2));
        work.for_each(|(out, bounds)| compute(self.slice(bounds[0] as usize..bounds[1] as usize), out));
        Computed::over(&self.cube, outcomes)
    }

    fn period(&self, ordinal: i64) -> Period {
        Period::new(self.frequency, ordinal)
    }

    /// As in `the series geo = "IT"`.
    fn describe(&self, series: Slice) -> String {
        let others: Vec<_> = self.cube.dims.iter().filter(|other| other.ty.frequency().is_none()).cloned().collect();
        format!("the series {}", describe(&others, &self.cube.keys, series.first_row)).trim_end().to_owned()
    }
}

impl<'a> Slice<'a> {
    fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    fn time(&self, at: usize) -> i64 {
        self.ordinals[self.codes[at] as usize]
    }

    fn last_time(&self) -> i64 {
        self.time(self.len() - 1)
    }

    /// Whether the period before this one is present.
    #[inline]
    fn follows(&self, at: usize) -> bool {
        at > 0 && self.time(at - 1) + 1 == self.time(at)
    }

    /// The parts between the gaps of more than `max_gap` periods.
    fn stretches(self, max_gap: i64) -> impl Iterator<Item = Slice<'a>> {
        let Slice { mut first_row, mut values, ordinals, .. } = self;
        let gap = move |code: u32, next: u32| ordinals[next as usize] - ordinals[code as usize] - 1;
        self.codes.chunk_by(move |&code, &next| gap(code, next) <= max_gap).map(move |codes| {
            let values = values.split_off(..codes.len()).expect("a value for each period");
            first_row += codes.len();
            Slice { first_row: first_row - codes.len(), codes, values, ordinals }
        })
    }
}
