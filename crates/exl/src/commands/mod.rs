//! One module for each subcommand.

pub mod atlas;
pub mod check;
pub mod compile;
pub mod explain;
pub mod fmt;
pub mod history;
pub mod init;
pub mod lake;
pub mod plan;
pub mod preview;
pub mod run;
pub mod test;
pub mod udf;
pub mod wrangle;

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Parses an argument that names one of some values, whose type knows nothing of the command line.
fn one_of<T: Copy + Send + Sync>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> {
    let named = move |typed: String| all.iter().copied().find(|value| name(*value) == typed).ok_or("it is not listed");
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(named)
}
