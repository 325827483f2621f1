//! Wrangling nested records.

use super::Bench;

pub fn run(_bench: &mut Bench) {}
