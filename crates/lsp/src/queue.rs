//! The one way to the thread that owns the analysis.

use crossbeam_channel::{Receiver, Sender};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};

use crate::server::Server;

/// Expressions nest as deep as their limit allows, and are walked by recursion.
const STACK_BYTES: usize = 256 << 20;

/// The protocol's `RequestFailed`.
const REQUEST_FAILED: i64 = -32803;

pub type Job = Box<dyn FnOnce(&mut Server) + Send>;

#[derive(Clone)]
pub struct Queue(Sender<Job>);

impl Queue {
    pub fn new() -> (Queue, Receiver<Job>) {
        let (sender, jobs) = crossbeam_channel::unbounded();
        (Queue(sender), jobs)
    }

    pub fn tell(&self, job: impl FnOnce(&mut Server) + Send + 'static) {
        // The owner ends only with the process.
        _ = self.0.send(Box::new(job));
    }

    /// The question is queued at once. If the answer's future is dropped before its turn, it is skipped.
    pub fn ask<P, T, F>(&self, question: F, params: P) -> impl Future<Output = Result<T>> + use<P, T, F>
    where
        P: Send + 'static,
        T: Send + 'static,
        F: FnOnce(&mut Server, P) -> T + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        self.tell(move |server| {
            if !reply.is_closed() {
                server.publish_edited();
                if let Some(result) = server.survive(|server| question(server, params)) {
                    _ = reply.send(result);
                }
            }
        });
        async { answer.await.map_err(|_| Error::internal_error()) }
    }
}

/// An error whose message the editor shows to the user.
pub fn failure(message: impl ToString) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.to_string().into(), data: None }
}

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES);
    thread.spawn(work).expect("the system can start a thread");
}
