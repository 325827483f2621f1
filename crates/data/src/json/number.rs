//! JSON's numbers.

use super::{Broken, Cursor};
use crate::spelling::number::{EXACT_DIGITS, POWERS_OF_TEN};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number<'a> {
    Int(i64),
    Double(f64),
    /// An integer past 64 bits, or a number past the largest double, as it was written.
    Huge(&'a str),
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn number(&mut self) -> Result<Number<'a>, Broken> {
        let start = self.at;
        let is_negative = self.byte() == b'-';
        self.at += usize::from(is_negative);
        let has_leading_zero = self.byte() == b'0';
        let mut digits = 0;
        let whole = self.take_digits(&mut digits);
        let has_point = self.byte() == b'.';
        self.at += usize::from(has_point);
        let fraction = if has_point { self.take_digits(&mut digits) } else { 0 };

        let is_valid = whole > 0 && !(has_leading_zero && whole > 1) && has_point == (fraction > 0);
        if !is_valid || whole + fraction > EXACT_DIGITS || self.byte() | 0x20 == b'e' {
            self.at = start;
            return self.long_number();
        }
        if !has_point {
            return Ok(Number::Int(if is_negative { -digits } else { digits }));
        }
        let size = digits as f64 / POWERS_OF_TEN[fraction];
        Ok(Number::Double(if is_negative { -size } else { size }))
    }

    /// Appends digits to `number`, and counts them.
    #[inline(always)]
    fn take_digits(&mut self, number: &mut i64) -> usize {
        let start = self.at;
        while let digit @ 0..=9 = self.byte().wrapping_sub(b'0') {
            *number = number.wrapping_mul(10).wrapping_add(digit.into());
            self.at += 1;
        }
        self.at - start
    }

    #[inline(never)]
    fn long_number(&mut self) -> Result<Number<'a>, Broken> {
        let start = self.at;
        self.skip_number()?;
        let written = self.since(start);
        let number = if written.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
            fast_float2::parse(written).ok().filter(|number: &f64| number.is_finite()).map(Number::Double)
        } else {
            written.parse().ok().map(Number::Int)
        };
        Ok(number.unwrap_or(Number::Huge(written)))
    }

    #[inline(always)]
    pub(super) fn skip_number(&mut self) -> Result<(), Broken> {
        self.at += usize::from(self.byte() == b'-');
        let has_leading_zero = self.byte() == b'0';
        if self.skip_digits()? > 1 && has_leading_zero {
            return Err(Broken::Number);
        }
        if self.byte() == b'.' {
            self.at += 1;
            self.skip_digits()?;
        }
        if self.byte() | 0x20 == b'e' {
            self.at += 1;
            self.at += usize::from(matches!(self.byte(), b'+' | b'-'));
            self.skip_digits()?;
        }
        Ok(())
    }

    /// Passes one digit or more, and counts them.
    #[inline(always)]
    fn skip_digits(&mut self) -> Result<usize, Broken> {
        let start = self.at;
        while self.byte().is_ascii_digit() {
            self.at += 1;
        }
        if self.at == start { Err(Broken::Number) } else { Ok(self.at - start) }
    }
}
