//! Statistics of at least one value. A result that is not finite is undefined.

use crate::operators::sum::Sum;

/// R's type 7. It reorders the values.
pub fn quantile(values: &mut [f64], probability: f64) -> f64 {
    let position = (values.len() - 1) as f64 * probability;
    let (_, &mut lower, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let weight = position.fract();
    match above.iter().copied().reduce(f64::min) {
        Some(upper) if weight > 0.0 && upper != lower => (1.0 - weight) * lower + weight * upper,
        _ => lower,
    }
}

/// Of a sample.
pub fn variance(values: &[f64]) -> f64 {
    let mean = mean(values.iter().copied());
    Sum::of(values.iter().map(|value| (value - mean) * (value - mean))) / (values.len() - 1) as f64
}

pub fn weighted_mean(pairs: &[(f64, f64)]) -> f64 {
    let weights = Sum::of(pairs.iter().map(|(_, weight)| *weight));
    Sum::of(pairs.iter().map(|(value, weight)| value * weight)) / weights
}

/// Measured from the first value, so that equal values have exactly that mean and no spread.
fn mean(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let (first, count) = (values.clone().next().unwrap_or(f64::NAN), values.len());
    first + Sum::of(values.map(|value| value - first)) / count as f64
}

/// The means of pairs `(y, x)`, and the sums of the products of their deviations.
pub struct Moments {
    mean_y: f64,
    mean_x: f64,
    yy: f64,
    xx: f64,
    xy: f64,
}

impl Moments {
    pub fn of(pairs: impl ExactSizeIterator<Item = (f64, f64)> + Clone) -> Moments {
        let (mean_y, mean_x) = (mean(pairs.clone().map(|pair| pair.0)), mean(pairs.clone().map(|pair| pair.1)));
        let [mut yy, mut xx, mut xy] = [Sum::default(); 3];
        for (y, x) in pairs.map(|(y, x)| (y - mean_y, x - mean_x)) {
            (yy, xx, xy) = (yy.plus(y * y), xx.plus(x * x), xy.plus(x * y));
        }
        Moments { mean_y, mean_x, yy: yy.value(), xx: xx.value(), xy: xy.value() }
    }

    pub fn slope(&self) -> f64 {
        self.xy / self.xx
    }

    pub fn intercept(&self) -> f64 {
        self.fitted(0.0)
    }

    /// The least-squares line at `x`.
    pub fn fitted(&self, x: f64) -> f64 {
        self.mean_y + self.slope() * (x - self.mean_x)
    }

    pub fn correlation(&self) -> f64 {
        let correlation = self.xy / (self.xx.sqrt() * self.yy.sqrt());
        if correlation.is_finite() { correlation.clamp(-1.0, 1.0) } else { f64::NAN }
    }
}
