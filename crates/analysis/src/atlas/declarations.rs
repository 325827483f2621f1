//! Tables and the headers of routines. All are declared before any statement is checked, so their order is free.

use exl_model::atlas::{Column, Input, Routine, TIME_COLUMN, Table, TableId, TableSource, Type};
use exl_model::diagnostic::{Code, Diagnostic, Place, Span};
use exl_model::names;
use exl_syntax::atlas::ast::{self, Item, ItemKind, Label, Phase, same_name};
use exl_syntax::atlas::tokens::written;

use super::symbols::{self, SymbolId, SymbolKind};
use super::{Checker, folded};

pub const RETURN: &str = "RETURN";
pub const EXPIRED: &str = "EXPIRED";

#[derive(Clone)]
pub struct TableEntry {
    pub id: TableId,
    pub symbol: Option<SymbolId>,
    /// A stream's implicit time has none.
    pub columns: Vec<SymbolId>,
}

/// What the callers of a routine need, before its statements are checked.
pub struct Signature {
    pub symbol: SymbolId,
    pub parameters: Vec<SymbolId>,
    /// Empty if it returns a lone type.
    pub returns: Vec<SymbolId>,
    pub is_blocking: bool,
}

fn plain(columns: &[ast::Column]) -> Vec<Column> {
    columns.iter().map(|column| Column { name: column.name.text.clone(), ty: column.ty }).collect()
}

fn block(routine: &ast::Routine, phase: Phase) -> Option<&ast::Block> {
    routine.items.iter().find_map(|item| match &item.kind {
        ItemKind::Block(block) if block.labels.iter().any(|(own, _)| *own == phase) => Some(block),
        _ => None,
    })
}

