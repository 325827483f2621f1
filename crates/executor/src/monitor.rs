//! What all the threads of a run share, and how far it has come, for another thread to watch.

use std::sync::{Mutex, MutexGuard};

use exl_data::Progress;
use exl_model::Name;
use rustc_hash::FxHashMap;

use crate::Farm;
use crate::meter::Meter;
use crate::sources::SharedTables;
use crate::threads::lock;

#[derive(Default)]
pub struct Monitor {
    status: Mutex<Status>,
    meter: Mutex<Meter>,
    /// In a rehearsal, the bytes of each source that are enough, and what has been read of each with its size.
    sample_bytes: Option<u64>,
    sampled: Mutex<Vec<(Name, Progress, u64)>>,
    /// The workers of user functions, which last as long as the run.
    pub farm: Farm,
    pub(crate) shared_tables: SharedTables,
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
        let sampled = lock(&self.sampled);
        sampled.iter().map(|(name, read, size)| (name.clone(), (*size, share(read, *size)))).collect()
    }

    pub fn status(&self) -> Status {
        lock(&self.status).clone()
    }

    pub(crate) fn expect(&self, steps: usize) {
        *lock(&self.status) = Status { steps, ..Status::default() };
    }

    pub fn begin(&self, activity: &'static str, subject: &Name) {
        let mut status = lock(&self.status);
        (status.activity, status.subject, status.reading) = (activity, subject.clone(), None);
    }

    pub(crate) fn begin_reading(&self, subject: &Name, size: u64) -> Progress {
        self.begin("reading", subject);
        let mut progress = Progress::default();
        if let Some(bytes) = self.sample_bytes {
            progress = Progress::stopping_in(bytes..size / 2);
            lock(&self.sampled).push((subject.clone(), progress.clone(), size));
        }
        lock(&self.status).reading.insert((progress, size)).0.clone()
    }

    pub(crate) fn end_step(&self) {
        lock(&self.status).steps_done += 1;
    }

    pub(crate) fn meter(&self) -> MutexGuard<'_, Meter> {
        lock(&self.meter)
    }
}
