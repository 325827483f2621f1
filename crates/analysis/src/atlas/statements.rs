//! The statements of the program and of each routine.

use exl_model::atlas::{Action, Change, Column, Expr, Insert, Scan, Statement, TableId};
use exl_model::diagnostic::{Code, Diagnostic, Severity, Span};
use exl_model::report::counted;
use exl_syntax::atlas::ast::{self, Item, ItemKind, Label, Phase};

use super::declarations::{RETURN, TableEntry};
use super::scope::Scope;
use super::{Checker, Current, folded, plan};

impl Checker<'_> {
    pub(super) fn file(&mut self, items: &[Item]) {
        self.declare_tables(items);
        let mut routines = vec![];
        for item in items {
            match &item.kind {
                ItemKind::Routine(routine) => {
                    self.declare_routine(routine, item);
                    routines.push(routine);
                }
                ItemKind::Broken(Some(name)) => self.routines.entry(folded(&name.text)).or_default().push(None),
                _ => {}
            }
        }
        self.program.main = self.statements(items, true);
        for (index, routine) in routines.into_iter().enumerate() {
            self.routine(index, routine);
        }
    }

    fn routine(&mut self, index: usize, routine: &ast::Routine) {
        self.routine = Some(index);
        self.locals.clear();
        if self.program.routines[index].revise.is_some() {
            self.declare_expired(index);
        }
        self.declare_tables(&routine.items);
        if routine.is_function {
            self.program.routines[index].initialize = self.statements(&routine.items, true);
            return;
        }
        let mut labels: Vec<(Phase, Span)> = vec![];
        for item in &routine.items {
            let ItemKind::Block(block) = &item.kind else {
                if !matches!(item.kind, ItemKind::Table(_) | ItemKind::Broken(_)) {
                    self.error(
                        Code::Syntax,
                        item.span,
                        "an aggregate's statements go in a block, as in `ITERATE: { … }`",
                    );
                }
                let statement = self.statement(item);
                self.program.routines[index].setup.extend(statement);
                continue;
            };
            self.is_in_revise =
                block.labels.is_empty() || block.labels.iter().any(|(phase, _)| *phase == Phase::Revise);
            let statements = self.statements(&block.items, false);
            self.is_in_revise = false;
            let copies = std::iter::repeat_n(statements, block.labels.len());
            for ((phase, span), statements) in block.labels.iter().zip(copies) {
                if let Some((_, first)) = labels.iter().find(|(earlier, _)| earlier == phase) {
                    self.duplicate(&Label { text: phase.name().into(), span: *span }, *first);
                }
                labels.push((*phase, *span));
                let own = &mut self.program.routines[index];
                let labelled = match phase {
                    Phase::Initialize => &mut own.initialize,
                    Phase::Iterate => &mut own.iterate,
                    Phase::Revise => own.revise.get_or_insert_default(),
                    Phase::Terminate => &mut own.terminate,
                };
                *labelled = statements;
            }
        }
    }

    fn statements(&mut self, items: &[Item], may_declare: bool) -> Vec<Statement> {
        let mut statements = Vec::with_capacity(items.len());
        for item in items {
            match &item.kind {
                ItemKind::Block(block) => {
                    let span = block.labels.first().map_or(item.span, |(_, span)| *span);
                    self.error(Code::Syntax, span, "only an aggregate has labelled blocks");
                }
                ItemKind::Table(table) if !may_declare => {
                    self.error(Code::Syntax, table.name.span, "a table is declared before the blocks, not inside one");
                    self.locals.entry(folded(&table.name.text)).or_default();
                }
                _ => statements.extend(self.statement(item)),
            }
        }
        statements
    }

    fn statement(&mut self, item: &Item) -> Option<Statement> {
        let parameters = self.routine.map_or(0, |routine| self.signatures[routine].parameters.len());
        self.current = Current { next_slot: parameters, ..Current::default() };
        let known = self.diagnostics.len();
        let action = match &item.kind {
            ItemKind::Select(query) => Some(Action::Select(self.query(query, self.routine.is_none()).query)),
            ItemKind::Table(table) => self.insert(&table.name, None, table.rows.as_ref()?, true),
            ItemKind::Insert { table, columns, rows } => self.insert(table, columns.as_deref(), rows, false),
            ItemKind::Change { table, alias, assignments, filter } => {
                self.change(table, alias.as_ref(), assignments, filter.as_ref())
            }
            ItemKind::Routine(_) | ItemKind::Block(_) | ItemKind::Broken(_) => None,
        };
        let mut own = self.diagnostics.split_off(known);
        own.retain(|own| own.severity == Severity::Error || item.allowed.iter().all(|code| code != own.code.name()));
        self.diagnostics.extend(own);

        let Current { next_slot, effects, reads_sqlcode, reads_parameters, .. } = std::mem::take(&mut self.current);
        let slots = self.routine.map_or(&mut self.program.slots, |routine| &mut self.program.routines[routine].slots);
        *slots = next_slot.max(*slots);
        let line = 1 + self.line_starts.partition_point(|start| *start <= item.span.start);
        Some(Statement {
            action: action?,
            span: item.span,
            line,
            effects,
            reads_sqlcode,
            reads_parameters,
            is_stable: true,
        })
    }

    /// The table that a statement changes.
    fn target(&mut self, name: &Label) -> Option<TableEntry> {
        let entry = self.table_named(name)?;
        if entry.symbol.is_none() || self.table(entry.id).source.is_some() {
            let message = format!("`{}` can only be read", name.text);
            let error = Diagnostic::new(Code::BadArgument, name.span, message);
            self.report(error.with_help("copy its rows into another table, with `TABLE copy(…) AS SELECT …`"));
        }
        if let TableId::Global(index) = entry.id {
            self.current.effects.writes.insert(index);
        }
        Some(entry)
    }

    fn insert(
        &mut self,
        name: &Label,
        listed: Option<&[Label]>,
        rows: &ast::Query,
        is_filling: bool,
    ) -> Option<Action> {
        let bound = self.query(rows, self.routine.is_none());
        let (table, columns, symbols) = match self.routine.filter(|_| name.is(RETURN)) {
            Some(routine) => {
                (None, self.program.routines[routine].returns.clone(), self.signatures[routine].returns.clone())
            }
            None => {
                let entry = self.target(name)?;
                (Some(entry.id), self.table(entry.id).columns.clone(), entry.columns)
            }
        };
        let targets: Vec<usize> = match listed {
            Some(listed) => {
                self.distinct_columns(listed.iter(), &columns, &symbols).into_iter().collect::<Option<_>>()?
            }
            None => (0..columns.len()).collect(),
        };
        if targets.len() != bound.query.columns.len() {
            let (wanted, given) = (counted(targets.len() as u64, "value"), bound.query.columns.len());
            if !bound.is_open {
                self.error(
                    Code::BadArgument,
                    rows.span,
                    format!("`{}` takes {wanted} here, but this gives {given}", name.text),
                );
            }
            return None;
        }
        let mut values = vec![Expr::null(); columns.len()];
        for ((column, value), origin) in targets.into_iter().zip(bound.query.results()).zip(&bound.origins) {
            values[column] = self.stored(value, &columns[column], origin.span);
        }
        let is_deferred = table.is_some_and(|table| self.current.read_tables.contains(&table));
        Some(Action::Insert(Insert { table, query: bound.query, values, is_deferred, is_filling }))
    }

    fn distinct_columns<'n>(
        &mut self,
        names: impl Iterator<Item = &'n Label>,
        columns: &[Column],
        symbols: &[usize],
    ) -> Vec<Option<usize>> {
        let mut found = vec![];
        for name in names {
            let column = self.column_named(name, columns, symbols);
            if column.is_some() && found.contains(&column) {
                self.error(Code::BadArgument, name.span, format!("`{}` is given two values", name.text));
            }
            found.push(column);
        }
        found
    }

    fn change(
        &mut self,
        name: &Label,
        alias: Option<&Label>,
        assignments: &[(Label, ast::Expr)],
        filter: Option<&ast::Expr>,
    ) -> Option<Action> {
        let entry = self.target(name)?;
        let table = self.table(entry.id).clone();
        let mut range = self.range_of_table(&entry);
        self.rename(&mut range, alias);
        let mut scan = Scan { first: range.first, width: table.columns.len(), ..Scan::default() };
        self.current.scopes.push(Scope { ranges: vec![range], ..Scope::default() });
        let columns = self.distinct_columns(assignments.iter().map(|(name, _)| name), &table.columns, &entry.columns);
        let mut checked = vec![];
        for ((_, value), column) in assignments.iter().zip(columns) {
            let expr = self.expr(value);
            checked.extend(column.map(|column| (column, self.stored(expr, &table.columns[column], value.span))));
        }
        scan.filters = plan::conjuncts(filter.map(|filter| self.condition(filter)));
        self.finish_scan(&mut scan, Some(&table.ordered), 0);
        let is_deferred = self.current.read_tables.contains(&entry.id) || !self.current.effects.calls.is_empty();
        Some(Action::Change(Change { table: entry.id, scan, assignments: checked, is_deferred }))
    }
}
