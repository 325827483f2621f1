//! The cursor among a statement's tokens. The statement is usually unfinished, so no tree is needed.

use exl_analysis::Chunk;
use exl_model::diagnostic::Span;
use exl_syntax::lexer::{self, Kind, Token};

use super::Document;
use super::brackets::Nesting;
use crate::completing;

/// The text of the statement that the cursor is in.
pub(super) struct Site {
    pub chunk: Chunk,
    /// The chunk's text, with what lies between it and the cursor.
    pub text: String,
    pub offset: usize,
    /// Nothing of the statement is before the cursor's word, and this finished one precedes it.
    pub after: Option<Chunk>,
}

pub(super) struct Spot<'a> {
    pub site: &'a Site,
    /// The word or string that is being typed.
    pub current: Option<Token<'a>>,
    /// The statement's code before that.
    pub before: Vec<Token<'a>>,
    pub nesting: Nesting<'a>,
    pub is_in_comment: bool,
}

impl Site {
    /// The lines after an unfinished statement belong to the next chunk, but typing there goes on with it.
    pub fn at(document: Document, offset: usize) -> Option<Site> {
        let (chunk, offset) = document.chunk_at(offset)?;
        let own = Site { text: chunk.text.to_string(), chunk, offset, after: None };
        let spot = own.spot();
        let earlier = own.chunk.start.checked_sub(1).filter(|_| spot.before.is_empty());
        let Some((earlier, _)) = earlier.and_then(|earlier| document.chunk_at(earlier)) else { return Some(own) };
        let tokens: Vec<Token> = lexer::code_tokens(&earlier.text).collect();
        let may_end =
            |last: &Token| last.ends_operand() || last.kind == Kind::Invalid || matches!(last.text, ";" | "..");
        if tokens.last().is_none_or(may_end) && Nesting::of(&tokens).is_closed() {
            return Some(Site { after: Some(earlier), ..own });
        }
        let text = format!("{}{}", earlier.text, &own.text[..spot.span().end]);
        Some(Site { offset: earlier.text.len() + offset, chunk: earlier, text, after: None })
    }

    pub fn spot(&self) -> Spot<'_> {
        let (mut before, current) = completing::up_to_cursor(lexer::tokens(&self.text), self.offset);
        let is_in_comment = current.is_some_and(|token| token.text.starts_with('/'));
        if before.last().is_some_and(|last| last.text == ";") {
            before.clear();
        }
        Spot { site: self, current, nesting: Nesting::of(&before), before, is_in_comment }
    }
}

impl<'a> Spot<'a> {
    /// The text of a token before the cursor's, counted back from 1.
    pub fn back(&self, steps: usize) -> &'a str {
        self.before.len().checked_sub(steps).map_or("", |index| self.before[index].text)
    }

    pub fn follows_operand(&self) -> bool {
        self.before.last().is_some_and(Token::ends_operand)
    }

    pub fn is_in_string(&self) -> bool {
        self.current.is_some_and(|token| token.text.starts_with('"'))
    }

    pub fn span(&self) -> Span {
        completing::replaced(self.current, self.site.offset)
    }

    /// Whether the cursor is on a later line than a statement that may be finished.
    pub fn is_past_statement(&self) -> bool {
        let gap = |last: &Token| &self.site.text[last.end()..self.span().start];
        self.nesting.is_closed()
            && self.before.last().is_some_and(|it| it.ends_operand() && gap(it).contains(['\n', '\r']))
    }

    /// The cursor's token up to the cursor, without an opening quote.
    pub fn typed(&self) -> &'a str {
        let typed = &self.site.text[self.span().start..self.site.offset];
        typed.strip_prefix(['"', '`']).unwrap_or(typed)
    }
}
