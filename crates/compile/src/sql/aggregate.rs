//! Aggregates and ranks.

use exl_model::condition::KeyExpr;
use exl_model::expr::{Aggregate, Completeness, Group, Node};
use exl_model::function::Binary;

use super::arithmetic::Value;
use super::lower::{Block, Key, Lowering, Stage, frequency, window};
use super::names::Columns;
use super::tree::{JoinKind, Sql};

/// The rows that an aggregate reads, each with a present value.
struct Rows {
    block: Block,
    /// The second operand, and whatever windows have added, by the names of their columns.
    others: Vec<(&'static str, Sql)>,
}

impl Rows {
    fn other(&self, name: &str) -> Option<Sql> {
        self.others.iter().find(|(other, _)| *other == name).map(|(_, sql)| sql.clone())
    }
}

impl Lowering<'_> {
    /// The keys that an aggregate reads with its first operand's values, and the values of its second.
    pub fn aggregated(&mut self, node: &Node) -> (Block, Option<Sql>) {
        let [first, second] = node.operands[..] else {
            let block = self.open(node.operands[0]);
            return (self.clean(block), None);
        };
        let second_leads = self.node(second).dims.len() > self.node(first).dims.len();
        let (leader, follower) = if second_leads { (second, first) } else { (first, second) };
        let block = self.open(leader);
        let mut block = self.clean(block);
        let mut other = self.look_up(&mut block.select, follower, &block.key, JoinKind::Inner);
        block.select.filters.extend(self.dialect.presence(&other));
        other = Value::present(self.dialect.typed(&other).sql);
        if second_leads {
            std::mem::swap(&mut block.value, &mut other);
        }
        (block, Some(self.dialect.typed(&other).sql))
    }

    pub fn aggregate(&mut self, node: &Node, function: &Aggregate, groups: &[Group]) -> Block {
        let (block, second) = self.aggregated(node);
        let mut rows = Rows { block, others: second.map(|second| ("second", second)).into_iter().collect() };
        let complete = groups.iter().enumerate().find_map(|(position, group)| match (&group.key, group.complete) {
            (KeyExpr::RollUp(coarse, time), Some(completeness)) => Some((position, *coarse, &**time, completeness)),
            _ => None,
        });

        let mut windows = self.windows_for(function, &mut rows, groups);
        if let Some((position, _, KeyExpr::Dimension(time), _)) = complete {
            let Block { select, key, .. } = &mut rows.block;
            let others = key.dims.iter().zip(&key.members).filter(|(dimension, _)| *dimension != time);
            let mut partition: Vec<Sql> = others.map(|(_, member)| member.clone()).collect();
            partition.push(self.member(select, &groups[position].key, key, JoinKind::Inner));
            windows.push(("periods", Sql::atom("count(*)").over(&window(select, "series", &partition, None))));
        }
        if !windows.is_empty() {
            rows = self.staged(rows, windows);
        }

        let members = self.groups(&mut rows.block, groups.iter().map(|group| &group.key));
        let mut value = self.summary(function, &rows, groups);
        value.may_be_null |= groups.is_empty() && *function != Aggregate::Count;
        let periods = rows.other("periods");
        let mut select = rows.block.select;
        if let (Some((position, coarse, time, completeness)), Some(periods)) = (complete, periods) {
            let period = Sql::call("min", [members[position].clone()]);
            let needed = match completeness {
                Completeness::All => self.dialect.part_count(&period, coarse, frequency(time.ty())),
                Completeness::AtLeast(count) => Sql::atom(count),
            };
            select.having.push(Sql::call("min", [periods]).infix(">=", &needed));
        }
        Block { select, key: Key { dims: node.dims.clone(), members }, value, stage: Stage::Grouped }
    }

