//! Keeps the editor's diagnostics equal to the analysis'.

use std::collections::BTreeSet;
use std::path::PathBuf;

use exl_analysis::FileId;
use exl_model::diagnostic::{self as model, Code, Severity};
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location, NumberOrString,
    PublishDiagnosticsParams, Url,
};
use rustc_hash::FxHashMap;

use crate::positions::Lines;
use crate::server::Server;

/// More in one file help nobody, and would slow every keystroke.
const MOST_IN_A_FILE: usize = 500;

#[derive(Default)]
pub struct Publisher {
    /// Open files with a version that has had no diagnostics.
    pub edited: BTreeSet<PathBuf>,
    /// Files whose diagnostics may have changed.
    pub stale: BTreeSet<FileId>,
    /// What the editor shows, for the files that have any.
    shown: FxHashMap<PathBuf, (Url, Vec<Diagnostic>)>,
}

impl Server {
    /// Whether there were any.
    pub fn publish_edited(&mut self) -> bool {
        let has_work = !self.publisher.edited.is_empty();
        while let Some(path) = self.publisher.edited.pop_first() {
            if let Some(file) = self.analysis().file(&path) {
                self.is_suspect |= self.survive(|server| server.publish(file, true)).is_none();
            }
        }
        has_work
    }

    /// Checks one more of the stale files, open ones first. Whether there was one.
    pub fn publish_next(&mut self) -> bool {
        let analysis = &mut self.workspace.analysis;
        let stale = &mut self.publisher.stale;
        stale.extend(std::iter::from_fn(|| analysis.next_touched()));
        let open = self.documents.keys().filter_map(|path| analysis.file(path)).find(|file| stale.remove(file));
        let Some(file) = open.or_else(|| stale.pop_first()) else { return false };
        if open.is_some() && self.documents.len() > 1 {
            self.refresh_soon();
        }
        // It may have been removed since.
        if self.analysis().file(&self.analysis().path(file)) == Some(file) {
            self.publish(file, false);
        }
        true
    }

    /// Clears the diagnostics of the files that the analysis no longer has.
    pub fn withdraw_removed(&mut self) {
        for (_, (uri, _)) in self.publisher.shown.extract_if(|path, _| self.workspace.analysis.file(path).is_none()) {
            self.outbox.publish(PublishDiagnosticsParams::new(uri, Vec::new(), None));
        }
    }

    fn publish(&mut self, file: FileId, even_unchanged: bool) {
        self.publisher.stale.remove(&file);
        let (path, lines) = (self.analysis().path(file), self.lines(file));
        let found = self.analysis().diagnostics(file, MOST_IN_A_FILE);
        let diagnostics: Vec<_> = found.into_iter().map(|one| self.diagnostic(file, &lines, one)).collect();
        let earlier = self.publisher.shown.get(&*path).map_or(&[][..], |(_, earlier)| earlier);
        if diagnostics == earlier && !even_unchanged {
            return;
        }
        let Some(uri) = self.uri(&path) else { return };
        if diagnostics.is_empty() {
            self.publisher.shown.remove(&*path);
        } else {
            self.publisher.shown.insert(path.to_path_buf(), (uri.clone(), diagnostics.clone()));
        }
        let version = self.documents.get(&*path).map(|document| document.version);
        self.outbox.publish(PublishDiagnosticsParams::new(uri, diagnostics, version));
    }

    fn diagnostic(&self, file: FileId, lines: &Lines, found: model::Diagnostic) -> Diagnostic {
        let relate = |related: model::Related| {
            let place = self.analysis().locate(file, &related.place)?;
            let uri = self.uri(&self.analysis().path(place.file))?;
            let location = Location::new(uri, self.lines(place.file).range(place.span));
            Some(DiagnosticRelatedInformation { location, message: related.message })
        };
        let related: Vec<_> = found.related.into_iter().filter_map(relate).collect();
        Diagnostic {
            range: lines.range(found.span),
            severity: Some(match found.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
            }),
            code: Some(NumberOrString::String(found.code.name().to_owned())),
            source: Some("exl".to_owned()),
            message: match found.help {
                Some(help) => format!("{}\nhelp: {help}", found.message),
                None => found.message,
            },
            related_information: (!related.is_empty()).then_some(related),
            tags: (found.code == Code::Unused).then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Diagnostic::default()
        }
    }
}
