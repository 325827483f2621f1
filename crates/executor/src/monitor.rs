//! How far a run has come, for another thread to watch.

use std::sync::{Mutex, MutexGuard, PoisonError};

use exl_data::Progress;
use exl_model::Name;

use crate::Farm;
use crate::meter::Meter;

#[derive(Default)]
pub struct Monitor {
    status: Mutex<Status>,
    meter: Mutex<Meter>,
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
        self.lock().reading.insert((Progress::default(), size)).0.clone()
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
