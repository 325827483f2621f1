//! The expressions of a statement.

use exl_model::function::Binary;
use tree_sitter::Node;

use super::Lowering;
use crate::exl::ast::*;
use crate::{deeper, lexer, tree};

impl<'a> Lowering<'a> {
    pub(super) fn expr(&mut self, node: Node<'a>) -> ExprId {
        if node.kind() == "binary" {
            return deeper(|| self.chain(node));
        }
        let kind = deeper(|| self.expr_kind(node));
        self.push(kind, node)
    }

    fn push(&mut self, kind: ExprKind, node: Node) -> ExprId {
        self.exprs.push(Expr { kind, span: self.source.span(node) });
        ExprId(self.exprs.len() as u32 - 1)
    }

    fn exprs_in(&mut self, node: Node<'a>) -> Vec<ExprId> {
        self.named_children(node).into_iter().map(|child| self.expr(child)).collect()
    }

    fn expr_kind(&mut self, node: Node<'a>) -> ExprKind {
        match node.kind() {
            "identifier" | "quoted_name" => ExprKind::Name(lexer::name_of(self.source.text(node))),
            "number" => self.number(node),
            "string" => ExprKind::Text(lexer::text_of(self.source.text(node))),
            "call" => self.call(node),
            "tuple" => ExprKind::Tuple(self.exprs_in(node)),
            "unary" => {
                let operand = self.exprs_in(node)[0];
                match self.source.text(node).as_bytes()[0] {
                    b'-' => ExprKind::Negate(operand),
                    b'+' => ExprKind::Tuple(vec![operand]),
                    _ => ExprKind::Not(operand),
                }
            }
            "conditional" => {
                let parts = self.exprs_in(node);
                ExprKind::If { condition: parts[0], then: parts[1], otherwise: parts[2] }
            }
            "range" => {
                let ends = self.exprs_in(node);
                ExprKind::Range(ends[0], ends.get(1).copied())
            }
            other => unreachable!("the grammar has no expression `{other}`"),
        }
    }

    fn number(&mut self, node: Node) -> ExprKind {
        let text = self.source.text(node);
        if let Ok(whole) = text.parse() {
            return ExprKind::Int(whole);
        }
        let number = text.parse().unwrap_or(f64::INFINITY);
        if !number.is_finite() {
            self.fail(self.source.span(node), "this number is too large", "numbers go up to about 1.8e308");
        }
        ExprKind::Number(number)
    }

    /// An operator with those down its left side. A long sum takes a loop, and no stack.
    fn chain(&mut self, mut node: Node<'a>) -> ExprId {
        let mut links = Vec::new();
        while node.kind() == "binary" {
            let parts = self.children(node);
            links.push((node, parts[1], parts[2]));
            node = parts[0];
        }
        let mut left = self.expr(node);
        for (whole, symbol, right) in links.into_iter().rev() {
            let right = self.expr(right);
            let kind = self.binary(left, symbol, right);
            left = self.push(kind, whole);
        }
        left
    }

    fn binary(&mut self, left: ExprId, symbol: Node, right: ExprId) -> ExprKind {
        let arithmetic = |operator| ExprKind::Arithmetic(operator, left, right);
        let kind = match self.source.text(symbol) {
            "+" => arithmetic(Binary::Add),
            "-" => arithmetic(Binary::Subtract),
            "*" => arithmetic(Binary::Multiply),
            "/" => arithmetic(Binary::Divide),
            "^" => arithmetic(Binary::Power),
            symbol if let Some(comparison) = tree::comparison(symbol) => ExprKind::Compare(comparison, left, right),
            "and" => ExprKind::And(left, right),
            "or" => ExprKind::Or(left, right),
            word => ExprKind::In { value: left, list: right, is_negated: word != "in" },
        };
        let compares = |kind: &ExprKind| matches!(kind, ExprKind::Compare(..) | ExprKind::In { .. });
        if compares(&kind) && compares(&self.exprs[left.0 as usize].kind) {
            self.fail(self.source.span(symbol), "comparisons do not chain", "join them with `and`: `A < B and B < C`");
        }
        kind
    }

    fn call(&mut self, node: Node<'a>) -> ExprKind {
        let parts = self.named_children(node);
        let mut arguments: Vec<Argument> = Vec::with_capacity(parts.len() - 1);
        for part in &parts[1..] {
            let grouping = arguments.last().map(|last| last.role).filter(|role| *role != Role::Within);
            let argument = self.argument(*part, grouping.unwrap_or(Role::Plain));
            arguments.push(argument);
        }
        ExprKind::Call(Box::new(Call { function: self.ident(parts[0]), arguments }))
    }

    fn argument(&mut self, node: Node<'a>, mut role: Role) -> Argument {
        let span = self.source.span(node);
        if node.kind() != "argument" {
            return Argument { role, is_complete: false, minimum: None, value: self.expr(node), alias: None, span };
        }
        let (mut is_complete, mut has_alias) = (false, false);
        let mut parts = Vec::new();
        for child in self.children(node) {
            match child.kind() {
                "group" if role != Role::Plain => {
                    self.fail(
                        self.source.span(child),
                        "the groups have already begun",
                        "list them all after one `group by`",
                    );
                }
                "group" => {}
                "by" => role = Role::GroupBy,
                "except" => role = Role::GroupExcept,
                "within" => role = Role::Within,
                "complete" => is_complete = true,
                "as" => has_alias = true,
                _ => parts.push(child),
            }
        }
        let alias = parts.pop_if(|_| has_alias).map(|alias| Box::new(self.ident(alias)));
        let minimum = (parts.len() == 2).then(|| self.expr(parts[0]));
        Argument { role, is_complete, minimum, value: self.expr(parts[parts.len() - 1]), alias, span }
    }
}