impl Checker<'_> {
    pub(super) fn duplicate(&mut self, name: &Label, first: Span) {
        let error =
            Diagnostic::new(Code::DuplicateDefinition, name.span, format!("`{}` is already defined", name.text));
        self.report(error.with_related(Place::Here(first), "the first definition is here"));
    }

    fn define_columns(&mut self, columns: &[ast::Column], parent: SymbolId) -> Vec<SymbolId> {
        let mut seen = rustc_hash::FxHashMap::default();
        let mut define = |column: &ast::Column| {
            if let Some(first) = seen.insert(folded(&column.name.text), column.name.span) {
                self.duplicate(&column.name, first);
            }
            let symbol = self.symbols.define_column(&column.name, column.ty);
            self.symbols.all[symbol].parent = Some(parent);
            symbol
        };
        columns.iter().map(&mut define).collect()
    }

    pub(super) fn table(&self, id: TableId) -> &Table {
        match (id, self.routine) {
            (TableId::Local(index), Some(routine)) => &self.program.routines[routine].tables[index],
            (TableId::Global(index) | TableId::Local(index), _) => &self.program.tables[index],
        }
    }

    /// Adds a table to the routine being checked, or else to the program.
    fn add_table(&mut self, table: Table) -> TableId {
        let (tables, id): (_, fn(usize) -> TableId) = match self.routine {
            Some(routine) => (&mut self.program.routines[routine].tables, TableId::Local),
            None => (&mut self.program.tables, TableId::Global),
        };
        tables.push(table);
        id(tables.len() - 1)
    }

    pub(super) fn declare_tables(&mut self, items: &[Item]) {
        for item in items {
            let (name, entry) = match &item.kind {
                ItemKind::Table(table) => (&table.name, Some(self.declare_table(table, item))),
                ItemKind::Broken(Some(name)) => (name, None),
                _ => continue,
            };
            if entry.is_some() && self.routine.is_some() && (name.is(RETURN) || name.is(EXPIRED)) {
                self.error(Code::DuplicateDefinition, name.span, format!("`{}` is a built-in table", name.text));
            }
            let names = if self.routine.is_some() { &mut self.locals } else { &mut self.globals };
            let first =
                names.entry(folded(&name.text)).or_insert(entry.clone()).as_ref().and_then(|first| first.symbol);
            if let Some(first) = first.filter(|first| entry.is_some_and(|entry| entry.symbol != Some(*first))) {
                self.duplicate(name, self.symbols.all[first].span);
            }
        }
    }

    fn declare_table(&mut self, table: &ast::Table, item: &Item) -> TableEntry {
        let mut columns = plain(&table.columns);
        let (keyword, kind) =
            if table.is_stream { ("STREAM", SymbolKind::Stream) } else { ("TABLE", SymbolKind::Table) };
        let detail = format!("{keyword} {}{}", table.name.text, symbols::listed(&columns));
        let symbol = self.symbols.define(kind, &table.name, detail);
        let column_symbols = self.define_columns(&table.columns, symbol);
        let own = &mut self.symbols.all[symbol];
        (own.columns, own.documentation) = (column_symbols.clone(), item.documentation.clone());
        own.parent = self.routine.map(|routine| self.signatures[routine].symbol);

        let mut ordered = vec![];
        for index in &table.indexes {
            let found: Vec<_> = index.iter().map(|name| self.column_named(name, &columns, &column_symbols)).collect();
            ordered.extend(found[0]);
        }
        let source = self.source(table, &mut columns);
        let id = self.add_table(Table {
            name: table.name.text.clone(),
            columns,
            is_stream: table.is_stream,
            source,
            ordered,
        });
        TableEntry { id, symbol: Some(symbol), columns: column_symbols }
    }

    fn source(&mut self, table: &ast::Table, columns: &mut Vec<Column>) -> Option<TableSource> {
        let input = match &table.source {
            Some(source) if source.is_path => Input::Path(source.input.text.to_string()),
            Some(source) => Input::Named(source.input.text.clone()),
            None if table.is_stream => Input::Named(table.name.text.clone()),
            None => return None,
        };
        if self.routine.is_some() {
            self.error(Code::Syntax, table.name.span, "a table with a source is declared at the top level");
            return None;
        }
        let (options, mistakes) =
            exl_syntax::options::check(table.source.as_ref().map_or(&[], |source| &source.options));
        self.diagnostics.extend(mistakes);
        let mut time = columns.iter().position(|column| same_name(&column.name, TIME_COLUMN));
        if table.is_stream && time.is_none() {
            time = Some(columns.len());
            columns.push(Column { name: TIME_COLUMN.into(), ty: Type::Timestamp });
        }
        let time = time.filter(|time| table.is_stream && columns[*time].ty == Type::Timestamp);
        Some(TableSource { input, options, time, used: Default::default(), readers: 0 })
    }

    /// The position of a column that a statement names outside any expression.
    pub(super) fn column_named(&mut self, name: &Label, columns: &[Column], symbols: &[SymbolId]) -> Option<usize> {
        let found = columns.iter().position(|column| name.is(&column.name));
        match found {
            Some(column) => self.symbols.refer(name.span, symbols.get(column).copied()),
            None => {
                let near = names::nearest(&name.text, columns.iter().map(|column| column.name.as_str()));
                let error =
                    Diagnostic::new(Code::UnknownColumn, name.span, format!("there is no column `{}`", name.text));
                self.report(error.with_near(near.map(written)));
            }
        }
        found
    }

    pub(super) fn declare_routine(&mut self, routine: &ast::Routine, item: &Item) {
        let index = self.program.routines.len();
        let symbol = self.symbols.define(SymbolKind::Routine(index), &routine.name, self.quote(routine.header));
        let parameters = self.define_columns(&routine.parameters, symbol);
        for (parameter, column) in parameters.iter().zip(&routine.parameters) {
            self.symbols.all[*parameter].kind = SymbolKind::Parameter(column.ty);
        }
        let is_lone_type = routine.returns[0].name.span.range().is_empty();
        let returns = self.define_columns(if is_lone_type { &[] } else { &routine.returns }, symbol);
        let own = &mut self.symbols.all[symbol];
        (own.columns, own.documentation) = (returns.clone(), item.documentation.clone());

        let revise = block(routine, Phase::Revise).map(|_| vec![]);
        let versions = self.routines.entry(folded(&routine.name.text)).or_default();
        let clashes = |other: &usize| {
            let other = &self.program.routines[*other];
            other.is_function || routine.is_function || other.revise.is_some() == revise.is_some()
        };
        match versions.iter().flatten().copied().find(clashes) {
            Some(first) => self.duplicate(&routine.name, self.symbols.all[self.signatures[first].symbol].span),
            None => versions.push(Some(index)),
        }
        let is_blocking = block(routine, Phase::Terminate).is_some_and(|block| !block.items.is_empty());
        self.signatures.push(Signature { symbol, parameters, returns, is_blocking });
        self.program.routines.push(Routine {
            name: routine.name.text.clone(),
            is_function: routine.is_function,
            parameters: plain(&routine.parameters),
            returns: plain(&routine.returns),
            revise,
            slots: routine.parameters.len(),
            ..Routine::default()
        });
    }

    pub(super) fn declare_expired(&mut self, routine: usize) {
        let columns = self.program.routines[routine].parameters.clone();
        let id =
            self.add_table(Table { name: EXPIRED.into(), columns, is_stream: false, source: None, ordered: vec![] });
        let entry = TableEntry { id, symbol: None, columns: self.signatures[routine].parameters.clone() };
        self.locals.insert(folded(EXPIRED), Some(entry));
    }

    /// The table that a name stands for. `None` after a mistake.
    pub(super) fn table_named(&mut self, name: &Label) -> Option<TableEntry> {
        let key = folded(&name.text);
        let message = match self.locals.get(&key).or_else(|| self.globals.get(&key)).cloned() {
            Some(Some(entry)) if entry.symbol.is_some() || self.is_in_revise => {
                self.symbols.refer(name.span, entry.symbol);
                return Some(entry);
            }
            Some(None) => return None,
            _ if name.is(EXPIRED) => "`EXPIRED` exists only in a REVISE block".into(),
            _ if name.is(RETURN) => "`RETURN` can only be inserted into, in an aggregate or a function".into(),
            _ => format!("there is no table `{}`", name.text),
        };
        let entries = self.locals.values().chain(self.globals.values()).flatten();
        let known = entries.map(|entry| self.table(entry.id).name.as_str()).chain(self.routine.map(|_| RETURN));
        let near = names::nearest(&name.text, known).filter(|near| !name.is(near)).map(written);
        let error = Diagnostic::new(Code::UnknownName, name.span, message).with_near(near);
        self.report(match self.routines.contains_key(&key) {
            true => error.with_help(format!("a function is read as in `FROM TABLE({}(…)) AS r`", name.text)),
            false => error,
        });
        None
    }
}
