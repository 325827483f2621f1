//! One module for each subcommand.

pub mod compile;
pub mod explain;
pub mod init;
pub mod preview;
pub mod run;
pub mod test;
pub mod wrangle;
