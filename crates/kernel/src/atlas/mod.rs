//! Runs ATLaS programs. Queries are nested loops that push each row to a sink, so a row that an aggregate returns early
//! reaches its caller at once. An `ITERATE` block that only works on one-row tables runs as register code.

mod aggregates;
mod batch;
mod callable;
mod evaluate;
mod fault;
mod keys;
mod machine;
mod memo;
mod output;
mod query;
mod registers;
mod run;
mod scalars;
mod scan;
mod sorting;
mod sources;
mod statements;
mod store;
mod subqueries;
mod tail;
mod taker;
mod value;

pub(crate) use callable::aggregate;
pub use fault::Fault;
pub use run::{preview, write_csv};
pub use sources::Binding;
