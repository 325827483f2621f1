//! Shows what a long run is doing. A short one shows nothing.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use exl_executor::{Monitor, Status};
use exl_model::step::size;
use indicatif::{ProgressBar, ProgressStyle};

const QUIET_START: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
/// Between the lines of a log, where nothing can be redrawn.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub fn show<T>(work: impl FnOnce(&Monitor) -> T) -> T {
    let monitor = &Monitor::default();
    describe_during(|| describe(&monitor.status()), || work(monitor))
}

pub fn describe_during<T>(status: impl Fn() -> String + Send, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        scope.spawn(move || follow(&status, &finished));
        work()
    })
}

fn follow(status: &dyn Fn() -> String, finished: &Receiver<()>) {
    let started = Instant::now();
    let still_runs_after = |pause: Duration| finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
    if !still_runs_after(QUIET_START) {
        return;
    }
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new_spinner().with_style(style).with_elapsed(started.elapsed());
    if bar.is_hidden() {
        while still_runs_after(LOG_INTERVAL) {
            eprintln!("{}s {}", started.elapsed().as_secs(), status());
        }
        return;
    }
    while still_runs_after(REDRAW) {
        bar.set_message(status());
        bar.tick();
    }
    bar.finish_and_clear();
}

fn describe(Status { activity, subject, steps_done, steps, reading }: &Status) -> String {
    let step = format!("step {} of {steps}: {activity} {subject}", steps.min(&(steps_done + 1)));
    match reading {
        Some((read, bytes)) if *bytes > 0 => {
            format!("{step}, {} of {}", size(read.bytes().min(*bytes)), size(*bytes))
        }
        _ => step,
    }
}
