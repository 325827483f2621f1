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

use std::pin::Pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, ReadBuf};
use tokio::sync::Notify;
use tower::ServiceExt;
use tower_lsp::jsonrpc::Request;

/// Beyond this many unanswered requests, tower-lsp would hold back edits and cancellations too.
const CONCURRENCY: usize = 4096;

/// The time that the last answers get to be written.
const FAREWELL: Duration = Duration::from_millis(50);

/// The time that open requests get once the input has ended. Without a limit, a preview could outlive its editor.
const ORPHANED: Duration = Duration::from_secs(2);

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
    let ended = Arc::new(Notify::new());
    let input = tokio::io::stdin().chain(EndOfInput(ended.clone()));
    let transport = tower_lsp::Server::new(input, tokio::io::stdout(), socket);
    // After `exit`, tower-lsp goes on waiting for its input to close.
    tokio::select! {
        () = transport.concurrency_level(CONCURRENCY).serve(service) => {}
        () = some_time_after(&exit, FAREWELL) => {}
        () = some_time_after(&ended, ORPHANED) => {}
    }
    Ok(if is_shut_down.load(Ordering::Relaxed) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn some_time_after(event: &Notify, time: Duration) {
    event.notified().await;
    tokio::time::sleep(time).await;
}

/// An empty input that tells when it is reached.
struct EndOfInput(Arc<Notify>);

impl AsyncRead for EndOfInput {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context<'_>, _: &mut ReadBuf<'_>) -> Poll<std::io::Result<()>> {
        self.0.notify_one();
        Poll::Ready(Ok(()))
    }
}
