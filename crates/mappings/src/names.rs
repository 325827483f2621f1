//! Names that clash with no other.

use exl_model::Name;
use rustc_hash::{FxHashMap, FxHashSet};

/// Hands out names that differ in more than case, since databases and file systems would merge them.
#[derive(Clone, Debug, Default)]
pub struct UniqueNames {
    taken: FxHashSet<String>,
    last_numbers: FxHashMap<Name, u32>,
}

impl<N: AsRef<str>> FromIterator<N> for UniqueNames {
    /// Reserves them all.
    fn from_iter<I: IntoIterator<Item = N>>(names: I) -> UniqueNames {
        let taken = names.into_iter().map(|name| name.as_ref().to_lowercase()).collect();
        UniqueNames { taken, ..UniqueNames::default() }
    }
}

impl UniqueNames {
    /// Returns whether the name was still free.
    pub fn reserve(&mut self, name: &str) -> bool {
        self.taken.insert(name.to_lowercase())
    }

    /// `stem_1`, `stem_2` and so on.
    pub fn numbered(&mut self, stem: &str) -> Name {
        loop {
            let number = self.last_numbers.entry(stem.into()).or_default();
            *number += 1;
            let name = format!("{stem}_{number}");
            if self.reserve(&name) {
                return name.into();
            }
        }
    }

    /// The name itself if it is free, and otherwise a numbered one.
    pub fn fresh(&mut self, name: &str) -> Name {
        if self.reserve(name) { name.into() } else { self.numbered(name) }
    }
}
