//! Semantic tokens. Their types are standard ones, which every theme colours.

use exl_ide::types::{Highlight, Kind};
use lsp_types::*;

use crate::server::Server;

const TYPES: [(Kind, SemanticTokenType); 11] = [
    (Kind::Cube, SemanticTokenType::CLASS),
    (Kind::Parameter, SemanticTokenType::VARIABLE),
    (Kind::Dimension, SemanticTokenType::PROPERTY),
    (Kind::Function, SemanticTokenType::FUNCTION),
    (Kind::Table, SemanticTokenType::STRUCT),
    (Kind::Check, SemanticTokenType::EVENT),
    (Kind::Keyword, SemanticTokenType::KEYWORD),
    (Kind::Type, SemanticTokenType::TYPE),
    (Kind::Member, SemanticTokenType::ENUM_MEMBER),
    (Kind::File, SemanticTokenType::STRING),
    (Kind::Local, SemanticTokenType::PARAMETER),
];

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(|(_, name)| name).into(),
        token_modifiers: vec![
            SemanticTokenModifier::DECLARATION,
            SemanticTokenModifier::DEFAULT_LIBRARY,
            SemanticTokenModifier::READONLY,
        ],
    }
}

fn modifiers(highlight: &Highlight) -> u32 {
    let is_constant = highlight.kind == Kind::Parameter;
    u32::from(highlight.is_definition) | u32::from(highlight.is_builtin) << 1 | u32::from(is_constant) << 2
}

pub fn all(server: &mut Server, params: SemanticTokensParams) -> Option<SemanticTokensResult> {
    tokens(server, &params.text_document.uri, None).map(Into::into)
}

pub fn in_range(server: &mut Server, params: SemanticTokensRangeParams) -> Option<SemanticTokensRangeResult> {
    tokens(server, &params.text_document.uri, Some(params.range)).map(Into::into)
}

fn tokens(server: &mut Server, uri: &Url, range: Option<Range>) -> Option<SemanticTokens> {
    let (file, lines) = server.file(uri)?;
    if let Some(range) = range {
        server.attend_to(file, range);
    }
    let mut highlights = exl_ide::highlights(server.analysis(), file, range.map_or(lines.whole(), |r| lines.span(r)));
    highlights.sort_by_key(|highlight| highlight.span.start);
    let (mut data, mut previous) = (Vec::with_capacity(highlights.len()), Range::default());
    for highlight in highlights {
        let kind = if highlight.kind == Kind::Field { Kind::Dimension } else { highlight.kind };
        let Some(token_type) = TYPES.iter().position(|(known, _)| *known == kind) else { continue };
        let Range { start, end } = lines.range(highlight.span);
        // Tokens may neither overlap nor cross lines.
        if start < previous.end || start.line != end.line || start == end {
            continue;
        }
        let delta_line = start.line - previous.start.line;
        data.push(SemanticToken {
            delta_line,
            delta_start: if delta_line == 0 { start.character - previous.start.character } else { start.character },
            length: end.character - start.character,
            token_type: token_type as u32,
            token_modifiers_bitset: modifiers(&highlight),
        });
        previous = Range { start, end };
    }
    Some(SemanticTokens { result_id: None, data })
}
