//! What the server sends of its own accord. The owner never waits for the client.

use std::sync::atomic::{AtomicI32, Ordering};

use lsp_types::notification::{self, PublishDiagnostics};
use lsp_types::request::{
    CodeLensRefresh, InlayHintRefreshRequest, Request, SemanticTokensRefresh, WorkDoneProgressCreate,
};
use lsp_types::{
    MessageType, NumberOrString, ProgressParams, ProgressParamsValue, PublishDiagnosticsParams, WorkDoneProgress,
    WorkDoneProgressBegin, WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport,
};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tower_lsp::Client;

use crate::capabilities::Abilities;

pub struct Outbox {
    client: Client,
    runtime: Handle,
    /// One task sends them all, so that they keep their order.
    diagnostics: mpsc::UnboundedSender<PublishDiagnosticsParams>,
    next_token: AtomicI32,
}

/// A progress indicator, which ends when this is dropped.
pub struct Progress(watch::Sender<String>);

impl Progress {
    pub fn report(&self, message: String) {
        self.0.send_replace(message);
    }
}

impl Outbox {
    pub fn new(client: Client) -> Outbox {
        let (diagnostics, mut waiting) = mpsc::unbounded_channel();
        let sender = client.clone();
        tokio::spawn(async move {
            while let Some(params) = waiting.recv().await {
                sender.send_notification::<PublishDiagnostics>(params).await;
            }
        });
        Outbox { client, runtime: Handle::current(), diagnostics, next_token: AtomicI32::new(0) }
    }

    pub fn publish(&self, params: PublishDiagnosticsParams) {
        _ = self.diagnostics.send(params);
    }

    pub fn log(&self, level: MessageType, message: impl Into<String>) {
        let (client, message) = (self.client.clone(), message.into());
        self.runtime.spawn(async move { client.log_message(level, message).await });
    }

    pub fn refresh(&self, abilities: &Abilities) {
        self.prompt::<CodeLensRefresh>(abilities.lens_refresh);
        self.prompt::<InlayHintRefreshRequest>(abilities.hint_refresh);
        self.prompt::<SemanticTokensRefresh>(abilities.token_refresh);
    }

    pub fn prompt<R: Request<Params = (), Result = ()> + 'static>(&self, is_supported: bool) {
        if is_supported {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.send_request::<R>(()).await });
        }
    }

    pub fn progress(&self, title: &'static str) -> Progress {
        let (messages, watched) = watch::channel(String::new());
        let token = NumberOrString::Number(self.next_token.fetch_add(1, Ordering::Relaxed));
        self.runtime.spawn(show_progress(self.client.clone(), token, title, watched));
        Progress(messages)
    }
}

async fn show_progress(client: Client, token: NumberOrString, title: &str, mut messages: watch::Receiver<String>) {
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
        return;
    }
    let send = |stage| {
        let params = ProgressParams { token: token.clone(), value: ProgressParamsValue::WorkDone(stage) };
        client.send_notification::<notification::Progress>(params)
    };
    let message = Some(messages.borrow_and_update().clone());
    send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title: title.to_owned(), message, ..Default::default() }))
        .await;
    while messages.changed().await.is_ok() {
        let message = Some(messages.borrow_and_update().clone());
        send(WorkDoneProgress::Report(WorkDoneProgressReport { message, ..Default::default() })).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
