//! From tree-sitter's tree of one chunk to a typed statement.

use std::cell::RefCell;

use exl_model::condition::Comparison;
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::function::Binary;
use tree_sitter::{Node, Parser, TreeCursor};

use crate::ast::*;
use crate::lexer::{self, Kind, Token};
use crate::{deeper, errors};

thread_local! {
    static PARSER: RefCell<Parser> = {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_exl::EXL.into()).expect("the grammar was generated for this tree-sitter");
        RefCell::new(parser)
    };
}

/// Parses one chunk of `scan::split`. A broken statement has its first syntax error and no expressions.
pub fn parse(chunk: &str) -> Statement {
    let mut tokens = Vec::with_capacity(32);
    let mut documentation = Vec::new();
    let mut allowed = Vec::new();
    for token in lexer::tokens(chunk) {
        if token.kind != Kind::Comment {
            tokens.push(token);
        } else if !tokens.is_empty() {
            continue;
        } else if let Some(line) = self::documentation(token.text) {
            documentation.push(line);
        } else if let Some(codes) = allowed_codes(token.text) {
            allowed.extend(codes.split(',').map(|code| code.trim().to_owned()));
        }
    }
    while tokens.pop_if(|token| token.text == ";").is_some() {}
    let documentation = (!documentation.is_empty()).then(|| documentation.join("\n"));
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
        let span = Span::empty(chunk.len());
        return Statement { kind: StatementKind::Empty, exprs: Vec::new(), span, documentation, allowed };
    };
    let span = Span::new(first.start, last.end());
    let (kind, exprs) =
        parse_tokens(chunk, span, &tokens).unwrap_or_else(|error| (StatementKind::Broken(error), vec![]));
    Statement { kind, exprs, span, documentation, allowed }
}

/// The text of a `///` comment.
pub fn documentation(comment: &str) -> Option<&str> {
    let line = comment.strip_prefix("///").filter(|line| !line.starts_with('/'))?;
    Some(line.strip_prefix(' ').unwrap_or(line).trim_end())
}

/// The list in an `// exl: allow(…)` comment.
pub fn allowed_codes(comment: &str) -> Option<&str> {
    let directive = comment.strip_prefix("//")?.trim_start().strip_prefix("exl:")?;
    let (codes, _) = directive.trim_start().strip_prefix("allow(")?.split_once(')')?;
    Some(codes)
}

fn parse_tokens(chunk: &str, span: Span, tokens: &[Token]) -> Result<(StatementKind, Vec<Expr>), Box<Diagnostic>> {
    if let Some(error) = errors::in_tokens(chunk, tokens) {
        return Err(Box::new(error));
    }
    let text = &chunk[span.range()];
    let tree = PARSER.with_borrow_mut(|parser| parser.parse(text, None)).expect("nothing cancels the parser");
    let root = tree.root_node();
    if root.has_error() {
        return Err(Box::new(errors::in_grammar(chunk, tokens, span.start + first_error(root))));
    }
    let mut lowering = Lowering { text, start: span.start, cursor: root.walk(), exprs: Vec::new(), error: None };
    let statement = lowering.children(root)[0];
    let kind = lowering.statement(statement);
    match lowering.error {
        Some(error) => Err(Box::new(error)),
        None => Ok((kind, lowering.exprs)),
    }
}

fn first_error(mut node: Node) -> usize {
    while !node.is_error()
        && let Some(child) = node.children(&mut node.walk()).find(|child| child.has_error())
    {
        node = child;
    }
    node.start_byte()
}

/// The tree has no errors, so every node has the children that its rule requires.
struct Lowering<'a> {
    text: &'a str,
    start: usize,
    cursor: TreeCursor<'a>,
    exprs: Vec<Expr>,
    error: Option<Diagnostic>,
}

