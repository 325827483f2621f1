//! Projects made from text, for the tests of this crate and of those above it.

use std::path::Path;

use crate::{Analysis, FileId, Language};

impl Analysis {
    /// One project in `/project`. A line `//- NAME` starts a file; the text before the first is `main.exl`, which is
    /// returned. No data is ever sampled.
    pub fn from_fixture(fixture: &str) -> (Analysis, FileId) {
        let mut analysis = Analysis::default();
        let main = analysis.load_fixture(fixture);
        (analysis, main)
    }

    pub(crate) fn load_fixture(&mut self, fixture: &str) -> FileId {
        let root = Path::new("/project");
        let project = self.add_project(root);
        let mut files = fixture.split("//- ");
        let main = self.set_file(project, &root.join("main.exl"), Language::Exl, files.next().unwrap_or_default());
        for (name, text) in files.filter_map(|file| file.split_once('\n')) {
            let path = root.join(name);
            self.set_file(project, &path, Language::of(&path).unwrap_or(Language::Exl), text);
        }
        main
    }
}
