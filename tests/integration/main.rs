//! Tests against real engines and editors, found on `PATH`. A missing program fails its tests.

#[path = "../sandbox.rs"]
mod sandbox;

mod editors;
mod engines;
mod flows;
mod planning;
mod statistics;
mod udf;
mod wrangle;
