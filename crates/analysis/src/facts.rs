//! What the analysis needs to know about the world outside the text. It asks, and the workspace answers when it can.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use exl_model::source::{Inspection, Source};
use exl_model::wrangle::{FileSource, Sample};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    /// A sample of a declaration's files.
    Inspect(Arc<Source>),
    /// A sample of a wrangle file's source.
    Sample(Arc<FileSource>),
    /// The columns of the files that an ATLaS file reads.
    Headings(Arc<[Source]>),
    /// The files of user functions.
    Files(Arc<[PathBuf]>),
}

/// An answer, with the request that it answers.
#[derive(Clone, Debug, PartialEq)]
pub enum Facts {
    Inspection(Arc<Source>, Inspection),
    Sample(Arc<FileSource>, Sample),
    /// For each file that is there, its text if it is a script, and else an empty one.
    Files(Arc<[PathBuf]>, Vec<Option<Arc<str>>>),
    Headings(Arc<[Source]>, Vec<Inspection>),
    /// A parameter's value from the command line.
    Argument(String),
}

impl Facts {
    pub fn request(&self) -> Option<Request> {
        match self {
            Facts::Inspection(source, _) => Some(Request::Inspect(source.clone())),
            Facts::Sample(source, _) => Some(Request::Sample(source.clone())),
            Facts::Files(paths, _) => Some(Request::Files(paths.clone())),
            Facts::Headings(sources, _) => Some(Request::Headings(sources.clone())),
            Facts::Argument(_) => None,
        }
    }

    /// What is known of one of the `Files`.
    pub(crate) fn file(&self, path: &Path) -> Option<&Option<Arc<str>>> {
        let Facts::Files(paths, texts) = self else { return None };
        texts.get(paths.iter().position(|known| known == path)?)
    }
}
