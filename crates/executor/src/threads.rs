//! Locks and threads.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::ScopedJoinHandle;

/// A panic on another thread must not keep this one from cleaning up.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The run waits for a worker on a thread of the common pool, which may be its only one.
pub fn in_own_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let threads = rayon::current_num_threads() + 1;
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started").install(work)
}
