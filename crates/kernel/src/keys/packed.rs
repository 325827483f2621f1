//! Keys as integers. Only this module's users in `keys` are generic over the width; operators see columns of codes.

/// An unsigned integer that holds one code for each dimension.
pub trait Key: Copy + Default + Ord + Send + Sync + 'static {
    /// Sets a field that is still zero.
    fn with(self, code: u32, shift: u32) -> Self;
    /// The 32 bits from `shift` up.
    fn bits_at(self, shift: u32) -> u32;
    fn pack(keys: Vec<Self>) -> Packed;
}

macro_rules! integer_key {
    ($integer:ty, $variant:ident) => {
        impl Key for $integer {
            #[inline(always)]
            fn with(self, code: u32, shift: u32) -> Self {
                self | Self::from(code) << shift
            }

            #[inline(always)]
            #[allow(clippy::unnecessary_cast)]
            fn bits_at(self, shift: u32) -> u32 {
                (self >> shift) as u32
            }

            fn pack(keys: Vec<Self>) -> Packed {
                Packed::$variant(keys)
            }
        }
    };
}

integer_key!(u32, Bits32);
integer_key!(u64, Bits64);
integer_key!(u128, Bits128);

const WORDS: usize = 8;

/// The most significant word comes first, so the derived order is the numeric one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Widest([u64; WORDS]);

impl Widest {
    pub const BITS: u32 = WORDS as u32 * u64::BITS;
}

impl Key for Widest {
    fn with(mut self, code: u32, shift: u32) -> Self {
        let word = WORDS - 1 - (shift / 64) as usize;
        let field = u128::from(code) << (shift % 64);
        self.0[word] |= field as u64;
        if word > 0 {
            self.0[word - 1] |= (field >> 64) as u64;
        }
        self
    }

    fn bits_at(self, shift: u32) -> u32 {
        let word = WORDS - 1 - (shift / 64) as usize;
        let above = if word > 0 { self.0[word - 1] } else { 0 };
        ((u128::from(above) << 64 | u128::from(self.0[word])) >> (shift % 64)) as u32
    }

    fn pack(keys: Vec<Self>) -> Packed {
        Packed::Widest(keys)
    }
}

#[derive(Debug)]
pub enum Packed {
    Bits32(Vec<u32>),
    Bits64(Vec<u64>),
    Bits128(Vec<u128>),
    Widest(Vec<Widest>),
}

/// Evaluates `$body` with `$keys` bound to the vector inside a `Packed`.
macro_rules! with_keys {
    ($packed:expr, |$keys:ident| $body:expr) => {
        match $packed {
            $crate::keys::packed::Packed::Bits32($keys) => $body,
            $crate::keys::packed::Packed::Bits64($keys) => $body,
            $crate::keys::packed::Packed::Bits128($keys) => $body,
            $crate::keys::packed::Packed::Widest($keys) => $body,
        }
    };
}

/// Calls a generic function with the narrowest key that has `$bits` bits.
macro_rules! with_width {
    ($bits:expr, $function:ident($($argument:expr),*)) => {
        match $bits {
            0..=32 => $function::<u32>($($argument),*),
            33..=64 => $function::<u64>($($argument),*),
            65..=128 => $function::<u128>($($argument),*),
            _ => $function::<$crate::keys::packed::Widest>($($argument),*),
        }
    };
}

pub(super) use {with_keys, with_width};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widest_key_holds_a_code_anywhere_and_sorts_as_a_number() {
        for shift in 0..=Widest::BITS - 32 {
            let key = Widest::default().with(0xdead_beef, shift);
            assert_eq!(key.bits_at(shift), 0xdead_beef);
            assert!(key < Widest::default().with(0xdead_bef0, shift));
        }
    }
}
