//! The typed tree of one EXL statement. Spans count from the start of its chunk.

use exl_model::Name;
use exl_model::condition::Comparison;
use exl_model::diagnostic::{Diagnostic, Span};
use exl_model::function::Binary;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    /// Operands come before their users.
    pub exprs: Vec<Expr>,
    /// From its first token to its last.
    pub span: Span,
    /// The text of the `///` comments before it.
    pub documentation: Option<String>,
    /// The codes in the `// exl: allow(…)` comments before it.
    pub allowed: Vec<String>,
}

impl std::ops::Index<ExprId> for Statement {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl Statement {
    /// The expression inside any number of brackets.
    pub fn unbracketed(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Tuple(items) = &self[id].kind
            && let [inner] = items.as_slice()
        {
            id = *inner;
        }
        id
    }

    pub fn expr_ids(&self) -> impl DoubleEndedIterator<Item = ExprId> + use<> {
        (0..self.exprs.len() as u32).map(ExprId)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Assignment {
        name: Ident,
        value: ExprId,
    },
    Declaration(Box<Declaration>),
    Param {
        name: Ident,
        ty: Ident,
        default: Option<ExprId>,
    },
    Def {
        name: Ident,
        parameters: Vec<Ident>,
        body: ExprId,
    },
    Output(Vec<Ident>),
    Assertion {
        is_fatal: bool,
        keys: Option<ExprId>,
        condition: ExprId,
    },
    Test {
        equality: ExprId,
        tolerance: Option<ExprId>,
    },
    Broken(Box<Diagnostic>),
    /// Only comments.
    Empty,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// A `cube` or a `mapping`.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub is_mapping: bool,
    pub name: Ident,
    pub structure: Option<Structure>,
    pub sources: Vec<Source>,
    pub clauses: Vec<Clause>,
}

impl Declaration {
    /// Whether all of its rows are written in it.
    pub fn has_only_values(&self) -> bool {
        let is_values = |source: &Source| matches!(&source.kind, SourceKind::Word(word, _) if word.name.eq_ignore_ascii_case("values"));
        self.sources.iter().all(is_values)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    pub keys: Vec<Key>,
    /// In a mapping, the type of its values.
    pub measure: Ident,
    pub measure_column: Option<ExprId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub name: Ident,
    pub ty: Ident,
    pub column: Option<ExprId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub kind: SourceKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SourceKind {
    Path(String),
    Table(Name),
    /// `values (…)` or `table "…"`.
    Word(Ident, ExprId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub kind: ClauseKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ClauseKind {
    Where(ExprId),
    Combine(ExprId),
    With(Vec<(Ident, ExprId)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Name(Name),
    Int(i64),
    Number(f64),
    Text(String),
    /// Brackets around any number of items; with one, they only group.
    Tuple(Vec<ExprId>),
    Negate(ExprId),
    Arithmetic(Binary, ExprId, ExprId),
    Compare(Comparison, ExprId, ExprId),
    In {
        value: ExprId,
        list: ExprId,
        is_negated: bool,
    },
    Not(ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Call(Box<Call>),
    /// `7..22` or `4..`, in an option.
    Range(ExprId, Option<ExprId>),
}

impl ExprKind {
    pub fn children(&self) -> Vec<ExprId> {
        match self {
            ExprKind::Name(_) | ExprKind::Int(_) | ExprKind::Number(_) | ExprKind::Text(_) => Vec::new(),
            ExprKind::Tuple(items) => items.clone(),
            ExprKind::Negate(inner) | ExprKind::Not(inner) | ExprKind::Range(inner, None) => vec![*inner],
            ExprKind::Arithmetic(_, left, right)
            | ExprKind::Compare(_, left, right)
            | ExprKind::In { value: left, list: right, .. }
            | ExprKind::And(left, right)
            | ExprKind::Or(left, right)
            | ExprKind::Range(left, Some(right)) => vec![*left, *right],
            ExprKind::If { condition, then, otherwise } => vec![*condition, *then, *otherwise],
            ExprKind::Call(call) => call
                .arguments
                .iter()
                .flat_map(|argument| argument.minimum.into_iter().chain([argument.value]))
                .collect(),
        }
    }

    pub fn is_condition(&self) -> bool {
        matches!(
            self,
            ExprKind::Compare(..) | ExprKind::In { .. } | ExprKind::Not(_) | ExprKind::And(..) | ExprKind::Or(..)
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub function: Ident,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub role: Role,
    pub is_complete: bool,
    /// The `15` of `complete(15)`.
    pub minimum: Option<ExprId>,
    pub value: ExprId,
    pub alias: Option<Box<Ident>>,
    pub span: Span,
}

impl Argument {
    /// Whether it is a value and no more, without a keyword before or after it.
    pub fn is_plain(&self) -> bool {
        self.role == Role::Plain && self.alias.is_none() && !self.is_complete
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Within,
    /// Any argument from `group by` on.
    GroupBy,
    GroupExcept,
}
