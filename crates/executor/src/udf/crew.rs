//! The workers of one function, and how a job is dealt out to them.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use exl_kernel::udf::Failure;
use exl_model::settings::EMBEDDED;
use exl_model::step::{Activity, Step};

use super::job::{Ending, Job, Operation};
use super::worker::Worker;
use crate::threads::{joined, lock};

/// Handing a batch over takes about 0.1 ms, which a shorter one would not repay. A longer one would delay an error.
const SHORTEST_BATCH: Duration = Duration::from_millis(4);
const LONGEST_BATCH: Duration = Duration::from_millis(250);

/// How many times larger a batch may be than the one that was timed.
const GROWTH: usize = 16;

#[derive(Default)]
pub struct Crew {
    state: Mutex<State>,
    freed: Condvar,
}

#[derive(Default)]
struct State {
    idle: Vec<Worker>,
    busy: usize,
    /// For each operation, the size and the time of the latest batch.
    paces: [Option<(usize, Duration)>; Operation::COUNT],
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    arguments: u64,
    worked: Duration,
    most_busy: usize,
}

/// A job's arguments, as they are dealt out.
struct Deal<'j> {
    job: &'j Job<'j>,
    workers: usize,
    next: AtomicUsize,
    /// The start of the first batch that has failed. Those before it go on, so the same record is blamed in every run.
    failed_at: AtomicUsize,
}

impl Deal<'_> {
    fn is_moot(&self, position: usize) -> bool {
        self.failed_at.load(Ordering::Relaxed) < position || (self.job.call.is_moot)()
    }

    fn has_work(&self) -> bool {
        let next = self.next.load(Ordering::Relaxed);
        next < self.job.call.arguments.len() && !self.is_moot(next)
    }

    /// Batches shrink towards the end, so that the workers finish together.
    fn next_batch(&self, pace: Option<(usize, Duration)>) -> Option<Range<usize>> {
        let count = self.job.call.arguments.len();
        let share = count.saturating_sub(self.next.load(Ordering::Relaxed)) / (2 * self.workers);
        let size = pace.map_or(1, |(size, time)| {
            let done_in = |span: Duration| (size as f64 * span.div_duration_f64(time)) as usize;
            share.clamp(done_in(SHORTEST_BATCH), done_in(LONGEST_BATCH)).clamp(1, size * GROWTH)
        });
        let start = self.next.fetch_add(size, Ordering::Relaxed);
        (start < count && !self.is_moot(start)).then(|| start..count.min(start + size))
    }
}

type Replies = Vec<(usize, Result<Vec<u8>, Failure>)>;

impl Crew {
    /// The replies to the job's batches, in order. Several threads may run jobs at once, and share the workers.
    pub fn run(&self, job: &Job, workers: usize) -> Result<Vec<Vec<u8>>, Failure> {
        let deal = Deal { job, workers, next: AtomicUsize::new(0), failed_at: AtomicUsize::new(usize::MAX) };
        let mut replies: Replies = std::thread::scope(|scope| {
            let threads = (0..workers.min(job.call.arguments.len())).map(|_| scope.spawn(|| self.serve(&deal)));
            let threads: Vec<_> = threads.collect();
            threads.into_iter().flat_map(joined).collect()
        });
        if (job.call.is_moot)() {
            return Err(Failure::new("was stopped"));
        }
        replies.sort_by_key(|(start, _)| *start);
        replies.into_iter().map(|(_, reply)| reply).collect()
    }

    /// Takes a place among the busy workers, and gives it batches while there are any.
    fn serve(&self, deal: &Deal) -> Replies {
        let is_full = |state: &mut State| state.busy >= deal.workers && deal.has_work();
        let mut state = self.freed.wait_while(lock(&self.state), is_full).unwrap_or_else(PoisonError::into_inner);
        if !deal.has_work() {
            return Vec::new();
        }
        state.busy += 1;
        state.tally.most_busy = state.tally.most_busy.max(state.busy);
        let (mut worker, operation) = (state.idle.pop(), deal.job.operation as usize);
        let mut replies = Vec::new();
        while let Some(batch) = deal.next_batch(state.paces[operation]) {
            drop(state);
            let outcome = work(deal, &mut worker, batch.clone());
            state = lock(&self.state);
            match &outcome {
                Ok((_, time)) => {
                    state.paces[operation] = Some((batch.len(), (*time).max(Duration::from_micros(1))));
                    state.tally.worked += *time;
                    state.tally.arguments += deal.job.value_count(batch.clone());
                }
                Err(_) => _ = deal.failed_at.fetch_min(batch.start, Ordering::Relaxed),
            }
            replies.push((batch.start, outcome.map(|(reply, _)| reply)));
        }
        state.idle.extend(worker);
        state.busy -= 1;
        self.freed.notify_all();
        replies
    }

    pub fn take_step(&self, function: &str) -> Option<Step> {
        let Tally { arguments, worked, most_busy } = std::mem::take(&mut lock(&self.state).tally);
        (most_busy > 0).then(|| Step {
            workers: Some(most_busy as u32),
            rows_in: Some(arguments),
            micros: worked.as_micros() as u64 / most_busy as u64,
            ..Step::new(Activity::Call, function, EMBEDDED)
        })
    }
}

impl Drop for Crew {
    /// All are told first, so that they wind up at the same time.
    fn drop(&mut self) {
        lock(&self.state).idle.iter_mut().for_each(Worker::dismiss);
    }
}

/// The reply to one batch and its time. `kept` holds the worker if there is one, and after success.
fn work(deal: &Deal, kept: &mut Option<Worker>, batch: Range<usize>) -> Result<(Vec<u8>, Duration), Failure> {
    let (job, is_moot) = (deal.job, || deal.is_moot(batch.start));
    let request = job.request(batch.clone())?;
    let mut may_replace = true;
    loop {
        let mut worker = kept.take().map_or_else(|| Worker::start(job), Ok)?;
        let mut ending = worker.load(job, &is_moot);
        let started = Instant::now();
        if worker.is_loaded() {
            ending = worker.ask(job, &request, &is_moot)?;
        }
        if matches!(ending, Ending::Died(_)) && std::mem::take(&mut may_replace) {
            continue;
        }
        let reply = job.reply(ending, &worker.progress(), batch.clone())?;
        *kept = Some(worker);
        return Ok((reply, started.elapsed()));
    }
}
