//! How far each number lies from the others.

use exl_model::udf::{Method, Outliers, Returns};

use super::Value;
use crate::operators::aggregate::statistics::{quantile, variance};
use crate::operators::sum::Sum;

/// These turn the median and the mean absolute deviation of normal data into its standard deviation.
const PER_MEDIAN_DEVIATION: f64 = 1.482_602_218_505_602;
const PER_MEAN_DEVIATION: f64 = 1.253_314_137_315_500_3;

/// For each of at least one number, whether it is an outlier, or else its score.
pub fn judge(settings: &Outliers, returns: Returns, numbers: &[f64]) -> Vec<Value<'static>> {
    let (low, high, unit) = scale(settings.method, numbers);
    let judged = |number: &f64| {
        let distance = number - number.clamp(low, high);
        let score = if distance == 0.0 { 0.0 } else { distance / unit };
        if returns == Returns::Boolean { Value::Bool(score.abs() > *settings.threshold) } else { Value::finite(score) }
    };
    numbers.iter().map(judged).collect()
}

/// The range in which the score is 0, and the distance from it that scores 1.
fn scale(method: Method, numbers: &[f64]) -> (f64, f64, f64) {
    // Dividing first keeps a total of huge numbers finite.
    let mean = |numbers: &[f64]| Sum::of(numbers.iter().map(|number| number / numbers.len() as f64));
    let mut scratch = numbers.to_vec();
    match method {
        Method::Mad => {
            let median = quantile(&mut scratch, 0.5);
            scratch.iter_mut().for_each(|number| *number = (*number - median).abs());
            // Where most numbers are equal the median deviation is 0, and every other number would be an outlier.
            let unit = match quantile(&mut scratch, 0.5) {
                0.0 => mean(&scratch) * PER_MEAN_DEVIATION,
                deviation => deviation * PER_MEDIAN_DEVIATION,
            };
            (median, median, unit)
        }
        Method::Iqr => {
            let (low, high) = (quantile(&mut scratch, 0.25), quantile(&mut scratch, 0.75));
            (low, high.max(low), high - low)
        }
        Method::Zscore => {
            let are_equal = numbers.iter().all(|number| *number == numbers[0]);
            let centre = if are_equal { numbers[0] } else { mean(numbers) };
            (centre, centre, variance(numbers).sqrt())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(method: Method, numbers: &[f64]) -> Vec<Option<f64>> {
        let judged = judge(&Outliers { method, threshold: 1.0.into() }, Returns::Double, numbers);
        judged.into_iter().map(|score| score.number().map(|score| (score * 1000.0).round() / 1000.0)).collect()
    }

    #[test]
    fn each_method_has_its_textbook_score() {
        let numbers = [1.0, 2.0, 3.0, 4.0, 100.0];
        assert_eq!(scores(Method::Mad, &numbers), [-1.349, -0.674, 0.0, 0.674, 65.426].map(Some));
        assert_eq!(scores(Method::Iqr, &numbers), [-0.5, 0.0, 0.0, 0.0, 48.0].map(Some));
        assert_eq!(scores(Method::Zscore, &numbers), [-0.481, -0.459, -0.436, -0.413, 1.788].map(Some));
    }

    #[test]
    fn equal_numbers_are_no_outliers() {
        for method in [Method::Mad, Method::Iqr, Method::Zscore] {
            assert_eq!(scores(method, &[0.1; 7]), [Some(0.0); 7]);
            assert_eq!(scores(method, &[5.0]), [Some(0.0)]);
        }
        assert_eq!(scores(Method::Mad, &[5.0, 5.0, 5.0, 6.0])[3], Some(3.192));
    }
}
