//! `exl explain` and `exl compile`.

mod corpus;
mod explain;
mod flows;
mod random;
mod results;
mod sql;
mod support;
