//! `EXISTS` with equal keys in a source, as an `IN`. That reads the source once, and answers for many rows at a time.

use exl_model::atlas::{
    Body, Column, Expr, Function, Join, Lookup, Op, Query, Relation, Select, Subquery, SubqueryKind, Type,
};
use exl_model::condition::Comparison;

use super::Checker;

fn has_subquery(expr: &Expr) -> bool {
    matches!(expr.op, Op::Subquery(_) | Op::InColumn(..)) || expr.operands.iter().any(has_subquery)
}

impl Checker<'_> {
    /// In a routine the set would be made anew for each call, so there the source's index stays in use.
    pub(super) fn as_membership(&mut self, exists: &Expr) -> Option<Expr> {
        let Op::Subquery(subquery) = &exists.op else { return None };
        let Query { body: Body::Select(select), limit: None, offset: None, .. } = &subquery.query else { return None };
        let Select { guard, from, window: None, grouping: None, .. } = &**select else { return None };
        let [join @ Join { relation: Relation::Table { table, .. }, scan, .. }] = &from[..] else { return None };
        let Some(Lookup::Equal { columns, values }) = &scan.lookup else { return None };
        let ([column], [wanted]) = (&columns[..], &values[..]) else { return None };
        let key = Expr::slot(scan.first + column, self.table(*table).columns[*column].ty);
        let is_key_equality = |filter: &&Expr| {
            filter.op == Op::Compare(Comparison::Equal)
                && filter.operands.contains(&key)
                && filter.operands.contains(wanted)
        };
        let filters = Vec::from_iter(scan.filters.iter().filter(|filter| !is_key_equality(filter)).cloned());
        let is_own = |filter: &Expr| filter.last_slot(scan.first).is_none() && !has_subquery(filter);
        let is_source = self.table(*table).source.is_some();
        if self.routine.is_some() || !is_source || !guard.is_empty() || !filters.iter().all(is_own) {
            return None;
        }
        let mut join = join.clone();
        (join.scan.filters, join.scan.lookup) = (filters, None);
        let columns = vec![Column { name: "key".into(), ty: key.ty }];
        let select = Select { from: vec![join], items: vec![key], ..Select::default() };
        let first = self.allocate(1);
        self.current.subquery_sizes.insert(first, self.current.subquery_sizes[&subquery.query.first]);
        let query = Query::new(Body::Select(Box::new(select)), columns, first);
        let members = Subquery { kind: SubqueryKind::In, query, outer: vec![], reads_only_sources: true };
        let is_member = Expr::new(Op::Subquery(Box::new(members)), vec![wanted.clone()], Type::Int);
        let never_null = vec![is_member, Expr::leaf(Op::Int(0), Type::Int)];
        Some(Expr::new(Op::Function(Function::Coalesce), never_null, Type::Int))
    }
}
