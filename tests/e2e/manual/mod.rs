//! The manual and the example projects do what they say.

mod examples;
mod folders;
mod pages;
mod reference;
mod transcript;

pub use self::folders::REPOSITORY;
use self::folders::copy_folder;

/// The mark of the blocks whose commands are run.
const CONSOLE: &str = "console";
