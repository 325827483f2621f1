//! Whole programs over cubes.

use super::Bench;

pub fn run(_bench: &mut Bench) {}
