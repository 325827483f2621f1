//! The generated SQL on real engines.

use super::Bench;

pub fn run(_bench: &mut Bench) {}
