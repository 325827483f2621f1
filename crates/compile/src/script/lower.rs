//! The state of one tgd while its statements are written.

use exl_model::expr::{Node, NodeId, Op};
use rustc_hash::FxHashMap;

use super::code::Code;
use super::generator::{Generator, Step};
use super::language::Language;
use super::names::Namespace;
use crate::notes::{documentation, stem};

pub struct Lowering<'a> {
    pub generator: &'a Generator<'a>,
    pub language: Language,
    /// The node being computed, whose own variable is not set yet.
    root: Option<NodeId>,
    code: String,
    variables: FxHashMap<NodeId, String>,
    locals: Namespace,
    scratch: Vec<String>,
}

impl<'a> Lowering<'a> {
    pub fn new(generator: &'a Generator<'a>, root: Option<NodeId>) -> Lowering<'a> {
        let (code, variables, locals, scratch) = Default::default();
        Lowering { generator, language: generator.language, root, code, variables, locals, scratch }
    }

    pub fn finished(self) -> Step {
        Step { code: self.code, scratch: self.scratch }
    }

    pub fn node(&self, id: NodeId) -> &'a Node {
        &self.generator.composition.graph[id]
    }

    /// The variable that already holds a node's value.
    pub fn existing(&self, id: NodeId) -> Option<String> {
        match self.generator.composition.relation(id) {
            Some(relation) if Some(id) != self.root => Some(self.generator.variable(relation).to_owned()),
            _ => self.variables.get(&id).cloned(),
        }
    }

    /// The cube whose value a node is, unless that is the target or a constant.
    fn cube_name(&self, id: NodeId) -> Option<&'a str> {
        let is_inner = Some(id) != self.root && !matches!(self.node(id).op, Op::Number(_));
        self.generator.composition.graph.names(id).first().filter(|_| is_inner).map(|name| name.as_str())
    }

    /// Whether a node may be written inside the expression that uses it.
    pub fn is_nameless(&self, id: NodeId) -> bool {
        self.existing(id).is_none() && self.cube_name(id).is_none()
    }

    pub fn assign(&mut self, cube: &str, code: Code) {
        self.code += &self.language.assignment(self.generator.variable(cube), code);
    }

    pub fn perform(&mut self, code: &Code) {
        self.code += &self.language.statement(code);
    }

    /// Sets a new variable, and returns its name.
    pub fn bind(&mut self, stem: &str, code: Code) -> String {
        let variable = self.locals.fresh(self.language, stem, |name| self.generator.is_taken(name));
        self.code += &self.language.assignment(&variable, code);
        self.scratch.push(variable.clone());
        variable
    }

    /// The code, or a variable with its value if it has grown too large.
    pub fn shallow(&mut self, code: Code) -> Code {
        if !code.is_large() {
            return code;
        }
        let may_be_infinite = code.may_be_infinite;
        let variable = self.language.variable(&self.bind("part", code));
        if may_be_infinite { variable.unbounded() } else { variable }
    }

    /// The name of a variable that holds a node's value.
    pub fn variable(&mut self, id: NodeId) -> String {
        if let Some(variable) = self.existing(id) {
            return variable;
        }
        let code = self.expression(id);
        let variable = match self.cube_name(id) {
            Some(cube) => {
                self.code += &self.language.comment(documentation(self.generator.composition.graph, cube));
                self.assign(cube, code);
                self.scratch.push(self.generator.variable(cube).to_owned());
                self.generator.variable(cube).to_owned()
            }
            None => self.bind(&stem(self.generator.composition, id), code),
        };
        self.variables.insert(id, variable.clone());
        variable
    }

    /// A node's value as an operand: a short call, or else a variable.
    pub fn cube(&mut self, id: NodeId) -> Code {
        let op = &self.node(id).op;
        if self.is_nameless(id)
            && matches!(op, Op::Number(_) | Op::Slice(_) | Op::Extend(_) | Op::Rename | Op::Shift { .. })
        {
            let code = self.expression(id);
            return self.shallow(code);
        }
        self.language.variable(&self.variable(id))
    }

    /// The name of a dimension's column, as a text.
    pub fn column_name(&self, dimension: &str) -> Code {
        self.language.text(self.generator.column(dimension))
    }
}
