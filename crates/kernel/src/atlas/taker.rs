//! What takes the result of a query.

use super::batch::Batch;
use super::fault::Outcome;
use super::machine::{Frame, Machine};

pub trait Taker {
    /// The row is in the query's slots.
    fn row(&mut self, machine: &mut Machine<'_>, frame: &mut Frame) -> Outcome;

    /// The batch has a column for each of the query's slots, and no other.
    fn batch(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, batch: &Batch<'_>) -> Outcome {
        batch.give_rows(machine, frame, &mut |machine, frame| self.row(machine, frame))
    }
}

impl<F: FnMut(&mut Machine<'_>, &mut Frame) -> Outcome> Taker for F {
    #[inline]
    fn row(&mut self, machine: &mut Machine<'_>, frame: &mut Frame) -> Outcome {
        self(machine, frame)
    }
}
