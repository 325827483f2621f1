//! Reading tree-sitter's trees, in any of the languages.

use exl_model::condition::Comparison;
use exl_model::diagnostic::{Diagnostic, Span};
use tree_sitter::{Language, Node, Parser};

/// A part of a typed tree, or the statement's first mistake.
pub type Lowered<T> = Result<T, Box<Diagnostic>>;

pub fn parser(language: impl Into<Language>) -> Parser {
    let mut parser = Parser::new();
    parser.set_language(&language.into()).expect("the grammar was generated for this tree-sitter");
    parser
}

/// The text of one statement, which is parsed alone.
#[derive(Clone, Copy)]
pub struct Excerpt<'a> {
    pub text: &'a str,
    /// Where it starts in the text that spans count in.
    pub start: usize,
}

impl<'a> Excerpt<'a> {
    pub fn text(self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    pub fn span(self, node: Node) -> Span {
        Span::from(node.byte_range()).shifted(self.start)
    }

    /// Where the first error under a node starts.
    pub fn first_error(self, mut node: Node) -> usize {
        while !node.is_error()
            && let Some(child) = node.children(&mut node.walk()).find(|child| child.has_error())
        {
            node = child;
        }
        self.span(node).start
    }
}

/// The children that are neither keywords, symbols nor comments.
pub fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// A field that the node's rule requires.
pub fn field<'t>(node: Node<'t>, name: &str) -> Node<'t> {
    node.child_by_field_name(name).expect("the tree has no errors")
}

/// The first child of a kind, which may be a keyword.
pub fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

pub fn comparison(symbol: &str) -> Option<Comparison> {
    Some(match symbol {
        "=" => Comparison::Equal,
        "<>" | "!=" => Comparison::NotEqual,
        "<" => Comparison::Less,
        "<=" => Comparison::LessOrEqual,
        ">" => Comparison::Greater,
        ">=" => Comparison::GreaterOrEqual,
        _ => return None,
    })
}
