//! The terms that stand for dimensions in atoms: variables, shifted variables, members and functions.

use exl_model::Name;
use exl_model::condition::KeyExpr;
use exl_model::names::written;
use exl_model::schema::Dims;

use crate::names::UniqueNames;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    variable: usize,
    offset: i64,
}

impl Term {
    pub fn before(self, steps: i64) -> Term {
        Term { offset: self.offset.saturating_sub(steps), ..self }
    }
}

/// The term of each of a node's dimensions.
#[derive(Clone, Debug)]
pub struct Key<'g> {
    pub dims: &'g Dims,
    pub terms: Vec<Term>,
}

impl<'g> Key<'g> {
    pub fn term(&self, dimension: &str) -> Option<Term> {
        self.dims.position(dimension).map(|position| self.terms[position])
    }
}

struct Variable {
    text: String,
    /// Its text has been used, so it can no longer be replaced.
    is_settled: bool,
}

#[derive(Default)]
pub struct Variables {
    names: UniqueNames,
    variables: Vec<Variable>,
}

impl Variables {
    pub fn name(&mut self, stem: &str) -> Name {
        written(&self.names.fresh(stem)).into()
    }

    pub fn fresh(&mut self, dimension: &str) -> Term {
        let text = self.name(dimension).to_string();
        self.add(Variable { text, is_settled: false })
    }

    /// A member, or a function of other terms.
    pub fn fixed(&mut self, text: String) -> Term {
        self.add(Variable { text, is_settled: true })
    }

    fn add(&mut self, variable: Variable) -> Term {
        self.variables.push(variable);
        Term { variable: self.variables.len() - 1, offset: 0 }
    }

    /// Writes `text` for the term everywhere, or returns the equation that says so.
    pub fn equate(&mut self, term: Term, text: String) -> Option<String> {
        let variable = &mut self.variables[term.variable];
        if variable.is_settled || term.offset != 0 {
            return Some(self.equation(term, &text));
        }
        *variable = Variable { text, is_settled: true };
        None
    }

    pub fn equation(&mut self, term: Term, text: &str) -> String {
        format!("{} = {text}", self.text(term))
    }

    pub fn text(&mut self, term: Term) -> String {
        let variable = &mut self.variables[term.variable];
        variable.is_settled = true;
        match term.offset {
            0 => variable.text.clone(),
            offset @ ..0 => format!("{} - {}", variable.text, offset.unsigned_abs()),
            offset => format!("{} + {offset}", variable.text),
        }
    }

    pub fn texts(&mut self, terms: &[Term]) -> Vec<String> {
        terms.iter().map(|term| self.text(*term)).collect()
    }

    pub fn function(&mut self, expr: &KeyExpr, key: &Key) -> String {
        let arguments: Vec<String> = expr.arguments().iter().map(|argument| self.function(argument, key)).collect();
        let arguments = arguments.join(", ");
        match expr {
            KeyExpr::Dimension(dimension) => match key.term(&dimension.name) {
                Some(term) => self.text(term),
                None => written(&dimension.name).into_owned(),
            },
            KeyExpr::Literal(member) => member.written(),
            KeyExpr::RollUp(frequency, _) => format!("{}({arguments})", frequency.name()),
            KeyExpr::Mapping { name, .. } => format!("{}({arguments})", written(name)),
            KeyExpr::PeriodNumber(_) => format!("period_number({arguments})"),
            KeyExpr::Left(_, length) => format!("left({arguments}, {length})"),
            KeyExpr::Length(_) => format!("length({arguments})"),
        }
    }
}
