//! The text of clauses.

use exl_model::Name;

use super::names::{Result, column, name};
use crate::flow::{Column, Order, Summary, View, Window};

/// A data set and the clauses after it.
pub struct Chain {
    start: String,
    pub clauses: Vec<String>,
    /// The components that expressions have set apart, and that no clause has dropped yet.
    pub strays: Vec<String>,
}

impl Chain {
    pub fn new(start: String) -> Chain {
        Chain { start, clauses: Vec::new(), strays: Vec::new() }
    }

    pub fn with(mut self, clause: String) -> Chain {
        self.clauses.push(clause);
        self
    }

    /// Adds a clause that lists every component that it leaves.
    pub fn narrowed(self, clause: String) -> Chain {
        Chain { strays: Vec::new(), ..self.with(clause) }
    }

    pub fn text(&self, separator: &str) -> String {
        let drop = (!self.strays.is_empty()).then(|| format!("drop {}", self.strays.join(", ")));
        self.clauses.iter().chain(&drop).fold(self.start.clone(), |text, clause| format!("{text}{separator}[{clause}]"))
    }

    pub fn renamed<'a>(self, pairs: impl Iterator<Item = (&'a Name, &'a Name)>) -> Result<Chain> {
        let pairs =
            pairs.filter(|(old, new)| old != new).map(|(old, new)| Ok(format!("{} to {}", name(old)?, name(new)?)));
        let pairs = pairs.collect::<Result<Vec<_>>>()?;
        Ok(if pairs.is_empty() { self } else { self.with(format!("rename {}", pairs.join(", "))) })
    }
}

/// Only an aggregation drops an identifier. Here each group has one row.
pub fn without_other_keys(chain: Chain, keys: &[Column], measures: &[Column]) -> Chain {
    chain.narrowed(aggr(measures.iter().map(|it| (it, Summary::Max, it)), keys))
}

pub fn aggr<'a>(summaries: impl Iterator<Item = (&'a Column, Summary, &'a Column)>, by: &[Column]) -> String {
    let items =
        summaries.map(|(to, how, of)| format!("{} := {}({})", column(&to.name), function(how), column(&of.name)));
    let groups = if by.is_empty() { String::new() } else { format!(" group by {}", listed(by)) };
    format!("aggr {}{groups}", items.collect::<Vec<_>>().join(", "))
}

fn function(summary: Summary) -> &'static str {
    match summary {
        Summary::Sum => "sum",
        Summary::Avg => "avg",
        Summary::Min => "min",
        Summary::Max => "max",
        Summary::Count => "count",
        Summary::Median => "median",
        Summary::Stddev => "stddev_samp",
        Summary::Variance => "var_samp",
    }
}

pub fn analytic(result: &Column, Window { of, view, .. }: &Window, partition: &str) -> String {
    let of = column(&of.name);
    let ordered = |order: &Order| {
        format!("order by {}{}", column(&order.by.name), if order.is_descending { " desc" } else { "" })
    };
    let since = |order: &Order, start: &str| {
        format!("{} data points between {start} preceding and current data point", ordered(order))
    };
    let (call, rows) = match view {
        View::Whole(summary) => (format!("{}({of} ", function(*summary)), String::new()),
        View::SoFar(summary, order) => (format!("{}({of} ", function(*summary)), since(order, "unbounded")),
        View::Recent(count, order) => (format!("sum({of} "), since(order, &(count - 1).to_string())),
        View::Lag(count, order) => (format!("lag({of}, {count} "), ordered(order)),
        View::Rank => ("rank(".to_owned(), format!("order by {of} desc")),
    };
    format!("calc {} := {call}over ({}))", column(&result.name), format!("partition by {partition} {rows}").trim_end())
}

pub fn listed(columns: &[Column]) -> String {
    columns.iter().map(|it| column(&it.name)).collect::<Vec<_>>().join(", ")
}
