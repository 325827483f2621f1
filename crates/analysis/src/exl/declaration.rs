//! `cube` and `mapping` declarations, as far as their text goes.

use std::sync::Arc;

use exl_model::Name;
use exl_model::diagnostic::{Code, Diagnostic, Namespace, Span};
use exl_model::schema::{Dimension, Member};
use exl_model::source::{self, Column, Input, KeyField, MeasureField, Source, Structure, ValuesRow};
use exl_syntax::ast::{self, Declaration, ExprId, ExprKind, SourceKind};
use exl_syntax::lexer;

use super::Product;
use super::checker::{At, Checker, all_sound};
use super::statements::redefined_builtin;
use super::values::{Keys, Value};
use crate::annotations::{Expectation, Symbol};
use crate::facts::Request;
use crate::meaning::{MappingType, Meaning};

impl<'db> Checker<'db> {
    pub fn declaration(
        &mut self,
        declaration: &'db Declaration,
        wants: &mut Option<Request>,
    ) -> (Meaning, Option<Product>) {
        self.diagnostics.extend(redefined_builtin(&declaration.name).filter(|_| declaration.is_mapping));
        let structure = declaration.structure.as_ref().map(|structure| self.structure(declaration, structure));
        let is_whole = !matches!(structure, Some(None));
        let mut source = Source { structure: structure.flatten(), ..Source::default() };
        let has_clauses = self.clauses(declaration, &mut source);
        let inputs =
            declaration.sources.iter().enumerate().map(|(index, input)| self.input(declaration, index, input, &source));
        let inputs = all_sound(inputs);
        let mut is_sound = false;
        if let Some(inputs) = inputs.filter(|_| is_whole && has_clauses && self.diagnostics.is_empty()) {
            source.inputs = inputs;
            is_sound = self.against_data(declaration, &mut source, wants).is_some();
        }
        // A declared structure holds for the users even while its file is missing.
        let Some(structure) = &source.structure else { return (Meaning::Unknown, None) };
        let (meaning, product): (_, fn(Arc<Source>) -> Product) = match structure.measure.ty {
            Some(ty) => (Meaning::Mapping(MappingType { dims: structure.dims(), ty }), Product::Mapping),
            None => (Meaning::Cube(structure.dims()), Product::Source),
        };
        (meaning, is_sound.then(|| product(Arc::new(source))))
    }

