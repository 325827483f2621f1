//! What must be undone if a run is interrupted.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::threads::lock;

type Cleanup = Box<dyn FnOnce() + Send>;

struct Pending {
    /// In the order that their work was started.
    cleanups: BTreeMap<u64, Cleanup>,
    count: u64,
}

/// It stays locked while a cleanup runs, so that the process cannot exit in the middle of one.
static PENDING: Mutex<Pending> = Mutex::new(Pending { cleanups: BTreeMap::new(), count: 0 });

impl Pending {
    fn run_all(&mut self) {
        std::mem::take(&mut self.cleanups).into_values().rev().for_each(|cleanup| cleanup());
    }
}

/// For a process that is about to exit. The run then blocks as it unwinds, so it reports no fault of its own.
pub fn abandon() {
    let mut pending = lock(&PENDING);
    pending.run_all();
    std::mem::forget(pending);
}

/// Stops the engines of a run that has failed, so that it need not wait for their work.
pub fn interrupt() {
    lock(&PENDING).run_all();
}

/// Something that is undone when this is dropped or the run is interrupted.
pub struct Undo(u64);

impl Undo {
    pub fn new(cleanup: impl FnOnce() + Send + 'static) -> Undo {
        let mut pending = lock(&PENDING);
        pending.count += 1;
        let number = pending.count;
        pending.cleanups.insert(number, Box::new(cleanup));
        Undo(number)
    }

    /// Takes the cleanup back, since it is no longer needed.
    pub fn dismiss(&self) {
        lock(&PENDING).cleanups.remove(&self.0);
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        let mut pending = lock(&PENDING);
        if let Some(cleanup) = pending.cleanups.remove(&self.0) {
            cleanup();
        }
    }
}