    fn groups<'k>(&self, block: &mut Block, groups: impl Iterator<Item = &'k KeyExpr>) -> Vec<Sql> {
        groups.map(|group| self.member(&mut block.select, group, &block.key, JoinKind::Inner)).collect()
    }

    /// Computes windows in a subquery, so that they can be aggregated.
    fn staged(&mut self, Rows { mut block, mut others }: Rows, windows: Vec<(&'static str, Sql)>) -> Rows {
        others.extend(windows);
        let mut columns = Columns::new(self.dialect, &block.key.dims);
        let names: Vec<String> = others.iter().map(|(name, _)| columns.fresh(name)).collect();
        block.select.columns.extend(names.iter().cloned().zip(others.iter().map(|(_, sql)| sql.clone())));
        let table = self.close(block, "observations");
        let alias = self.dialect.table(&table.name);
        let others = others.iter().zip(&names).map(|((name, _), column)| (*name, Sql::column(&alias, column)));
        Rows { block: self.scan(&table), others: others.collect() }
    }

    /// What each row must know of its group, where the engine lacks the aggregate.
    fn windows_for(&self, function: &Aggregate, rows: &mut Rows, groups: &[Group]) -> Vec<(&'static str, Sql)> {
        let dialect = self.dialect;
        let (value, second, time) = (dialect.typed(&rows.block.value).sql, rows.other("second"), time(rows, groups));
        let mut over = |name: &str, order: Option<Sql>| {
            let partition = self.groups(&mut rows.block, groups.iter().map(|group| &group.key));
            window(&mut rows.block.select, name, &partition, order)
        };
        match function {
            Aggregate::Median | Aggregate::Quantile(_) if dialect.quantile.is_none() => vec![
                ("place", Sql::atom("row_number()").over(&over("by_value", Some(value))).plus(-1)),
                ("last_place", Sql::atom("count(*)").over(&over("whole", None)).plus(-1)),
            ],
            Aggregate::First | Aggregate::Last if dialect.first_and_last.is_none() => {
                let order =
                    time.map(|time| Sql::fill(if *function == Aggregate::Last { "{0} DESC" } else { "{0}" }, &[&time]));
                vec![("chosen", Sql::call("first_value", [value]).over(&over("by_time", order)))]
            }
            Aggregate::Stddev | Aggregate::Variance | Aggregate::Slope | Aggregate::Intercept | Aggregate::Corr
                if dialect.correlation.is_none() =>
            {
                let whole = over("whole", None);
                let centred = |x: Sql| x.infix("-", &Sql::call("avg", [x.clone()]).over(&whole));
                [("dy", Some(value)), ("dx", second)]
                    .into_iter()
                    .filter_map(|(name, x)| Some((name, centred(x?))))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn summary(&self, function: &Aggregate, rows: &Rows, groups: &[Group]) -> Value {
        let dialect = self.dialect;
        let null = || Sql::atom("NULL");
        let y = dialect.typed(&rows.block.value).sql;
        let [x, dy, dx] = ["second", "dy", "dx"].map(|name| rows.other(name).unwrap_or_else(null));
        let fill = |template: &str| Sql::fill(template, &[&y, &x, &dy, &dx]);
        let computed = |template: &str| dialect.unbounded(Value::present(fill(template)));
        let native_or = |native: &str, by_windows: &str| {
            computed(if dialect.correlation.is_some() { native } else { by_windows }).or_null()
        };
        // Rounding gives a constant series a tiny variance, which must not pass for a real one.
        let if_varies = |value: Value, test: &str| value.with(value.sql.when(&fill(test)));
        match function {
            Aggregate::User(_) => {
                super::atlas::call(function, &y, &rows.block.key).expect("the generator refuses other user functions")
            }
            Aggregate::Sum => computed("sum({0})"),
            Aggregate::Avg => computed("avg({0})"),
            Aggregate::Min => Value::present(fill("min({0})")),
            Aggregate::Max => Value::present(fill("max({0})")),
            Aggregate::Count => Value::present(dialect.as_double(&Sql::atom("count(*)"))),
            Aggregate::Median => self.quantile(0.5, &y, rows),
            Aggregate::Quantile(probability) => self.quantile(**probability, &y, rows),
            Aggregate::First | Aggregate::Last => Value::present(match (dialect.first_and_last, time(rows, groups)) {
                (Some(templates), Some(time)) => {
                    Sql::fill(templates[usize::from(*function == Aggregate::Last)], &[&y, &time, &Sql::atom(1)])
                }
                _ => Sql::call("min", [rows.other("chosen").unwrap_or(y.clone())]),
            }),
            Aggregate::Variance => native_or("var_samp({0})", "sum({2} * {2}) / (count(*) - 1)"),
            Aggregate::Stddev => native_or("stddev_samp({0})", "sqrt(sum({2} * {2}) / (count(*) - 1))"),
            Aggregate::WeightedAvg => {
                dialect.binary(Binary::Divide, &computed("sum([0] * [1])"), &computed("sum({1})"))
            }
            Aggregate::Slope => {
                if_varies(native_or("regr_slope({0}, {1})", "sum({2} * {3}) / sum({3} * {3})"), "min({1}) < max({1})")
            }
            Aggregate::Intercept => if_varies(
                native_or("regr_intercept({0}, {1})", "avg({0}) - avg({1}) * sum({2} * {3}) / sum({3} * {3})"),
                "min({1}) < max({1})",
            ),
            Aggregate::Corr => if_varies(
                computed(dialect.correlation.unwrap_or("sum({2} * {3}) / sqrt(sum({2} * {2})) / sqrt(sum({3} * {3}))"))
                    .or_null(),
                "min({1}) < max({1}) AND min({0}) < max({0})",
            ),
        }
    }

    fn quantile(&self, probability: f64, value: &Sql, rows: &Rows) -> Value {
        let probability = Value::number(probability).sql;
        self.dialect.unbounded(Value::present(match (rows.other("place"), rows.other("last_place")) {
            // The two values beside the wanted place share the weight.
            (Some(place), Some(last)) => {
                Sql::fill("sum([0] * max(0, 1 - abs({2} - [1] * {3})))", &[value, &probability, &place, &last])
            }
            _ => Sql::fill(self.dialect.quantile.unwrap_or_default(), &[value, &probability]),
        }))
    }

    pub fn rank(&mut self, node: &Node, groups: &[KeyExpr]) -> Block {
        let block = self.open(node.operands[0]);
        let mut block = self.clean(block);
        let partition = self.groups(&mut block, groups.iter());
        let order = Sql::fill("{0} DESC", &[&self.dialect.typed(&block.value).sql]);
        let rank = Sql::atom("rank()").over(&window(&mut block.select, "by_value", &partition, Some(order)));
        Block { value: Value::present(self.dialect.as_double(&rank)), stage: Stage::Final, ..block }
    }
}

/// The time dimension that `first` and `last` collapse.
fn time(rows: &Rows, groups: &[Group]) -> Option<Sql> {
    let key = &rows.block.key;
    let is_kept = |time| groups.iter().any(|group| matches!(&group.key, KeyExpr::Dimension(kept) if kept == time));
    key.dims.times().find(|time| !is_kept(*time)).map(|time| key.member(&time.name).clone())
}
