//! Seasonal decomposition by loess, with the defaults of R's `stl`.

use exl_model::expr::{Stl, StlPart};
use exl_model::report::counted;
use stlrs::StlParams;

use super::{AllSeries, Slice};
use crate::operators::{Computed, UNDEFINED, defined};
use crate::{Error, Result};

pub fn decompose(all: &AllSeries, name: &str, options: &Stl) -> Result<Computed> {
    all.iter().try_for_each(|series| check(all, series, name, options))?;
    Ok(all.map(&|series, out| part(series.values, options, out)))
}

fn check(all: &AllSeries, series: Slice, name: &str, options: &Stl) -> Result<()> {
    let fault = |fault: String| Error::new(format!("`{name}` cannot decompose {}: {fault}", all.describe(series)));
    if let Some(at) = (1..series.len()).find(|&at| !series.follows(at)) {
        return Err(fault(format!("it has a gap at {}", all.period(series.time(at - 1) + 1)))
            .with_help("close the gaps with `interpolate` or `fill`, or keep the last stretch with `latest_run`"));
    }
    let period = options.period;
    if series.len() <= 2 * period as usize {
        let length = counted(series.len() as u64, "value");
        return Err(fault(format!("it is too short, with {length}; it needs more than two periods of {period}"))
            .with_help("leave out the short series with `filter`"));
    }
    match series.values.iter().position(|&value| options.log && value <= 0.0) {
        Some(at) => {
            let (value, period) = (series.values[at], all.period(series.time(at)));
            Err(fault(format!("`log = true` needs positive values, and it has {value} at {period}")))
        }
        None => Ok(()),
    }
}

fn part(values: &[f64], options: &Stl, out: &mut [f64]) {
    let values: Vec<f64> = values.iter().map(|&value| if options.log { value.ln() } else { value }).collect();
    // Sums of larger values overflow, and the robust fit cannot sort what results.
    if values.iter().any(|value| value.abs() > 1e290) {
        return out.fill(UNDEFINED);
    }
    let period = options.period as usize;
    let fit = parameters(options, values.len()).fit(&values, period).expect("the series and options are checked");
    let (mut seasonal, trend, ..) = fit.into_parts();
    if options.window.is_none() {
        for position in 0..period {
            let cycle = seasonal[position..].iter().step_by(period);
            let mean = cycle.clone().sum::<f64>() / cycle.len() as f64;
            seasonal[position..].iter_mut().step_by(period).for_each(|value| *value = mean);
        }
    }
    for (at, outcome) in out.iter_mut().enumerate() {
        let value = match options.part {
            StlPart::Trend => trend[at],
            StlPart::Seasonal => seasonal[at],
            StlPart::Remainder => values[at] - seasonal[at] - trend[at],
            StlPart::Adjusted => values[at] - seasonal[at],
        };
        *outcome = defined(if options.log { value.exp() } else { value });
    }
}

/// R derives the other lengths from the window as it was given, and only then makes each one odd.
fn parameters(options: &Stl, length: usize) -> StlParams {
    // The library counts in 32 bits; a window of this size is flat on any series.
    const WIDEST: usize = 1 << 30;
    let window = options.window.map_or(10 * length + 1, |window| window as usize).min(WIDEST);
    let trend = (1.5 * f64::from(options.period) / (1.0 - 1.5 / window as f64)).ceil() as usize | 1;
    let low_pass = options.period as usize | 1;
    let mut parameters = StlParams::new();
    parameters.seasonal_length(window).seasonal_jump(window.div_ceil(10));
    parameters.trend_length(trend).trend_jump(trend.div_ceil(10));
    parameters.low_pass_length(low_pass).low_pass_jump(low_pass.div_ceil(10));
    parameters.robust(options.robust);
    parameters
}
