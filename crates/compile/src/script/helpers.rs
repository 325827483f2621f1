//! The functions that generated code calls. In their files, a blank line ends each one.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::language::Language;

macro_rules! library {
    ($folder:literal, $extension:literal) => {
        library!($folder, $extension, "cubes" "values" "aggregates" "series" "stl" "calendar" "files")
    };
    ($folder:literal, $extension:literal, $($file:literal)*) => {
        LazyLock::new(|| Library::new(&[$(include_str!(concat!($folder, "/", $file, ".", $extension))),*]))
    };
}

static R: LazyLock<Library> = library!("r", "R");
static MATLAB: LazyLock<Library> = library!("matlab", "m");

struct Library {
    definitions: Vec<&'static str>,
    positions: FxHashMap<&'static str, usize>,
}

impl Library {
    fn new(files: &[&'static str]) -> Library {
        let definitions: Vec<&str> = files.iter().flat_map(|file| file.trim_end().split("\n\n")).collect();
        let name = |definition: &'static str| {
            let heading = code_lines(definition).next().and_then(|line| line.split('(').next()).unwrap_or_default();
            heading.trim_end_matches(" <- function").rsplit(' ').next().unwrap_or_default()
        };
        Library { positions: definitions.iter().map(|definition| name(definition)).zip(0..).collect(), definitions }
    }

    /// The positions of the helpers that some code names outside its comments.
    fn named_in<'c>(&'c self, code: &'c str, quote: char) -> impl Iterator<Item = usize> + 'c {
        let words = move |line: &'c str| line.split(move |it: char| !it.is_alphanumeric() && it != '_' && it != quote);
        code_lines(code).flat_map(words).filter_map(|word| self.positions.get(word).copied())
    }
}

fn code_lines(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter(|line| !line.trim_start().starts_with(['#', '%']))
}

impl Language {
    fn library(self) -> &'static Library {
        self.choose(&R, &MATLAB)
    }

    pub(super) fn is_helper(self, name: &str) -> bool {
        self.library().positions.contains_key(name)
    }

    /// The definitions of the helpers that some code needs.
    pub(super) fn helpers_of(self, code: &str) -> String {
        let (library, quote) = (self.library(), self.choose('"', '\''));
        let mut needed = FxHashSet::default();
        let mut pending: Vec<usize> = library.named_in(code, quote).collect();
        while let Some(position) = pending.pop() {
            if needed.insert(position) {
                pending.extend(library.named_in(library.definitions[position], quote));
            }
        }
        let definitions = library.definitions.iter().enumerate().filter(|(position, _)| needed.contains(position));
        definitions.map(|(_, definition)| format!("\n{definition}\n")).collect()
    }

    /// What readies a session for any generated statement.
    pub fn prelude(self) -> String {
        format!("{}\n{}\n", self.choose(R_SETUP, "1;\n"), self.library().definitions.join("\n\n"))
    }
}

pub(super) const R_SETUP: &str = "suppressPackageStartupMessages(library(data.table))\n\
    if (!l10n_info()[[\"UTF-8\"]]) invisible(Sys.setlocale(\"LC_CTYPE\", \"C.UTF-8\"))\n";
