//! Aggregates and ranks.

mod grid;
mod periods;
mod reduce;
pub(crate) mod statistics;
mod streaming;

use std::sync::Arc;

use exl_model::condition::KeyExpr;
use exl_model::expr::{Aggregate, Group};
use exl_model::function::Binary;
use exl_model::schema::{Dimension, Dims};
use rayon::prelude::*;

use self::periods::TimeGroup;
pub(crate) use self::reduce::Groups;
pub use self::streaming::aggregate_while_reading;
use super::{Computed, Kernel, Step};
use crate::cube::{Found, describe};
use crate::keys::{Column, Places, time_last};
use crate::{Cube, Result, blocks};

impl Kernel {
    pub(super) fn aggregate(
        &mut self,
        dims: &Dims,
        function: &Aggregate,
        groups: &[Group],
        operands: &[Cube],
    ) -> Result<Computed> {
        let Computed { mut cube, mut losses } = self.common_keys(operands)?;
        if cube.is_empty() && dims.is_empty() && *function == Aggregate::Count {
            return Ok(Cube::number(0.0).into());
        }
        let time_group = TimeGroup::among(groups);
        if let Some(time_group) = &time_group {
            cube = time_group.as_series(&cube)?;
        }
        let order = time_last(dims);
        let column = |dimension: &Dimension| {
            let position = dims.position(&dimension.name).expect("it is one of the dimensions");
            self.members(&groups[position].key, &cube)
        };
        let columns = order.iter().map(column).collect::<Result<Vec<Column>>>()?;
        let (keys, places) = self.memo.group(&cube.keys, &order, columns)?;
        let grouping = Groups { places: &places, count: keys.len() };

        let mut outcomes = match (function, operands) {
            (Aggregate::User(function), _) => {
                self.user_aggregate(function, &cube, &grouping, |group| describe(dims, &keys, group))?
            }
            (_, [first, second]) => {
                let (first, second) = (self.align(&cube.keys, first), self.align(&cube.keys, second));
                grouping.reduce_pairs(function, &first.read_all(cube.keys.len()), &second.read_all(cube.keys.len()))
            }
            _ => grouping.reduce(function, &cube.values),
        };
        if let Some(time_group) = &time_group {
            let short = time_group.short_groups(&cube, &grouping);
            let tally = Found::among(short.len(), |group| short[group]).tally(dims, &keys);
            if time_group.must_be_complete() {
                outcomes.iter_mut().zip(short).filter(|(_, short)| *short).for_each(|(value, _)| *value = f64::NAN);
                losses.incomplete = tally;
            } else {
                losses.cut_short = tally;
            }
        }
        let computed = Computed::from_outcomes(dims, keys, outcomes);
        losses.add(&computed.losses);
        Ok(Computed { cube: computed.cube, losses })
    }

    /// The only operand, or a cube with the keys at which both have a value.
    fn common_keys(&mut self, operands: &[Cube]) -> Result<Computed> {
        let [first, second] = operands else { return Ok(operands[0].clone().into()) };
        let wider = if second.dims.len() > first.dims.len() { second } else { first };
        self.formula(&wider.dims, &[Step::Operand(0), Step::Operand(1), Step::Binary(Binary::Least)], operands)
    }

    /// The group of each row, and the number of groups.
    pub(super) fn unnamed_groups(&mut self, groups: &[KeyExpr], cube: &Cube) -> Result<(Arc<Places>, usize)> {
        let columns = groups.iter().map(|key| self.members(key, cube)).collect::<Result<Vec<Column>>>()?;
        // The groups' keys are never shown, so their dimensions need no names.
        let dimensions: Vec<Dimension> = groups.iter().map(|key| Dimension::new("", key.ty())).collect();
        let (keys, places) = self.memo.group(&cube.keys, &dimensions, columns)?;
        Ok((places, keys.len()))
    }

    pub(super) fn rank(&mut self, groups: &[KeyExpr], cube: &Cube) -> Result<Cube> {
        let (places, count) = self.unnamed_groups(groups, cube)?;
        let grouping = Groups { places: &places, count };

        let entry = |row: usize| cube.has(row).then(|| (descending(cube.values[row]), row as u32));
        let (mut entries, lengths) = grouping.gather(cube.keys.len(), entry);
        blocks::split(&mut entries, lengths.into_iter()).into_par_iter().for_each(replace_by_ranks);
        let mut ranks = vec![f64::NAN; cube.keys.len()];
        entries.into_iter().for_each(|(rank, row)| ranks[row as usize] = rank as f64);
        Ok(Cube::with_len(cube.dims.clone(), cube.keys.clone(), ranks, cube.len()))
    }
}

/// An integer that is the smaller the larger the value, and the same for both zeros.
fn descending(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if value < 0.0 { bits } else { !bits ^ (1 << 63) }
}

fn replace_by_ranks(group: &mut [(u64, u32)]) {
    blocks::sort_by_key(group, |entry| entry.0);
    let mut rank = 1;
    for ties in group.chunk_by_mut(|entry, next| entry.0 == next.0) {
        ties.iter_mut().for_each(|entry| entry.0 = rank);
        rank += ties.len() as u64;
    }
}
