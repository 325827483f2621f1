//! The results of a statement's subqueries, kept while it runs.

use exl_data::atlas::Values;
use exl_model::atlas::Subquery;

use super::keys::KeySet;
use super::machine::Frame;
use super::value::Value;

/// What is kept of a subquery whose tables stay the same all through a statement.
pub enum Memo {
    Value(Value),
    /// An `IN` has run once, which is too little to be worth a set.
    Seen,
    /// The rows, and the numbers of those with a null.
    Rows(KeySet, Vec<usize>),
    /// The keys, and a value for each and then a null.
    ByKey(KeySet, Values),
    /// For one that reads the outer row, the result for each of those values and operands so far.
    ByInputs(KeySet, Vec<Value>),
}

impl Frame {
    pub fn memo(&self, subquery: &Subquery) -> Option<usize> {
        self.memos.iter().position(|(first, _)| *first == subquery.query.first)
    }

    /// Whether the subquery will not run again in this statement.
    pub fn remembers(&self, subquery: &Subquery) -> bool {
        self.memo(subquery)
            .is_some_and(|memo| matches!(self.memos[memo].1, Memo::Value(_) | Memo::Rows(..) | Memo::ByKey(..)))
    }

    pub fn remembered(&mut self, subquery: &Subquery) -> Option<&mut Memo> {
        self.memo(subquery).map(|memo| &mut self.memos[memo].1)
    }
}