    pub fn bad<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.report(0, Diagnostic::new(Code::BadArgument, span, message))
    }

    fn structure(&mut self, declaration: &Declaration, written: &'db ast::Structure) -> Option<Structure> {
        let keys = written.keys.iter().map(|key| {
            let ty = self.dimension_type(&key.ty, &[]);
            let name = self.new_dimension(0, key.name.span, &key.name.name, ty);
            let column = self.column(key.column);
            Some(KeyField { dimension: Dimension::new(name?, ty?), column: column? })
        });
        let keys = all_sound(keys);
        let column = self.column(written.measure_column);
        let measure = match declaration.is_mapping {
            true => (declaration.name.name.clone(), Some(self.dimension_type(&written.measure, &[])?)),
            false => (written.measure.name.clone(), None),
        };
        let structure =
            Structure { keys: keys?, measure: MeasureField { name: measure.0, ty: measure.1, column: column? } };
        self.distinct(0, structure.dims().to_vec(), |index| written.keys[index].name.span)?;
        if declaration.is_mapping && structure.keys.is_empty() {
            return self.bad(declaration.name.span, "a mapping needs at least one dimension");
        }
        Some(structure)
    }

    fn column(&mut self, written: Option<ExprId>) -> Option<Column> {
        let Some(at) = written.map(|id| self.own(id).unbracketed()) else { return Some(Column::Implied) };
        match at.kind() {
            ExprKind::Name(word) if word.eq_ignore_ascii_case("columns") => Some(Column::Headings),
            ExprKind::Tuple(parts) if parts.len() == 2 => {
                let [year, part] = [parts[0], parts[1]].map(|part| self.one_column(at.to(part)).map(Box::new));
                Some(Column::YearAndPart(year?, part?))
            }
            _ => self.one_column(at),
        }
    }

    fn one_column(&mut self, at: At<'db>) -> Option<Column> {
        self.expect(at, || Expectation::Column);
        if let ExprKind::Name(name) = at.kind()
            && !self.is_parameter(name)
        {
            return Some(Column::Named(name.to_string()));
        }
        match self.value(at, &Keys::NONE)? {
            Value::Member(Member::Text(name)) => Some(Column::Named(name.to_string())),
            Value::Member(Member::Period(heading)) => Some(Column::Named(heading.to_string())),
            _ => self.count(at, "a column's position", 1).map(|position| Column::Position(position as usize)),
        }
    }

    /// In a declaration, a bare word is a parameter if there is one of that name.
    pub fn is_parameter(&self, name: &Name) -> bool {
        matches!(self.meaning(0, Namespace::Cube, name), Meaning::Parameter(_))
    }

    fn input(
        &mut self,
        declaration: &Declaration,
        index: usize,
        written: &'db ast::Source,
        source: &Source,
    ) -> Option<Input> {
        let is_bare = declaration.structure.is_none();
        if is_bare && (declaration.is_mapping || matches!(written.kind, SourceKind::Word(..))) {
            let example = if declaration.is_mapping { "(code: text) -> text" } else { "(item: text) -> amount" };
            let message = format!("`{0}` needs a declared structure, as in `{0}{example}`", declaration.name.name);
            return self.bad(declaration.name.span, message);
        }
        match &written.kind {
            SourceKind::Path(_) => {
                let path = self.path(written.span)?;
                self.note(0, written.span, || Symbol::Path(index));
                Some(Input::File { folder: self.subject.file.parent().unwrap_or(self.subject.file).to_owned(), path })
            }
            SourceKind::Table(name) => {
                self.refer(0, written.span, Namespace::Table, name);
                if *self.meaning(0, Namespace::Table, name) != Meaning::Undefined {
                    return Some(Input::Wrangled(name.clone()));
                }
                let error = Diagnostic::new(Code::UnknownName, written.span, format!("there is no table `{name}`"));
                self.report(
                    0,
                    error.with_help(format!("a table is a file `{name}.wrangle`; a path goes in double quotes")),
                )
            }
            SourceKind::Word(word, argument) => match (word.name.to_lowercase().as_str(), self.own(*argument).kind()) {
                ("table", ExprKind::Text(name)) => Some(Input::Database(name.clone())),
                ("values", ExprKind::Tuple(rows)) => self.rows(self.own(*argument), rows, source).map(Input::Values),
                _ => self
                    .bad(written.span, "a source is a path, a wrangle table, `values (…)` or `table \"schema.name\"`"),
            },
        }
    }

    /// The text of a path, with its parameters filled in.
    fn path(&mut self, span: Span) -> Option<String> {
        let token = &self.subject.text[span.range()];
        let (mut filled, mut copied) = (String::new(), 0);
        for (name, inner) in lexer::placeholders(token) {
            let (name, at) = (lexer::normalized(name), inner.shifted(span.start));
            self.refer(0, at, Namespace::Cube, &name);
            let parameter = match self.meaning(0, Namespace::Cube, &name) {
                Meaning::Parameter(parameter) => parameter,
                Meaning::Unknown => return None,
                _ => {
                    return self
                        .report(0, Diagnostic::new(Code::UnknownName, at, format!("there is no parameter `{name}`")));
                }
            };
            self.unset_uses += usize::from(!parameter.is_set);
            filled += &token[copied..inner.start - 1];
            filled += &parameter.value.to_string().replace('"', "\"\"");
            copied = inner.end + 1;
        }
        Some(lexer::text_of(&(filled + &token[copied..])))
    }

    fn rows(&mut self, list: At<'db>, rows: &[ExprId], source: &Source) -> Option<Vec<ValuesRow>> {
        let structure = source.structure.as_ref()?;
        let is_one_row =
            !structure.keys.is_empty() && rows.iter().all(|row| !matches!(list.to(*row).kind(), ExprKind::Tuple(_)));
        if rows.is_empty() || is_one_row {
            return self.bad(list.span(), "`values` takes rows in brackets, as in `values ((\"a\", 1), (\"b\", 2))`");
        }
        all_sound(rows.iter().map(|row| self.row(list.to(*row), structure)))
    }

    fn row(&mut self, at: At<'db>, structure: &Structure) -> Option<ValuesRow> {
        let cells =
            if let ExprKind::Tuple(cells) = at.kind() { cells.as_slice() } else { std::slice::from_ref(&at.id) };
        let Some((value, key)) = cells.split_last().filter(|(_, key)| key.len() == structure.keys.len()) else {
            let message =
                format!("this row has {} cells, but the structure has {}", cells.len(), structure.keys.len() + 1);
            return self.bad(at.span(), message);
        };
        let key = key.iter().zip(&structure.keys).map(|(cell, field)| self.member(at.to(*cell), field.dimension.ty));
        let key = key.collect::<Option<_>>()?;
        let value = match structure.measure.ty {
            Some(ty) => source::Value::Member(self.member(at.to(*value), ty)?),
            None => source::Value::Number(self.number(at.to(*value), "the value")?.into()),
        };
        Some(ValuesRow { key, value })
    }
}
