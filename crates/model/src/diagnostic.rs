//! Mistakes found in a program, as values.

use serde::{Deserialize, Serialize};

use crate::Name;

/// A range of bytes in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start, end }
    }

    pub fn empty(at: usize) -> Span {
        Span::new(at, at)
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start..self.end
    }

    /// Whether a cursor at `offset` is inside the span or at either end of it.
    pub fn touches(self, offset: usize) -> bool {
        self.start <= offset && offset <= self.end
    }

    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Whether they have a place in common, if only an end.
    pub fn overlaps(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    pub fn shifted(self, by: usize) -> Span {
        Span::new(self.start + by, self.end + by)
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(range: std::ops::Range<usize>) -> Span {
        Span::new(range.start, range.end)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Syntax,
    UnknownName,
    DuplicateDefinition,
    Cycle,
    DimensionMismatch,
    UnknownDimension,
    BadArgument,
    MissingSource,
    BadSource,
    UnknownColumn,
    UnknownField,
    TypeMismatch,
    DatePattern,
    Limit,
    /// A statement that fails as it runs.
    Failed,
    NotComposable,
    Unused,
    BlockingAggregate,
}

impl Code {
    /// The codes that are warnings, which a project or a comment can silence.
    pub const LINTS: [Code; 3] = [Code::NotComposable, Code::Unused, Code::BlockingAggregate];

    pub fn name(self) -> &'static str {
        match self {
            Code::Syntax => "syntax",
            Code::UnknownName => "unknown-name",
            Code::DuplicateDefinition => "duplicate-definition",
            Code::Cycle => "cycle",
            Code::DimensionMismatch => "dimension-mismatch",
            Code::UnknownDimension => "unknown-dimension",
            Code::BadArgument => "bad-argument",
            Code::MissingSource => "missing-source",
            Code::BadSource => "bad-source",
            Code::UnknownColumn => "unknown-column",
            Code::UnknownField => "unknown-field",
            Code::TypeMismatch => "type-mismatch",
            Code::DatePattern => "date-pattern",
            Code::Limit => "limit",
            Code::Failed => "failed",
            Code::NotComposable => "not-composable",
            Code::Unused => "unused",
            Code::BlockingAggregate => "blocking-aggregate",
        }
    }

    pub fn is_lint(self) -> bool {
        Code::LINTS.contains(&self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}

/// The kinds of names that a project defines. One name can mean one thing in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Namespace {
    /// Cubes and parameters.
    Cube,
    /// `def`s, mappings and user functions.
    Function,
    /// Wrangle files.
    Table,
    /// Assertions and tests.
    Check,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub span: Span,
    /// The cause, in the user's words, with any near name.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    pub related: Vec<Related>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub place: Place,
    pub message: String,
}

/// A place in another statement is held by name, so that moving that statement changes no diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the same text as the diagnostic's own span.
    Here(Span),
    Definition(Namespace, Name),
}

/// Edits to the same text as the diagnostic's span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Edit {
        Edit { span, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Edit {
        Edit::replace(Span::empty(at), text)
    }
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        let severity = if code.is_lint() { Severity::Warning } else { Severity::Error };
        Diagnostic { code, severity, span, message: message.into(), help: None, related: vec![], fixes: vec![] }
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    pub fn with_related(mut self, place: Place, message: impl Into<String>) -> Diagnostic {
        self.related.push(Related { place, message: message.into() });
        self
    }

    pub fn with_fix(mut self, title: impl Into<String>, edits: Vec<Edit>) -> Diagnostic {
        self.fixes.push(Fix { title: title.into(), edits });
        self
    }

    /// Suggests writing `near` in place of the diagnostic's span, in the message and as a fix.
    pub fn with_near(mut self, near: Option<impl AsRef<str>>) -> Diagnostic {
        let Some(near) = near else { return self };
        let near = near.as_ref();
        let shown = near.trim_matches('`');
        self.message.push_str(&format!("; did you mean `{shown}`?"));
        let edit = Edit::replace(self.span, near);
        self.with_fix(format!("Change to `{shown}`"), vec![edit])
    }

    /// The same diagnostic in a text that has `by` more bytes before it.
    pub fn shifted(mut self, by: usize) -> Diagnostic {
        self.span = self.span.shifted(by);
        for related in &mut self.related {
            if let Place::Here(span) = &mut related.place {
                *span = span.shifted(by);
            }
        }
        for edit in self.fixes.iter_mut().flat_map(|fix| &mut fix.edits) {
            edit.span = edit.span.shifted(by);
        }
        self
    }
}
