//! A run: what is needed, in which order, and how its results are published. It knows nothing of program text or of
//! the terminal.

pub mod engines;
mod error;
mod evaluation;
mod inputs;
mod memory;
mod meter;
mod monitor;
mod preview;
mod process;
mod record;
mod rehearsal;
mod run;
mod sources;
mod staging;
mod supply;
mod tasks;
mod threads;
mod udf;

pub use error::{Error, Result, heading, shown};
pub use evaluation::{Elsewhere, test};
pub use inputs::Inputs;
pub use memory::Budgeted;
pub use meter::{recorded, threads};
pub use monitor::{Monitor, Status};
pub use preview::{preview, program_from_json, sample};
pub use process::Scratch;
pub use rehearsal::rehearse;
pub use run::{Checked, Options, Outcome, Written, run};
pub use sources::input_files;
pub use staging::{Staged, Staging, abandon_runs, write_together};
pub use supply::{with_inputs_inline, write_inputs};
pub use udf::Farm;
