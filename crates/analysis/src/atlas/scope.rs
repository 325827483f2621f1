//! The columns that an expression can name. Inner queries hide outer ones, and columns hide parameters.

use exl_model::atlas::{Expr, Op, Slot, Type};
use exl_model::diagnostic::{Code, Diagnostic, Edit, Span};
use exl_model::{Name, names};
use exl_syntax::atlas::ast::Label;
use exl_syntax::atlas::tokens::written;

use super::Checker;
use super::aggregates::Groups;
use super::symbols::SymbolId;

#[derive(Default)]
pub struct Scope {
    pub ranges: Vec<Range>,
    /// Set while the results of an aggregating query are checked, but not the arguments of its aggregates.
    pub groups: Option<Groups>,
    /// The results that `HAVING` and `ORDER BY` can name.
    pub aliases: Vec<(Name, SymbolId, Expr)>,
}

/// One table of a `FROM`.
#[derive(Default)]
pub struct Range {
    pub name: Option<Name>,
    pub symbol: Option<SymbolId>,
    pub first: Slot,
    pub fields: Vec<Field>,
    /// After a mistake, it may have any other column.
    pub is_open: bool,
    pub is_stream: bool,
}

#[derive(Clone)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub slot: Slot,
    pub symbol: Option<SymbolId>,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Plain,
    /// `USING` has matched it with a column to its left, which stands for both.
    Merged,
    /// A stream's time, where it is not declared.
    Implicit,
}

impl Range {
    pub fn is_named(&self, name: &Label) -> bool {
        self.name.as_ref().is_some_and(|own| name.is(own))
    }
}

/// The fields that have a name and are the most visible of those, each with its table.
pub fn matching<'r>(ranges: impl Iterator<Item = &'r Range>, name: &Label) -> Vec<(&'r Range, &'r Field)> {
    let fields = ranges.flat_map(|range| range.fields.iter().map(move |field| (range, field)));
    let mut found: Vec<_> = fields.filter(|(_, field)| name.is(&field.name)).collect();
    let best = found.iter().map(|(_, field)| field.visibility).min();
    found.retain(|(_, field)| Some(field.visibility) == best);
    found
}

impl Checker<'_> {
    pub(super) fn scope(&mut self) -> &mut Scope {
        self.current.scopes.last_mut().expect("a query pushes its scope before it checks an expression")
    }

    /// The value of a field of the scope at this depth.
    pub(super) fn read(&mut self, depth: usize, field: &Field, span: Span) -> Expr {
        self.current.read_slots.push(field.slot);
        if let Some(groups) = &mut self.current.scopes[depth].groups
            && groups.grouping.keys.iter().all(|(_, slot)| *slot != field.slot)
        {
            groups.loose.push((field.name.clone(), span));
        }
        Expr::slot(field.slot, field.ty)
    }

    pub(super) fn column(&mut self, table: Option<&Label>, name: &Label) -> Expr {
        let mut is_open = false;
        for depth in (0..self.current.scopes.len()).rev() {
            let scope = &self.current.scopes[depth];
            let ranges = || scope.ranges.iter().filter(|range| table.is_none_or(|table| range.is_named(table)));
            is_open |= ranges().any(|range| range.is_open);
            if let Some(table) = table {
                let Some(range) = ranges().next() else { continue };
                self.symbols.refer(table.span, range.symbol);
            }
            match &matching(ranges(), name)[..] {
                [(_, field)] => {
                    let field = (*field).clone();
                    self.symbols.refer(name.span, field.symbol);
                    return self.read(depth, &field, name.span);
                }
                [] if table.is_some() => break,
                [] if let Some((_, symbol, value)) = scope.aliases.iter().find(|(alias, ..)| name.is(alias))
                    && depth + 1 == self.current.scopes.len() =>
                {
                    let value = value.clone();
                    self.symbols.refer(name.span, Some(*symbol));
                    return self.repeated(&value, name.span);
                }
                [] => {}
                several => {
                    self.diagnostics.push(ambiguous(name, several));
                    return Expr::null();
                }
            }
        }
        let found = if table.is_none() { self.parameter_or_constant(name) } else { None };
        if found.is_none() && !is_open {
            self.report(self.unknown_column(table, name));
        }
        found.unwrap_or_else(Expr::null)
    }

    fn parameter_or_constant(&mut self, name: &Label) -> Option<Expr> {
        if let Some(routine) = self.routine {
            let parameters = &self.program.routines[routine].parameters;
            if let Some(slot) = parameters.iter().position(|parameter| name.is(&parameter.name)) {
                self.symbols.refer(name.span, Some(self.signatures[routine].parameters[slot]));
                self.current.reads_parameters = true;
                return Some(Expr::slot(slot, parameters[slot].ty));
            }
        }
        self.current.reads_sqlcode |= name.is("SQLCODE");
        let constants = [("SQLCODE", Op::Sqlcode), ("TRUE", Op::Int(1)), ("FALSE", Op::Int(0))];
        constants.into_iter().find(|(word, _)| name.is(word)).map(|(_, op)| Expr::leaf(op, Type::Int))
    }

    pub(super) fn unknown_range(&self, table: &Label) -> Diagnostic {
        let ranges = self.current.scopes.iter().flat_map(|scope| &scope.ranges);
        let near = names::nearest(&table.text, ranges.filter_map(|range| range.name.as_deref()));
        let message = format!("no table of this query is called `{}`", table.text);
        Diagnostic::new(Code::UnknownName, table.span, message).with_near(near.map(written))
    }

    fn unknown_column(&self, table: Option<&Label>, name: &Label) -> Diagnostic {
        let ranges = self.current.scopes.iter().flat_map(|scope| &scope.ranges);
        let ranges: Vec<&Range> = ranges.filter(|range| table.is_none_or(|table| range.is_named(table))).collect();
        let mut known: Vec<&str> = ranges.iter().flat_map(|range| &range.fields).map(|field| &*field.name).collect();
        let message = match (table, self.routine) {
            (Some(table), _) if ranges.is_empty() => return self.unknown_range(table),
            (Some(table), _) => format!("`{}` has no column `{}`", table.text, name.text),
            (None, Some(routine)) => {
                known.extend(self.program.routines[routine].parameters.iter().map(|parameter| &*parameter.name));
                format!("there is no column or parameter `{}`", name.text)
            }
            (None, None) => format!("there is no column `{}`", name.text),
        };
        let is_suffix = |known: &&str| name.text.len() > 2 && known.ends_with(name.text.as_str());
        let near = names::nearest(&name.text, known.iter().copied().chain(["SQLCODE"]));
        let near = near.or_else(|| known.iter().copied().find(is_suffix));
        let error = Diagnostic::new(Code::UnknownColumn, name.span, message).with_near(near.map(written));
        if self.text[name.span.range()].starts_with('"') {
            error.with_help("a text goes in single quotes")
        } else {
            error
        }
    }
}

fn ambiguous(name: &Label, found: &[(&Range, &Field)]) -> Diagnostic {
    let message = format!("more than one column is called `{}`", name.text);
    let error = Diagnostic::new(Code::UnknownColumn, name.span, message).with_help("put its table's name before it");
    found.iter().filter_map(|(range, _)| range.name.as_ref()).fold(error, |error, table| {
        let edit = Edit::insert(name.span.start, format!("{}.", written(table)));
        error.with_fix(format!("Change to `{table}.{}`", name.text), vec![edit])
    })
}
