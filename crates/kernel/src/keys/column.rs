//! A member for each row of a key set.

use std::sync::Arc;

use exl_model::schema::{DimType, Member};

use super::packed::{Key, with_keys};
use super::{Axis, Field, KeySet, NONE, mask};
use crate::blocks;

/// Gives each row of a key set a code on an axis, or `NONE`. A function of a dimension is a table over the
/// dimension's members, so it is computed once for each member and not for each row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub axis: Axis,
    input: Input,
    table: Option<Arc<Vec<u32>>>,
    /// Whether a row may have `NONE`.
    is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Input {
    Field { shift: u32, mask: u32 },
    Rows(Arc<Vec<u32>>),
}

impl Column {
    pub(super) fn of_field(field: &Field) -> Column {
        let input = Input::Field { shift: field.shift, mask: mask(field.axis.bits()) };
        Column { axis: field.axis.clone(), input, table: None, is_partial: false }
    }

    pub fn constant(member: &Member) -> Column {
        Column { axis: Axis::single(member), input: Input::Field { shift: 0, mask: 0 }, table: None, is_partial: false }
    }

    pub fn of_rows(axis: Axis, codes: Vec<u32>) -> Column {
        Column { axis, is_partial: codes.contains(&NONE), input: Input::Rows(Arc::new(codes)), table: None }
    }

    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// Replaces each code by its entry in `codes`, which are on `axis`.
    pub fn mapped(&self, axis: Axis, mut codes: Vec<u32>) -> Column {
        if let Some(table) = &self.table {
            codes = table.iter().map(|&code| look_up(&codes, code)).collect();
        }
        let is_partial = self.is_partial || codes.contains(&NONE);
        Column { axis, input: self.input.clone(), table: Some(Arc::new(codes)), is_partial }
    }

    /// The same members with their codes on another axis.
    pub fn onto(&self, axis: &Axis) -> Column {
        if self.axis == *axis { self.clone() } else { self.mapped(axis.clone(), self.axis.codes_in(axis)) }
    }

    /// Writes the codes of the rows from `start` on.
    pub fn read(&self, keys: &KeySet, start: usize, codes: &mut [u32]) {
        match &self.input {
            Input::Rows(rows) => codes.copy_from_slice(&rows[start..][..codes.len()]),
            &Input::Field { shift, mask } => with_keys!(&*keys.packed, |keys| {
                for (code, key) in codes.iter_mut().zip(&keys[start..]) {
                    *code = key.bits_at(shift) & mask;
                }
            }),
        }
        if let Some(table) = &self.table {
            codes.iter_mut().for_each(|code| *code = look_up(table, *code));
        }
    }

    pub fn read_all(&self, keys: &KeySet) -> Vec<u32> {
        let mut codes = vec![0; keys.len()];
        blocks::fill(&mut codes, |start, part| self.read(keys, start, part));
        codes
    }

    pub fn code(&self, keys: &KeySet, row: usize) -> u32 {
        let mut code = [0];
        self.read(keys, row, &mut code);
        code[0]
    }

    pub fn member(&self, keys: &KeySet, ty: DimType, row: usize) -> Member {
        self.axis.member(ty, self.code(keys, row))
    }
}

#[inline(always)]
fn look_up(table: &[u32], code: u32) -> u32 {
    table.get(code as usize).copied().unwrap_or(NONE)
}
