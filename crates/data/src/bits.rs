//! Looking at 64 bytes at once, with one bit for each.

use wide::u8x16;

/// A bit for each byte of the block that is one of `wanted`.
#[inline(always)]
pub fn positions<const N: usize>(block: &[u8; 64], wanted: [u8; N]) -> u64 {
    let mut bits = 0;
    for (lane, bytes) in block.as_chunks::<16>().0.iter().enumerate() {
        let bytes = u8x16::from_array(*bytes);
        let hits = wanted.iter().fold(u8x16::splat(0), |hits, &byte| hits | bytes.simd_eq(u8x16::splat(byte)));
        bits |= u64::from(hits.to_bitmask()) << (16 * lane);
    }
    bits
}

/// Sets each bit that has an odd number of set bits at or below it.
#[inline(always)]
pub fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(bits, |bits, shift| bits ^ bits << shift)
}
