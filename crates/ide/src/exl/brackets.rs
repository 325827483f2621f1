//! The brackets and `if`s that are open after some tokens.

use exl_model::Name;
use exl_model::operator::{self, Operator};
use exl_syntax::lexer::{self, Kind, Token};

pub(super) struct Nesting<'a> {
    /// The statement itself, then each open bracket.
    pub levels: Vec<Level<'a>>,
}

#[derive(Default)]
pub(super) struct Level<'a> {
    /// The name before the bracket.
    pub function: Option<Name>,
    /// The text of the token before the bracket.
    pub opened_after: &'a str,
    /// The first token of each argument so far; empty for one that has none yet.
    pub arguments: Vec<&'a str>,
    /// The keywords that the open `if`s still need, the next one last.
    pub awaited: Vec<&'static str>,
}

impl<'a> Nesting<'a> {
    pub fn of(tokens: &[Token<'a>]) -> Nesting<'a> {
        let mut levels = vec![Level { arguments: vec![""], ..Level::default() }];
        for (index, token) in tokens.iter().enumerate() {
            let depth = levels.len();
            let level = &mut levels[depth - 1];
            if let Some(first @ &mut "") = level.arguments.last_mut() {
                *first = token.text;
            }
            match token.text {
                "(" => {
                    let previous = index.checked_sub(1).map(|previous| tokens[previous]);
                    levels.push(Level {
                        function: previous.filter(|name| name.kind == Kind::Name).map(|name| lexer::name_of(name.text)),
                        opened_after: previous.map_or("", |previous| previous.text),
                        arguments: vec![""],
                        awaited: Vec::new(),
                    });
                }
                ")" if depth > 1 => drop(levels.pop()),
                "," => level.arguments.push(""),
                "if" => level.awaited.extend(["else", "then"]),
                "then" | "else" => drop(level.awaited.pop()),
                _ => {}
            }
        }
        Nesting { levels }
    }

    pub fn innermost(&self) -> &Level<'a> {
        &self.levels[self.levels.len() - 1]
    }

    pub fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    pub fn is_closed(&self) -> bool {
        self.depth() == 0 && self.levels[0].awaited.is_empty()
    }
}

impl Level<'_> {
    pub fn operator(&self) -> Option<&'static Operator> {
        operator::find(self.function.as_ref()?)
    }

    /// Of the argument that is being written, from 0.
    pub fn position(&self) -> usize {
        self.arguments.len() - 1
    }

    pub fn has_groups(&self) -> bool {
        self.arguments.contains(&"group")
    }
}
