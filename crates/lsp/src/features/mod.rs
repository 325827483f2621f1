//! Each request's parameters to `exl_ide`'s terms, and its answer back.

pub mod assistance;
pub mod custom;
pub mod decorations;
pub mod editing;
pub mod navigation;
pub mod outline;
pub mod tokens;
