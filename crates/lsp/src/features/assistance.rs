//! Hover, completion and signature help.

use exl_ide::types::{Completion, Kind};
use lsp_types::*;

use crate::convert::markdown;
use crate::positions::Lines;
use crate::server::Server;

pub fn hover(server: &mut Server, params: HoverParams) -> Option<Hover> {
    let (file, lines, offset) = server.place(&params.text_document_position_params)?;
    let hover = exl_ide::hover(server.analysis(), file, offset, server.settings.target)?;
    Some(Hover { contents: HoverContents::Markup(markdown(hover.markdown)), range: Some(lines.range(hover.span)) })
}

pub fn completion(server: &mut Server, params: CompletionParams) -> Option<CompletionResponse> {
    let (file, lines, offset) = server.place(&params.text_document_position)?;
    let mut completions = exl_ide::completions(server.analysis(), file, offset);
    if let Some(folder) = &completions.folder {
        let entries = exl_workspace::entries(&server.analysis().path(file).parent()?.join(folder));
        completions.items.extend(entries.into_iter().map(|(name, is_folder)| match is_folder {
            true => Completion::new(name + "/", Kind::Folder),
            false => Completion::new(name, Kind::File),
        }));
    }
    // The same characters also divide, write decimals and close strings, where a list would be in the way.
    if params.context.is_some_and(|context| context.trigger_kind == CompletionTriggerKind::TRIGGER_CHARACTER) {
        let is_data = |kind| matches!(kind, Kind::Field | Kind::Member | Kind::File | Kind::Folder);
        if !completions.items.iter().any(|item| is_data(item.kind)) {
            return None;
        }
    }
    let (range, has_snippets) = (lines.range(completions.span), server.abilities.snippets);
    let ranked = completions.items.into_iter().enumerate();
    let items = ranked.map(|(rank, completion)| item(completion, rank, range, has_snippets)).collect();
    Some(CompletionList { is_incomplete: completions.is_incomplete, items }.into())
}

fn item(completion: Completion, rank: usize, range: Range, has_snippets: bool) -> CompletionItem {
    let snippet = completion.snippet.filter(|_| has_snippets);
    let insert_text_format = snippet.is_some().then_some(InsertTextFormat::SNIPPET);
    let text = snippet.or(completion.insert.clone()).unwrap_or_else(|| completion.label.clone());
    CompletionItem {
        label: completion.label,
        kind: Some(item_kind(completion.kind)),
        detail: completion.detail,
        documentation: completion.documentation.map(|text| Documentation::MarkupContent(markdown(text))),
        sort_text: Some(format!("{rank:05}")),
        // Editors match what is typed, an opening quote included, against this.
        filter_text: completion.insert,
        insert_text_format,
        text_edit: Some(TextEdit::new(range, text).into()),
        ..CompletionItem::default()
    }
}

fn item_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Cube => CompletionItemKind::CLASS,
        Kind::Parameter => CompletionItemKind::CONSTANT,
        Kind::Dimension => CompletionItemKind::PROPERTY,
        Kind::Field => CompletionItemKind::FIELD,
        Kind::Function => CompletionItemKind::FUNCTION,
        Kind::Table => CompletionItemKind::STRUCT,
        Kind::Check => CompletionItemKind::EVENT,
        Kind::Keyword => CompletionItemKind::KEYWORD,
        Kind::Type => CompletionItemKind::TYPE_PARAMETER,
        Kind::Member => CompletionItemKind::ENUM_MEMBER,
        Kind::File => CompletionItemKind::FILE,
        Kind::Folder => CompletionItemKind::FOLDER,
        Kind::Local => CompletionItemKind::VARIABLE,
    }
}

pub fn signature(server: &mut Server, params: SignatureHelpParams) -> Option<SignatureHelp> {
    let (file, _, offset) = server.place(&params.text_document_position_params)?;
    let signature = exl_ide::signature(server.analysis(), file, offset)?;
    // A parameter's name may also be a part of the function's, so it is given by its place.
    let label = Lines::new(signature.label.as_str().into(), server.abilities.encoding);
    let mut end = signature.label.find('(').unwrap_or(0);
    let parameter = |name: &String| {
        let start = end + signature.label[end..].find(name)?;
        end = start + name.len();
        let offsets = [start, end].map(|offset| label.units_before(offset) as u32);
        Some(ParameterInformation { label: ParameterLabel::LabelOffsets(offsets), documentation: None })
    };
    let parameters = signature.parameters.iter().map_while(parameter).collect();
    let information = SignatureInformation {
        label: signature.label,
        documentation: signature.documentation.map(|text| Documentation::MarkupContent(markdown(text))),
        parameters: Some(parameters),
        active_parameter: None,
    };
    let active_parameter = Some(signature.active as u32);
    Some(SignatureHelp { signatures: vec![information], active_signature: Some(0), active_parameter })
}
