//! `GROUP BY`, and calls of aggregates.

use exl_model::Name;
use exl_model::atlas::{
    Aggregate, AggregateCall, Body, Builtin, BuiltinInfo, Column, Expr, Function, Grouping, Op, Query, Select, Slot,
    Statistic, SubqueryKind, Type,
};
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_syntax::atlas::ast::{self, Arguments, Arm, Call, ExprKind, SelectItem};

use super::queries::{self, Origin, Output};
use super::{Checker, Note, folded, scope, types};

#[derive(Default)]
pub struct Groups {
    pub grouping: Grouping,
    key_spans: Vec<Span>,
    /// Columns that are neither keys nor inside an aggregate.
    pub loose: Vec<(Name, Span)>,
    window: Option<Span>,
    is_stream: bool,
}

impl Checker<'_> {
    /// A program's own aggregate hides a built-in one.
    fn aggregate_named(&self, name: &str, has_window: bool) -> Option<Aggregate> {
        let versions = self.routines.get(&folded(name)).into_iter().flatten().flatten();
        let aggregates = versions.filter(|routine| !self.program.routines[**routine].is_function);
        let best = aggregates.max_by_key(|routine| self.program.routines[**routine].revise.is_some() == has_window);
        best.map(|routine| Aggregate::Routine(*routine)).or_else(|| match BuiltinInfo::named(name)?.builtin {
            Builtin::Statistic(statistic) => Some(Aggregate::Builtin(statistic)),
            Builtin::Function(_) => None,
        })
    }

    /// Whether a call aggregates the rows of the query that it stands in.
    pub(super) fn is_aggregate(&self, call: &Call) -> bool {
        !matches!(call.arguments, Arguments::Query(_)) && self.aggregate_named(&call.function.text, false).is_some()
    }

    fn has_aggregate(&self, expr: &ast::Expr) -> bool {
        matches!(&expr.kind, ExprKind::Call(call) if self.is_aggregate(call))
            || expr.operands().into_iter().any(|operand| self.has_aggregate(operand))
    }

    pub(super) fn start_groups(&mut self, select: &ast::Select, order: &[ast::Ordering]) {
        let items = select.items.iter().filter_map(|item| match item {
            SelectItem::Expr { expr, .. } => Some(expr),
            SelectItem::Star { .. } => None,
        });
        let aggregates = items.chain(order.iter().map(|key| &key.expr)).any(|expr| self.has_aggregate(expr));
        if !aggregates && select.group_by.is_empty() && select.having.is_none() {
            return;
        }
        let window = select.from.first().and_then(|join| join.window.as_ref()).map(|window| window.span);
        let is_stream = self.scope().ranges.iter().any(|range| range.is_stream);
        self.scope().groups = Some(Groups { window, is_stream, ..Groups::default() });
        for key in &select.group_by {
            let Some(key) = self.key_written(key, &select.items) else { continue };
            if self.has_aggregate(key) {
                self.error(Code::BadArgument, key.span, "rows cannot be grouped by an aggregate");
                continue;
            }
            let value = self.expr(key);
            let slot = if let Op::Slot(slot) = value.op { slot } else { self.allocate(1) };
            if let Some(groups) = &mut self.scope().groups {
                groups.grouping.keys.push((value, slot));
                groups.key_spans.push(key.span);
                groups.loose.clear();
            }
        }
    }

    /// A key may be the position or the name of a result.
    fn key_written<'e>(&mut self, key: &'e ast::Expr, items: &'e [SelectItem]) -> Option<&'e ast::Expr> {
        let item = match &key.kind {
            ExprKind::Int(position) => items.get(self.position(*position, items.len(), key.span)?),
            ExprKind::Column { table: None, name } if scope::matching(self.scope().ranges.iter(), name).is_empty() => {
                items
                    .iter()
                    .find(|item| matches!(item, SelectItem::Expr { alias: Some(alias), .. } if name.is(&alias.text)))
            }
            _ => None,
        };
        match item {
            Some(SelectItem::Expr { expr, alias }) => {
                if let (Some(alias), ExprKind::Column { name, .. }) = (alias, &key.kind) {
                    self.current.early_aliases.push((alias.span, name.span));
                }
                // It is checked here, and again as a result.
                self.may_repeat(0, key.span).then_some(expr)
            }
            Some(SelectItem::Star { .. }) => {
                self.error(Code::BadArgument, key.span, "rows cannot be grouped by `*`");
                None
            }
            None => Some(key),
        }
    }

    /// An expression that is a key of the groups is read from the key's slot, and its columns are not loose.
    pub(super) fn as_key(&mut self, expr: Expr, span: Span, loose_before: usize) -> Expr {
        let text = self.text;
        let Some(groups) = &mut self.scope().groups else { return expr };
        // Two copies of a subquery have different slots, so only their texts are equal.
        let is_it =
            |((key, _), written): &(&(Expr, Slot), &Span)| *key == expr || text[written.range()] == text[span.range()];
        let Some(((_, slot), _)) = groups.grouping.keys.iter().zip(&groups.key_spans).find(is_it) else { return expr };
        groups.loose.truncate(loose_before);
        Expr::slot(*slot, expr.ty)
    }

    pub(super) fn finish_groups(&mut self, having: Option<Expr>) -> Option<Grouping> {
        let Groups { grouping, loose, window, .. } = self.scope().groups.take()?;
        // Where every row comes out as a tuple comes in, a loose column is that tuple's.
        let is_online = window.is_some() || !self.waits_for_end(&grouping);
        if let Some((name, span)) = loose.first().filter(|_| !is_online && !self.current.is_too_large) {
            let error = Diagnostic::new(Code::BadArgument, *span, format!("`{name}` has many values in one group"));
            self.report(error.with_help("add it to GROUP BY, or put it inside an aggregate"));
        }
        Some(Grouping { having, ..grouping })
    }

    fn is_blocking_aggregate(&self, aggregate: Aggregate) -> bool {
        match aggregate {
            Aggregate::Builtin(_) => true,
            Aggregate::Routine(routine) => self.signatures[routine].is_blocking,
        }
    }

    fn waits_for_end(&self, grouping: &Grouping) -> bool {
        grouping.calls.is_empty() || grouping.calls.iter().any(|call| self.is_blocking_aggregate(call.aggregate))
    }

    pub(super) fn is_blocking(&self, select: &Select) -> bool {
        select.window.is_none() && select.grouping.as_ref().is_some_and(|grouping| self.waits_for_end(grouping))
    }

    /// The results of a call that `is_aggregate`.
    pub(super) fn aggregate(&mut self, call: &Call, span: Span) -> Vec<Output> {
        let mut groups = self.scope().groups.take();
        let arguments = self.arguments(call);
        let outputs = match &mut groups {
            Some(groups) => self.add_call(call, arguments, groups, span),
            None => {
                let message = format!("the aggregate `{}` cannot be used here", call.function.text);
                let help = "an aggregate stands in a query's results, HAVING or ORDER BY, and not inside another";
                self.report(Diagnostic::new(Code::BadArgument, call.function.span, message).with_help(help));
                None
            }
        };
        self.scope().groups = groups;
        outputs.unwrap_or_else(|| {
            vec![Output { name: Name::default(), value: Expr::null(), origin: Origin { span, symbol: None } }]
        })
    }

    fn add_call(
        &mut self,
        call: &Call,
        given: Vec<(Expr, Span)>,
        groups: &mut Groups,
        span: Span,
    ) -> Option<Vec<Output>> {
        let aggregate = self.aggregate_named(&call.function.text, groups.window.is_some())?;
        let is_distinct = matches!(call.arguments, Arguments::Values { is_distinct: true, .. });
        self.explain(call, aggregate, is_distinct, groups);
        let (arguments, columns, symbols) = match aggregate {
            Aggregate::Builtin(statistic) => {
                let (argument, ty) = self.statistic(call, statistic, given)?;
                (vec![argument], vec![Column { name: Name::default(), ty }], vec![])
            }
            Aggregate::Routine(routine)
                if is_distinct && groups.window.is_some() && self.program.routines[routine].revise.is_some() =>
            {
                self.error(Code::BadArgument, span, "an aggregate with REVISE cannot take DISTINCT on a window");
                return None;
            }
            Aggregate::Routine(routine) => {
                let arguments = self.passed(call, routine, given)?;
                (arguments, self.program.routines[routine].returns.clone(), self.signatures[routine].returns.clone())
            }
        };
        let calls = &mut groups.grouping.calls;
        let is_same = |other: &&AggregateCall| {
            (other.aggregate, &other.arguments, other.is_distinct) == (aggregate, &arguments, is_distinct)
        };
        let first = calls.iter().find(is_same).map(|same| same.first).unwrap_or_else(|| {
            let first = self.allocate(columns.len());
            calls.push(AggregateCall { aggregate, arguments, is_distinct, first });
            first
        });
        let output = |(index, column): (usize, Column)| {
            let symbol = symbols.get(index).copied();
            let name = if symbol.is_some() { column.name } else { self.quote(span).into() };
            Output { name, value: Expr::slot(first + index, column.ty), origin: Origin { span, symbol } }
        };
        Some(columns.into_iter().enumerate().map(output).collect())
    }

    /// The argument of a built-in aggregate, and the type of its result.
    fn statistic(&mut self, call: &Call, statistic: Statistic, mut given: Vec<(Expr, Span)>) -> Option<(Expr, Type)> {
        if statistic == Statistic::Count && call.arguments == Arguments::Star {
            return Some((Expr::leaf(Op::Int(1), Type::Int), Type::Int));
        }
        if !self.has_arguments(call, given.len() == 1, &format!("{}(x)", call.function.text)) {
            return None;
        }
        let (value, span) = given.remove(0);
        let takes_anything = matches!(statistic, Statistic::Count | Statistic::Min | Statistic::Max);
        let value = if takes_anything { value } else { self.number(value, span) };
        let ty = statistic.result_type(value.ty);
        Some((value, ty))
    }

    fn explain(&mut self, call: &Call, aggregate: Aggregate, is_distinct: bool, groups: &Groups) {
        let name = &call.function;
        let Some(window) = groups.window else {
            if groups.is_stream && self.is_blocking_aggregate(aggregate) {
                let message = format!("`{}` is blocking: it gives its result only when the stream ends", name.text);
                let help = "add a window, as in `[ROWS 100 PRECEDING]`, or return rows from ITERATE";
                self.report(Diagnostic::new(Code::BlockingAggregate, name.span, message).with_help(help));
            }
            return;
        };
        let (cost, is_costly) = match aggregate {
            Aggregate::Routine(routine) if self.program.routines[routine].revise.is_some() => {
                ("runs its `REVISE` block once for each tuple, whatever the window's size", false)
            }
            Aggregate::Routine(_) => {
                ("has no `REVISE`, so it is recomputed over the whole window for each tuple", true)
            }
            Aggregate::Builtin(statistic) if !statistic.slides(is_distinct) => {
                ("is recomputed over the whole window for each tuple", true)
            }
            Aggregate::Builtin(Statistic::Median) => ("takes logarithmic time for each tuple", false),
            Aggregate::Builtin(_) => ("takes constant amortized time for each tuple", false),
        };
        let text = format!("`{}`{} {cost}.", name.text, if is_distinct { " with `DISTINCT`" } else { "" });
        self.symbols.notes.push(Note { span: name.span, text: text.clone(), is_costly });
        self.symbols.note(window, text);
    }

    /// `sum(SELECT …)`: an aggregate over the rows of a query of its own.
    pub(super) fn aggregate_of_query(&mut self, call: &Call, query: &ast::Query, span: Span) -> Option<Expr> {
        let aggregate = self.aggregate_named(&call.function.text, false)?;
        let start = self.start_subquery();
        let bound = self.query(query, false);
        let has_star =
            matches!(&query.first, Arm::Select(select) if matches!(select.items[0], SelectItem::Star { .. }));
        let mut given: Vec<_> =
            bound.query.results().into_iter().zip(bound.origins.iter().map(|origin| origin.span)).collect();
        if aggregate == Aggregate::Builtin(Statistic::Count) && (has_star || given.len() > 1) {
            given = vec![(Expr::leaf(Op::Int(1), Type::Int), span)];
        }
        let mut groups = Groups::default();
        let outputs = if bound.is_open { None } else { self.add_call(call, given, &mut groups, span) };
        let value = outputs.map_or_else(Expr::null, |outputs| self.only(outputs, call));
        let ty = value.ty;
        let select = Select { grouping: Some(groups.grouping), items: vec![value], ..queries::reading(bound.query) };
        let query =
            Query::new(Body::Select(Box::new(select)), vec![Column { name: Name::default(), ty }], self.allocate(1));
        let value = self.subquery(start, SubqueryKind::Scalar, query, vec![]);
        Some(match aggregate {
            Aggregate::Builtin(Statistic::Sum) => {
                let zero = types::converted(Expr::leaf(Op::Int(0), Type::Int), ty);
                Expr::new(
                    Op::Function(Function::Coalesce),
                    vec![value, zero],
                    if ty == Type::Null { Type::Int } else { ty },
                )
            }
            _ => value,
        })
    }

    /// The result of an aggregate that stands inside an expression.
    pub(super) fn only(&mut self, mut outputs: Vec<Output>, call: &Call) -> Expr {
        if outputs.len() > 1 {
            let message =
                format!("`{}` returns {} columns, but one value is needed here", call.function.text, outputs.len());
            self.error(Code::BadArgument, call.function.span, message);
            return Expr::null();
        }
        outputs.remove(0).value
    }
}
