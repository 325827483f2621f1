//! The language server beside `ty server`.

use super::Bench;

pub fn run(_bench: &mut Bench) {}
