//! Assertions and tests.

use exl_model::expr::{Expr, Op};
use exl_model::program::{Check, Equality, Labelled};
use exl_model::report::{counted, grouped};

use crate::operators::condition::Truth;
use crate::{Cube, Kernel, Listing, Result, blocks};

/// The outcome of an assertion or a test.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub passed: bool,
    /// The number of keys that it was checked at.
    pub checked: usize,
    /// The keys at which it fails, with the operands' values.
    pub offenders: Listing,
}

impl Verdict {
    /// As in `fails at 2 of 40 keys`.
    pub fn summary(&self) -> String {
        let checked = counted(self.checked as u64, "key");
        match self.offenders.len() {
            0 if !self.passed => "fails: there is no key to check".to_owned(),
            0 if self.offenders.dims().is_empty() => "holds".to_owned(),
            _ if self.offenders.dims().is_empty() => "fails".to_owned(),
            0 => format!("holds at {checked}"),
            count => format!("fails at {} of {checked}", grouped(count as u64)),
        }
    }
}

impl Kernel {
    /// `operands` are the values of the check's operands.
    pub fn check(&mut self, check: &Check, operands: &[Cube]) -> Result<Verdict> {
        let domain = self.domain(&check.dims, &check.keys_from, operands)?;
        let truths = self.truths(&check.condition, &domain, operands)?;
        let shown = check.operands.iter().zip(operands).filter(|(operand, _)| !is_literal(&check.expr, operand));
        let offenders = self.offenders(&domain, |row| truths[row] != Truth::True, shown)?;
        Ok(Verdict { passed: offenders.is_empty() && !domain.is_empty(), checked: domain.len(), offenders })
    }

    /// `sides` are the values of the left and the right side.
    pub fn compare(&mut self, equality: &Equality, sides: &[Cube]) -> Result<Verdict> {
        let domain = self.coalesce(&sides[0].dims, sides)?;
        let [left, right] = [0, 1].map(|side| self.align(&domain.keys, &sides[side]).read_all(domain.keys.len()));
        let agree = |row: usize| (left[row] - right[row]).abs() <= equality.tolerance.0;
        let shown = [&equality.left, &equality.right].into_iter().zip(sides);
        let offenders = self.offenders(&domain, |row| !agree(row), shown)?;
        Ok(Verdict { passed: offenders.is_empty(), checked: domain.len(), offenders })
    }

    fn offenders<'a>(
        &mut self,
        domain: &Cube,
        offends: impl Fn(usize) -> bool + Sync,
        shown: impl Iterator<Item = (&'a Labelled, &'a Cube)>,
    ) -> Result<Listing> {
        let rows = blocks::rows_where(domain.keys.len(), |row| offends(row) && domain.has(row));
        let Listing { dims, keys, .. } = Listing::new(domain.select(&rows))?;
        let measure =
            |(operand, cube): (&Labelled, &Cube)| (operand.label.clone(), self.align(&keys, cube).read_all(keys.len()));
        Ok(Listing { measures: shown.map(measure).collect(), dims, keys })
    }
}

/// A number written out, whose value would only repeat its heading.
fn is_literal(expr: &Expr, operand: &Labelled) -> bool {
    matches!(expr[operand.node].op, Op::Number(_)) && operand.label.parse::<f64>().is_ok()
}
