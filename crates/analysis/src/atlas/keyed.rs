//! A subquery on the rows of a source that have the outer row's key, as one that answers for all keys at once. The source
//! is then read once, and not kept.

use exl_model::atlas::{
    Aggregate, Body, Column, Expr, Function, Grouping, Join, Lookup, Op, Query, Relation, Select, Slot, Statistic,
    Subquery, SubqueryKind, Type,
};

use super::Checker;

/// The parts of such a subquery.
struct Keyed<'q> {
    subquery: &'q Subquery,
    select: &'q Select,
    /// The source, with the conditions that are left.
    rows: Join,
    key: Slot,
    key_type: Type,
    wanted: &'q Expr,
}

fn has_subquery(expr: &Expr) -> bool {
    matches!(expr.op, Op::Subquery(_) | Op::InColumn(..)) || expr.operands.iter().any(has_subquery)
}

/// Whether it reads nothing but the row of the table whose first slot this is.
fn is_own(expr: &Expr, first: Slot) -> bool {
    expr.last_slot(first).is_none() && !has_subquery(expr)
}

fn or_zero(value: Expr) -> Expr {
    Expr::new(Op::Function(Function::Coalesce), vec![value, Expr::leaf(Op::Int(0), Type::Int)], Type::Int)
}

fn replaced(expr: &Expr, slot: Slot, value: &Expr) -> Expr {
    if expr.op == Op::Slot(slot) {
        return value.clone();
    }
    Expr::new(expr.op.clone(), expr.operands.iter().map(|operand| replaced(operand, slot, value)).collect(), expr.ty)
}

impl Checker<'_> {
    /// For `EXISTS`, and for one built-in aggregate.
    pub(super) fn for_all_keys(&mut self, subquery: &Subquery) -> Option<Expr> {
        let keyed = self.keyed(subquery)?;
        match (subquery.kind, &keyed.select.grouping) {
            (SubqueryKind::Exists, None) => Some(or_zero(self.looked_up(keyed, None, Type::Int))),
            (SubqueryKind::Scalar, Some(Grouping { keys, calls, having: None })) if keys.is_empty() => {
                let ([call], [item]) = (&calls[..], &keyed.select.items[..]) else { return None };
                let (Aggregate::Builtin(statistic), [argument]) = (call.aggregate, &call.arguments[..]) else {
                    return None;
                };
                if !is_own(argument, keyed.rows.scan.first) || has_subquery(item) || has_subquery(keyed.wanted) {
                    return None;
                }
                let keys = vec![(Expr::slot(keyed.key, keyed.key_type), keyed.key)];
                let grouping = Grouping { keys, calls: calls.clone(), having: None };
                let result = self.looked_up(keyed, Some(grouping), statistic.result_type(argument.ty));
                Some(replaced(item, call.first, &if statistic == Statistic::Count { or_zero(result) } else { result }))
            }
            _ => None,
        }
    }

    /// In a routine all the keys would be gone through at each call, so there the source's index stays in use.
    fn keyed<'q>(&self, subquery: &'q Subquery) -> Option<Keyed<'q>> {
        let Query { body: Body::Select(select), limit: None, offset: None, .. } = &subquery.query else { return None };
        let [join @ Join { relation: Relation::Table { table, .. }, scan, .. }] = &select.from[..] else { return None };
        let Some(Lookup::Equal { columns, values }) = &scan.lookup else { return None };
        let mut keys = columns.iter().zip(values).filter(|(_, value)| !is_own(value, scan.first));
        let ((column, wanted), table) = (keys.next()?, self.table(*table));
        let (key, key_type) = (scan.first + column, table.columns[*column].ty);
        let mut rows = join.clone();
        rows.scan.filters.retain(|filter| !filter.equates(key, wanted));
        rows.scan.lookup = None;
        let is_plain = select.guard.is_empty()
            && select.window.is_none()
            && rows.scan.filters.iter().all(|filter| is_own(filter, scan.first));
        (is_plain && self.routine.is_none() && table.source.is_some()).then_some(Keyed {
            subquery,
            select,
            rows,
            key,
            key_type,
            wanted,
        })
    }

    /// The aggregate of the wanted key's group or, without one, whether there is such a key.
    fn looked_up(&mut self, keyed: Keyed<'_>, grouping: Option<Grouping>, ty: Type) -> Expr {
        let kind = if grouping.is_some() { SubqueryKind::ByKey } else { SubqueryKind::In };
        let results = grouping.iter().map(|grouping| Expr::slot(grouping.calls[0].first, ty));
        let items = Vec::from_iter([Expr::slot(keyed.key, keyed.key_type)].into_iter().chain(results));
        let columns = items.iter().map(|item| Column { name: "".into(), ty: item.ty }).collect();
        let first = self.allocate(items.len());
        self.current.subquery_sizes.insert(first, self.current.subquery_sizes[&keyed.subquery.query.first]);
        let select = Select { from: vec![keyed.rows], grouping, items, ..Select::default() };
        let query = Query::new(Body::Select(Box::new(select)), columns, first);
        let subquery = Subquery { kind, query, outer: vec![], reads_only_sources: true };
        Expr::new(Op::Subquery(Box::new(subquery)), vec![keyed.wanted.clone()], ty)
    }
}
