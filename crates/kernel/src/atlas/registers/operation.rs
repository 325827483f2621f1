//! What an instruction computes from the contents of two registers.

use exl_model::atlas::Arithmetic;
use exl_model::function::{Binary, Unary};

use crate::atlas::scalars::{real_arithmetic, whole_arithmetic};

#[derive(Clone, Copy)]
pub enum Operation {
    AddWhole,
    AddReal,
    Whole(Arithmetic),
    Real(Arithmetic),
    LeastWhole,
    GreatestWhole,
    Unary(Unary),
    Binary(Binary),
    ToReal,
    Copy,
}

impl Operation {
    /// `None` for an overflow.
    #[inline(always)]
    pub fn apply(self, left: u64, right: u64) -> Option<u64> {
        let (wholes, reals) = ((left as i64, right as i64), (f64::from_bits(left), f64::from_bits(right)));
        let checked = |real: f64| (!real.is_infinite()).then_some(real.to_bits());
        match self {
            Operation::AddWhole => wholes.0.checked_add(wholes.1).map(i64::cast_unsigned),
            Operation::AddReal => checked(reals.0 + reals.1),
            Operation::Whole(arithmetic) => whole_arithmetic(arithmetic, wholes.0, wholes.1).map(i64::cast_unsigned),
            Operation::Real(arithmetic) => checked(real_arithmetic(arithmetic, reals.0, reals.1)),
            Operation::LeastWhole => Some(wholes.0.min(wholes.1) as u64),
            Operation::GreatestWhole => Some(wholes.0.max(wholes.1) as u64),
            Operation::Unary(unary) => Some(unary.apply(reals.0).to_bits()),
            Operation::Binary(binary) => Some(binary.apply(reals.0, reals.1).to_bits()),
            Operation::ToReal => Some((wholes.0 as f64).to_bits()),
            Operation::Copy => Some(left),
        }
    }
}
