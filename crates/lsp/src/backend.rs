//! The protocol's methods. tower-lsp runs many at once, so each one's first act is to queue its job.

use std::path::PathBuf;

use lsp_types::*;
use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use crate::features::{assistance, custom, decorations, editing, navigation, outline, tokens};
use crate::outbox::Outbox;
use crate::queue::{self, Queue};
use crate::server::Server;
use crate::viewport::ScrollParams;
use crate::{preview, uri};

pub struct Backend {
    queue: Queue,
    /// The `exl` that computes previews.
    program: PathBuf,
}

pub fn service(program: PathBuf) -> (LspService<Backend>, ClientSocket) {
    let start = |client| {
        let (queue, jobs) = Queue::new();
        let (own_queue, outbox) = (queue.clone(), Outbox::new(client));
        queue::spawn("analysis", move || Server::new(own_queue, outbox).run(&jobs));
        Backend { queue, program }
    };
    LspService::build(start)
        .custom_method("exl/targets", Backend::targets)
        .custom_method("exl/compiled", Backend::compiled)
        .custom_method("exl/inlineSql", Backend::inline_sql)
        .custom_method("exl/lineage", Backend::lineage)
        .custom_method("exl/preview", Backend::preview)
        .custom_method("exl/didScroll", Backend::did_scroll)
        .finish()
}

impl Backend {
    async fn targets(&self, _: Value) -> Result<Vec<custom::TargetItem>> {
        Ok(custom::targets())
    }

    async fn compiled(&self, params: custom::CompiledParams) -> Result<Option<custom::Compiled>> {
        self.queue.ask(custom::compiled, params).await?
    }

    async fn inline_sql(&self, params: custom::InlineSqlParams) -> Result<Vec<custom::Statement>> {
        self.queue.ask(custom::inline_sql, params).await?
    }

    async fn lineage(&self, params: custom::LineageParams) -> Result<Option<custom::Lineage>> {
        self.queue.ask(custom::lineage, params).await
    }

    async fn did_scroll(&self, params: ScrollParams) {
        self.queue.tell(move |server| server.scroll(&params));
    }

    async fn preview(&self, params: preview::Params) -> Result<Option<preview::Answer>> {
        preview::run(&self.queue, &self.program, params).await
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.queue.ask(Server::initialize, params).await
    }

    async fn initialized(&self, _: InitializedParams) {
        self.queue.tell(Server::start);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.queue.tell(|server| server.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.queue.tell(|server| server.change(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.queue.tell(move |server| server.close(&params.text_document.uri));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.queue.tell(move |server| server.configure(params.settings["exl"].clone()));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.queue.tell(|server| server.change_folders(params.event));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| uri::to_path(&change.uri)).collect();
        self.queue.tell(|server| server.note_changes(paths));
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.queue.ask(assistance::hover, params).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.queue.ask(assistance::completion, params).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.queue.ask(assistance::signature, params).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.queue.ask(navigation::definition, params).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.queue.ask(navigation::references, params).await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.queue.ask(navigation::occurrences, params).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.queue.ask(navigation::call_item, params).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.queue.ask(navigation::callers, params).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.queue.ask(navigation::callees, params).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.queue.ask(outline::symbols, params).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.queue.ask(outline::search, params).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.queue.ask(outline::folds, params).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.queue.ask(outline::selections, params).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.queue.ask(tokens::all, params).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        self.queue.ask(tokens::in_range, params).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.queue.ask(decorations::hints, params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.queue.ask(decorations::lenses, params).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.queue.ask(editing::actions, params).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.queue.ask(editing::renamable, params).await?
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.queue.ask(editing::rename, params).await?
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.queue.ask(editing::format, params).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_session_outlives_a_panic_and_keeps_the_text() {
        let (service, _socket) = service(PathBuf::new());
        let backend = service.inner();
        let uri = Url::parse("untitled:one").unwrap();
        let text_document = TextDocumentItem::new(uri.clone(), "exl".to_owned(), 1, "A := 1\n".to_owned());
        backend.did_open(DidOpenTextDocumentParams { text_document }).await;

        let failed = backend.queue.ask(|_, ()| -> u8 { panic!("in a request") }, ()).await;
        assert_eq!(failed, Err(tower_lsp::jsonrpc::Error::internal_error()));
        backend.queue.tell(|server| {
            let path = server.documents.keys().next().unwrap().clone();
            let file = server.analysis().file(&path).unwrap();
            server.workspace.analysis.edit(file, Default::default(), "half an edit");
            panic!("in an edit");
        });

        let range = Some(Range::default());
        let content_changes = vec![TextDocumentContentChangeEvent { range, range_length: None, text: "B".to_owned() }];
        let text_document = VersionedTextDocumentIdentifier::new(uri.clone(), 2);
        backend.did_change(DidChangeTextDocumentParams { text_document, content_changes }).await;
        let text = backend.queue.ask(|server, uri| server.file(&uri).unwrap().1.text.to_string(), uri).await;
        assert_eq!(text.as_deref(), Ok("BA := 1\n"));
    }
}
