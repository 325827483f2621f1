//! From tree-sitter's tree of each statement to the typed tree.

use exl_model::diagnostic::{Diagnostic, Edit, Span};
use exl_model::wrangle::{Literal, Operator, Traversal};
use tree_sitter::{Node, Parser};

use super::ast::*;
use super::reuse::Earlier;
use super::{errors, selector, tokens};
use crate::errors::error;
use crate::lexer::{self, Kind, Token};
use crate::reuse::Unchanged;
use crate::tree::{self, Excerpt, Lowered, field, parts};
use crate::{comments, deeper, options};

pub fn parse(text: &str) -> File {
    reparse(text, "", &File::default())
}

/// Gives what `parse` would, and takes from an earlier text's tree the statements that are unchanged.
pub fn reparse(text: &str, earlier_text: &str, earlier: &File) -> File {
    let earlier = Earlier { file: earlier, unchanged: Unchanged::between(earlier_text, text) };
    let mut parser = tree::parser(tree_sitter_exl::WRANGLE);
    let code = tokens::code_tokens(text);
    let mut file = File::default();
    for range in tokens::statements(text, &code) {
        let gap_start = range.start.checked_sub(1).map_or(0, |before| code[before].end());
        let tokens = &code[range];
        let span = Span::new(tokens[0].start, tokens[tokens.len() - 1].end());
        let known_exprs = file.exprs.len();
        let source = Excerpt { text: &text[span.range()], start: span.start };
        let lowered = match earlier.statement(span, &mut file.exprs) {
            Some(kind) => Ok(kind),
            None => Lowering { source, exprs: &mut file.exprs }.parse(&mut parser, tokens),
        };
        let kind = lowered.unwrap_or_else(|error| {
            file.exprs.truncate(known_exprs);
            broken(tokens, error)
        });
        file.statements.push(Statement { kind, span, documentation: documentation(&text[gap_start..span.start]) });
    }
    file
}

fn broken(tokens: &[Token], error: Box<Diagnostic>) -> StatementKind {
    let is_let = tokens[0].text == "let";
    let text = match &tokens[usize::from(is_let)..] {
        [name, ..] if tokens::is_string(name) => lexer::text_of(name.text).into(),
        [name, arrow, ..] if name.kind == Kind::Name && arrow.text == "<<" => lexer::name_of(name.text),
        _ => return StatementKind::Broken(error),
    };
    let name = Label { text, span: tokens[usize::from(is_let)].span() };
    StatementKind::Attribute { name, is_let, value: Err(error) }
}

fn documentation(gap: &str) -> Option<String> {
    let lines: Vec<&str> = lexer::tokens(gap).filter_map(|token| comments::documentation(token.text)).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// Past `parse` the tree has no errors, so every node has the children that its rule requires.
struct Lowering<'a> {
    source: Excerpt<'a>,
    exprs: &'a mut Vec<Expr>,
}

/// The text that a name or a string stands for.
fn unquoted(token: &str) -> String {
    if token.starts_with('"') { lexer::text_of(token) } else { lexer::name_of(token).into() }
}

