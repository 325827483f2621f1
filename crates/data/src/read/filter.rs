//! The `where` clause, applied a column at a time.

use std::cmp::Ordering;

use exl_model::condition::Comparison;
use exl_model::period::{Frequency, Period};
use exl_model::schema::Member;
use exl_model::source::{FilterLiteral, RowFilter};

use super::Context;
use super::cells::{Numbers, Periods};
use super::decode::keep;
use crate::formats::Fault;
use crate::memo::Memo;
use crate::spelling::period::Spelled;
use crate::spelling::{Look, text};
use crate::{Cell, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Column(usize),
    /// The heading above the value.
    Heading,
    /// The flags after the value.
    Flag,
}

pub enum Filter {
    Compare(Test),
    Not(Box<Filter>),
    All(Vec<Filter>),
    Any(Vec<Filter>),
}

pub struct Test {
    subject: Subject,
    /// Whether the subject is read as a time dimension.
    is_time: bool,
    comparison: Comparison,
    literal: FilterLiteral,
    /// The literal, if it can stand for a period.
    period: Option<Period>,
}

impl Filter {
    pub fn new(filter: &RowFilter, subject: &mut impl FnMut(&str) -> (Subject, bool)) -> Filter {
        match filter {
            RowFilter::Not(inner) => Filter::Not(Box::new(Filter::new(inner, subject))),
            RowFilter::All(parts) => Filter::All(parts.iter().map(|part| Filter::new(part, subject)).collect()),
            RowFilter::Any(parts) => Filter::Any(parts.iter().map(|part| Filter::new(part, subject)).collect()),
            RowFilter::Compare { column, comparison, literal } => {
                let (subject, is_time) = subject(column);
                let period = match literal {
                    FilterLiteral::Text(text) => Period::parse(text),
                    FilterLiteral::Number(number) => Period::parse(&number.to_string()),
                };
                Filter::Compare(Test { subject, is_time, comparison: *comparison, literal: literal.clone(), period })
            }
        }
    }

    pub fn column_names(filter: &RowFilter) -> Vec<String> {
        let mut names: Vec<String> = vec![];
        Filter::new(filter, &mut |name| {
            if !names.iter().any(|known| known == name) {
                names.push(name.into());
            }
            (Subject::Heading, false)
        });
        names
    }

    fn subjects(&self) -> Vec<Subject> {
        match self {
            Filter::Compare(test) => vec![test.subject],
            Filter::Not(inner) => inner.subjects(),
            Filter::All(parts) | Filter::Any(parts) => parts.iter().flat_map(Filter::subjects).collect(),
        }
    }

    pub fn columns(&self) -> Vec<usize> {
        let column = |subject| if let Subject::Column(column) = subject { Some(column) } else { None };
        self.subjects().into_iter().filter_map(column).collect()
    }

    /// The conditions that hold for whole rows, and those that hold cell by cell.
    pub fn split(self) -> (Option<Filter>, Option<Filter>) {
        let (mut on_rows, mut on_cells, mut pending) = (vec![], vec![], vec![self]);
        while let Some(filter) = pending.pop() {
            match filter {
                Filter::All(parts) => pending.extend(parts.into_iter().rev()),
                _ if filter.subjects().len() == filter.columns().len() => on_rows.push(filter),
                _ => on_cells.push(filter),
            }
        }
        [on_rows, on_cells].map(|parts| (!parts.is_empty()).then_some(Filter::All(parts))).into()
    }

    /// Keeps the rows where the filter holds for the value column at this position. A condition sees only the rows
    /// that those before it leave undecided.
    pub fn apply(&self, context: &Context<'_>, value: usize, rows: &mut Vec<u32>) -> Result<(), Fault> {
        let subtract = |rows: &mut Vec<u32>, taken: &[u32]| {
            let mut taken = taken.iter().peekable();
            rows.retain(|row| taken.next_if_eq(&row).is_none());
        };
        let remove_holding = |filter: &Filter, rows: &mut Vec<u32>| {
            let mut holding = rows.clone();
            filter.apply(context, value, &mut holding).map(|()| subtract(rows, &holding))
        };
        match self {
            Filter::Compare(test) => test.apply(context, value, rows),
            Filter::All(parts) => parts.iter().try_for_each(|part| part.apply(context, value, rows)),
            Filter::Not(inner) => remove_holding(inner, rows),
            Filter::Any(parts) => {
                let mut failing = rows.clone();
                parts.iter().try_for_each(|part| remove_holding(part, &mut failing))?;
                subtract(rows, &failing);
                Ok(())
            }
        }
    }
}

