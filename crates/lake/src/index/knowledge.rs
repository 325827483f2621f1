//! A project's knowledge graph, from its Turtle files or from the form in which the index keeps it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use exl_model::lake::LakeSettings;

use super::store::{self, Stamp};
use crate::Error;
use crate::graph::{Graph, Mistake};

#[derive(Debug)]
pub struct Knowledge {
    pub files: Vec<PathBuf>,
    pub graph: Arc<Graph>,
    pub mistakes: Vec<Mistake>,
    /// The files' stamps, unless the index already has the graph that they give.
    unsaved: Option<Vec<(String, Stamp)>>,
}

type Stored = (Vec<(String, Stamp)>, Graph, Vec<Mistake>);

fn path(root: &Path) -> PathBuf {
    super::folder(root).join("graph")
}

impl Knowledge {
    pub fn load(root: &Path, settings: &LakeSettings) -> Result<Knowledge, Error> {
        let files = Vec::from_iter(settings.knowledge.iter().map(|file| root.join(file)));
        let of_file = |path: &PathBuf, cause| Error::File { path: path.clone(), cause };
        let stamps = files.iter().map(|path| Stamp::of(path).map_err(|cause| of_file(path, cause)));
        let stamps = Vec::from_iter(settings.knowledge.iter().cloned().zip(stamps.collect::<Result<Vec<_>, _>>()?));
        if let Some(((known, graph, mistakes), _)) = store::read::<Stored>(&path(root))
            && known == stamps
        {
            return Ok(Knowledge { files, graph: Arc::new(graph), mistakes, unsaved: None });
        }
        let texts = files.iter().map(|path| std::fs::read(path).map_err(|cause| of_file(path, cause)));
        let (graph, mistakes) = Graph::parse(&texts.collect::<Result<Vec<_>, _>>()?);
        Ok(Knowledge { files, graph: Arc::new(graph), mistakes, unsaved: Some(stamps) })
    }

    pub fn is_usable(&self) -> bool {
        !self.mistakes.iter().any(|mistake| mistake.is_fatal)
    }

    /// Keeps the graph in the index, since a large one takes longer to parse than a query takes.
    pub fn save(&self, root: &Path) -> Result<(), Error> {
        let save = |stamps| store::write(&path(root), &(stamps, &*self.graph, &self.mistakes), &[]);
        self.unsaved.as_ref().map_or(Ok(()), save)
    }
}
