//! What the analysis needs to know about the world outside the text. It asks, and the workspace answers when it can.

use std::sync::Arc;

use exl_model::source::{Inspection, Source};
use exl_model::wrangle::{FileSource, Sample};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    /// A sample of a declaration's files.
    Inspect(Arc<Source>),
    /// A sample of a wrangle file's source.
    Sample(Arc<FileSource>),
}

/// An answer, with the request that it answers.
#[derive(Clone, Debug, PartialEq)]
pub enum Facts {
    Inspection(Arc<Source>, Inspection),
    Sample(Arc<FileSource>, Sample),
    /// A parameter's value from the command line.
    Argument(String),
}

impl Facts {
    pub fn request(&self) -> Option<Request> {
        match self {
            Facts::Inspection(source, _) => Some(Request::Inspect(source.clone())),
            Facts::Sample(source, _) => Some(Request::Sample(source.clone())),
            Facts::Argument(_) => None,
        }
    }
}