impl Test {
    fn apply(&self, context: &Context<'_>, value: usize, rows: &mut Vec<u32>) -> Result<(), Fault> {
        let layout = &context.origin.layout;
        let column = if let Subject::Column(column) = self.subject { column } else { layout.values[value] };
        let (mut numbers, mut periods) = (Numbers::new(context, column), Periods::new(context, column));
        let mut holds = |cell: Cell<'_>| {
            let ordering = self.compare(context, cell, &mut numbers, &mut periods)?;
            Ok(ordering.map_or(self.comparison == Comparison::NotEqual, |ordering| self.comparison.holds(ordering)))
        };
        let mut verdicts = vec![];
        match self.subject {
            Subject::Heading => {
                let heading = layout.members.get(value).map(Member::to_string).unwrap_or_default();
                let verdict = holds(Cell::Text(&heading)).map_err(|error| Fault {
                    row: rows.first().copied().unwrap_or(0),
                    column,
                    error,
                })?;
                verdicts.resize(rows.len(), verdict);
            }
            Subject::Flag => context.grid.map(column, rows, &mut verdicts, |cell| {
                Ok(self.has_flags(cell) == (self.comparison != Comparison::NotEqual))
            })?,
            Subject::Column(_) => {
                // Codes and periods repeat, and measures do not.
                let (mut memo, repeats) =
                    (Memo::default(), self.is_time || matches!(self.literal, FilterLiteral::Text(_)));
                context.grid.map(
                    column,
                    rows,
                    &mut verdicts,
                    #[inline(always)]
                    |cell| match cell {
                        Cell::Text(text) if repeats => Ok(memo.get_or(text, || holds(cell).map(i32::from))? != 0),
                        _ => holds(cell),
                    },
                )?;
            }
        }
        keep(rows, &verdicts, |verdict| verdict);
        Ok(())
    }

    fn has_flags(&self, cell: Cell<'_>) -> bool {
        let flags = if let Cell::Text(text) = cell { text::split_flags(text).1 } else { "" };
        match &self.literal {
            FilterLiteral::Text(wanted) if wanted.is_empty() => flags.is_empty(),
            FilterLiteral::Text(wanted) => wanted.chars().all(|flag| flags.contains(flag)),
            FilterLiteral::Number(_) => false,
        }
    }

    /// `None` if the cell is unequal to the literal, but neither less nor greater.
    fn compare(
        &self,
        context: &Context<'_>,
        cell: Cell<'_>,
        numbers: &mut Numbers<'_>,
        periods: &mut Periods<'_>,
    ) -> Result<Option<Ordering>> {
        let needs_order = !matches!(self.comparison, Comparison::Equal | Comparison::NotEqual);
        let code = context.origin.bare_key(cell);
        if let Some(literal) = self.period {
            // Four digits are a year only against something that is plainly time: `0101` is also a product.
            let is_surely_period = self.is_time || literal.frequency != Frequency::Year;
            let is_period = || matches!(periods.spelled(cell), Spelled::Period(_) | Spelled::Either { .. });
            let is_bare = || Look::of(code).is_numeric();
            if !cell.is_blank() && (is_surely_period && needs_order || (is_surely_period || !is_bare()) && is_period())
            {
                return Ok(compare_periods(periods.read(cell, literal.frequency)?, literal, needs_order));
            }
            if is_surely_period && needs_order {
                return Ok(None);
            }
        }
        match (&self.literal, code) {
            (FilterLiteral::Text(literal), Cell::Text(text)) => Ok(Some((*text::normalized(text)).cmp(literal))),
            (FilterLiteral::Text(literal), other) => Ok(Some(other.to_string().cmp(literal))),
            (FilterLiteral::Number(literal), _) => match numbers.read(code) {
                Ok(value) => Ok(value.partial_cmp(literal)),
                Err(_) if !needs_order && !Look::of(code).is_numeric() => Ok(None),
                Err(error) => Err::<_, Error>(error),
            },
        }
    }
}

/// A finer period equals the coarser one that holds it. A coarser one is ordered by its start, and equals nothing.
fn compare_periods(period: Period, literal: Period, needs_order: bool) -> Option<Ordering> {
    if period.frequency <= literal.frequency {
        return Some(period.roll_up(literal.frequency).ordinal.cmp(&literal.ordinal));
    }
    needs_order.then(|| period.parts(literal.frequency).start().cmp(&literal.ordinal))
}
