//! `cube` and `mapping` declarations, as far as their text goes.

use std::sync::Arc;

use exl_model::condition::Comparison;
use exl_model::diagnostic::{Code, Diagnostic, Namespace, Span};
use exl_model::expr::Aggregate;
use exl_model::operator::{self, Builtin, OPERATORS};
use exl_model::schema::{Dimension, Member};
use exl_model::source::{
    self, Column, FilterLiteral, Input, KeyField, MeasureField, RowFilter, Source, Structure, ValuesRow,
};
use exl_model::{Name, names};
use exl_syntax::ast::{self, ClauseKind, Declaration, ExprId, ExprKind, Ident, SourceKind};
use exl_syntax::options::{self, OptionValue, Written};
use exl_syntax::{deeper, lexer};

use super::Product;
use super::checker::{At, Checker};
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
        let inputs = inputs.collect::<Vec<_>>().into_iter().collect::<Option<_>>();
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

    fn bad<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.report(0, Diagnostic::new(Code::BadArgument, span, message))
    }

    fn structure(&mut self, declaration: &Declaration, written: &'db ast::Structure) -> Option<Structure> {
        let keys = written.keys.iter().map(|key| {
            let ty = self.dimension_type(&key.ty, &[]);
            let name = self.new_dimension(0, key.name.span, &key.name.name, ty);
            let column = self.column(key.column);
            Some(KeyField { dimension: Dimension::new(name?, ty?), column: column? })
        });
        let keys = keys.collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>();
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
    fn is_parameter(&self, name: &Name) -> bool {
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
            self.uses_unset_parameter |= !parameter.is_set;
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
        let rows: Vec<Option<ValuesRow>> = rows.iter().map(|row| self.row(list.to(*row), structure)).collect();
        rows.into_iter().collect()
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

    /// Whether all of them are sound.
    fn clauses(&mut self, declaration: &'db Declaration, source: &mut Source) -> bool {
        let mut is_sound = true;
        for (index, clause) in declaration.clauses.iter().enumerate() {
            let kind = std::mem::discriminant(&clause.kind);
            let checked = match &clause.kind {
                _ if declaration.clauses[..index]
                    .iter()
                    .any(|earlier| std::mem::discriminant(&earlier.kind) == kind) =>
                {
                    self.bad(clause.span, "a declaration has this clause only once")
                }
                ClauseKind::Combine(_) if declaration.is_mapping => {
                    self.bad(clause.span, "a mapping's members cannot be combined")
                }
                ClauseKind::Where(condition) => {
                    self.row_filter(self.own(*condition)).map(|filter| source.filter = Some(filter))
                }
                ClauseKind::Combine(function) => {
                    self.combine(self.own(*function)).map(|function| source.combine = Some(function))
                }
                ClauseKind::With(written) => self.options(written).map(|options| source.options = options),
            };
            is_sound &= checked.is_some();
        }
        is_sound
    }

    fn combine(&mut self, at: At<'db>) -> Option<Aggregate> {
        self.expect(at, || Expectation::Aggregate);
        let (name, arguments) = match at.kind() {
            ExprKind::Call(call) => (&call.function.name, call.arguments.as_slice()),
            ExprKind::Name(name) => (name, &[][..]),
            _ => return None,
        };
        let Some(operator) = operator::find(name) else {
            let aggregates = OPERATORS.iter().filter(|operator| matches!(operator.builtin, Builtin::Aggregate(_)));
            let near = names::nearest(name, aggregates.map(|operator| operator.name));
            return self.report(
                0,
                Diagnostic::new(Code::UnknownName, at.span(), format!("there is no aggregate `{name}`"))
                    .with_near(near),
            );
        };
        self.note(0, at.span(), || Symbol::Builtin(operator));
        match (&operator.builtin, arguments) {
            (Builtin::Aggregate(function), []) if !function.is_paired() => Some(function.clone()),
            (Builtin::Quantile, [p]) => self.quantile_at(at.to(p.value)),
            _ => self.bad(
                at.span(),
                "`combine` takes an aggregate of one operand, such as `sum`, `last` or `quantile(0.5)`",
            ),
        }
    }

    fn row_filter(&mut self, at: At<'db>) -> Option<RowFilter> {
        let at = at.unbracketed();
        match at.kind() {
            ExprKind::And(..) | ExprKind::Or(..) => {
                let is_and = matches!(at.kind(), ExprKind::And(..));
                let mut parts = Vec::new();
                for side in at.kind().children() {
                    match (is_and, deeper(|| self.row_filter(at.to(side)))?) {
                        (true, RowFilter::All(inner)) | (false, RowFilter::Any(inner)) if parts.is_empty() => {
                            parts = inner
                        }
                        (_, other) => parts.push(other),
                    }
                }
                Some(if is_and { RowFilter::All(parts) } else { RowFilter::Any(parts) })
            }
            ExprKind::Not(inner) => match deeper(|| self.row_filter(at.to(*inner)))? {
                RowFilter::Not(positive) => Some(*positive),
                other => Some(RowFilter::Not(Box::new(other))),
            },
            ExprKind::Compare(comparison, column, literal) => {
                self.cell_test(at.to(*column), *comparison, at.to(*literal))
            }
            ExprKind::In { value, list, is_negated } if matches!(at.to(*list).kind(), ExprKind::Tuple(_)) => {
                let items = at.to(*list).kind().children();
                let tests = items.iter().map(|item| self.cell_test(at.to(*value), Comparison::Equal, at.to(*item)));
                let any = RowFilter::Any(tests.collect::<Option<_>>()?);
                Some(if *is_negated { RowFilter::Not(Box::new(any)) } else { any })
            }
            _ => {
                self.expect(at, || Expectation::Column);
                self.bad(at.span(), "`where` compares columns with values, as in `unit = \"EUR\"`")
            }
        }
    }

    fn cell_test(&mut self, column: At<'db>, comparison: Comparison, literal: At<'db>) -> Option<RowFilter> {
        self.expect(column, || Expectation::Column);
        let column = match column.kind() {
            ExprKind::Name(name) => name.to_string(),
            ExprKind::Text(name) => name.clone(),
            _ => return self.bad(column.span(), "in `where`, the left side of a comparison is the name of a column"),
        };
        self.expect(literal, || Expectation::Cell(column.as_str().into()));
        let value = self.value(literal, &Keys::NONE)?;
        let literal = match (&value, value.as_number()) {
            (Value::Member(member @ (Member::Text(_) | Member::Period(_))), _) => {
                FilterLiteral::Text(member.to_string())
            }
            (_, Some(number)) => FilterLiteral::Number(number.into()),
            _ => {
                return self.fail(
                    literal,
                    Code::TypeMismatch,
                    "in `where`, a column is compared with a text, a number or a parameter",
                );
            }
        };
        Some(RowFilter::Compare { column, comparison, literal })
    }

    fn options(&mut self, written: &'db [(Ident, ExprId)]) -> Option<source::ReadOptions> {
        let written = written.iter().map(|(name, value)| {
            self.note(0, name.span, || Symbol::Option(name.name.clone()));
            if let Some(notes) = self.notes_of(0) {
                notes.expectations.push((name.span, Expectation::SourceOption));
            }
            let at = self.own(*value);
            Some(Written {
                name: name.name.to_string(),
                name_span: name.span,
                value: self.option_value(at)?,
                value_span: at.span(),
            })
        });
        let written = written.collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>()?;
        let (options, diagnostics) = options::check(&written);
        if !self.uses_unset_parameter {
            self.diagnostics.extend(diagnostics);
        }
        Some(options)
    }

    fn option_value(&mut self, at: At<'db>) -> Option<OptionValue> {
        let mut line = |id: ExprId| self.count(at.to(id), "a line number", 1).map(u64::from);
        Some(match at.kind() {
            ExprKind::Range(first, None) => OptionValue::Range(line(*first)?, None),
            ExprKind::Range(first, Some(last)) => OptionValue::Range(line(*first)?, Some(line(*last)?)),
            ExprKind::Tuple(items) => {
                OptionValue::List(items.iter().map(|item| self.option_value(at.to(*item))).collect::<Option<_>>()?)
            }
            ExprKind::Name(word) if !self.is_parameter(word) => OptionValue::Word(word.to_string()),
            ExprKind::Text(text) => OptionValue::Text(text.clone()),
            _ => match self.value(at, &Keys::NONE)? {
                Value::Member(member @ (Member::Text(_) | Member::Period(_))) => OptionValue::Text(member.to_string()),
                other => other.as_number().map_or(OptionValue::Other, OptionValue::Number),
            },
        })
    }
}
