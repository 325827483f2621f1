//! Loads a project's knowledge graph and the index of its lake. It reads no data file and writes nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use exl_analysis::{Language, ProjectId};
use exl_lake::index::{self, Index, Knowledge};
use exl_lake::{Error, Lake};
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::lake::LakeSettings;
use exl_model::settings::FILE_NAME;

use crate::{WatchResult, Watcher, Workspace};

#[derive(Clone, PartialEq)]
pub struct LakeRequest {
    pub root: PathBuf,
    pub settings: LakeSettings,
}

pub struct LakeFacts {
    pub knowledge: Option<Knowledge>,
    /// `None` if the graph or the settings have a mistake.
    pub index: Option<Index>,
    lake: Option<Lake>,
    fault: Option<Error>,
    /// The Turtle files that have mistakes, with their texts.
    mistaken: Vec<(PathBuf, String, Vec<Diagnostic>)>,
}

impl LakeRequest {
    /// The graph alone, which is enough to find every mistake.
    pub fn check(&self) -> LakeFacts {
        let mut facts = LakeFacts { knowledge: None, index: None, lake: None, fault: None, mistaken: vec![] };
        let knowledge = match Knowledge::load(&self.root, &self.settings) {
            Ok(knowledge) => facts.knowledge.insert(knowledge),
            Err(fault) => return LakeFacts { fault: Some(fault), ..facts },
        };
        for mistakes in knowledge.mistakes.chunk_by(|one, other| one.place.file == other.place.file) {
            let Some(path) = knowledge.files.get(mistakes[0].place.file) else { continue };
            let bytes = std::fs::read(path).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
            // The file may have changed since it was parsed.
            let within = |mistake: &exl_lake::graph::Mistake| {
                let Span { start, end } = mistake.place.span;
                let span = Span::new(text.floor_char_boundary(start), text.ceil_char_boundary(end));
                Diagnostic { span, ..mistake.diagnostic() }
            };
            facts.mistaken.push((path.clone(), text.into(), mistakes.iter().map(within).collect()));
        }
        if knowledge.is_usable() {
            match Index::new(&self.root, &self.settings, knowledge.graph.clone()) {
                Ok(index) => facts.index = Some(index),
                Err(fault) => facts.fault = Some(fault),
            }
        }
        facts
    }

    /// With the sources that the index has now.
    pub fn answer(&self) -> LakeFacts {
        let facts = self.check();
        let with_sources = |index: &Index| {
            let entries = index.entries().into_iter().filter(|entry| index.fits(entry)).collect();
            index.lake(entries, |_| true).ok()
        };
        let without_sources = |knowledge: &Knowledge| Lake {
            folder: self.root.join(&self.settings.folder),
            graph: knowledge.graph.clone(),
            sources: vec![],
        };
        let lake =
            facts.index.as_ref().and_then(with_sources).or_else(|| facts.knowledge.as_ref().map(without_sources));
        LakeFacts { lake, ..facts }
    }

    fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.settings.knowledge.iter().map(String::as_str).chain([FILE_NAME]);
        files.map(|file| crate::footprint::stem(&self.root, file)).chain([index::folder(&self.root)])
    }

    /// Whether a change at this path may change the answer.
    pub fn depends_on(&self, changed: &Path) -> bool {
        self.paths().any(|path| path.starts_with(changed) || changed.starts_with(path))
    }

    pub fn watch(&self, watcher: &mut Watcher) -> WatchResult {
        self.paths().try_for_each(|path| watcher.watch(&path, true))
    }
}

impl Workspace {
    /// `None` if the project has no lake.
    pub fn lake_request(&self, project: ProjectId) -> Option<LakeRequest> {
        let settings = self.analysis.lake_settings(project)?;
        Some(LakeRequest { root: self.analysis.root(project), settings })
    }

    /// Takes the lake and the mistakes out of the facts. Without facts, the project has no lake any more.
    pub fn provide_lake(&mut self, project: ProjectId, facts: Option<&mut LakeFacts>) {
        let analysis = &mut self.analysis;
        for file in analysis.files(project) {
            if analysis.language(file) == Language::Turtle {
                analysis.remove_file(file);
            }
        }
        let Some(facts) = facts else { return analysis.set_lake(project, None) };
        analysis.set_lake(project, facts.lake.take().map(|lake| Arc::new(lake) as _));
        for (path, text, mistakes) in facts.mistaken.drain(..) {
            let file = analysis.set_file(project, &path, Language::Turtle, &text);
            analysis.set_faults(file, mistakes);
        }
        if let Some(file) = analysis.file(&analysis.root(project).join(FILE_NAME)) {
            let text = analysis.text(file).to_string();
            analysis.set_faults(file, Vec::from_iter(facts.fault.take().map(|fault| in_settings(&fault, &text))));
        }
    }
}

fn in_settings(fault: &Error, settings: &str) -> Diagnostic {
    let (code, written) = match fault {
        Error::Setting { key, .. } => (Code::BadArgument, key.into()),
        Error::File { path, .. } => (Code::MissingSource, path.file_name().unwrap_or_default().to_string_lossy()),
    };
    let span = settings.find(&*written).map_or(Span::default(), |start| Span::new(start, start + written.len()));
    Diagnostic::new(code, span, fault.to_string())
}
