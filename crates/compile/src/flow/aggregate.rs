//! Aggregates and ranks.

use exl_model::condition::{Comparison, KeyExpr};
use exl_model::expr::{Aggregate, Completeness, Group, Node};
use exl_model::function::Binary::{Add, Divide, Greatest, Multiply, Subtract};
use exl_model::function::Unary;
use exl_model::period::Frequency;

use super::lower::{Lowering, Rows, Value};
use super::scalar::{binary, compare, either, equal, is_at_edge, span, unary, when};
use super::{Column, Flow, Order, Scalar, Summary, Test, View};

impl Lowering<'_> {
    pub fn aggregate(&mut self, node: &Node, function: &Aggregate, groups: &[Group]) -> (Rows, Value) {
        let (mut rows, _) = self.tuples(self.widest(&node.operands));
        // What the widest operand already holds may be null where that operand is not.
        rows.known.drain(..rows.known.len() - 1);
        let mut values = Vec::new();
        for &operand in &node.operands {
            let value = self.look_up(&mut rows, operand, false);
            values.push(self.settled(&mut rows.flow, value));
        }
        let keys = rows.flow.keys();
        let by = self.group_keys(&mut rows, groups.iter().map(|group| &group.key));
        let mut flow = rows.flow;
        for (group, part) in groups.iter().zip(&by) {
            if let (KeyExpr::RollUp(coarse, time), Some(completeness)) = (&group.key, group.complete)
                && let KeyExpr::Dimension(time) = &**time
            {
                let time = self.generator.key(time);
                let series: Vec<Column> = keys.iter().filter(|key| **key != time).chain([part]).cloned().collect();
                let is_whole = self.is_whole(&mut flow, &series, &time, *coarse, completeness);
                let whole = self.add(&mut flow, "is_whole", either(is_whole, 1.0, 0.0));
                let all_whole = self.window(&mut flow, "are_whole", &by, &whole, View::Whole(Summary::Min));
                flow.filter(equal(&all_whole, 1.0));
            }
        }
        let mut value = self.summary(&mut flow, function, &by, &values);
        value.may_be_null |= by.is_empty() && *function != Aggregate::Count;
        self.rename(&mut flow, &by, &self.keys(&node.dims));
        (flow.into(), value)
    }

    /// Whether a row's series has enough of the periods in its part.
    fn is_whole(
        &mut self,
        flow: &mut Flow,
        part: &[Column],
        time: &Column,
        coarse: Frequency,
        needs: Completeness,
    ) -> Test {
        let position = self.position(flow, time);
        let count = self.window(flow, "periods", part, &position, View::Whole(Summary::Count));
        let needed = match (needs, Scalar::from(time).frequency().per_year(), coarse.per_year()) {
            (Completeness::AtLeast(count), ..) => i64::from(count),
            (Completeness::All, Some(fine), Some(coarse)) => fine / coarse,
            (Completeness::All, ..) if coarse == Frequency::Week => 7,
            (Completeness::All, ..) => {
                let [first, last] = [("part_start", -1), ("part_end", 1)].map(|(stem, direction)| {
                    let edge = self.add(flow, "at_edge", when(is_at_edge(time, coarse, direction), &position));
                    self.window(flow, stem, part, &edge, View::Whole(Summary::Max))
                });
                return equal(&count, span(&first, &last));
            }
        };
        compare(&count, Comparison::GreaterOrEqual, needed as f64)
    }

    fn summary(&mut self, flow: &mut Flow, function: &Aggregate, by: &[Column], values: &[Column]) -> Value {
        let (value, stem) = (&values[0], format!("{}_value", function.name()));
        let mut plain = |summary| Scalar::from(&self.group(flow, by, [(&stem, summary, value)])[0]);
        match function {
            Aggregate::Sum => Value::unbounded(plain(Summary::Sum)),
            Aggregate::Avg => Value::unbounded(plain(Summary::Avg)),
            Aggregate::Min => Value::present(plain(Summary::Min)),
            Aggregate::Max => Value::present(plain(Summary::Max)),
            Aggregate::Count => Value::present(plain(Summary::Count)),
            Aggregate::Median => Value::unbounded(plain(Summary::Median)),
            Aggregate::Stddev => Value::unbounded(plain(Summary::Stddev)),
            Aggregate::Variance => Value::unbounded(plain(Summary::Variance)),
            Aggregate::Quantile(probability) => self.quantile(flow, by, value, **probability),
            Aggregate::First | Aggregate::Last => {
                let is_collapsed = |key: &Column| key.ty.and_then(|ty| ty.frequency()).is_some() && !by.contains(key);
                if let Some(time) = flow.keys().into_iter().find(is_collapsed) {
                    let position = self.position(flow, &time);
                    let end = if *function == Aggregate::First { Summary::Min } else { Summary::Max };
                    let chosen = self.window(flow, "chosen", by, &position, View::Whole(end));
                    flow.filter(equal(&position, &chosen));
                }
                Value::present(&self.group(flow, by, [(&stem, Summary::Max, value)])[0])
            }
            Aggregate::User(_) => unreachable!("the generator refuses user functions"),
            Aggregate::WeightedAvg => {
                let weighted = self.add(flow, "weighted", binary(value, Multiply, &values[1]));
                let sums = [("total", Summary::Sum, &weighted), ("weight", Summary::Sum, &values[1])];
                let [total, weight] = self.group(flow, by, sums).map(|sum| Value::unbounded(&sum));
                self.binary(flow, Divide, total, weight)
            }
            Aggregate::Slope | Aggregate::Intercept | Aggregate::Corr => {
                self.regression(flow, function, by, value, &values[1])
            }
        }
    }

    /// The two values beside the wanted place share the weight.
    fn quantile(&mut self, flow: &mut Flow, by: &[Column], value: &Column, probability: f64) -> Value {
        let order = Order { by: value.clone(), is_descending: false };
        let place = self.window(flow, "place", by, value, View::SoFar(Summary::Count, order));
        let count = self.window(flow, "places", by, value, View::Whole(Summary::Count));
        let wanted = binary(binary(binary(&count, Subtract, 1.0), Multiply, probability), Add, 1.0);
        let nearness =
            self.add(flow, "nearness", binary(1.0, Subtract, unary(Unary::Abs, binary(&place, Subtract, wanted))));
        let share = self.add(flow, "share", binary(value, Multiply, binary(&nearness, Greatest, 0.0)));
        Value::unbounded(&self.group(flow, by, [("quantile_value", Summary::Sum, &share)])[0])
    }

    /// A column less the mean of its partition.
    pub fn centred(&mut self, flow: &mut Flow, stem: &str, partition: &[Column], column: &Column) -> Column {
        let mean = self.window(flow, "mean", partition, column, View::Whole(Summary::Avg));
        self.add(flow, stem, binary(column, Subtract, &mean))
    }

    fn regression(&mut self, flow: &mut Flow, function: &Aggregate, by: &[Column], y: &Column, x: &Column) -> Value {
        let [dy, dx] = [("dy", y), ("dx", x)].map(|(stem, column)| self.centred(flow, stem, by, column));
        let mut product = |stem, left, right| self.add(flow, stem, binary(left, Multiply, right));
        let (xy, xx) = (product("dx_dy", &dx, &dy), product("dx_dx", &dx, &dx));
        let (sxy, sxx) = (("sum_xy", Summary::Sum, &xy), ("sum_xx", Summary::Sum, &xx));
        let (low, high) = (("least_x", Summary::Min, x), ("most_x", Summary::Max, x));
        // Rounding gives a constant series a tiny variance, which must not pass for a real one.
        let varies = |low: &Column, high: &Column| compare(low, Comparison::Less, high);
        if *function == Aggregate::Corr {
            let yy = product("dy_dy", &dy, &dy);
            let (syy, low_y, high_y) =
                (("sum_yy", Summary::Sum, &yy), ("least_y", Summary::Min, y), ("most_y", Summary::Max, y));
            let [sxy, sxx, syy, low, high, low_y, high_y] =
                self.group(flow, by, [sxy, sxx, syy, low, high, low_y, high_y]);
            let spread = binary(unary(Unary::Sqrt, &sxx), Multiply, unary(Unary::Sqrt, &syy));
            let ratio = self.binary(flow, Divide, Value::unbounded(&sxy), Value::unbounded(spread));
            return Value::unbounded(when(Test::All(vec![varies(&low, &high), varies(&low_y, &high_y)]), ratio.scalar));
        }
        let means = (("mean_y", Summary::Avg, y), ("mean_x", Summary::Avg, x));
        let [sxy, sxx, low, high, mean_y, mean_x] = self.group(flow, by, [sxy, sxx, low, high, means.0, means.1]);
        let mut value = self.binary(flow, Divide, Value::unbounded(&sxy), Value::unbounded(&sxx)).scalar;
        if *function == Aggregate::Intercept {
            value = binary(&mean_y, Subtract, binary(value, Multiply, &mean_x));
        }
        Value::unbounded(when(varies(&low, &high), value))
    }

    pub fn rank(&mut self, node: &Node, groups: &[KeyExpr]) -> (Rows, Value) {
        let (mut rows, value) = self.tuples(node.operands[0]);
        let partition = self.group_keys(&mut rows, groups.iter());
        let rank = self.window(&mut rows.flow, "rank_value", &partition, &value, View::Rank);
        rows.flow.keep(&self.keys(&node.dims), &[&rank]);
        (rows.flow.into(), Value::present(&rank))
    }
}
