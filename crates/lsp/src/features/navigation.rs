//! Definitions, references, and lineage as a call hierarchy.

use exl_analysis::FileId;
use exl_ide::types::{self as ide, Reference, Symbol};
use lsp_types::*;

use crate::convert::symbol_kind;
use crate::positions::Lines;
use crate::server::Server;

pub fn definition(server: &mut Server, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let (file, _, offset) = server.place(&params.text_document_position_params)?;
    let found = exl_ide::definition(server.analysis(), file, offset);
    let exists = |place: &&ide::Location| server.analysis().file(&place.file).is_some() || place.file.is_file();
    Some(found.iter().filter(exists).filter_map(|place| server.location(place)).collect::<Vec<_>>().into())
}

pub fn references(server: &mut Server, params: ReferenceParams) -> Option<Vec<Location>> {
    let (file, _, offset) = server.place(&params.text_document_position)?;
    let found = exl_ide::references(server.analysis(), file, offset, false);
    let wanted = found.iter().filter(|reference| params.context.include_declaration || !reference.is_definition);
    Some(wanted.filter_map(|reference| server.location(&reference.location)).collect())
}

pub fn occurrences(server: &mut Server, params: DocumentHighlightParams) -> Option<Vec<DocumentHighlight>> {
    let (file, lines, offset) = server.place(&params.text_document_position_params)?;
    let highlight = |reference: Reference| DocumentHighlight {
        range: lines.range(reference.location.span),
        kind: Some(if reference.is_definition { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
    };
    Some(exl_ide::references(server.analysis(), file, offset, true).into_iter().map(highlight).collect())
}

pub fn call_item(server: &mut Server, params: CallHierarchyPrepareParams) -> Option<Vec<CallHierarchyItem>> {
    let (file, _, offset) = server.place(&params.text_document_position_params)?;
    let (location, symbol) = exl_ide::call_item(server.analysis(), file, offset)?;
    Some(vec![item(server, &location, symbol)?])
}

pub fn callers(
    server: &mut Server,
    params: CallHierarchyIncomingCallsParams,
) -> Option<Vec<CallHierarchyIncomingCall>> {
    let (file, _, offset) = place_of(server, &params.item)?;
    let incoming = |call: ide::Call| {
        let lines = server.lines_at(&call.location.file, call.location.span);
        let from_ranges = call.sites.iter().map(|site| lines.range(*site)).collect();
        Some(CallHierarchyIncomingCall { from: item(server, &call.location, call.symbol)?, from_ranges })
    };
    Some(exl_ide::callers(server.analysis(), file, offset).into_iter().filter_map(incoming).collect())
}

pub fn callees(
    server: &mut Server,
    params: CallHierarchyOutgoingCallsParams,
) -> Option<Vec<CallHierarchyOutgoingCall>> {
    let (file, lines, offset) = place_of(server, &params.item)?;
    let outgoing = |call: ide::Call| {
        let from_ranges = call.sites.iter().map(|site| lines.range(*site)).collect();
        Some(CallHierarchyOutgoingCall { to: item(server, &call.location, call.symbol)?, from_ranges })
    };
    Some(exl_ide::callees(server.analysis(), file, offset).into_iter().filter_map(outgoing).collect())
}

fn place_of(server: &mut Server, item: &CallHierarchyItem) -> Option<(FileId, Lines, usize)> {
    let (file, lines) = server.file(&item.uri)?;
    let offset = lines.offset(item.selection_range.start);
    Some((file, lines, offset))
}

fn item(server: &Server, location: &ide::Location, symbol: Symbol) -> Option<CallHierarchyItem> {
    let lines = server.lines_at(&location.file, symbol.span);
    Some(CallHierarchyItem {
        name: super::outline::shown_name(symbol.name),
        kind: symbol_kind(symbol.kind),
        tags: None,
        detail: symbol.detail,
        uri: server.uri(&location.file)?,
        range: lines.range(symbol.span),
        selection_range: lines.range(symbol.name_span),
        data: None,
    })
}
