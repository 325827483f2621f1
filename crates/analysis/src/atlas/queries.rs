//! `SELECT`, `VALUES` and their combinations.

use exl_model::Name;
use exl_model::atlas::{Body, Column, Expr, Join, Query, Relation, Scan, Select, SetOperator, SortKey, Type};
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::report::counted;
use exl_syntax::atlas::ast::{self, Arm, ExprKind, Label, SelectItem};

use super::scope::{Field, Scope, Visibility};
use super::symbols::SymbolId;
use super::{Checker, plan, types};

/// A `SELECT` takes about as much room as so many operators.
const SELECT_SIZE: usize = 50;

pub struct Bound {
    pub query: Query,
    pub origins: Vec<Origin>,
    /// A `*` stood for the columns of an unknown table.
    pub is_open: bool,
    /// Its rows may never end.
    pub is_stream: bool,
}

/// Where a result column is written.
#[derive(Clone, Copy)]
pub struct Origin {
    pub span: Span,
    pub symbol: Option<SymbolId>,
}

pub struct Output {
    pub name: Name,
    pub value: Expr,
    pub origin: Origin,
}

impl Checker<'_> {
    pub(super) fn query(&mut self, query: &ast::Query, runs_once: bool) -> Bound {
        let order = if query.others.is_empty() { &query.order[..] } else { &[] };
        let mut bound = exl_syntax::deeper(|| self.arm(&query.first, order, runs_once));
        if !query.others.is_empty() {
            bound = self.compound(bound, &query.others, runs_once);
        }
        if bound.query.order.is_empty() {
            for ordering in &query.order {
                let column = self.result_named(&ordering.expr, &bound.query.columns, &bound.origins);
                if column.is_none() && !bound.is_open {
                    self.error(Code::UnknownColumn, ordering.expr.span, "expected a result's name or position");
                }
                bound.query.order.extend(column.map(|column| sort_key(column, ordering)));
            }
        }
        let mut count = |count: &Option<Box<ast::Expr>>| {
            let count = count.as_ref()?;
            let value = self.in_own_scope(count);
            Some(self.stored(value, &Column { name: "LIMIT".into(), ty: Type::Int }, count.span))
        };
        (bound.query.limit, bound.query.offset) = (count(&query.limit), count(&query.offset));
        bound.is_stream &= query.limit.is_none();
        bound
    }

    fn in_own_scope(&mut self, expr: &ast::Expr) -> Expr {
        self.current.scopes.push(Scope::default());
        let value = self.expr(expr);
        self.current.scopes.pop();
        value
    }

    fn arm(&mut self, arm: &Arm, order: &[ast::Ordering], runs_once: bool) -> Bound {
        match arm {
            Arm::Select(select) => self.select(select, order, runs_once),
            Arm::Values(rows) => self.values(rows),
            Arm::Query(query) => self.query(query, runs_once),
        }
    }

    fn has_width(&mut self, width: usize, first_width: usize, span: Span) -> bool {
        if width != first_width {
            let message = format!("this has {}, but the first has {first_width}", counted(width as u64, "column"));
            self.error(Code::BadArgument, span, message);
        }
        width == first_width
    }

    fn values(&mut self, rows: &[(Vec<ast::Expr>, Span)]) -> Bound {
        let first = &rows[0].0;
        let mut types = vec![Type::Null; first.len()];
        let mut checked: Vec<Vec<Expr>> = vec![];
        for (row, span) in rows {
            let values: Vec<Expr> = row.iter().map(|value| self.in_own_scope(value)).collect();
            if self.has_width(row.len(), first.len(), *span) {
                (0..row.len()).for_each(|column| self.widen(&mut types[column], values[column].ty, row[column].span));
                checked.push(values);
            }
        }
        let convert =
            |row: Vec<Expr>| row.into_iter().zip(&types).map(|(value, ty)| types::converted(value, *ty)).collect();
        let body = Body::Values(checked.into_iter().map(convert).collect());
        let columns =
            (1..).zip(&types).map(|(position, ty)| Column { name: format!("column{position}").into(), ty: *ty });
        let origins = first.iter().map(|value| Origin { span: value.span, symbol: None }).collect();
        Bound {
            query: Query::new(body, columns.collect(), self.allocate(first.len())),
            origins,
            is_open: false,
            is_stream: false,
        }
    }

    fn compound(&mut self, mut whole: Bound, others: &[(SetOperator, Arm)], runs_once: bool) -> Bound {
        let mut columns = whole.query.columns.clone();
        let mut arms = vec![(SetOperator::UnionAll, whole.query)];
        for (operator, arm) in others {
            let Bound { query, origins, is_open, is_stream } = self.arm(arm, &[], runs_once);
            (whole.is_open, whole.is_stream) = (whole.is_open || is_open, whole.is_stream || is_stream);
            if !whole.is_open && self.has_width(query.columns.len(), columns.len(), origins[0].span) {
                for ((column, own), origin) in columns.iter_mut().zip(&query.columns).zip(origins) {
                    self.widen(&mut column.ty, own.ty, origin.span);
                }
                arms.push((*operator, query));
            }
        }
        let mut convert = |(operator, query): (SetOperator, Query)| {
            let values =
                query.results().into_iter().zip(&columns).map(|(value, column)| types::converted(value, column.ty));
            let values = values.collect();
            (operator, self.projected(query, values))
        };
        let body = Body::Compound(arms.into_iter().map(&mut convert).collect());
        let first = self.allocate(columns.len());
        Bound { query: Query::new(body, columns, first), ..whole }
    }

    /// A query with other results, which are computed from its own.
    pub(super) fn projected(&mut self, query: Query, items: Vec<Expr>) -> Query {
        if items == query.results() {
            return query;
        }
        let columns =
            query.columns.iter().zip(&items).map(|(column, item)| Column { ty: item.ty, ..column.clone() }).collect();
        let first = self.allocate(items.len());
        Query::new(Body::Select(Box::new(Select { items, ..reading(query) })), columns, first)
    }

    fn select(&mut self, select: &ast::Select, order: &[ast::Ordering], runs_once: bool) -> Bound {
        let first_read = self.current.read_slots.len();
        self.current.size += SELECT_SIZE;
        self.current.scopes.push(Scope::default());
        let mut checked = Select::default();
        let mut conditions = self.from(&select.from, &mut checked, runs_once);
        conditions.extend(plan::conjuncts(select.filter.as_ref().map(|filter| self.condition(filter))));
        plan::place(&mut checked, conditions);
        self.start_groups(select, order);

        let outputs: Vec<Output> = select.items.iter().flat_map(|item| self.item(item)).collect();
        let named = outputs.iter().filter_map(|own| Some((own.name.clone(), own.origin.symbol?, own.value.clone())));
        self.scope().aliases = named.collect();
        let columns: Vec<Column> =
            outputs.iter().map(|own| Column { name: own.name.clone(), ty: own.value.ty }).collect();
        let origins: Vec<Origin> = outputs.iter().map(|output| output.origin).collect();
        checked.items = outputs.into_iter().map(|output| output.value).collect();
        let having = select.having.as_ref().map(|having| self.condition(having));
        let mut keys = vec![];
        for ordering in order {
            let named = self.result_named(&ordering.expr, &columns, &origins);
            let column =
                named.unwrap_or_else(|| self.sorted_value(&ordering.expr, &mut checked.items, select.is_distinct));
            keys.push(sort_key(column, ordering));
        }
        checked.grouping = self.finish_groups(having);
        self.finish_from(&mut checked, &select.from, first_read);

        let ranges = self.current.scopes.pop().map(|scope| scope.ranges).unwrap_or_default();
        let has_star = select.items.iter().any(|item| matches!(item, SelectItem::Star { .. }));
        let is_open = columns.is_empty() || has_star && ranges.iter().any(|range| range.is_open);
        let is_stream = ranges.iter().any(|range| range.is_stream) && !self.is_blocking(&checked);
        let first = self.allocate(checked.items.len());
        let query = Query::new(Body::Select(Box::new(checked)), columns, first);
        Bound { query: Query { is_distinct: select.is_distinct, order: keys, ..query }, origins, is_open, is_stream }
    }

    fn item(&mut self, item: &SelectItem) -> Vec<Output> {
        let (expr, alias) = match item {
            SelectItem::Star { table, span } => return self.star(table.as_ref(), *span),
            SelectItem::Expr { expr, alias } => (expr, alias),
        };
        let mut outputs = match &expr.kind {
            ExprKind::Call(call) if self.is_aggregate(call) => self.aggregate(call, expr.span),
            kind => {
                let known = self.symbols.occurrences.len();
                let value = self.expr(expr);
                let (name, symbol) = match kind {
                    ExprKind::Column { name, .. } => {
                        let own = self.symbols.occurrences[known..].iter().find(|own| own.span == name.span);
                        (name.text.clone(), own.map(|own| own.symbol))
                    }
                    _ => (self.quote(expr.span).into(), None),
                };
                vec![Output { name, value, origin: Origin { span: expr.span, symbol } }]
            }
        };
        match (alias, &mut outputs[..]) {
            (Some(alias), [output]) => {
                output.name = alias.text.clone();
                output.origin.symbol = Some(self.symbols.define_column(alias, output.value.ty));
                for (_, span) in self.current.early_aliases.extract_if(.., |(named, _)| *named == alias.span) {
                    self.symbols.refer(span, output.origin.symbol);
                }
            }
            (Some(alias), several) => {
                self.error(Code::BadArgument, alias.span, format!("one name cannot do for {} columns", several.len()))
            }
            (None, _) => {}
        }
        outputs
    }

    fn star(&mut self, table: Option<&Label>, span: Span) -> Vec<Output> {
        let depth = self.current.scopes.len() - 1;
        let ranges = self.current.scopes[depth].ranges.iter();
        let ranges: Vec<_> = ranges.filter(|range| table.is_none_or(|table| range.is_named(table))).collect();
        let least = if table.is_some() { Visibility::Merged } else { Visibility::Plain };
        let fields = ranges.iter().flat_map(|range| &range.fields).filter(|field| field.visibility <= least);
        let fields: Vec<Field> = fields.cloned().collect();
        match (table, ranges.first().map(|range| range.symbol)) {
            (Some(table), Some(symbol)) => self.symbols.refer(table.span, symbol),
            (Some(table), None) => self.report(self.unknown_range(table)),
            (None, None) => self.error(Code::BadArgument, span, "`*` needs a FROM"),
            (None, Some(_)) if fields.is_empty() && ranges.iter().all(|range| !range.is_open) => {
                self.error(Code::BadArgument, span, "there are no columns for `*` to stand for");
            }
            (None, Some(_)) => {}
        }
        let output = |field: Field| Output {
            value: self.read(depth, &field, span),
            origin: Origin { span, symbol: field.symbol },
            name: field.name,
        };
        fields.into_iter().map(output).collect()
    }

    /// The result that an `ORDER BY` key names or numbers.
    fn result_named(&mut self, key: &ast::Expr, columns: &[Column], origins: &[Origin]) -> Option<usize> {
        match &key.kind {
            ExprKind::Int(position) => Some(self.position(*position, columns.len(), key.span).unwrap_or(0)),
            ExprKind::Column { table: None, name } => {
                let column = columns.iter().position(|column| name.is(&column.name))?;
                self.symbols.refer(name.span, origins[column].symbol);
                Some(column)
            }
            _ => None,
        }
    }

    /// From a position that counts from 1.
    pub(super) fn position(&mut self, position: i64, count: usize, span: Span) -> Option<usize> {
        let index =
            usize::try_from(position).ok().and_then(|position| position.checked_sub(1)).filter(|index| *index < count);
        if index.is_none() && count > 0 {
            self.error(Code::BadArgument, span, format!("there is no result {position}: the query has {count}"));
        }
        index
    }

    fn sorted_value(&mut self, key: &ast::Expr, items: &mut Vec<Expr>, is_distinct: bool) -> usize {
        let value = self.expr(key);
        items.iter().position(|item| *item == value).unwrap_or_else(|| {
            if is_distinct && value.ty != Type::Null {
                let message = "with DISTINCT, rows can only be sorted by their own columns";
                self.report(Diagnostic::new(Code::BadArgument, key.span, message));
            }
            items.push(value);
            items.len() - 1
        })
    }
}

/// A `SELECT` from this query alone, as yet without results.
pub fn reading(query: Query) -> Select {
    let scan = Scan { first: query.first, width: query.columns.len(), ..Scan::default() };
    let join = Join { relation: Relation::Query(Box::new(query)), scan, is_outer: false, after: vec![] };
    Select { from: vec![join], ..Select::default() }
}

fn sort_key(column: usize, ordering: &ast::Ordering) -> SortKey {
    SortKey { column, is_descending: ordering.is_descending, has_nulls_first: ordering.has_nulls_first }
}
