//! The arithmetic of measures. A result that is not finite stands for an absent value, and every function here keeps
//! it so: `1 / (1 / 0)` and `(1 / 0) ^ 0` are absent.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unary {
    Negate,
    Abs,
    Ln,
    Exp,
    Sqrt,
    Sin,
    Cos,
    Tan,
    Floor,
    Ceil,
}

impl Unary {
    pub fn name(self) -> &'static str {
        match self {
            Unary::Negate => "-",
            Unary::Abs => "abs",
            Unary::Ln => "ln",
            Unary::Exp => "exp",
            Unary::Sqrt => "sqrt",
            Unary::Sin => "sin",
            Unary::Cos => "cos",
            Unary::Tan => "tan",
            Unary::Floor => "floor",
            Unary::Ceil => "ceil",
        }
    }

    /// NaN in and NaN out mean absent.
    #[inline(always)]
    pub fn apply(self, x: f64) -> f64 {
        finite_or_absent(match self {
            Unary::Negate => -x,
            Unary::Abs => x.abs(),
            Unary::Ln => x.ln(),
            Unary::Exp => x.exp(),
            Unary::Sqrt => x.sqrt(),
            Unary::Sin => x.sin(),
            Unary::Cos => x.cos(),
            Unary::Tan => x.tan(),
            Unary::Floor => x.floor(),
            Unary::Ceil => x.ceil(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    /// The left operand is the base.
    Log,
    Least,
    Greatest,
    /// The right operand is the number of digits: always a whole constant.
    Round,
}

impl Binary {
    pub fn name(self) -> &'static str {
        match self {
            Binary::Add => "+",
            Binary::Subtract => "-",
            Binary::Multiply => "*",
            Binary::Divide => "/",
            Binary::Power => "^",
            Binary::Log => "log",
            Binary::Least => "least",
            Binary::Greatest => "greatest",
            Binary::Round => "round",
        }
    }

    /// Whether it is written between its operands, and not as a call.
    pub fn is_infix(self) -> bool {
        matches!(self, Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide | Binary::Power)
    }

    /// NaN in and NaN out mean absent.
    #[inline(always)]
    pub fn apply(self, left: f64, right: f64) -> f64 {
        finite_or_absent(match self {
            Binary::Add => left + right,
            Binary::Subtract => left - right,
            Binary::Multiply => left * right,
            Binary::Divide => left / right,
            Binary::Power | Binary::Least | Binary::Greatest if left.is_nan() || right.is_nan() => f64::NAN,
            Binary::Power => left.powf(right),
            Binary::Log => finite_or_absent(right.ln()) / finite_or_absent(left.ln()),
            Binary::Least => left.min(right),
            Binary::Greatest => left.max(right),
            Binary::Round => {
                let scale = 10f64.powf(right);
                left.signum() * (left.abs() * scale + 0.5).floor() / scale
            }
        })
    }
}

#[inline(always)]
pub fn finite_or_absent(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_absent_value_never_comes_back() {
        let absent = Binary::Divide.apply(1.0, 0.0);
        assert!(Binary::Divide.apply(1.0, absent).is_nan());
        assert!(Binary::Power.apply(absent, 0.0).is_nan());
        assert!(Binary::Least.apply(1.0, absent).is_nan());
        assert!(Binary::Log.apply(0.0, 5.0).is_nan());
    }

    #[test]
    fn halves_round_away_from_zero() {
        assert_eq!(Binary::Round.apply(-2.5, 0.0), -3.0);
        assert_eq!(Binary::Round.apply(0.125, 2.0), 0.13);
        assert_eq!(Binary::Round.apply(25.0, -1.0), 30.0);
    }
}
