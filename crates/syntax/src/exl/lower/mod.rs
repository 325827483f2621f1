//! From tree-sitter's tree of one chunk to a typed statement.

mod expressions;

use std::cell::RefCell;

use exl_model::diagnostic::{Diagnostic, Span};
use tree_sitter::{Node, Parser, TreeCursor};

use super::ast::*;
use super::errors;
use crate::comments;
use crate::errors::error;
use crate::lexer::{self, Kind, Token};
use crate::tree::{self, Excerpt, Lowered};

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(tree::parser(tree_sitter_exl::EXL));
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
        } else if let Some(line) = comments::documentation(token.text) {
            documentation.push(line);
        } else if let Some(codes) = comments::allowed_codes(token.text) {
            allowed.extend(codes);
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

fn parse_tokens(chunk: &str, span: Span, tokens: &[Token]) -> Lowered<(StatementKind, Vec<Expr>)> {
    if let Some(error) = errors::in_tokens(chunk, tokens) {
        return Err(Box::new(error));
    }
    let source = Excerpt { text: &chunk[span.range()], start: span.start };
    let tree = PARSER.with_borrow_mut(|parser| parser.parse(source.text, None)).expect("nothing cancels the parser");
    let root = tree.root_node();
    if root.has_error() {
        return Err(Box::new(errors::in_grammar(chunk, tokens, source.first_error(root))));
    }
    let mut lowering = Lowering { source, cursor: root.walk(), exprs: Vec::new(), error: None };
    let statement = lowering.children(root)[0];
    let kind = lowering.statement(statement);
    match lowering.error {
        Some(mistake) => Err(Box::new(mistake)),
        None => Ok((kind, lowering.exprs)),
    }
}

/// The tree has no errors, so every node has the children that its rule requires.
struct Lowering<'a> {
    source: Excerpt<'a>,
    /// One for all nodes, since making a cursor allocates.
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

    fn ident(&self, node: Node) -> Ident {
        Ident { name: lexer::name_of(self.source.text(node)), span: self.source.span(node) }
    }

    fn field(&mut self, node: Node<'a>, name: &str) -> Option<ExprId> {
        node.child_by_field_name(name).map(|child| self.expr(child))
    }

    fn fail(&mut self, span: Span, message: &str, help: &str) {
        self.error.get_or_insert_with(|| error(span, message).with_help(help));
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
                is_fatal: self.source.text(node).starts_with("assert"),
                keys: self.field(node, "keys"),
                condition: self.expr(parts[parts.len() - 1]),
            },
            "test" => StatementKind::Test { equality: self.expr(parts[1]), tolerance: self.field(node, "tolerance") },
            other => unreachable!("the grammar has no statement `{other}`"),
        }
    }

    fn declaration(&mut self, node: Node<'a>, parts: &[Node<'a>]) -> Declaration {
        let mut declaration = Declaration {
            is_mapping: self.source.text(node).starts_with("mapping"),
            name: self.ident(parts[0]),
            structure: None,
            sources: Vec::new(),
            clauses: Vec::new(),
        };
        for part in &parts[1..] {
            let (span, inner) = (self.source.span(*part), self.named_children(*part));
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
            None if parts[0].kind() == "string" => SourceKind::Path(lexer::text_of(self.source.text(parts[0]))),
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
}
