//! Precision and recall of level mapping, by the size of a column and its noise.

use std::fs;

use anyhow::Result;
use fastrand::Rng;
use serde_json::Value;

use super::super::Case;
use super::answer;
use super::synthetic::{self, DEPTHS, DIMENSIONS, Level, Table};

const GOAL: f64 = 0.99;

/// Noise brings a column's share of members far below the default threshold, so it is judged twice. By default, a
/// column should be mapped if its share reaches 0.8; with a threshold of 0, if it was drawn from a level at all.
const THRESHOLDS: [f64; 2] = [0.8, 0.0];

#[derive(Default)]
struct Score {
    expected: usize,
    found: usize,
    right: usize,
}

pub fn run(case: &mut Case) -> Result<()> {
    synthetic::project(case, &[])?;
    let mut random = Rng::with_seed(3);
    // The largest tables have fewer columns and noise levels, to keep each size under two gigabytes.
    for (size, columns, step) in
        [(1_000, 30, 1), (10_000, 30, 1), (100_000, 30, 1), (1_000_000, 10, 1), (10_000_000, 10, 9)]
    {
        let mut tables = vec![];
        for tenths in (0..=9).rev().step_by(step) {
            let dimensions = random.choose_multiple(0..DIMENSIONS, columns / 5);
            let levels =
                dimensions.into_iter().map(|dimension| Level::new(case, dimension, random.u32(1..=DEPTHS))).collect();
            let table = Table { rows: case.scaled(size), columns, levels, noise: f64::from(tenths) / 10.0 };
            tables.push((format!("noise{tenths}.csv"), table));
        }
        let shares =
            tables.iter().map(|(name, table)| table.write(case, name, &mut random)).collect::<Result<Vec<_>>>()?;
        for threshold in THRESHOLDS {
            synthetic::set_threshold(case, threshold)?;
            let (sources, mut score) = (answer(case, &["index"])?["sources"].take(), Score::default());
            for ((name, table), shares) in tables.iter().zip(&shares) {
                let source = sources.as_array().into_iter().flatten().find(|source| source["file"] == *name);
                score.add(table, shares, threshold, source.map_or(&Value::Null, |source| &source["levels"]));
            }
            score.report(case, size, threshold);
        }
        fs::remove_dir_all(case.folder().join("lake"))?;
    }
    Ok(())
}

impl Score {
    fn add(&mut self, table: &Table, shares: &[f64], threshold: f64, found: &Value) {
        self.found += found.as_object().map_or(0, |levels| levels.len());
        for (column, (level, &share)) in table.levels.iter().zip(shares).enumerate() {
            if share > 0.0 && share >= threshold {
                self.expected += 1;
                self.right += usize::from(found[format!("c{column}")] == level.name());
            }
        }
    }

    fn report(&self, case: &mut Case, size: usize, threshold: f64) {
        let [precision, recall] =
            [self.found, self.expected].map(|all| if all == 0 { 1.0 } else { self.right as f64 / all as f64 });
        let what = format!("level mapping, {} rows, noise up to 90%, threshold {threshold}", case.scaled(size));
        let value = format!("precision {precision:.3}, recall {recall:.3} of {} columns", self.expected);
        case.figure(&what, value, &format!("{GOAL} each"), Some(precision >= GOAL && recall >= GOAL));
    }
}
