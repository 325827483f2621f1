//! What one step of a run took.

use serde::{Deserialize, Serialize};

use crate::Name;
use crate::report::counted;
use crate::settings::EMBEDDED;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    /// Of an outside engine.
    Start,
    Read,
    /// The operators of one statement.
    #[default]
    Compute,
    /// A user's function, while the statement that calls it is read or computed.
    Call,
    /// A cube, to or from an outside engine.
    Move,
    Check,
    Write,
}

impl Activity {
    pub const ALL: [Activity; 7] =
        [Self::Start, Self::Read, Self::Compute, Self::Call, Self::Move, Self::Check, Self::Write];

    /// Whether it is the work of a statement, which may call functions.
    pub fn is_statement(self) -> bool {
        matches!(self, Activity::Read | Activity::Compute | Activity::Check)
    }

    pub fn name(self) -> &'static str {
        match self {
            Activity::Start => "start",
            Activity::Read => "read",
            Activity::Compute => "compute",
            Activity::Call => "call",
            Activity::Move => "move",
            Activity::Check => "check",
            Activity::Write => "write",
        }
    }
}

/// A figure is absent if it was not measured: an outside engine keeps its own to itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub activity: Activity,
    pub name: Name,
    pub engine: Name,
    /// Threads, or the processes that run a user's function.
    pub workers: Option<u32>,
    pub rows_in: Option<u64>,
    pub rows_out: Option<u64>,
    /// Of the files that it read or wrote.
    pub bytes: Option<u64>,
    pub micros: u64,
    /// The most bytes of data that the run held meanwhile.
    pub peak_memory: Option<u64>,
    pub failure: Option<String>,
    /// Changes with the definition of what is named, since older times then predict nothing.
    pub fingerprint: u32,
}

impl Step {
    pub fn new(activity: Activity, name: &str, engine: &str) -> Step {
        Step { activity, name: name.into(), engine: engine.into(), ..Step::default() }
    }

    pub fn seconds(&self) -> f64 {
        self.micros as f64 / 1e6
    }

    /// As in `1.20 s on 4 workers, 35.0 MB`, `40.0 ms on duckdb` or `failed after 3.00 s`.
    pub fn summary(&self) -> String {
        let time = duration(self.seconds());
        match (self.workers, self.peak_memory) {
            _ if self.failure.is_some() => format!("failed after {time}"),
            _ if self.engine != EMBEDDED => format!("{time} on {}", self.engine),
            // The rest says nothing of a step that is over in a blink.
            (Some(workers), Some(memory)) if self.seconds() >= 0.1 => {
                format!("{time} on {}, {}", counted(workers.into(), "worker"), size(memory))
            }
            _ => time,
        }
    }
}

/// To about three digits: `0.25 ms`, `1.20 s`, `45.0 min`.
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1.0 => rounded(seconds * 1e3, "ms"),
        ..600.0 => rounded(seconds, "s"),
        ..36_000.0 => rounded(seconds / 60.0, "min"),
        _ => rounded(seconds / 3600.0, "h"),
    }
}

/// To about three digits: `512 B`, `35.0 MB`.
pub fn size(bytes: u64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.into_iter().find(|(scale, _)| bytes as f64 >= *scale) {
        Some((scale, unit)) => rounded(bytes as f64 / scale, unit),
        None => format!("{bytes} B"),
    }
}

fn rounded(value: f64, unit: &str) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_take_the_unit_that_suits_them() {
        assert_eq!([0.00025, 0.04, 1.2, 2700.0].map(duration), ["0.25 ms", "40.0 ms", "1.20 s", "45.0 min"]);
        assert_eq!([512, 35_000_000, 123_456_789_000].map(size), ["512 B", "35.0 MB", "123 GB"]);
    }
}
