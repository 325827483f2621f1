//! The synthetic lakes of Diamantini, Potena and Storti's "Analytic Processing in Data Lakes": speed, level mapping and
//! join sizes.

mod joins;
mod mapping;
mod speed;
mod synthetic;

use std::fs;

use anyhow::Result;
use serde_json::Value;

use super::{Bench, Case};

pub fn run(bench: &mut Bench) {
    bench.case("lake/speed", speed::run);
    bench.case("lake/mapping", mapping::run);
    bench.case("lake/joins", joins::run);
}

/// What `exl lake` prints as JSON.
fn answer(case: &Case, arguments: &[&str]) -> Result<Value> {
    case.prepare(&case.exl(&[&["lake"], arguments, &["--format", "json"]].concat()).stdout("answer.json"))?;
    Ok(serde_json::from_slice(&fs::read(case.folder().join("answer.json"))?)?)
}
