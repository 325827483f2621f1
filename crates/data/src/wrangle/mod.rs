//! JSON records: where each one starts and ends.
