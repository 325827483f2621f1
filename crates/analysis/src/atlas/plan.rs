//! Where conditions are tested, and which of them an index can answer. The order of the tables is the author's.

use exl_model::atlas::{Expr, Lookup, Op, Scan, Select, Slot};
use exl_model::condition::Comparison;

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

/// `ordered` lists the columns with a `BTREE`, and is `None` for rows that cannot be looked up.
pub fn finish_scan(scan: &mut Scan, ordered: Option<&[usize]>, read_slots: &[Slot]) {
    scan.used = read_slots.iter().filter(|slot| scan.slots().contains(slot)).map(|slot| slot - scan.first).collect();
    scan.used.sort_unstable();
    scan.used.dedup();
    scan.lookup = ordered.and_then(|ordered| lookup(scan, ordered));
}

fn lookup(scan: &Scan, ordered: &[usize]) -> Option<Lookup> {
    let mut bounds: Vec<Bound> = scan.filters.iter().filter_map(|filter| bound(scan, filter)).collect();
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
