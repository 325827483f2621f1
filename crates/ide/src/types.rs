//! What editor features answer, in any of the languages. Spans are bytes in the file that was asked about.

use std::path::PathBuf;

use exl_model::diagnostic::{Edit, Span};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub file: PathBuf,
    pub span: Span,
}

impl Location {
    /// The most places that are offered for one definition.
    pub(crate) const MOST: usize = 20;

    pub fn start_of(file: impl Into<PathBuf>) -> Location {
        Location { file: file.into(), span: Span::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Cube,
    Parameter,
    Dimension,
    /// A field of a record, or a column of a file or table.
    Field,
    Function,
    Table,
    Check,
    Keyword,
    Type,
    /// A member of a dimension, or another value from the data.
    Member,
    File,
    Folder,
    /// A `def`'s parameter, or another local name.
    Local,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: Kind,
    pub detail: Option<String>,
    /// Markdown.
    pub documentation: Option<String>,
    /// What to insert, if it is not the label.
    pub insert: Option<String>,
    /// What to insert instead where the editor has snippets, in their syntax.
    pub snippet: Option<String>,
}

impl Completion {
    pub fn new(label: impl Into<String>, kind: Kind) -> Completion {
        Completion { label: label.into(), kind, detail: None, documentation: None, insert: None, snippet: None }
    }

    pub fn keyword(word: &str) -> Completion {
        Completion::new(word, Kind::Keyword)
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Completion {
        Completion { detail: Some(detail.into()), ..self }
    }

    pub fn with_documentation(self, markdown: impl Into<String>) -> Completion {
        Completion { documentation: Some(markdown.into()).filter(|markdown| !markdown.is_empty()), ..self }
    }

    pub fn with_insert(self, text: impl Into<String>) -> Completion {
        Completion { insert: Some(text.into()).filter(|text| *text != self.label), ..self }
    }

    pub fn with_snippet(self, snippet: impl Into<String>) -> Completion {
        Completion { snippet: Some(snippet.into()), ..self }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The text that an item replaces. It holds the cursor.
    pub span: Span,
    /// The most likely first.
    pub items: Vec<Completion>,
    /// More typing may bring other items.
    pub is_incomplete: bool,
    /// A data path is being typed. The server adds the entries of this folder, relative to the file's own.
    pub folder: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub label: String,
    pub documentation: Option<String>,
    /// Parts of the label after its first `(`, in order.
    pub parameters: Vec<String>,
    pub active: usize,
}

impl Signature {
    /// An argument past the last parameter counts as that one.
    pub fn new(label: String, documentation: &str, parameters: &[impl ToString], argument: usize) -> Signature {
        Signature {
            label,
            documentation: (!documentation.is_empty()).then(|| documentation.to_owned()),
            parameters: parameters.iter().map(ToString::to_string).collect(),
            active: argument.min(parameters.len().saturating_sub(1)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    /// Inferred dimensions or an inferred type.
    Type,
    Materialization,
    LastRun,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlayHint {
    pub offset: usize,
    pub kind: HintKind,
    pub label: String,
    pub tooltip: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LensKind {
    ShowSql,
    Preview,
    RunCheck,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lens {
    pub span: Span,
    pub kind: LensKind,
}

/// A definition, for outlines and searches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    pub detail: Option<String>,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<Symbol>,
}

impl Symbol {
    /// One without details or children.
    pub fn new(name: impl Into<String>, kind: Kind, span: Span, name_span: Span) -> Symbol {
        Symbol { name: name.into(), kind, detail: None, span, name_span, children: Vec::new() }
    }
}

/// A name to colour by what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Highlight {
    pub span: Span,
    pub kind: Kind,
    pub is_definition: bool,
    pub is_builtin: bool,
}

impl Highlight {
    pub fn new(span: Span, kind: Kind, is_definition: bool) -> Highlight {
        Highlight { span, kind, is_definition, is_builtin: false }
    }

    pub fn builtin(span: Span, kind: Kind) -> Highlight {
        Highlight { span, kind, is_definition: false, is_builtin: true }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub location: Location,
    pub is_definition: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdits {
    pub file: PathBuf,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    Extract,
    Inline,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    pub title: String,
    pub kind: ActionKind,
    pub changes: Vec<FileEdits>,
}

/// One statement's code for a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    pub name: String,
    pub span: Span,
    /// The code, or why the target cannot express the statement.
    pub code: Result<String, String>,
    pub tgd: Option<String>,
    pub materialization: Option<String>,
}

impl Compiled {
    /// The most statements that are compiled for one range.
    pub(crate) const MOST: usize = 200;

    /// Of a statement that has no tgd.
    pub fn new(name: impl Into<String>, span: Span, code: Result<String, impl ToString>) -> Compiled {
        let code = code.map_err(|refusal| refusal.to_string());
        Compiled { name: name.into(), span, code, tgd: None, materialization: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub span: Span,
    pub is_comment: bool,
}

/// A statement that uses another, or is used by it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub location: Location,
    pub symbol: Symbol,
    /// Where the user names what it uses, in the user's file.
    pub sites: Vec<Span>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lineage {
    pub nodes: Vec<LineageNode>,
    /// From a node's id to that of a node that reads it.
    pub edges: Vec<(usize, usize)>,
    pub focus: Option<usize>,
    pub is_truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineageNode {
    pub id: usize,
    pub name: String,
    /// `source`, `derived`, `result`, `mapping` or `table`.
    pub kind: &'static str,
    pub detail: String,
    pub location: Location,
    pub composed_into: Option<usize>,
    pub materialization: Option<String>,
}
