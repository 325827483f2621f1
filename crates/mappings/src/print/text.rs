//! Formulas that are joined in constant time, so that a long chain prints in linear time.

use std::collections::LinkedList;
use std::fmt;

use exl_model::report::number;

use crate::Binding;

#[derive(Clone, Debug)]
pub struct Formula {
    pieces: LinkedList<String>,
    binding: Binding,
}

impl Formula {
    pub fn new(text: impl Into<String>, binding: Binding) -> Formula {
        Formula { pieces: LinkedList::from([text.into()]), binding }
    }

    pub fn atom(text: impl Into<String>) -> Formula {
        Formula::new(text, Binding::Atom)
    }

    pub fn number(value: f64) -> Formula {
        Formula::new(number(value), if value.is_sign_negative() { Binding::Negation } else { Binding::Atom })
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::joined(arguments, ", ", Binding::If).between(&format!("{function}("), ")", Binding::Atom)
    }

    pub fn joined(parts: impl IntoIterator<Item = Formula>, separator: &str, binding: Binding) -> Formula {
        let mut pieces = LinkedList::new();
        for mut part in parts {
            if !pieces.is_empty() {
                pieces.push_back(separator.to_owned());
            }
            pieces.append(&mut part.pieces);
        }
        Formula { pieces, binding }
    }

    pub fn between(mut self, before: &str, after: &str, binding: Binding) -> Formula {
        self.pieces.push_front(before.to_owned());
        self.pieces.push_back(after.to_owned());
        Formula { binding, ..self }
    }

    /// In brackets, unless it holds together at least this tightly.
    pub fn at_least(self, binding: Binding) -> Formula {
        if self.binding < binding { self.between("(", ")", Binding::Atom) } else { self }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces.iter().try_for_each(|piece| out.write_str(piece))
    }
}
