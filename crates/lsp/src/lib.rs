//! The language server protocol, its threads and position encodings. Features come from `exl_ide`.
//!
//! Handlers only put jobs on one queue. One thread owns the analysis and takes the jobs in order, so a request always
//! sees the edits that were sent before it.

mod backend;
mod capabilities;
mod convert;
mod disk;
mod documents;
mod features;
mod lakes;
mod outbox;
mod positions;
mod preview;
mod publish;
mod queue;
mod samples;
mod server;
mod settings;
mod uri;
mod viewport;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::Notify;
use tower::ServiceExt;
use tower_lsp::jsonrpc::Request;

/// Beyond this many unanswered requests, tower-lsp would hold back edits and cancellations too.
const CONCURRENCY: usize = 4096;

/// The time that the last answers get to be written.
const FAREWELL: Duration = Duration::from_millis(50);

/// Serves one client on standard input and output.
pub fn serve() -> std::io::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let status = runtime.block_on(converse());
    // The reader of standard input cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    status
}

async fn converse() -> std::io::Result<ExitCode> {
    let (service, socket) = backend::service(std::env::current_exe()?);
    let (is_shut_down, exit) = (Arc::new(AtomicBool::new(false)), Arc::new(Notify::new()));
    let service = service.map_request({
        let (is_shut_down, exit) = (is_shut_down.clone(), exit.clone());
        move |request: Request| match (request.method(), request.id()) {
            // Some clients send empty parameters, which tower-lsp refuses here.
            ("shutdown", Some(id)) => {
                is_shut_down.store(true, Ordering::Relaxed);
                Request::build("shutdown").id(id.clone()).finish()
            }
            ("exit", _) => {
                exit.notify_one();
                request
            }
            _ => request,
        }
    });
    let transport = tower_lsp::Server::new(tokio::io::stdin(), tokio::io::stdout(), socket);
    // After `exit`, tower-lsp goes on waiting for its input to close.
    let exited = async {
        exit.notified().await;
        tokio::time::sleep(FAREWELL).await;
    };
    tokio::select! {
        () = transport.concurrency_level(CONCURRENCY).serve(service) => {}
        () = exited => {}
    }
    Ok(if is_shut_down.load(Ordering::Relaxed) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
