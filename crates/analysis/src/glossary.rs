//! Numbers the names in some statements. It needs nothing from their project, so any thread can do it.

use std::borrow::Cow;

use exl_model::diagnostic::Namespace;
use exl_model::{Name, operator};
use exl_syntax::lexer::{self, Token};
use exl_syntax::scan::{Head, Parts, Written};
use rustc_hash::FxHashMap;

use crate::state::{Few, NameId, Role};

/// Every mapping also defines this function, so that its users depend on all of them.
pub(crate) const ALL_MAPPINGS: &str = "spread";

/// The names in a chunk's text.
pub(crate) struct Names<Id = NameId> {
    pub role: Role,
    pub defines: Few<Id>,
    /// Each one once.
    pub mentions: Few<Id>,
}

impl Names<u32> {
    /// `ids` has one for each of the glossary's keys.
    #[inline]
    pub fn with_ids(&self, ids: &[NameId]) -> Names {
        let translated = |numbers: &[u32]| numbers.iter().map(|number| ids[*number as usize]).collect();
        Names { role: self.role, defines: translated(&self.defines), mentions: translated(&self.mentions) }
    }
}

#[derive(Default)]
pub(crate) struct Glossary<'t> {
    /// The names, by their numbers.
    pub keys: Vec<(Namespace, Name)>,
    entries: FxHashMap<(Namespace, Cow<'t, str>), Entry>,
    statements: usize,
}

struct Entry {
    /// A built-in function has none.
    number: Option<u32>,
    /// The last statement that mentioned it, counted from 1.
    mentioned_by: usize,
}

impl<'t> Glossary<'t> {
    pub fn with_capacity(names: usize) -> Glossary<'t> {
        let entries = FxHashMap::with_capacity_and_hasher(names, Default::default());
        Glossary { keys: Vec::with_capacity(names), entries, statements: 0 }
    }

    /// One statement's names, and their keys.
    pub fn of_statement(text: &str) -> (Names<u32>, Vec<(Namespace, Name)>) {
        let mut glossary = Glossary::default();
        (glossary.add(&Vec::from_iter(lexer::code_tokens(text))), glossary.keys)
    }

    pub fn add(&mut self, tokens: &[Token<'t>]) -> Names<u32> {
        self.statements += 1;
        let (parts, statement) = (Parts::of(tokens), self.statements);
        let mut names = Names { role: Role::Statement(parts.head), defines: Few::new(), mentions: Few::new() };
        if let Some(own) = parts.defines().filter(|own| !is_spread(own))
            && let Some(number) = self.entry(own.namespace, own.name).number
        {
            names.defines.push(number);
            if parts.head == Head::Mapping {
                names.defines.extend(self.entry(Namespace::Function, ALL_MAPPINGS.into()).number);
            }
        }
        parts.for_each_mention(|mention| {
            let name = if is_spread(&mention) { ALL_MAPPINGS.into() } else { mention.name };
            let entry = self.entry(mention.namespace, name);
            if std::mem::replace(&mut entry.mentioned_by, statement) != statement
                && let Some(number) = entry.number
            {
                names.mentions.push(number);
            }
        });
        names
    }

    #[inline(always)]
    fn entry(&mut self, namespace: Namespace, name: Cow<'t, str>) -> &mut Entry {
        self.entries.entry((namespace, name)).or_insert_with_key(|(_, name)| {
            let is_builtin = namespace == Namespace::Function && name != ALL_MAPPINGS && operator::find(name).is_some();
            let number = (!is_builtin).then_some(self.keys.len() as u32);
            self.keys.extend(number.map(|_| (namespace, Name::new(name))));
            Entry { number, mentioned_by: 0 }
        })
    }
}

#[inline]
fn is_spread(mention: &Written) -> bool {
    mention.namespace == Namespace::Function && mention.name.eq_ignore_ascii_case(ALL_MAPPINGS)
}