impl Lowering<'_> {
    fn parse(&mut self, parser: &mut Parser, tokens: &[Token]) -> Lowered<StatementKind> {
        if let Some(error) = errors::in_tokens(tokens) {
            return Err(Box::new(error));
        }
        let tree = parser.parse(self.source.text, None).expect("nothing cancels the parser");
        let root = tree.root_node();
        let unexpected = match parts(root)[..] {
            _ if root.has_error() => self.source.first_error(root),
            [statement] => return self.statement(statement),
            ref statements => self.source.start + statements.get(1).map_or(0, Node::start_byte),
        };
        Err(Box::new(errors::in_grammar(tokens, unexpected)))
    }

    fn label(&self, node: Node) -> Label {
        Label { text: unquoted(self.source.text(node)).into(), span: self.source.span(node) }
    }

    fn statement(&mut self, node: Node) -> Lowered<StatementKind> {
        let parts = parts(node);
        Ok(match node.kind() {
            "from" => StatementKind::From(Box::new(self.from(&parts)?)),
            "where" => StatementKind::Where(self.expr(parts[0])?),
            "explode" => StatementKind::Explode(self.label(parts[0])),
            _ => StatementKind::Attribute {
                name: self.label(parts[0]),
                is_let: self.source.text.starts_with("let"),
                value: Ok(self.expr(parts[1])?),
            },
        })
    }

    fn from(&self, clauses: &[Node]) -> Lowered<From> {
        let mut from = From::default();
        for &clause in clauses {
            match clause.kind() {
                "string" => from.paths.push(self.label(clause)),
                "with_clause" => from.options.extend(options::in_clause(clause, self.source, unquoted)),
                "at_clause" if from.at.is_some() => {
                    return Err(error(self.source.span(clause), "`at` is given twice").into());
                }
                "at_clause" => {
                    let path = parts(clause)[0];
                    from.at = Some((
                        selector::parse(self.source.text(path), self.source.span(path).start)?,
                        self.source.span(path),
                    ));
                }
                _ => from.tables.push(self.label(clause)),
            }
        }
        Ok(from)
    }

    fn expr(&mut self, node: Node) -> Lowered<ExprId> {
        let kind = deeper(|| self.expr_kind(node))?;
        self.exprs.push(Expr { kind, span: self.source.span(node) });
        Ok(ExprId(self.exprs.len() - 1))
    }

    fn expr_kind(&mut self, node: Node) -> Lowered<ExprKind> {
        let (text, parts) = (self.source.text(node), parts(node));
        Ok(match node.kind() {
            "selector" => ExprKind::Select(selector::parse(text, self.source.span(node).start)?),
            "string" => ExprKind::Literal(Literal::Text(lexer::text_of(text))),
            "number" => self.number(text, node)?,
            "constant" => ExprKind::Literal(text.parse().map_or(Literal::Null, Literal::Bool)),
            "parenthesized" => ExprKind::Parenthesized(self.expr(parts[0])?),
            "unary" if text.starts_with("not") => ExprKind::Not(self.expr(parts[0])?),
            // The smallest int has no positive counterpart.
            "unary" if parts[0].kind() == "number" => self.number(&format!("-{}", self.source.text(parts[0])), node)?,
            "unary" => ExprKind::Negate(self.expr(parts[0])?),
            "conditional" => ExprKind::If(self.expr(parts[0])?, self.expr(parts[1])?, self.expr(parts[2])?),
            "binary" => self.binary(node, &parts)?,
            "pipe" => self.call(Some(parts[0]), parts[1], parts.get(2).copied())?,
            _ => self.call(None, parts[0], Some(parts[1]))?,
        })
    }

    fn number(&self, text: &str, node: Node) -> Lowered<ExprKind> {
        let literal = match text.contains(['.', 'e', 'E']) {
            true => text.parse().ok().filter(|number: &f64| number.is_finite()).map(Literal::Double),
            false => text.parse().ok().map(Literal::Int),
        };
        literal
            .map(ExprKind::Literal)
            .ok_or_else(|| error(self.source.span(node), "this number does not fit in 64 bits").into())
    }

    fn binary(&mut self, node: Node, parts: &[Node]) -> Lowered<ExprKind> {
        let (left, right) = (self.expr(parts[0])?, self.expr(parts[1])?);
        let operator = match field(node, "operator").kind() {
            "iterate" => return Ok(ExprKind::Each(Traversal::Iterate, left, right)),
            "filter" => return Ok(ExprKind::Each(Traversal::Filter, left, right)),
            "??" => Operator::Default,
            "or" => Operator::Or,
            "and" => Operator::And,
            symbol if let Some(comparison) = tree::comparison(symbol) => Operator::Compare(comparison),
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            "/" => Operator::Divide,
            _ => Operator::Remainder,
        };
        match self.unclear(operator, left, right) {
            Some(error) => Err(Box::new(error)),
            None => Ok(ExprKind::Binary(operator, left, right)),
        }
    }

    /// Refuses the mixtures of operators that readers would group in different ways.
    fn unclear(&self, operator: Operator, left: ExprId, right: ExprId) -> Option<Diagnostic> {
        let span = |id: ExprId| self.exprs[id.0].span;
        let whole = Span::new(span(left).start, span(right).end);
        let bracket = |span: Span| vec![Edit::insert(span.start, "("), Edit::insert(span.end, ")")];
        [left, right].into_iter().find_map(|operand| {
            let ExprKind::Binary(inner, first, second) = self.exprs[operand.0].kind else { return None };
            match (operator, inner) {
                (Operator::Default, Operator::Default) => None,
                (Operator::Default, _) => {
                    let default = match operand == left {
                        true => Span::new(span(second).start, whole.end),
                        false => Span::new(whole.start, span(first).end),
                    };
                    let symbol = inner.symbol();
                    let error = error(whole, format!("`??` and `{symbol}` need parentheses to say which comes first"));
                    let error = error.with_fix("Apply `??` first", bracket(default));
                    Some(error.with_fix(format!("Apply `{symbol}` first"), bracket(span(operand))))
                }
                (Operator::Compare(_), Operator::Compare(_)) => {
                    Some(error(whole, "comparisons do not chain").with_help("join them with `and`"))
                }
                _ => None,
            }
        })
    }

    fn call(&mut self, input: Option<Node>, function: Node, brackets: Option<Node>) -> Lowered<ExprKind> {
        let mut arguments = Vec::new();
        for argument in input.into_iter().chain(brackets.into_iter().flat_map(parts)) {
            arguments.push(match (argument.kind(), parts(argument)) {
                ("field", field) => Argument { name: Some(self.label(field[0])), value: self.expr(field[1])? },
                _ => Argument { name: None, value: self.expr(argument)? },
            });
        }
        let brackets = brackets.map(|brackets| self.source.span(brackets));
        Ok(ExprKind::Call(Call { function: self.label(function), arguments, is_piped: input.is_some(), brackets }))
    }
}
