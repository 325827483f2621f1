//! Each input and output format.

use super::Bench;

pub fn run(_bench: &mut Bench) {}
