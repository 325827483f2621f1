//! Decimal numbers that add up exactly.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Neg, Sub};

const DECIMALS: usize = 18;
const ONE: i128 = 10i128.pow(DECIMALS as u32);

/// Money, seconds or a score, as a whole number of 10^-18. A million of the largest add up without overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount(i128);

impl Amount {
    pub const ZERO: Amount = Amount(0);
    pub const LARGEST: f64 = 1e14;

    /// The decimal that the float was written as, which is the shortest one that reads back as it.
    pub fn new(value: f64) -> Option<Amount> {
        if value.is_nan() || value.abs() > Amount::LARGEST {
            return None;
        }
        let text = value.to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        format!("{whole}{fraction:0<DECIMALS$.DECIMALS$}").parse().ok().map(Amount)
    }

    /// Within a few units of the last place. Equal amounts give equal floats, and their order is kept.
    pub(crate) fn roughly(self) -> f64 {
        self.0 as f64 / ONE as f64
    }

    /// The largest amount that all of these are multiples of.
    pub(crate) fn common_step(amounts: impl Iterator<Item = Amount>) -> Amount {
        fn divisor(a: i128, b: i128) -> i128 {
            if b == 0 { a.abs() } else { divisor(b, a % b) }
        }
        Amount(amounts.fold(0, |step, amount| divisor(amount.0, step)))
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        self.to_string().parse().expect("an amount is written as a decimal")
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let text = format!("{sign}{}.{:0DECIMALS$}", self.0.abs() / ONE, self.0.abs() % ONE);
        out.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Add for Amount {
    type Output = Amount;

    fn add(self, other: Amount) -> Amount {
        Amount(self.0 + other.0)
    }
}

impl Sub for Amount {
    type Output = Amount;

    fn sub(self, other: Amount) -> Amount {
        Amount(self.0 - other.0)
    }
}

impl Neg for Amount {
    type Output = Amount;

    fn neg(self) -> Amount {
        Amount(-self.0)
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Amount>>(amounts: I) -> Amount {
        amounts.fold(Amount::ZERO, Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_add_up_exactly() {
        let total =
            |values: &[f64]| values.iter().map(|value| Amount::new(*value).unwrap()).sum::<Amount>().to_string();
        assert_eq!(total(&[0.1, 0.2]), "0.3");
        assert_eq!(total(&[999_999.99, 0.01]), "1000000");
        assert_eq!(total(&[-0.25, 1e-7]), "-0.2499999");
        assert_eq!(total(&[]), "0");
        assert_eq!([f64::NAN, 1e15].map(Amount::new), [None, None]);
    }
}
