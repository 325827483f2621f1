//! What the client can do, and what the server offers.

use lsp_types::*;

use crate::features::tokens;
use crate::positions::Encoding;

#[derive(Default)]
pub struct Abilities {
    pub encoding: Encoding,
    pub snippets: bool,
    pub versioned_edits: bool,
    pub progress: bool,
    pub lens_refresh: bool,
    pub hint_refresh: bool,
    pub token_refresh: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Abilities {
        let has = |flag: fn(&ClientCapabilities) -> Option<bool>| flag(client) == Some(true);
        let has_utf8 =
            has(|c| Some(c.general.as_ref()?.position_encodings.as_ref()?.contains(&PositionEncodingKind::UTF8)));
        Abilities {
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            snippets: has(|c| c.text_document.as_ref()?.completion.as_ref()?.completion_item.as_ref()?.snippet_support),
            versioned_edits: has(|c| c.workspace.as_ref()?.workspace_edit.as_ref()?.document_changes),
            progress: has(|c| c.window.as_ref()?.work_done_progress),
            lens_refresh: has(|c| c.workspace.as_ref()?.code_lens.as_ref()?.refresh_support),
            hint_refresh: has(|c| c.workspace.as_ref()?.inlay_hint.as_ref()?.refresh_support),
            token_refresh: has(|c| c.workspace.as_ref()?.semantic_tokens.as_ref()?.refresh_support),
        }
    }
}

pub fn offer(encoding: Encoding) -> InitializeResult {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        ..Default::default()
    };
    let action_kinds =
        vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_EXTRACT, CodeActionKind::REFACTOR_INLINE];
    let tokens = SemanticTokensOptions {
        legend: tokens::legend(),
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let capabilities = ServerCapabilities {
        position_encoding: Some(match encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions { trigger_characters: characters("\"./"), ..Default::default() }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("(,"),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        call_hierarchy_provider: Some(true.into()),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        semantic_tokens_provider: Some(tokens.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        code_action_provider: Some(
            CodeActionOptions { code_action_kinds: Some(action_kinds), ..Default::default() }.into(),
        ),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_formatting_provider: Some(OneOf::Left(true)),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        ..Default::default()
    };
    let server_info = ServerInfo { name: "exl".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
    InitializeResult { capabilities, server_info: Some(server_info) }
}
