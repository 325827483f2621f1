//! Working on the parts of a stream in parallel, with the results in order and bounded memory.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// How many parts each thread may run ahead of the oldest unfinished one.
const LEAD: usize = 4;

/// Takes parts from `next` until it gives `None`, runs `work` on them in parallel, and hands the results to `consume`
/// in the order of the parts. The error is the first one in that order. Each thread has its own state `S`, which
/// `next` can read into and `work` can keep buffers in.
///
/// There are as many threads as rayon has, but they are not rayon's, and none of the closures may use rayon.
pub fn ordered<S: Default, P, T: Send, E: Send>(
    next: impl FnMut(&mut S) -> Result<Option<P>, E> + Send,
    work: impl Fn(&mut S, P) -> Result<T, E> + Sync,
    consume: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let threads = rayon::current_num_threads();
    let source = Mutex::new(Source { next, taken: 0, ended: false });
    let consume = Mutex::new(consume);
    let queue = Queue::default();

    let take = |state: &mut S| {
        let mut source = source.lock().ok()?;
        if source.ended || !queue.has_room(source.taken, threads * LEAD) {
            return None;
        }
        let part = (source.next)(state).transpose();
        source.ended = !matches!(part, Some(Ok(_)));
        source.taken += 1;
        Some((source.taken - 1, part?))
    };
    let run = |on_second_part: &dyn Fn()| {
        let _stop = StopOnPanic(&queue);
        let mut state = S::default();
        while let Some((position, part)) = take(&mut state) {
            if position == 1 {
                on_second_part();
            }
            let result = part.and_then(|part| work(&mut state, part));
            queue.deliver(position, result, |result| (lock(&consume))(result));
        }
    };
    // Most sources are one small file, which is not worth a thread.
    std::thread::scope(|scope| run(&|| (1..threads).for_each(|_| drop(scope.spawn(|| run(&|| ()))))));
    lock(&queue.state).error.take().map_or(Ok(()), Err)
}

struct Source<N> {
    next: N,
    taken: usize,
    ended: bool,
}

struct Queue<T, E> {
    state: Mutex<QueueState<T, E>>,
    advanced: Condvar,
}

struct QueueState<T, E> {
    ready: BTreeMap<usize, Result<T, E>>,
    consumed: usize,
    stopped: bool,
    error: Option<E>,
}

impl<T, E> Default for Queue<T, E> {
    fn default() -> Self {
        let state = QueueState { ready: BTreeMap::new(), consumed: 0, stopped: false, error: None };
        Queue { state: Mutex::new(state), advanced: Condvar::new() }
    }
}

impl<T, E> Queue<T, E> {
    /// Waits until the part at `position` is near enough to the oldest one. False if the work has stopped.
    fn has_room(&self, position: usize, window: usize) -> bool {
        let is_far = |state: &mut QueueState<T, E>| !state.stopped && position >= state.consumed + window;
        self.advanced.wait_while(lock(&self.state), is_far).is_ok_and(|state| !state.stopped)
    }

    /// Whoever finds the oldest result consumes it, so no thread waits for its turn.
    fn deliver(&self, position: usize, result: Result<T, E>, consume: impl Fn(T) -> Result<(), E>) {
        let mut state = lock(&self.state);
        state.ready.insert(position, result);
        while !state.stopped {
            let oldest = state.consumed;
            let Some(result) = state.ready.remove(&oldest) else { break };
            drop(state);
            let outcome = result.and_then(&consume);
            state = lock(&self.state);
            state.consumed += 1;
            state.stopped |= outcome.is_err();
            state.error = outcome.err();
            self.advanced.notify_all();
        }
    }
}

/// Keeps the other threads from waiting for a part that will never finish.
struct StopOnPanic<'a, T, E>(&'a Queue<T, E>);

impl<T, E> Drop for StopOnPanic<'_, T, E> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(&self.0.state).stopped = true;
            self.0.advanced.notify_all();
        }
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn squares(fails: impl Fn(u64) -> bool + Sync) -> (Vec<u64>, Result<(), u64>) {
        let mut parts = 0..5000;
        let mut seen = vec![];
        let outcome = ordered(
            |_: &mut ()| Ok(parts.next()),
            |_, part| if fails(part) { Err(part) } else { Ok(part * part) },
            |square| {
                seen.push(square);
                Ok(())
            },
        );
        (seen, outcome)
    }

    #[test]
    fn results_come_in_order() {
        assert_eq!(squares(|_| false), ((0..5000).map(|part| part * part).collect(), Ok(())));
    }

    #[test]
    fn the_first_error_wins_and_nothing_follows_it() {
        let (seen, outcome) = squares(|part| part >= 700);
        assert_eq!((seen.len(), outcome), (700, Err(700)));
    }
}
