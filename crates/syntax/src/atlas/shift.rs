//! Moving every span of an item.

use super::ast::*;
use crate::reuse::{Shift, shift_fields};

shift_fields! {
    Item: kind, span;
    Label: span;
    Column: name;
    Table: name, columns, indexes, source, rows;
    Source: input, options;
    Routine: name, parameters, returns, header, items;
    Ordering: expr;
    Select: items, from, filter, group_by, having, span;
    Join: relation, alias, columns, window, on, using, span;
    Window: partition, filter, span;
    Expr: kind, span;
    Call: function, arguments;
}

impl Shift for ItemKind {
    fn shift(&mut self, by: isize) {
        match self {
            ItemKind::Table(table) => table.shift(by),
            ItemKind::Routine(routine) => routine.shift(by),
            ItemKind::Block(Block { labels, items }) => {
                labels.iter_mut().for_each(|(_, span)| span.shift(by));
                items.shift(by);
            }
            ItemKind::Select(query) => query.shift(by),
            ItemKind::Insert { table, columns, rows } => {
                table.shift(by);
                columns.shift(by);
                rows.shift(by);
            }
            ItemKind::Change { table, alias, assignments, filter } => {
                table.shift(by);
                alias.shift(by);
                assignments.shift(by);
                filter.shift(by);
            }
            ItemKind::Broken(name) => name.shift(by),
        }
    }
}

impl Shift for Query {
    fn shift(&mut self, by: isize) {
        let Query { first, others, order, limit, offset, span } = self;
        first.shift(by);
        others.iter_mut().for_each(|(_, arm)| arm.shift(by));
        order.shift(by);
        limit.shift(by);
        offset.shift(by);
        span.shift(by);
    }
}

impl Shift for Arm {
    fn shift(&mut self, by: isize) {
        match self {
            Arm::Select(select) => select.shift(by),
            Arm::Values(rows) => rows.shift(by),
            Arm::Query(query) => query.shift(by),
        }
    }
}

impl Shift for SelectItem {
    fn shift(&mut self, by: isize) {
        match self {
            SelectItem::Star { table, span } => {
                table.shift(by);
                span.shift(by);
            }
            SelectItem::Expr { expr, alias } => {
                expr.shift(by);
                alias.shift(by);
            }
        }
    }
}

impl Shift for Relation {
    fn shift(&mut self, by: isize) {
        match self {
            Relation::Table(name) => name.shift(by),
            Relation::Query(query) => query.shift(by),
            Relation::Function(call) => call.shift(by),
        }
    }
}

impl Shift for ExprKind {
    fn shift(&mut self, by: isize) {
        match self {
            ExprKind::Null | ExprKind::Int(_) | ExprKind::Real(_) | ExprKind::Text(_) | ExprKind::Timestamp(_) => {}
            ExprKind::Column { table, name } => {
                table.shift(by);
                name.shift(by);
            }
            ExprKind::Call(call) => call.shift(by),
            ExprKind::Cast(operand, _) => operand.shift(by),
            ExprKind::Case { subject, branches, otherwise } => {
                subject.shift(by);
                branches.shift(by);
                otherwise.shift(by);
            }
            ExprKind::Row(operands) | ExprKind::Operator(_, operands) => operands.shift(by),
            ExprKind::Subquery(query) | ExprKind::Exists(query) => query.shift(by),
            ExprKind::InQuery(operand, query) => {
                operand.shift(by);
                query.shift(by);
            }
        }
    }
}

impl Shift for Arguments {
    fn shift(&mut self, by: isize) {
        match self {
            Arguments::Star => {}
            Arguments::Query(query) => query.shift(by),
            Arguments::Values { values, .. } => values.shift(by),
        }
    }
}
