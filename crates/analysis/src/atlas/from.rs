//! The tables of a `FROM`, and the window on the first.

use exl_model::atlas::{Column, Expr, Join, Lookup, Relation, Scan, Select, TIME_COLUMN, TableId, Type, Window};
use exl_model::condition::Comparison;
use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::names;
use exl_model::report::counted;
use exl_syntax::atlas::ast::{self, Label, WindowSize};

use super::declarations::TableEntry;
use super::scope::{self, Field, Range, Visibility};
use super::symbols::{SymbolId, SymbolKind};
use super::{Checker, plan};

fn range_of(columns: &[Column], first: usize, symbol: impl Fn(usize) -> Option<SymbolId>) -> Range {
    let field = |(index, Column { name, ty }): (usize, &Column)| Field {
        name: name.clone(),
        ty: *ty,
        slot: first + index,
        symbol: symbol(index),
        visibility: Visibility::Plain,
    };
    Range { first, fields: columns.iter().enumerate().map(field).collect(), ..Range::default() }
}

impl Checker<'_> {
    pub(super) fn range_of_table(&mut self, entry: &TableEntry) -> Range {
        let first = self.allocate(self.table(entry.id).columns.len());
        let table = self.table(entry.id);
        let mut range = range_of(&table.columns, first, |column| entry.columns.get(column).copied());
        range.fields[entry.columns.len()..].iter_mut().for_each(|time| time.visibility = Visibility::Implicit);
        Range { name: Some(table.name.clone()), symbol: entry.symbol, is_stream: table.is_stream, ..range }
    }

    pub(super) fn rename(&mut self, range: &mut Range, alias: Option<&Label>) {
        let Some(alias) = alias else { return };
        let columns = range.fields.iter().map(|field| Column { name: field.name.clone(), ty: field.ty });
        let detail = format!("{}{}", alias.text, super::symbols::listed(&columns.collect::<Vec<_>>()));
        let symbol = self.symbols.define(SymbolKind::Alias, alias, detail);
        self.symbols.all[symbol].columns = range.fields.iter().filter_map(|field| field.symbol).collect();
        (range.name, range.symbol) = (Some(alias.text.clone()), Some(symbol));
    }

    /// Adds the tables to the current scope and to `select`, and gives the conditions of the inner joins.
    pub(super) fn from(&mut self, joins: &[ast::Join], select: &mut Select, runs_once: bool) -> Vec<Expr> {
        let mut conditions = vec![];
        select.from.reserve_exact(joins.len());
        for (position, join) in joins.iter().enumerate() {
            let (relation, range) = self.relation(&join.relation, runs_once, position == 0).unzip();
            let mut range = range.unwrap_or_else(|| {
                let name = if let ast::Relation::Table(name) = &join.relation { Some(name.text.clone()) } else { None };
                Range { name, first: self.current.next_slot, is_open: true, ..Range::default() }
            });
            self.rename_columns(&mut range, &join.columns);
            self.rename(&mut range, join.alias.as_ref());
            let mut own = self.using(&join.using, &mut range);
            let mut scan = Scan { first: range.first, width: range.fields.len(), ..Scan::default() };
            if let Some(text) = range.name.clone() {
                let name = Label { text, span: join.alias.as_ref().map_or(join.span, |alias| alias.span) };
                if self.scope().ranges.iter().any(|other| other.is_named(&name)) {
                    let message = format!("two tables of this query are called `{}`", name.text);
                    self.report(
                        Diagnostic::new(Code::DuplicateDefinition, name.span, message).with_help("rename one with AS"),
                    );
                }
            }
            self.scope().ranges.push(range);
            match &join.window {
                Some(window) if position == 0 => select.window = Some(self.window(window)),
                Some(window) => {
                    self.error(Code::BadArgument, window.span, "only the first table of FROM can have a window")
                }
                None => {}
            }
            own.extend(plan::conjuncts(join.on.as_ref().map(|on| self.condition(on))));
            let tested_with = if join.is_outer { &mut scan.filters } else { &mut conditions };
            tested_with.extend(own);
            select.from.extend(relation.map(|relation| Join {
                relation,
                scan,
                is_outer: join.is_outer,
                after: vec![],
            }));
        }
        conditions
    }

    fn relation(&mut self, relation: &ast::Relation, runs_once: bool, is_first: bool) -> Option<(Relation, Range)> {
        Some(match relation {
            ast::Relation::Table(name) => {
                let entry = self.table_named(name)?;
                self.current.read_tables.push(entry.id);
                (Relation::Table { table: entry.id, is_read_once: runs_once && is_first }, self.range_of_table(&entry))
            }
            ast::Relation::Query(query) => {
                // It cannot see the tables beside it.
                let own = self.current.scopes.pop();
                let bound = self.query(query, runs_once);
                self.current.scopes.extend(own);
                let range = range_of(&bound.query.columns, bound.query.first, |column| bound.origins[column].symbol);
                (
                    Relation::Query(Box::new(bound.query)),
                    Range { is_open: bound.is_open, is_stream: bound.is_stream, ..range },
                )
            }
            ast::Relation::Function(call) => {
                let (routine, arguments) = self.function_call(call)?;
                let first = self.allocate(self.program.routines[routine].returns.len());
                let (own, signature) = (&self.program.routines[routine], &self.signatures[routine]);
                let range = range_of(&own.returns, first, |column| {
                    signature.returns.get(column).copied().or(Some(signature.symbol))
                });
                let (name, symbol) = (Some(own.name.clone()), Some(signature.symbol));
                (Relation::Function { routine, arguments }, Range { name, symbol, ..range })
            }
        })
    }

    fn rename_columns(&mut self, range: &mut Range, names: &[Label]) {
        if let Some(extra) = names.get(range.fields.len()).filter(|_| !range.is_open) {
            let message = format!("the table has only {}", counted(range.fields.len() as u64, "column"));
            self.error(Code::BadArgument, extra.span, message);
        }
        for (field, name) in range.fields.iter_mut().zip(names) {
            (field.name, field.symbol) = (name.text.clone(), Some(self.symbols.define_column(name, field.ty)));
        }
    }

    fn using(&mut self, names: &[Label], range: &mut Range) -> Vec<Expr> {
        let mut conditions = vec![];
        for name in names {
            let left = self.column(None, name);
            match range.fields.iter_mut().find(|field| name.is(&field.name)) {
                Some(field) => {
                    field.visibility = Visibility::Merged;
                    self.symbols.refer(name.span, field.symbol);
                    let right = self.read(self.current.scopes.len() - 1, field, name.span);
                    conditions.push(self.compare(Comparison::Equal, left, right, name.span));
                }
                None if range.is_open || left.ty == Type::Null => {}
                None => {
                    self.error(Code::UnknownColumn, name.span, format!("the right table has no column `{}`", name.text))
                }
            }
        }
        conditions
    }

    fn window(&mut self, window: &ast::Window) -> Window {
        let (time, reach, holds) = match window.size {
            WindowSize::Rows(rows) => (None, rows - 1, format!("the last {}", counted(rows as u64, "tuple"))),
            WindowSize::Micros(micros) => {
                let holds = format!("the tuples of the last {} seconds, by `{TIME_COLUMN}`", micros as f64 / 1e6);
                (Some(self.time(window.span)), micros, holds)
            }
        };
        let each = if window.partition.is_empty() { "" } else { " of each partition" };
        self.symbols.note(window.span, format!("The window keeps in memory {holds}{each}."));
        let partition = window.partition.iter().map(|key| self.expr(key)).collect();
        Window { partition, filter: window.filter.as_ref().map(|filter| self.condition(filter)), time, reach }
    }

    fn time(&mut self, span: Span) -> Expr {
        let ranges = &self.scope().ranges;
        let found = scope::matching(ranges.iter(), &Label { text: TIME_COLUMN.into(), span });
        let (field, is_open) = (found.first().map(|(_, field)| (*field).clone()), ranges[0].is_open);
        match field {
            Some(field) if field.ty != Type::Text => return self.read(self.current.scopes.len() - 1, &field, span),
            Some(_) => self.error(Code::TypeMismatch, span, format!("`{TIME_COLUMN}` must be a Timestamp, or seconds")),
            None if is_open => {}
            None => self.error(Code::UnknownColumn, span, format!("a RANGE window needs a column `{TIME_COLUMN}`")),
        }
        Expr::null()
    }

    /// Settles how each table is read, once every expression of the query is known.
    pub(super) fn finish_from(&mut self, select: &mut Select, joins: &[ast::Join], first_read: usize) {
        for (position, Join { relation, scan, .. }) in select.from.iter_mut().enumerate() {
            let is_windowed = position == 0 && select.window.is_some();
            let ordered = match relation {
                Relation::Table { table, is_read_once } => {
                    let table = self.table(*table);
                    (!(is_windowed || *is_read_once && table.source.is_some())).then(|| table.ordered.clone())
                }
                Relation::Query(_) if position > 0 => Some(vec![]),
                Relation::Query(_) | Relation::Function { .. } => None,
            };
            self.finish_scan(scan, ordered.as_deref(), first_read);
            let Relation::Table { table, .. } = *relation else { continue };
            let name = |column: &usize| format!("`{}`", self.table(table).columns[*column].name);
            let note = scan.lookup.as_ref().map(|lookup| match lookup {
                Lookup::Equal { columns, .. } => names::listed(columns.iter().map(name), "and"),
                Lookup::Range { column, .. } => format!("a range of {}", name(column)),
            });
            if let Some(key) = note {
                self.symbols.note(joins[position].span, format!("Rows are found through an index, by {key}."));
            }
            if let TableId::Global(index) = table {
                self.current.effects.reads.insert(index);
                if let Some(source) = &mut self.program.tables[index].source {
                    source.used.extend(&scan.used);
                    source.readers += 1;
                }
            }
        }
    }
}
