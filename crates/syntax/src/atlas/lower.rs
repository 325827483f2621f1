//! From tree-sitter's tree of one statement to the typed tree.

use exl_model::atlas::Type;
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::{limits, names};
use tree_sitter::{Node, Parser};

use super::ast::*;
use super::{errors, tokens};
use crate::errors::error;
use crate::lexer::Token;
use crate::options;
use crate::tree::{Excerpt, Lowered, child, field, parts};

/// A routine's tokens are those of its header.
pub fn statement(parser: &mut Parser, text: &str, tokens: &[Token], is_routine: bool) -> Lowered<ItemKind> {
    if let Some(error) = errors::in_tokens(tokens) {
        return Err(error.into());
    }
    let span = Span::new(tokens[0].start, tokens[tokens.len() - 1].end());
    let text = format!("{}{}", &text[span.range()], if is_routine { "{}" } else { "" });
    let tree = parser.parse(&text, None).expect("nothing cancels the parser");
    let source = Excerpt { text: &text, start: span.start };
    match parts(tree.root_node())[..] {
        [node] if !tree.root_node().has_error() => Lowering { source, whole: span, depth: 0 }.statement(node),
        _ => Err(errors::in_grammar(parser, source, tokens).into()),
    }
}

/// The tree has no errors, so every node has the children that its rule requires.
pub struct Lowering<'a> {
    pub source: Excerpt<'a>,
    whole: Span,
    depth: usize,
}

impl Lowering<'_> {
    pub fn label(&self, node: Node) -> Label {
        Label { text: tokens::unquoted(self.source.text(node)), span: self.source.span(node) }
    }

    pub fn labels(&self, node: Node) -> Vec<Label> {
        parts(node).into_iter().map(|name| self.label(name)).collect()
    }

    pub fn alias(&self, node: Node) -> Option<Label> {
        child(node, "alias").map(|alias| self.label(field(alias, "name")))
    }

    pub fn refuse<T>(&self, node: Node, message: impl Into<String>) -> Lowered<T> {
        Err(error(self.source.span(node), message).into())
    }

    /// Every later pass recurses over the tree, so its depth is bounded here.
    pub fn nested<T>(&mut self, node: Node, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.depth == limits::NESTING {
            return Err(errors::too_deep(self.source.span(node)).into());
        }
        self.depth += 1;
        let lowered = crate::deeper(|| lower(self));
        self.depth -= 1;
        lowered
    }

    fn statement(&mut self, node: Node) -> Lowered<ItemKind> {
        Ok(match node.kind() {
            "routine" => ItemKind::Routine(self.routine(node)?),
            "table" => ItemKind::Table(Box::new(self.table(node)?)),
            "insert" => ItemKind::Insert {
                table: self.label(field(node, "table")),
                columns: node.child_by_field_name("columns").map(|names| self.labels(names)),
                rows: self.query(field(node, "rows"))?,
            },
            "update" | "delete" => {
                let mut assignments = vec![];
                for assignment in parts(node).into_iter().filter(|part| part.kind() == "assignment") {
                    assignments.push((self.label(field(assignment, "column")), self.expr(field(assignment, "value"))?));
                }
                let (table, alias) = (self.label(field(node, "table")), self.alias(node));
                ItemKind::Change { table, alias, assignments, filter: self.clause(node, "where")? }
            }
            _ => ItemKind::Select(self.query(node)?),
        })
    }

    fn routine(&self, node: Node) -> Lowered<Routine> {
        let (name, returns) = (self.label(field(node, "name")), field(node, "returns"));
        let returns = match returns.kind() {
            "type" => {
                let name = Label { text: name.text.clone(), span: Span::empty(self.source.span(returns).start) };
                vec![Column { name, ty: self.ty(returns)? }]
            }
            _ => self.some_columns(returns)?,
        };
        Ok(Routine {
            name,
            is_function: field(node, "kind").kind() == "function",
            parameters: self.columns(field(node, "parameters"))?,
            returns,
            header: self.whole,
            items: vec![],
        })
    }

    fn table(&mut self, node: Node) -> Lowered<Table> {
        let of_kind = |kind: &'static str| parts(node).into_iter().filter(move |part| part.kind() == kind);
        if let Some(second) = of_kind("source").nth(1) {
            return self.refuse(second, "a table has one source; a glob reads several files");
        }
        Ok(Table {
            name: self.label(field(node, "name")),
            is_stream: field(node, "kind").kind() == "stream",
            columns: self.some_columns(field(node, "columns"))?,
            indexes: of_kind("index").map(|index| self.labels(parts(index)[0])).collect(),
            source: of_kind("source").next().map(|source| self.source(source)),
            rows: node.child_by_field_name("rows").map(|rows| self.query(rows)).transpose()?,
        })
    }

    fn columns(&self, node: Node) -> Lowered<Vec<Column>> {
        let column = |node| Ok(Column { name: self.label(field(node, "name")), ty: self.ty(field(node, "type"))? });
        parts(node).into_iter().map(column).collect()
    }

    fn some_columns(&self, node: Node) -> Lowered<Vec<Column>> {
        if parts(node).is_empty() { self.refuse(node, "expected at least one column") } else { self.columns(node) }
    }

    pub fn ty(&self, node: Node) -> Lowered<Type> {
        let name = self.label(parts(node)[0]);
        Ok(match name.text.to_lowercase().as_str() {
            "int" | "integer" | "bigint" => Type::Int,
            "real" | "float" | "double" => Type::Real,
            "char" | "varchar" | "text" => Type::Text,
            "timestamp" => Type::Timestamp,
            _ => {
                let error = Diagnostic::new(Code::UnknownName, name.span, format!("there is no type `{}`", name.text))
                    .with_near(names::nearest(&name.text, ["Int", "Real", "Char", "Text", "Timestamp"]));
                return Err(error.with_help("the types are Int, Real, Char(n), Text and Timestamp").into());
            }
        })
    }

    fn source(&self, node: Node) -> Source {
        let input = field(node, "input");
        let options = child(node, "options").map(|clause| options::in_clause(clause, self.source, option_text));
        let is_path = self.source.text(input).starts_with(['\'', '"']);
        // A file's name keeps its own spelling of accents.
        let text = match input.kind() {
            "string" => self.source.text[input.start_byte() + 1..input.end_byte() - 1].replace("''", "'").into(),
            _ => self.label(input).text,
        };
        Source { input: Label { text, span: self.source.span(input) }, is_path, options: options.unwrap_or_default() }
    }
}

/// A bare word ignores case, as names do.
fn option_text(token: &str) -> String {
    if token.starts_with(['\'', '"', '`']) { tokens::unquoted(token).into() } else { token.to_lowercase() }
}
