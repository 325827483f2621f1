//! Users' names as variables and columns, which stay what they are wherever the language allows it.

use exl_model::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::language::Language;

const R_KEYWORDS: &str = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA NA_integer_ \
    NA_real_ NA_character_ NA_complex_";
/// With Octave's, apart from those that start with `end`.
const MATLAB_KEYWORDS: &str = "arguments break case catch classdef continue do else elseif enumeration events for \
    function global if methods otherwise parfor persistent properties return spmd switch try until unwind_protect \
    unwind_protect_cleanup while";
/// What statements and helpers use as values. R finds a function that is called, whatever else has its name.
const R_BUILTINS: &str = "sum mean min max median sd var cumsum cumprod";
const MATLAB_BUILTINS: &str = "abs exp sin cos tan floor ceil sum mean min max median numel cumsum cumprod strcmp \
    ismember char program ans nargin nargout varargin varargout";

/// Matlab allows 63, and a clash adds a number.
const MATLAB_NAME_LENGTH: usize = 55;

impl Language {
    fn is_keyword(self, name: &str) -> bool {
        let is_end = |rest: &str| rest.is_empty() || rest == "_try_catch" || rest == "_unwind_protect";
        let is_listed = |name: &str| self.choose(R_KEYWORDS, MATLAB_KEYWORDS).split(' ').any(|word| word == name);
        let closes = name.strip_prefix("end").is_some_and(|rest| is_end(rest) || is_listed(rest));
        is_listed(name) || (self == Language::Matlab && closes)
    }

    /// Whether generated code needs a name for itself.
    pub(super) fn is_reserved(self, name: &str) -> bool {
        let is_builtin = self.choose(R_BUILTINS, MATLAB_BUILTINS).split(' ').any(|word| word == name);
        is_builtin || self.is_helper(name) || name.starts_with("exl_")
    }

    /// The nearest name that the language can hold.
    fn adjusted(self, name: &str) -> String {
        let mut name = match self {
            Language::R => name.replace(|character: char| character.is_control() || character == '`', "_"),
            Language::Matlab => {
                name.chars().take(MATLAB_NAME_LENGTH).map(|it| if is_plain(it) { it } else { '_' }).collect()
            }
        };
        // R and data.table give a meaning to many names that start with a dot.
        let has_bad_start = name.starts_with('.') || (self == Language::Matlab && !starts_with_letter(&name));
        if name.is_empty() || has_bad_start {
            name.insert(0, 'x');
        }
        if self.is_keyword(&name) { name + "_" } else { name }
    }

    pub(super) fn quoted(self, name: &str) -> String {
        let is_bare = starts_with_letter(name) && name.chars().all(is_plain);
        if is_bare { name.to_owned() } else { format!("`{}`", name.replace('\\', "\\\\")) }
    }
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn starts_with_letter(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
}

/// Distinct identifiers for distinct names.
#[derive(Default)]
pub(super) struct Namespace {
    given: FxHashMap<Name, String>,
    taken: FxHashSet<String>,
}

impl Namespace {
    /// Names that need no change have the first claim.
    pub fn new(language: Language, names: &[&Name], is_reserved: impl Fn(&str) -> bool) -> Namespace {
        let mut namespace = Namespace::default();
        let (kept, changed): (Vec<&Name>, _) =
            names.iter().partition(|name| language.adjusted(name) == name.as_str() && !is_reserved(name));
        for name in kept.into_iter().chain(changed) {
            if !namespace.given.contains_key(name) {
                let identifier = namespace.fresh(language, name, &is_reserved);
                namespace.given.insert(name.clone(), identifier);
            }
        }
        namespace
    }

    /// Takes an identifier that is like the stem.
    pub fn fresh(&mut self, language: Language, stem: &str, is_reserved: impl Fn(&str) -> bool) -> String {
        let stem = language.adjusted(stem);
        let stem = stem.strip_prefix("exl_").map_or(stem.clone(), |rest| format!("EXL_{rest}"));
        let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
        let identifier = candidates.find(|it| !self.has(it) && !is_reserved(it)).expect("the candidates never end");
        self.taken.insert(identifier.clone());
        identifier
    }

    pub fn has(&self, identifier: &str) -> bool {
        self.taken.contains(identifier)
    }

    pub fn get<'n>(&'n self, name: &'n str) -> &'n str {
        self.given.get(name).map_or(name, String::as_str)
    }
}
