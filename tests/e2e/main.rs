//! Tests of the `exl` binary that need no other program.

#[path = "../sandbox.rs"]
mod sandbox;

mod atlas;
mod check;
#[cfg(target_os = "linux")]
mod failing_writes;
mod lake;
mod layers;
mod limits;
mod lsp;
mod manual;
mod planning;
mod run;
mod sources;
mod targets;
mod udf;
mod wrangle;
