//! What runs cost: their history, estimates for the next one, and the best choice within a time and a budget.

mod amount;
pub mod history;
pub mod knapsack;
pub mod plan;

pub use amount::Amount;
