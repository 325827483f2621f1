//! Folds and selections, from the tokens and spans of any of the languages.

use exl_model::diagnostic::Span;
use exl_syntax::lexer::{Kind, Token};

use crate::types::Fold;

/// The blocks, bracket pairs and runs of comments that cover more than one line.
pub(crate) fn folds<'a>(
    text: &str,
    tokens: impl IntoIterator<Item = Token<'a>>,
    blocks: impl IntoIterator<Item = Span>,
) -> Vec<Fold> {
    let code = |span| Fold { span, is_comment: false };
    let mut folds: Vec<Fold> = blocks.into_iter().map(code).collect();
    let mut open = Vec::new();
    let mut follows_comment = false;
    for token in tokens {
        let is_comment = token.kind == Kind::Comment;
        match (token.text, folds.last_mut()) {
            (_, Some(run)) if is_comment && follows_comment && token.breaks_before == 1 => run.span.end = token.end(),
            _ if is_comment => folds.push(Fold { span: token.span(), is_comment }),
            ("(" | "[" | "{", _) => open.push(token.start),
            (")" | "]" | "}", _) => folds.extend(open.pop().map(|start| code(Span::new(start, token.end())))),
            _ => {}
        }
        follows_comment = is_comment && (token.breaks_before > 0 || token.start == 0);
    }
    folds.retain(|fold| text[fold.span.range()].contains(['\n', '\r']));
    folds.sort_by_key(|fold| (fold.span.start, std::cmp::Reverse(fold.span.end)));
    // An editor has one fold for each line, which should be the widest.
    folds.dedup_by(|inner, outer| !text[outer.span.start..inner.span.start].contains(['\n', '\r']));
    folds
}

/// The spans around the offset, each inside the next.
pub(crate) fn nested(spans: impl IntoIterator<Item = Span>, offset: usize) -> Vec<Span> {
    let mut around: Vec<Span> = spans.into_iter().filter(|span| span.touches(offset)).collect();
    around.sort_by_key(|span| span.range().len());
    around.dedup_by(|outer, inner| outer == inner || !outer.covers(*inner));
    around
}

/// The token at the offset. Between two, a word or a literal comes before a symbol.
pub(crate) fn token_at<'a>(tokens: impl IntoIterator<Item = Token<'a>>, offset: usize) -> Option<Token<'a>> {
    let touching = tokens.into_iter().take_while(|token| token.start <= offset).filter(|token| offset <= token.end());
    touching.max_by_key(|token| token.kind != Kind::Symbol)
}
