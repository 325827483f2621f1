//! How far a run has come, for another thread to watch.

use std::sync::{Mutex, MutexGuard, PoisonError};

use exl_data::Progress;
use exl_model::Name;
use rustc_hash::FxHashMap;

use crate::Farm;
use crate::meter::Meter;

#[derive(Default)]
pub struct Monitor {
    status: Mutex<Status>,
    meter: Mutex<Meter>,
    /// In a rehearsal, the bytes of each source that are enough, and what has been read of each with its size.
    sample_bytes: Option<u64>,
    sampled: Mutex<Vec<(Name, Progress, u64)>>,
    /// The workers of user functions, which last as long as the run.
    pub farm: Farm,
}

#[derive(Clone, Default)]
pub struct Status {
    /// Such as `reading` or `computing`.
    pub activity: &'static str,
    pub subject: Name,
    pub steps_done: usize,
    pub steps: usize,
    /// While a source is read: the bytes so far, and its size.
    pub reading: Option<(Progress, u64)>,
}

impl Monitor {
    pub(crate) fn sampling(bytes: u64, farm: Farm) -> Monitor {
        Monitor { sample_bytes: Some(bytes), farm, ..Monitor::default() }
    }

    /// The size of each sampled source, and the share of it that was read.
    pub(crate) fn shares_read(&self) -> FxHashMap<Name, (u64, f64)> {
        let share =
            |read: &Progress, size: u64| if read.has_enough() { read.bytes() as f64 / size as f64 } else { 1.0 };
        let sampled = self.sampled.lock().unwrap_or_else(PoisonError::into_inner);
        sampled.iter().map(|(name, read, size)| (name.clone(), (*size, share(read, *size)))).collect()
    }

    pub fn status(&self) -> Status {
        self.lock().clone()
    }

    pub(crate) fn expect(&self, steps: usize) {
        *self.lock() = Status { steps, ..Status::default() };
    }

    pub fn begin(&self, activity: &'static str, subject: &Name) {
        let mut status = self.lock();
        (status.activity, status.subject, status.reading) = (activity, subject.clone(), None);
    }

    pub(crate) fn begin_reading(&self, subject: &Name, size: u64) -> Progress {
        self.begin("reading", subject);
        let mut progress = Progress::default();
        if let Some(bytes) = self.sample_bytes {
            progress = Progress::stopping_in(bytes..size / 2);
            self.sampled.lock().unwrap_or_else(PoisonError::into_inner).push((subject.clone(), progress.clone(), size));
        }
        self.lock().reading.insert((progress, size)).0.clone()
    }

    pub(crate) fn end_step(&self) {
        self.lock().steps_done += 1;
    }

    pub(crate) fn meter(&self) -> MutexGuard<'_, Meter> {
        self.meter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
