//! Where conditions are tested, and which of them an index can answer. The order of the tables is the author's.

use exl_model::atlas::{Expr, Lookup, Op, Scan, Select, Slot};
use exl_model::condition::Comparison;

use super::Checker;

pub fn conjuncts(condition: Option<Expr>) -> Vec<Expr> {
    match condition {
        Some(Expr { op: Op::And, operands, .. }) => {
            operands.into_iter().flat_map(|part| conjuncts(Some(part))).collect()
        }
        other => Vec::from_iter(other),
    }
}

/// Gives each condition to the first loop that has all of its columns.
pub fn place(select: &mut Select, conditions: Vec<Expr>) {
    for condition in conditions {
        let last = condition.last_slot(Slot::MAX);
        match select.from.iter_mut().rfind(|join| last >= Some(join.scan.first)) {
            Some(join) if join.is_outer => join.after.push(condition),
            Some(join) => join.scan.filters.push(condition),
            None => select.guard.push(condition),
        }
    }
}

/// A lookup holds copies of its values, so through nested subqueries a statement would double at each level.
const LARGEST_COPY: usize = 1000;

impl Checker<'_> {
    /// `ordered` lists the columns with a `BTREE`, and is `None` for rows that cannot be looked up.
    pub(super) fn finish_scan(&mut self, scan: &mut Scan, ordered: Option<&[usize]>, first_read: usize) {
        let read = self.current.read_slots[first_read..].iter().filter(|slot| scan.slots().contains(slot));
        scan.used = read.map(|slot| slot - scan.first).collect();
        scan.used.sort_unstable();
        scan.used.dedup();
        let Some(ordered) = ordered else { return };
        let bounds = scan.filters.iter().filter_map(|filter| bound(scan, filter));
        let bounds = Vec::from_iter(bounds.filter(|bound| self.size(bound.value) <= LARGEST_COPY));
        self.current.size += bounds.iter().map(|bound| self.size(bound.value)).sum::<usize>();
        scan.lookup = lookup(bounds, ordered);
    }
}

fn lookup(mut bounds: Vec<Bound<'_>>, ordered: &[usize]) -> Option<Lookup> {
    bounds.sort_by_key(|bound| bound.column);
    let equal = bounds.iter().filter(|bound| bound.side == Side::Both);
    let (columns, values): (Vec<usize>, Vec<Expr>) = equal.map(|bound| (bound.column, bound.value.clone())).unzip();
    if !columns.is_empty() {
        return Some(Lookup::Equal { columns, values });
    }
    let column = bounds.iter().map(|bound| bound.column).find(|column| ordered.contains(column))?;
    let end = |side| {
        bounds.iter().find(|bound| bound.column == column && bound.side == side).map(|bound| bound.value.clone())
    };
    Some(Lookup::Range { column, low: end(Side::Low), high: end(Side::High) })
}

struct Bound<'a> {
    column: usize,
    side: Side,
    value: &'a Expr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Low,
    High,
    Both,
}

/// A comparison of a column with a value that is known before the scan starts.
fn bound<'a>(scan: &Scan, filter: &'a Expr) -> Option<Bound<'a>> {
    let (Op::Compare(comparison), [left, right]) = (&filter.op, &filter.operands[..]) else { return None };
    let (as_written, swapped) = match comparison {
        Comparison::Equal => (Side::Both, Side::Both),
        Comparison::Less | Comparison::LessOrEqual => (Side::High, Side::Low),
        Comparison::Greater | Comparison::GreaterOrEqual => (Side::Low, Side::High),
        Comparison::NotEqual => return None,
    };
    [(left, right, as_written), (right, left, swapped)].into_iter().find_map(|(column, value, side)| match column.op {
        Op::Slot(slot) if scan.slots().contains(&slot) && value.last_slot(Slot::MAX) < Some(scan.first) => {
            Some(Bound { column: slot - scan.first, side, value })
        }
        _ => None,
    })
}