impl<'a> Lowering<'a> {
    fn children(&mut self, node: Node<'a>) -> Vec<Node<'a>> {
        node.children(&mut self.cursor).filter(|child| !child.is_extra()).collect()
    }

    fn named_children(&mut self, node: Node<'a>) -> Vec<Node<'a>> {
        node.children(&mut self.cursor).filter(|child| child.is_named() && !child.is_extra()).collect()
    }

    fn span(&self, node: Node) -> Span {
        Span::from(node.byte_range()).shifted(self.start)
    }

    fn text(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn ident(&self, node: Node) -> Ident {
        Ident { name: lexer::name_of(self.text(node)), span: self.span(node) }
    }

    fn field(&mut self, node: Node<'a>, name: &str) -> Option<ExprId> {
        node.child_by_field_name(name).map(|child| self.expr(child))
    }

    fn fail(&mut self, span: Span, message: &str, help: &str) {
        self.error.get_or_insert_with(|| Diagnostic::new(Code::Syntax, span, message).with_help(help));
    }

    fn statement(&mut self, node: Node<'a>) -> StatementKind {
        let parts = self.named_children(node);
        match node.kind() {
            "assignment" => StatementKind::Assignment { name: self.ident(parts[0]), value: self.expr(parts[1]) },
            "declaration" => StatementKind::Declaration(Box::new(self.declaration(node, &parts))),
            "parameter" => {
                let default = self.field(node, "default");
                StatementKind::Param { name: self.ident(parts[0]), ty: self.ident(parts[1]), default }
            }
            "definition" => StatementKind::Def {
                name: self.ident(parts[0]),
                parameters: parts[1..parts.len() - 1].iter().map(|part| self.ident(*part)).collect(),
                body: self.expr(parts[parts.len() - 1]),
            },
            "output" => StatementKind::Output(parts.iter().map(|part| self.ident(*part)).collect()),
            "assertion" => StatementKind::Assertion {
                is_fatal: self.text(node).starts_with("assert"),
                keys: self.field(node, "keys"),
                condition: self.expr(parts[parts.len() - 1]),
            },
            "test" => StatementKind::Test { equality: self.expr(parts[1]), tolerance: self.field(node, "tolerance") },
            other => unreachable!("the grammar has no statement `{other}`"),
        }
    }

    fn declaration(&mut self, node: Node<'a>, parts: &[Node<'a>]) -> Declaration {
        let mut declaration = Declaration {
            is_mapping: self.text(node).starts_with("mapping"),
            name: self.ident(parts[0]),
            structure: None,
            sources: Vec::new(),
            clauses: Vec::new(),
        };
        for part in &parts[1..] {
            let (span, inner) = (self.span(*part), self.named_children(*part));
            match part.kind() {
                "structure" => declaration.structure = Some(self.structure(&inner)),
                "source" => declaration.sources.push(Source { kind: self.source(&inner), span }),
                clause => declaration.clauses.push(Clause { kind: self.clause(clause, &inner), span }),
            }
        }
        declaration
    }

    fn structure(&mut self, fields: &[Node<'a>]) -> Structure {
        let (keys, measure) = (&fields[..fields.len() - 1], fields[fields.len() - 1]);
        let keys = keys.iter().map(|key| {
            let parts = self.named_children(*key);
            Key { name: self.ident(parts[0]), ty: self.ident(parts[1]), column: self.field(*key, "column") }
        });
        let keys = keys.collect();
        let name = self.named_children(measure)[0];
        Structure { keys, measure: self.ident(name), measure_column: self.field(measure, "column") }
    }

    fn source(&mut self, parts: &[Node<'a>]) -> SourceKind {
        match parts.get(1) {
            Some(argument) => SourceKind::Word(self.ident(parts[0]), self.expr(*argument)),
            None if parts[0].kind() == "string" => SourceKind::Path(lexer::text_of(self.text(parts[0]))),
            None => SourceKind::Table(self.ident(parts[0]).name),
        }
    }

    fn clause(&mut self, kind: &str, parts: &[Node<'a>]) -> ClauseKind {
        match kind {
            "where_clause" => ClauseKind::Where(self.expr(parts[0])),
            "combine_clause" => ClauseKind::Combine(self.expr(parts[0])),
            _ => {
                let options = parts.iter().map(|option| {
                    let sides = self.named_children(*option);
                    (self.ident(sides[0]), self.expr(sides[1]))
                });
                ClauseKind::With(options.collect())
            }
        }
    }

    fn expr(&mut self, node: Node<'a>) -> ExprId {
        let kind = deeper(|| self.expr_kind(node));
        self.exprs.push(Expr { kind, span: self.span(node) });
        ExprId(self.exprs.len() as u32 - 1)
    }

    fn exprs_in(&mut self, node: Node<'a>) -> Vec<ExprId> {
        self.named_children(node).into_iter().map(|child| self.expr(child)).collect()
    }

    fn expr_kind(&mut self, node: Node<'a>) -> ExprKind {
        match node.kind() {
            "identifier" | "quoted_name" => ExprKind::Name(lexer::name_of(self.text(node))),
            "number" => self.number(node),
            "string" => ExprKind::Text(lexer::text_of(self.text(node))),
            "binary" => self.binary(node),
            "call" => self.call(node),
            "tuple" => ExprKind::Tuple(self.exprs_in(node)),
            "unary" => {
                let operand = self.exprs_in(node)[0];
                match self.text(node).as_bytes()[0] {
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
        let text = self.text(node);
        if let Ok(whole) = text.parse() {
            return ExprKind::Int(whole);
        }
        let number = text.parse().unwrap_or(f64::INFINITY);
        if !number.is_finite() {
            self.fail(self.span(node), "this number is too large", "numbers go up to about 1.8e308");
        }
        ExprKind::Number(number)
    }

    fn binary(&mut self, node: Node<'a>) -> ExprKind {
        let parts = self.children(node);
        let (left, right) = (self.expr(parts[0]), self.expr(parts[2]));
        let arithmetic = |operator| ExprKind::Arithmetic(operator, left, right);
        let comparison = |operator| ExprKind::Compare(operator, left, right);
        let kind = match self.text(parts[1]) {
            "+" => arithmetic(Binary::Add),
            "-" => arithmetic(Binary::Subtract),
            "*" => arithmetic(Binary::Multiply),
            "/" => arithmetic(Binary::Divide),
            "^" => arithmetic(Binary::Power),
            "=" => comparison(Comparison::Equal),
            "<>" | "!=" => comparison(Comparison::NotEqual),
            "<" => comparison(Comparison::Less),
            "<=" => comparison(Comparison::LessOrEqual),
            ">" => comparison(Comparison::Greater),
            ">=" => comparison(Comparison::GreaterOrEqual),
            "and" => ExprKind::And(left, right),
            "or" => ExprKind::Or(left, right),
            word => ExprKind::In { value: left, list: right, is_negated: word != "in" },
        };
        let compares = |kind: &ExprKind| matches!(kind, ExprKind::Compare(..) | ExprKind::In { .. });
        if compares(&kind) && compares(&self.exprs[left.0 as usize].kind) {
            self.fail(self.span(parts[1]), "comparisons do not chain", "join them with `and`: `A < B and B < C`");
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
        let span = self.span(node);
        if node.kind() != "argument" {
            return Argument { role, is_complete: false, minimum: None, value: self.expr(node), alias: None, span };
        }
        let (mut is_complete, mut has_alias) = (false, false);
        let mut parts = Vec::new();
        for child in self.children(node) {
            match child.kind() {
                "group" if role != Role::Plain => {
                    self.fail(self.span(child), "the groups have already begun", "list them all after one `group by`");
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
