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
