//! Each family of operators.

use super::Bench;

pub fn run(_bench: &mut Bench) {}
