//! The steps of a run or of a plan, in a table.

use exl_model::names::written;
use exl_model::step::Activity;

/// Of a run with more steps, only the slowest are shown.
const MOST_STEPS: usize = 50;

/// The slowest of many steps in their own order, and the number of the others.
pub fn with_slowest<T, K: Ord>(steps: &[T], time: impl Fn(&T) -> K) -> (Vec<&T>, usize) {
    let mut slowest: Vec<usize> = (0..steps.len()).collect();
    slowest.sort_by_key(|position| std::cmp::Reverse(time(&steps[*position])));
    slowest.truncate(MOST_STEPS);
    slowest.sort_unstable();
    (slowest.iter().map(|position| &steps[*position]).collect(), steps.len() - slowest.len())
}

pub fn title(activity: Activity, name: &str) -> String {
    format!("{} {}", activity.name(), written(name))
}
