//! The stated limits. Input past one of them is refused with an error that names it.

/// Levels of brackets in one statement.
pub const NESTING: usize = 256;

/// Operators in one statement, after expanding `def`s.
pub const OPERATORS: usize = 1_000_000;

/// Keys added by one `fill`, `interpolate` or `densify`.
pub const ADDED_KEYS: u64 = 100_000_000;

/// The years that a period may lie in.
pub const YEARS: std::ops::RangeInclusive<i64> = 1..=9999;
