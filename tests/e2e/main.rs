//! Tests of the `exl` binary that need no other program.

#[path = "../sandbox.rs"]
mod sandbox;

mod atlas;
mod check;
mod lake;
mod layers;
mod lsp;
mod manual;
mod planning;
mod run;
mod sources;
mod targets;
mod udf;
mod wrangle;
