//! The typed tree of a wrangle file. Spans count from the start of the file.

use exl_model::Name;
use exl_model::diagnostic::{Diagnostic, Span};
use exl_model::wrangle::{Literal, Operator, Step, Traversal};

use crate::options::Written;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub statements: Vec<Statement>,
    /// Each after its operands.
    pub exprs: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    pub documentation: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    From(Box<From>),
    /// A broken one has no value, but still defines its name.
    Attribute {
        name: Label,
        is_let: bool,
        value: Result<ExprId, Box<Diagnostic>>,
    },
    Where(ExprId),
    Explode(Label),
    Broken(Box<Diagnostic>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct From {
    pub paths: Vec<Label>,
    pub tables: Vec<Label>,
    pub at: Option<(Selector, Span)>,
    pub options: Vec<Written>,
}

/// A name or a string. Its span includes any quotes.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub text: Name,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    Select(Selector),
    Parenthesized(ExprId),
    Not(ExprId),
    Negate(ExprId),
    Binary(Operator, ExprId, ExprId),
    If(ExprId, ExprId, ExprId),
    /// `iterate` or `filter`.
    Each(Traversal, ExprId, ExprId),
    Call(Call),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub function: Label,
    /// In `X -> f(a)`, the first is `X`.
    pub arguments: Vec<Argument>,
    pub is_piped: bool,
    /// From the opening bracket to the closing one.
    pub brackets: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Label>,
    pub value: ExprId,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selector {
    /// Whether it starts with `$`.
    pub is_from_record: bool,
    pub steps: Vec<(Step, Span)>,
}

impl Selector {
    pub fn path(&self) -> Vec<Step> {
        self.steps.iter().map(|(step, _)| step.clone()).collect()
    }
}

impl File {
    /// The first `from` statement.
    pub fn from(&self) -> Option<&From> {
        self.statements.iter().find_map(|statement| match &statement.kind {
            StatementKind::From(from) => Some(&**from),
            _ => None,
        })
    }

    /// Each after those in its arguments.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.exprs.iter().filter_map(|expr| if let ExprKind::Call(call) = &expr.kind { Some(call) } else { None })
    }

    /// The other wrangle files that it reads.
    pub fn tables(&self) -> &[Label] {
        self.from().map_or(&[], |from| &from.tables)
    }

    pub fn statement_at(&self, offset: usize) -> Option<&Statement> {
        self.statements.iter().rfind(|statement| statement.span.touches(offset))
    }
}

impl Statement {
    pub fn error(&self) -> Option<&Diagnostic> {
        match &self.kind {
            StatementKind::Broken(error) | StatementKind::Attribute { value: Err(error), .. } => Some(error),
            _ => None,
        }
    }
}

impl std::ops::Index<ExprId> for File {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0]
    }
}
