//! From tree-sitter's tree of one statement to the typed tree.

use exl_model::atlas::Type;
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::{limits, names};
use tree_sitter::{Node, Parser};

use super::ast::*;
use super::errors::{self, error};
use super::tokens;
use crate::lexer::Token;
use crate::options::{OptionValue, Written};
pub(super) use crate::wrangle::lower::parts;

pub type Lowered<T> = Result<T, Box<Diagnostic>>;

/// A routine's tokens are those of its header.
pub fn statement(parser: &mut Parser, text: &str, tokens: &[Token], is_routine: bool) -> Lowered<ItemKind> {
    if let Some(error) = errors::in_tokens(tokens) {
        return Err(error.into());
    }
    let span = Span::new(tokens[0].start, tokens[tokens.len() - 1].end());
    let source = format!("{}{}", &text[span.range()], if is_routine { "{}" } else { "" });
    let tree = parser.parse(&source, None).expect("the parser has a language");
    match parts(tree.root_node())[..] {
        [node] if !tree.root_node().has_error() => Lowering { text: &source, whole: span, depth: 0 }.statement(node),
        _ => Err(errors::in_grammar(parser, &source, span.start, tokens).into()),
    }
}

/// The tree has no errors, so every node has the children that its rule requires.
pub struct Lowering<'a> {
    text: &'a str,
    whole: Span,
    depth: usize,
}

pub fn field<'t>(node: Node<'t>, name: &str) -> Node<'t> {
    node.child_by_field_name(name).expect("the rule requires this field")
}

/// The first child of a kind, which may be a keyword.
pub fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

impl Lowering<'_> {
    pub fn text(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }

    pub fn span(&self, node: Node) -> Span {
        Span::from(node.byte_range()).shifted(self.whole.start)
    }

    pub fn label(&self, node: Node) -> Label {
        Label { text: tokens::unquoted(self.text(node)), span: self.span(node) }
    }

    pub fn labels(&self, node: Node) -> Vec<Label> {
        parts(node).into_iter().map(|name| self.label(name)).collect()
    }

    pub fn alias(&self, node: Node) -> Option<Label> {
        child(node, "alias").map(|alias| self.label(field(alias, "name")))
    }

    pub fn refuse<T>(&self, node: Node, message: impl Into<String>) -> Lowered<T> {
        Err(error(self.span(node), message).into())
    }

    /// Every later pass recurses over the tree, so its depth is bounded here.
    pub fn nested<T>(&mut self, node: Node, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.depth == limits::NESTING {
            return Err(errors::too_deep(self.span(node)).into());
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
                let name = Label { text: name.text.clone(), span: Span::empty(self.span(returns).start) };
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
        let options = child(node, "options").map(parts).unwrap_or_default().into_iter().map(|option| {
            let (name, value) = (self.label(field(option, "name")), field(option, "value"));
            let value_span = self.span(value);
            Written {
                name: name.text.to_lowercase(),
                name_span: name.span,
                value: self.option_value(value),
                value_span,
            }
        });
        let is_path = self.text(input).starts_with(['\'', '"']);
        // A file's name keeps its own spelling of accents.
        let text = match input.kind() {
            "string" => self.text[input.start_byte() + 1..input.end_byte() - 1].replace("''", "'").into(),
            _ => self.label(input).text,
        };
        Source { input: Label { text, span: self.span(input) }, is_path, options: options.collect() }
    }

    fn option_value(&self, node: Node) -> OptionValue {
        match node.kind() {
            "string" | "quoted_name" => OptionValue::Text(self.label(node).text.into()),
            "number" => self.text(node).parse().map_or(OptionValue::Other, OptionValue::Number),
            "option_list" => OptionValue::List(parts(node).into_iter().map(|item| self.option_value(item)).collect()),
            "range" => OptionValue::range(parts(node).into_iter().map(|end| self.text(end))),
            _ => OptionValue::Word(self.text(node).to_lowercase()),
        }
    }
}
