//! The name under the cursor.

use exl_analysis::annotations::Symbol;
use exl_analysis::{Analysis, Chunk, FileId, Role};
use exl_model::Name;
use exl_model::diagnostic::{Namespace, Span};
use exl_model::wrangle::FunctionInfo;
use exl_syntax::ast::StatementKind;
use exl_syntax::scan::Head;
use exl_syntax::{lexer, scan};

use crate::wrangle::in_document;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Subject {
    Named(Namespace, Name),
    /// A parameter of a `def`.
    Local(Name),
    Dimension(Name),
    /// Of a wrangle file.
    Attribute(Name),
    Builtin(&'static str),
}

impl Subject {
    /// The span counts from the start of the chunk.
    pub fn at(analysis: &Analysis, file: FileId, offset: usize) -> Option<(Chunk, Span, Subject)> {
        let chunk = analysis.chunk_at(file, offset)?;
        let offset = offset - chunk.start;
        let (span, subject) = match chunk.role {
            Role::Wrangle => in_wrangle(analysis, &chunk, offset)?,
            _ => in_statement(analysis, &chunk).into_iter().find(|(span, _)| span.touches(offset))?,
        };
        Some((chunk, span, subject))
    }

    pub fn renamable_at(analysis: &Analysis, file: FileId, offset: usize) -> Result<(Chunk, Span, Subject), String> {
        let found = Subject::at(analysis, file, offset).ok_or("there is nothing to rename here")?;
        match &found.2 {
            Subject::Builtin(name) => Err(format!("`{name}` is built in")),
            Subject::Named(Namespace::Table, name) => Err(format!("a table is named by its file, `{name}.wrangle`")),
            Subject::Named(namespace, name) => match analysis.definition(analysis.project(file), *namespace, name) {
                None => Err(format!("`{name}` is not defined")),
                Some(chunk) if matches!(analysis.chunk(chunk).role, Role::Statement(_)) => Ok(found),
                Some(_) => Err(format!("`{name}` is not defined in an EXL file")),
            },
            _ => Ok(found),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Subject::Named(_, name) | Subject::Local(name) | Subject::Dimension(name) | Subject::Attribute(name) => {
                name
            }
            Subject::Builtin(name) => name,
        }
    }

    /// The name that the user typed for it, without quotes.
    pub fn new_name(&self, typed: &str) -> Result<Name, String> {
        let is_attribute = matches!(self, Subject::Attribute(_));
        let (typed, quote) = (typed.trim(), if is_attribute { '"' } else { '`' });
        let name = typed.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)).unwrap_or(typed);
        if name.is_empty() || name.contains(['\n', '\r']) {
            Err("a name is one line of text".into())
        } else if name.contains('`') && !is_attribute {
            Err("a name cannot hold a backtick".into())
        } else {
            Ok(lexer::normalized(name))
        }
    }
}

/// Every name in a statement, with its own first. In a broken one the tokens have to do.
pub(super) fn in_statement(analysis: &Analysis, chunk: &Chunk) -> Vec<(Span, Subject)> {
    let Role::Statement(head) = chunk.role else { return Vec::new() };
    let (outline, annotations) = (scan::outline(&chunk.text), analysis.annotations(chunk.id));
    let named = |mention: scan::Mention| (mention.span, Subject::Named(mention.namespace, mention.name));
    let mut subjects: Vec<(Span, Subject)> = outline.defines.map(named).into_iter().collect();
    subjects.extend(annotations.symbols.iter().filter_map(|(span, symbol)| {
        let subject = match symbol {
            Symbol::Named(namespace, name) => Subject::Named(*namespace, name.clone()),
            Symbol::Local(name) => Subject::Local(name.clone()),
            Symbol::Dimension { name, .. } => Subject::Dimension(name.clone()),
            Symbol::Builtin(operator) => Subject::Builtin(operator.name),
            _ => return None,
        };
        Some((*span, subject))
    }));
    let is_broken = match analysis.statement(chunk.id).kind {
        StatementKind::Declaration(_) => false,
        _ => head == Head::Def || analysis.checked(chunk.id).product.is_none(),
    };
    if is_broken {
        let is_unchecked = |span| annotations.symbols.binary_search_by_key(&span, |(span, _)| *span).is_err();
        subjects.extend(outline.mentions.into_iter().filter(|mention| is_unchecked(mention.span)).map(named));
    }
    subjects
}

fn in_wrangle(analysis: &Analysis, chunk: &Chunk, offset: usize) -> Option<(Span, Subject)> {
    in_document(analysis, chunk, |document| {
        if let Some((span, name)) = document.renamable(offset) {
            return Some((span, Subject::Attribute(name)));
        }
        if let Some(called) = document.called_at(offset) {
            let builtin = FunctionInfo::named(&called.text).map(|info| Subject::Builtin(info.name));
            return Some((called.span, builtin.unwrap_or(Subject::Named(Namespace::Function, called.text.clone()))));
        }
        let table = document.file.tables().iter().find(|table| table.span.touches(offset))?;
        Some((table.span, Subject::Named(Namespace::Table, table.text.clone())))
    })
}
