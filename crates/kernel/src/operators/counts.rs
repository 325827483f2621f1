//! Counts the values that a formula gives and the keys that it loses, 64 rows at a time and with no branch for each.

use multiversion::multiversion;

use crate::cube::Found;

const WORD: usize = u64::BITS as usize;

pub struct Counts {
    pub present: usize,
    pub no_partner: Found,
    pub undefined: Found,
}

impl Counts {
    pub const NOTHING: Counts = Counts { present: 0, no_partner: Found::NOTHING, undefined: Found::NOTHING };

    /// Takes the outcomes of the rows from `start`. A key can be lost only where a wide input has it.
    pub fn add(&mut self, start: usize, outcomes: &[f64], inputs: &[&[f64]], is_wide: &[bool]) {
        for (at, outcomes) in (0..).step_by(WORD).zip(outcomes.chunks(WORD)) {
            let absent = absences(outcomes);
            self.present += outcomes.len() - absent.count_ones() as usize;
            if absent == 0 {
                continue;
            }
            let (mut lacks_any, mut lacks_all_wide) = (0, u64::MAX);
            for (input, &is_wide) in inputs.iter().zip(is_wide) {
                let lacks = absences(&input[at..at + outcomes.len()]);
                lacks_any |= lacks;
                lacks_all_wide &= if is_wide { lacks } else { u64::MAX };
            }
            let lost = absent & !lacks_all_wide;
            self.no_partner.add_bits(start + at, lost & lacks_any);
            self.undefined.add_bits(start + at, lost & !lacks_any);
        }
    }
}

/// A bit for each of up to 64 values, set where it is absent.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn absences(values: &[f64]) -> u64 {
    let mut bits = 0;
    for (place, value) in values.iter().enumerate() {
        bits |= u64::from(value.is_nan()) << (place % WORD);
    }
    bits
}
