//! Conversions that several features share.

use std::path::Path;

use exl_analysis::FileId;
use exl_ide::types::{self as ide, Kind};
use exl_model::diagnostic::Span;
use lsp_types::{Location, MarkupContent, MarkupKind, SymbolKind, TextDocumentPositionParams};
use ropey::Rope;

use crate::positions::Lines;
use crate::server::Server;

impl Server {
    /// The file and the offset that a request is about.
    pub fn place(&mut self, at: &TextDocumentPositionParams) -> Option<(FileId, Lines, usize)> {
        let (file, lines) = self.file(&at.text_document.uri)?;
        let offset = lines.offset(at.position);
        self.attend(file, at.position.line);
        Some((file, lines, offset))
    }

    /// The text in which a span lies. A data file is only ever pointed at as a whole, and is not read.
    pub fn lines_at(&self, path: &Path, span: Span) -> Lines {
        match self.analysis().file(path) {
            Some(file) => self.lines(file),
            None => {
                let text = (span.end > 0).then(|| std::fs::read_to_string(path).ok()).flatten();
                Lines::new(Rope::from(text.unwrap_or_default().trim_start_matches('\u{feff}')), self.abilities.encoding)
            }
        }
    }

    pub fn location(&self, location: &ide::Location) -> Option<Location> {
        Some(Location::new(
            self.uri(&location.file)?,
            self.lines_at(&location.file, location.span).range(location.span),
        ))
    }
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Cube => SymbolKind::CLASS,
        Kind::Parameter => SymbolKind::CONSTANT,
        Kind::Dimension => SymbolKind::PROPERTY,
        Kind::Field => SymbolKind::FIELD,
        Kind::Function => SymbolKind::FUNCTION,
        Kind::Table => SymbolKind::STRUCT,
        Kind::Check => SymbolKind::EVENT,
        Kind::Keyword => SymbolKind::KEY,
        Kind::Type => SymbolKind::TYPE_PARAMETER,
        Kind::Member => SymbolKind::ENUM_MEMBER,
        Kind::File | Kind::Folder => SymbolKind::FILE,
        Kind::Local => SymbolKind::VARIABLE,
    }
}
