//! Any expression on a batch. The general evaluator computes what has no operator on columns: once for a constant, once
//! for each label if it reads one column of texts, and else for each row.

use std::borrow::Cow;

use exl_data::atlas::{Texts, Values};
use exl_model::atlas::{Expr, Op, Slot};

use super::{Batch, column_of, rows_of};
use crate::atlas::machine::{Frame, Machine};
use crate::atlas::value::Value;

pub struct Evaluation<'b, 'm, 'p> {
    pub(super) batch: &'b Batch<'b>,
    pub(super) machine: &'m mut Machine<'p>,
    pub(super) frame: &'m mut Frame,
}

/// What an expression reads of a batch.
#[derive(Clone, Copy)]
pub(super) enum Reads<'b> {
    Nothing,
    Labels(Slot, &'b Texts),
    More,
}

impl<'b, 'm, 'p> Evaluation<'b, 'm, 'p> {
    pub fn new(batch: &'b Batch<'b>, machine: &'m mut Machine<'p>, frame: &'m mut Frame) -> Self {
        Evaluation { batch, machine, frame }
    }

    pub fn columns<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Option<Vec<Cow<'b, Values>>> {
        exprs.into_iter().map(|expr| self.column(expr)).collect()
    }

    /// `None` if a row fails, or if the order of evaluation matters.
    pub fn column(&mut self, expr: &Expr) -> Option<Cow<'b, Values>> {
        if let Some(values) = self.batch.column(expr) {
            return Some(Cow::Borrowed(values));
        }
        // Its values are of two types.
        if expr.op == Op::ParseNumber {
            return None;
        }
        let quickly = match self.reads(expr, Reads::Nothing) {
            Reads::Nothing => self.constant(expr),
            Reads::Labels(slot, texts) => self.by_label(expr, slot, texts),
            Reads::More => self.operator(expr),
        };
        quickly.or_else(|| self.by_row(expr)).map(Cow::Owned)
    }

    pub(super) fn reads(&self, expr: &Expr, so_far: Reads<'b>) -> Reads<'b> {
        match (&expr.op, so_far) {
            (_, Reads::More) => Reads::More,
            (Op::Slot(slot), _) => match (self.batch.slot(*slot), so_far) {
                (None, _) => so_far,
                (Some(_), Reads::Labels(known, _)) if known == *slot => so_far,
                (Some(Values::Text(texts)), Reads::Nothing) if texts.is_lasting => Reads::Labels(*slot, texts),
                (Some(_), _) => Reads::More,
            },
            _ => expr.operands.iter().fold(so_far, |so_far, operand| self.reads(operand, so_far)),
        }
    }

    /// Whether it can be computed early, twice or needlessly without a trace, and with no query to run.
    fn is_settled(&self, expr: &Expr) -> bool {
        let is_own_settled = match &expr.op {
            Op::Subquery(subquery) => self.frame.remembers(subquery),
            Op::InColumn(table, column) => self.machine.source_columns.contains_key(&(*table, *column)),
            _ => true,
        };
        is_own_settled && expr.operands.iter().all(|operand| self.is_settled(operand))
    }

    /// `load` puts the input for each number in the frame.
    fn values(
        &mut self,
        expr: &Expr,
        numbers: std::ops::Range<usize>,
        load: impl Fn(&mut Frame, usize),
    ) -> Option<Vec<Value>> {
        if !self.is_settled(expr) {
            return None;
        }
        let value = |number| {
            load(self.frame, number);
            self.machine.value(self.frame, expr).ok()
        };
        numbers.map(value).collect()
    }

    fn constant(&mut self, expr: &Expr) -> Option<Values> {
        let len = self.batch.len;
        Some(match column_of(&self.values(expr, 0..1, |_, _| ())?, expr.ty, false) {
            Values::Whole(wholes, least) if least.is_empty() => Values::Whole(vec![wholes[0]; len], least),
            Values::Real(reals) => Values::Real(vec![reals[0]; len]),
            one_row => rows_of(&one_row, &vec![0; len]),
        })
    }

    fn by_label(&mut self, expr: &Expr, slot: Slot, texts: &Texts) -> Option<Values> {
        let address = std::ptr::from_ref(expr).addr();
        let (mut results, mut column) = self.machine.by_label.remove(&address).unwrap_or_else(|| (vec![], None));
        if results.len() < texts.labels.len() {
            let load = |frame: &mut Frame, code: usize| {
                frame.slots[slot] = texts.labels[code].clone().map_or(Value::Null, Value::Text);
            };
            results.extend(self.values(expr, results.len()..texts.labels.len(), load)?);
            column = Some(column_of(&results, expr.ty, true));
        }
        let found = column.as_ref().map(|column| rows_of(column, &texts.codes));
        self.machine.by_label.insert(address, (results, column));
        found
    }

    fn by_row(&mut self, expr: &Expr) -> Option<Values> {
        let batch = self.batch;
        Some(column_of(&self.values(expr, 0..batch.len, |frame, row| batch.load(frame, row))?, expr.ty, false))
    }
}
