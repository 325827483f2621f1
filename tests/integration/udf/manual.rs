//! The manual's examples that run Python or R.

#[path = "../../e2e/manual/folders.rs"]
mod folders;
#[path = "../../e2e/manual/pages.rs"]
mod pages;
#[path = "../../e2e/manual/transcript.rs"]
mod transcript;

/// The mark of the blocks whose commands are run.
const CONSOLE: &str = "console scripts";
