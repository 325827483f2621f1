//! Tuple-level operators. One cube gives the keys and the others are looked up at them, so that a whole tree of
//! arithmetic is one expression over vectors.

use exl_mappings::Binding;
use exl_model::condition::KeyExpr;
use exl_model::expr::{Applied, Node, NodeId, Op, Term, fold};
use exl_model::function::{Binary, Unary};
use exl_model::schema::Dimension;

use super::code::Code;
use super::condition::Rows;
use super::lower::Lowering;
use crate::keys::key_givers;

impl Lowering<'_> {
    /// The code that gives a node's cube. What it needs has been set by then.
    pub fn expression(&mut self, id: NodeId) -> Code {
        let (generator, language, node) = (self.generator, self.language, self.node(id));
        if let Some(variable) = self.existing(id) {
            return language.variable(&variable);
        }
        match &node.op {
            Op::Cube(name) => language.variable(generator.variable(name)),
            Op::Number(number) => Code::call("constant", [generator.number(**number)]),
            Op::Unary(_) | Op::Binary(_) => {
                let rows = self.leader(node);
                let values = self.arithmetic(node, &rows);
                self.with_values(&rows, values)
            }
            Op::Strict => {
                let leftmost = language.variable(&self.variable(node.operands[1]));
                let statement = language.text(generator.composition.graph.statement_name(id));
                let structure = generator.structure(&self.node(node.operands[1]).dims, None);
                Code::call("strict", [self.cube(node.operands[0]), leftmost, statement].into_iter().chain(structure))
            }
            Op::Outer { formula, default } => self.outer(node, formula, **default),
            Op::Coalesce => Code::call("coalesce", node.operands.iter().map(|operand| self.cube(*operand))),
            Op::If { condition, keys_from } => {
                let rows = self.union(keys_from.iter().map(|position| node.operands[*position]));
                let values = self.chosen(condition, &node.operands, &rows);
                self.with_values(&rows, values)
            }
            Op::Filter(condition) => {
                let rows = self.variable(node.operands[0]);
                Code::call("keep", [language.variable(&rows), self.holds(condition, &node.operands, &rows)])
            }
            Op::Slice(fixed) => fixed.iter().fold(self.cube(node.operands[0]), |cube, (dimension, member)| {
                Code::call("slice_at", [cube, self.column_name(dimension), generator.member(member)])
            }),
            Op::Extend(member) => {
                let dimension = self.column_name(&node.dims[node.dims.len() - 1].name);
                Code::call("extended", [self.cube(node.operands[0]), dimension, generator.member(member)])
            }
            Op::Rename => self.renamed(node),
            Op::Spread(paths) => self.spread(node, paths),
            Op::Shift { dimension, steps } => {
                Code::call("shifted", [self.cube(node.operands[0]), self.column_name(dimension), Code::word(steps)])
            }
            Op::Aggregate { function, groups } => self.aggregate(node, function, groups),
            Op::Rank(groups) => {
                let rows = self.variable(node.operands[0]);
                let groups = groups.iter().map(|group| self.key_column(group, Rows::Of(&rows)));
                Code::call("ranked", std::iter::once(language.variable(&rows)).chain(groups))
            }
            Op::Series(series) => self.series(node, series),
            Op::User { .. } => unreachable!("the generator refuses user functions"),
        }
    }

    fn with_values(&self, rows: &str, values: Code) -> Code {
        Code::call("with_values", [self.language.variable(rows), values])
    }

    fn is_inline_arithmetic(&self, id: NodeId) -> bool {
        matches!(self.node(id).op, Op::Unary(_) | Op::Binary(_)) && self.is_nameless(id)
    }

    /// The variable of a cube that has every key at which all of a node's operands have a value.
    pub fn leader(&mut self, node: &Node) -> String {
        let weight = |id: &&NodeId| (self.node(**id).dims.len(), !matches!(self.node(**id).op, Op::Number(_)));
        let widest = *node.operands.iter().rev().max_by_key(weight).expect("the operator has an operand");
        if self.is_inline_arithmetic(widest) { self.leader(self.node(widest)) } else { self.variable(widest) }
    }

    /// The variable of a cube that has the keys of all of these.
    pub fn union(&mut self, cubes: impl Iterator<Item = NodeId>) -> String {
        let givers = key_givers(self.generator.composition.graph, cubes);
        let variables: Vec<String> = givers.into_iter().map(|id| self.variable(id)).collect();
        let code = match &variables[..] {
            [] => Code::call("constant", [Code::word(0)]),
            [only] => return only.clone(),
            _ => Code::call("coalesce", variables.iter().map(|variable| self.language.variable(variable))),
        };
        self.bind("all_keys", code)
    }

    /// A node's values at the keys of a variable's cube. A constant stays one number.
    pub fn values(&mut self, id: NodeId, rows: &str) -> Code {
        let node = self.node(id);
        let code = match node.op {
            Op::Number(number) => self.generator.number(*number),
            _ if self.is_inline_arithmetic(id) => self.arithmetic(node, rows),
            _ if self.existing(id).as_deref() == Some(rows) => self.language.column(rows, "value"),
            _ => Code::call("at", [self.cube(id), self.language.variable(rows)]),
        };
        self.shallow(code)
    }

    fn arithmetic(&mut self, node: &Node, rows: &str) -> Code {
        let left = self.values(node.operands[0], rows);
        match node.op {
            Op::Binary(function) => {
                let right = self.values(node.operands[1], rows);
                self.binary(function, left, right)
            }
            Op::Unary(function) => unary(function, left),
            _ => unreachable!("only these are arithmetic"),
        }
    }

    fn binary(&self, function: Binary, left: Code, right: Code) -> Code {
        let is_counted = |exponent: &Code| exponent.as_word().is_some_and(|it| it.parse::<u8>().is_ok_and(|it| it > 0));
        match function {
            Binary::Add | Binary::Subtract | Binary::Multiply => self.language.arithmetic(function, left, right),
            Binary::Divide => self.language.arithmetic(function, left, right.finite()),
            Binary::Power if is_counted(&right) => self.language.arithmetic(function, left, right),
            Binary::Power => Code::call("power_of", [left, right]).unbounded(),
            Binary::Log => Code::call("log_to_base", [left, right]).unbounded(),
            Binary::Round => Code::call("rounded", [left, right]).unbounded(),
            Binary::Least | Binary::Greatest => Code::call(function.name(), [left, right]),
        }
    }

    fn outer(&mut self, node: &Node, formula: &[Term], default: f64) -> Code {
        let is_wide = |id: &NodeId| self.node(*id).dims.len() == node.dims.len();
        let givers: Vec<NodeId> = node.operands.iter().copied().filter(is_wide).collect();
        let rows = self.union(givers.into_iter());
        let values = fold(formula, |applied| {
            let code = match applied {
                Applied::Operand(position) => match (node.operands[position], &self.node(node.operands[position]).op) {
                    (_, Op::Number(number)) => self.generator.number(**number),
                    (id, _) => {
                        Code::call("at", [self.cube(id), self.language.variable(&rows), self.generator.number(default)])
                    }
                },
                Applied::Unary(function, operand) => unary(function, operand),
                Applied::Binary(function, left, right) => self.binary(function, left, right),
            };
            self.shallow(code)
        });
        self.with_values(&rows, values)
    }

    fn renamed(&mut self, node: &Node) -> Code {
        let (generator, language) = (self.generator, self.language);
        let pairs = self.node(node.operands[0]).dims.iter().zip(node.dims.iter());
        let changed = pairs.filter(|(old, new)| old.name != new.name);
        let (old, new): (Vec<&str>, Vec<&str>) =
            changed.map(|(old, new)| (generator.column(&old.name), generator.column(&new.name))).unzip();
        let cube = self.cube(node.operands[0]);
        if old.is_empty() { cube } else { Code::call("renamed", [cube, language.texts(old), language.texts(new)]) }
    }

    fn spread(&mut self, node: &Node, paths: &[KeyExpr]) -> Code {
        let (coarse, rows) = (node.operands[0], self.variable(node.operands[1]));
        let steps = || self.node(coarse).dims.iter().zip(paths);
        let values = if steps().all(|(dimension, path)| *path == KeyExpr::Dimension(dimension.clone())) {
            self.values(coarse, &rows)
        } else {
            let column = |(dimension, path): (&Dimension, _)| {
                self.language.named(self.generator.column(&dimension.name), self.key_column(path, Rows::Of(&rows)))
            };
            let keys = Code::call("table_of", steps().map(column));
            Code::call("at", [self.cube(coarse), keys])
        };
        self.with_values(&rows, values)
    }
}

fn unary(function: Unary, operand: Code) -> Code {
    let may_be_infinite = operand.may_be_infinite;
    let code = match function {
        Unary::Negate => return operand.prefixed("-", Binding::Negation),
        Unary::Sin | Unary::Cos | Unary::Tan => return Code::call(function.name(), [operand.finite()]),
        Unary::Exp => return Code::call("exp", [operand.finite()]).unbounded(),
        Unary::Sqrt => Code::call("square_root", [operand]),
        Unary::Abs | Unary::Ln | Unary::Floor | Unary::Ceil => Code::call(function.name(), [operand]),
    };
    if may_be_infinite { code.unbounded() } else { code }
}
