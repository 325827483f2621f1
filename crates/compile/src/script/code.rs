//! Expressions, and their layout in lines.

use exl_mappings::Binding;

const WIDTH: usize = 110;
/// R's parser takes 50 levels of brackets, and its evaluator recurses along a chain of operators.
const MAX_DEPTH: usize = 12;
const MAX_CHAIN: usize = 40;

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Word(String),
    /// Items separated by commas, between an opening and a closing text.
    Enclosed(String, Vec<Code>, &'static str),
    /// Each operand with the operator before it.
    Chain(Vec<(String, Code)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    shape: Shape,
    binding: Binding,
    depth: usize,
    /// An infinity stands for an absent value, as NaN does, but does not stay one by itself.
    pub may_be_infinite: bool,
}

impl Code {
    fn new(shape: Shape, binding: Binding) -> Code {
        let deepest = match &shape {
            Shape::Word(_) => None,
            Shape::Enclosed(_, items, _) => items.iter().map(|item| item.depth).max(),
            Shape::Chain(links) => links.iter().map(|(_, operand)| operand.depth).max(),
        };
        Code { shape, binding, depth: deepest.map_or(0, |depth| depth + 1), may_be_infinite: false }
    }

    pub fn word(text: impl ToString) -> Code {
        let text = text.to_string();
        let binding = if text.starts_with('-') { Binding::Negation } else { Binding::Atom };
        Code::new(Shape::Word(text), binding)
    }

    pub fn enclosed(open: impl Into<String>, items: impl IntoIterator<Item = Code>, close: &'static str) -> Code {
        Code::new(Shape::Enclosed(open.into(), items.into_iter().collect(), close), Binding::Atom)
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Code>) -> Code {
        Code::enclosed(format!("{function}("), arguments, ")")
    }

    /// With some text before it, and no brackets.
    pub fn after(self, text: impl Into<String>) -> Code {
        Code::enclosed(text, [self], "")
    }

    pub fn prefixed(self, operator: &str, binding: Binding) -> Code {
        Code { binding, may_be_infinite: self.may_be_infinite, ..self.as_tight_as(Binding::Atom).after(operator) }
    }

    pub fn infix(self, operator: &str, binding: Binding, right: Code) -> Code {
        let right = if right.binding > binding { right } else { Code::enclosed("(", [right], ")") };
        let associates = self.binding == binding && !matches!(binding, Binding::Power | Binding::Comparison);
        let mut links = match self.shape {
            Shape::Chain(links) if associates => links,
            _ if self.binding > binding => vec![(String::new(), self)],
            _ => vec![(String::new(), Code::enclosed("(", [self], ")"))],
        };
        links.push((operator.to_owned(), right));
        Code::new(Shape::Chain(links), binding)
    }

    fn as_tight_as(&self, binding: Binding) -> Code {
        if self.binding >= binding { self.clone() } else { Code::enclosed("(", [self.clone()], ")") }
    }

    pub fn unbounded(self) -> Code {
        Code { may_be_infinite: true, ..self }
    }

    /// With NaN in place of any infinity.
    pub fn finite(self) -> Code {
        if self.may_be_infinite { Code::call("finite", [self]) } else { self }
    }

    pub fn as_word(&self) -> Option<&str> {
        if let Shape::Word(text) = &self.shape { Some(text) } else { None }
    }

    /// Whether it should get a variable before anything more is built on it.
    pub fn is_large(&self) -> bool {
        self.depth > MAX_DEPTH || matches!(&self.shape, Shape::Chain(links) if links.len() > MAX_CHAIN)
    }

    pub fn flat(&self) -> String {
        match &self.shape {
            Shape::Word(text) => text.clone(),
            Shape::Enclosed(open, items, close) => {
                format!("{open}{}{close}", items.iter().map(Code::flat).collect::<Vec<_>>().join(", "))
            }
            Shape::Chain(links) => {
                let link = |(operator, operand): &(String, Code)| match operator.as_str() {
                    "" => operand.flat(),
                    _ => format!(" {operator} {}", operand.flat()),
                };
                links.iter().map(link).collect()
            }
        }
    }

    /// The text in lines of a readable width. `continuation` ends each but the last.
    pub fn laid_out(&self, indent: &str, continuation: &str) -> String {
        let mut page = Page { text: String::new(), column: 0, indent, continuation };
        page.write(self, 0);
        page.text
    }
}

struct Page<'a> {
    text: String,
    column: usize,
    indent: &'a str,
    continuation: &'a str,
}

impl Page<'_> {
    fn push(&mut self, text: &str) {
        self.text += text;
        self.column += text.chars().count();
    }

    fn fits(&self, code: &Code) -> bool {
        self.column + code.flat().chars().count() < WIDTH
    }

    fn new_line(&mut self, level: usize) {
        self.text += self.continuation;
        self.text.push('\n');
        self.column = 0;
        self.push(&self.indent.repeat(level));
    }

    /// Writes what follows a comma or an operator, on the same line if it fits there.
    fn write_next(&mut self, code: &Code, level: usize) {
        if self.fits(code) {
            self.push(" ")
        } else {
            self.new_line(level)
        }
        self.write(code, level);
    }

    fn write(&mut self, code: &Code, level: usize) {
        match &code.shape {
            Shape::Enclosed(open, items, close) if !self.fits(code) => {
                self.push(open);
                for (position, item) in items.iter().enumerate() {
                    if position == 0 {
                        self.write(item, level + usize::from(items.len() > 1));
                    } else {
                        self.push(",");
                        self.write_next(item, level + 1);
                    }
                }
                self.push(close);
            }
            Shape::Chain(links) if !self.fits(code) => {
                self.write(&links[0].1, level);
                for (operator, operand) in &links[1..] {
                    self.push(&format!(" {operator}"));
                    self.write_next(operand, level + 1);
                }
            }
            _ => self.push(&code.flat()),
        }
    }
}
