//! The places on the disk that a sample comes from.

use std::path::{Component, Path, PathBuf};

use exl_analysis::Language;
use exl_analysis::facts::Request;
use exl_model::source::Input;

use crate::discovery::is_visible_in;
use crate::{WatchResult, Watcher};

/// For each path of a request, the part before any wildcard.
pub struct Footprint(Vec<PathBuf>);

impl Footprint {
    pub fn of(request: &Request) -> Footprint {
        let of_input =
            |input: &Input| if let Input::File { folder, path } = input { Some(stem(folder, path)) } else { None };
        Footprint(match request {
            Request::Inspect(source) => source.inputs.iter().filter_map(of_input).collect(),
            Request::Headings(sources) => {
                sources.iter().flat_map(|source| &source.inputs).filter_map(of_input).collect()
            }
            Request::Files(paths) => paths.iter().map(|path| stem(Path::new(""), &path.to_string_lossy())).collect(),
            Request::Sample(source) => source.paths.iter().map(|path| stem(&source.folder, path)).collect(),
        })
    }

    /// Whether a change at this path may change the sample.
    pub fn includes(&self, changed: &Path) -> bool {
        let may_match = |stem| is_visible_in(stem, changed) && Language::of(changed).is_none();
        self.0.iter().any(|stem| stem.starts_with(changed) || may_match(stem))
    }

    pub fn watch(&self, watcher: &mut Watcher) -> WatchResult {
        self.0.iter().try_for_each(|stem| watcher.watch(stem, false))
    }
}

pub(crate) fn stem(folder: &Path, path: &str) -> PathBuf {
    let mut stem = folder.to_owned();
    let is_plain = |part: &Component| !part.as_os_str().to_string_lossy().contains(['*', '?', '[']);
    for part in Path::new(path).components().take_while(is_plain) {
        match part {
            Component::ParentDir => _ = stem.pop(),
            Component::CurDir => {}
            _ => stem.push(part),
        }
    }
    stem
}
