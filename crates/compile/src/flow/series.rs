//! Series operators, as windows over each series in the order of time.

use exl_model::condition::Comparison;
use exl_model::expr::{Node, NodeId, Series};
use exl_model::function::Binary::{Add, Divide, Multiply, Power, Subtract};
use exl_model::function::Unary;
use exl_model::period::{Frequency, Period};
use exl_model::schema::Member;

use super::lower::{Lowering, Rows, Value};
use super::scalar::{binary, compare, either, equal, is_at_edge, span, unary, when};
use super::{Column, Flow, Order, Scalar, Step, Summary, Test, View};

/// A flow, seen as series along its time dimension.
struct Along {
    flow: Flow,
    /// The keys that tell one series from another.
    series: Vec<Column>,
    time: Column,
    position: Column,
    value: Column,
}

impl Along {
    fn order(&self, is_descending: bool) -> Order {
        Order { by: self.position.clone(), is_descending }
    }
}

impl Lowering<'_> {
    pub fn position(&mut self, flow: &mut Flow, time: &Column) -> Column {
        self.add(flow, "position", Scalar::Position(Box::new(time.into())))
    }

    pub fn series(&mut self, node: &Node, series: &Series) -> (Rows, Value) {
        let mut rows = self.along(node.operands[0], series);
        let value = match *series {
            Series::CumSum { within } => self.running(&mut rows, within, false),
            Series::CumProd { within } => self.running(&mut rows, within, true),
            Series::Diff { within } => self.difference(&mut rows, within),
            Series::MovingSum(periods) => self.moving_sum(&mut rows, periods),
            Series::MovingAvg(periods) => binary(self.moving_sum(&mut rows, periods), Divide, f64::from(periods)),
            Series::Fill { max_gap } => self.filled(&mut rows, max_gap, false),
            Series::Interpolate { max_gap } => self.filled(&mut rows, max_gap, true),
            Series::Densify(default) => self.densified(&mut rows, *default),
            Series::LatestRun => self.latest_run(&mut rows),
            Series::Rebase(base) => self.rebased(&mut rows, base),
            Series::Trend => self.trend(&mut rows),
            Series::Stl(_) => unreachable!("the generator refuses stl"),
        };
        // A series operator ends its tgd, which drops any key that was added here.
        (rows.flow.into(), Value::unbounded(value))
    }

    /// For an operator that adds keys, there is a row with a null at each of them.
    fn along(&mut self, operand: NodeId, operator: &Series) -> Along {
        let dims = &self.node(operand).dims;
        let time = self.generator.key(dims.times().next().expect("a series has a time dimension"));
        let (mut flow, mut value) = self.bare(operand);
        let keys = flow.keys();
        if matches!(operator, Series::Fill { .. } | Series::Interpolate { .. } | Series::Densify(_)) {
            let spans_all = matches!(operator, Series::Densify(_));
            flow.steps.push((Step::Periods { time: time.clone(), spans_all }, keys.clone()));
            let present;
            (present, value) = self.bare(operand);
            flow.join(present, true);
        }
        let position = self.position(&mut flow, &time);
        Along { flow, series: keys.into_iter().filter(|key| *key != time).collect(), time, position, value }
    }

    fn over(&mut self, rows: &mut Along, stem: &str, of: &Column, view: View) -> Column {
        self.window(&mut rows.flow, stem, &rows.series, of, view)
    }

    /// Sees each part of a series, such as a year, as a series of its own.
    fn split(&mut self, rows: &mut Along, part: Scalar) {
        let part = self.key_of(&mut rows.flow, "part", part, &[]);
        rows.series.push(part);
    }

    fn running(&mut self, rows: &mut Along, within: Option<Frequency>, is_product: bool) -> Scalar {
        let (value, position) = (rows.value.clone(), rows.position.clone());
        let mut starts = position.clone();
        if let Some(within) = within {
            self.split(rows, Scalar::RollUp(within, Box::new((&rows.time).into())));
            starts = self.add(&mut rows.flow, "at_start", when(is_at_edge(&rows.time, within, -1), &position));
        }
        let order = rows.order(false);
        let so_far = |summary| View::SoFar(summary, order.clone());
        let start = self.over(rows, "start", &starts, so_far(Summary::Min));
        let count = self.over(rows, "periods", &position, so_far(Summary::Count));
        let has_no_gap = equal(&count, span(&start, &position));
        if !is_product {
            return when(has_no_gap, &self.over(rows, "running_sum", &value, so_far(Summary::Sum)));
        }
        let size = self.add(&mut rows.flow, "size", unary(Unary::Abs, &value));
        let logarithm = self.add(&mut rows.flow, "logarithm", unary(Unary::Ln, &size));
        let is_negative =
            self.add(&mut rows.flow, "is_negative", either(compare(&value, Comparison::Less, 0.0), 1.0, 0.0));
        let smallest = self.over(rows, "smallest", &size, so_far(Summary::Min));
        let logarithms = self.over(rows, "logarithms", &logarithm, so_far(Summary::Sum));
        let negatives = self.over(rows, "negatives", &is_negative, so_far(Summary::Sum));
        let sign = self.binary(&mut rows.flow, Power, Value::present(-1.0), Value::present(&negatives)).scalar;
        when(has_no_gap, either(equal(&smallest, 0.0), 0.0, binary(sign, Multiply, unary(Unary::Exp, &logarithms))))
    }

    /// Whether the series has all of so many periods before the row's.
    fn reaches_back(&mut self, rows: &mut Along, periods: u32) -> Test {
        let position = rows.position.clone();
        let earlier = self.over(rows, "earlier_position", &position, View::Lag(periods, rows.order(false)));
        equal(binary(&position, Subtract, &earlier), f64::from(periods))
    }

    fn difference(&mut self, rows: &mut Along, within: Option<Frequency>) -> Scalar {
        let value = rows.value.clone();
        let previous = self.over(rows, "previous", &value, View::Lag(1, rows.order(false)));
        let change = when(self.reaches_back(rows, 1), binary(&value, Subtract, &previous));
        match within {
            Some(within) => either(is_at_edge(&rows.time, within, -1), &value, change),
            None => change,
        }
    }

    fn moving_sum(&mut self, rows: &mut Along, periods: u32) -> Scalar {
        let value = rows.value.clone();
        if periods == 1 {
            return Scalar::Column(value);
        }
        let total = self.over(rows, "moving_total", &value, View::Recent(periods, rows.order(false)));
        when(self.reaches_back(rows, periods - 1), &total)
    }

    /// The row's position if it has a value.
    fn known_position(&mut self, rows: &mut Along) -> Column {
        self.add(&mut rows.flow, "known_position", when(Test::Present(rows.value.clone()), &rows.position))
    }

    fn filled(&mut self, rows: &mut Along, max_gap: Option<u32>, interpolates: bool) -> Scalar {
        let known = self.known_position(rows);
        let before = self.over(rows, "before", &known, View::SoFar(Summary::Max, rows.order(false)));
        let after = self.over(rows, "after", &known, View::SoFar(Summary::Min, rows.order(true)));
        let distance = self.add(&mut rows.flow, "distance", binary(&after, Subtract, &before));
        rows.flow.filter(match max_gap {
            Some(gap) => compare(&distance, Comparison::LessOrEqual, f64::from(gap) + 1.0),
            None => Test::Present(distance.clone()),
        });
        let mut value_at = |stem, end: &Column| {
            let (value, mut partition) = (rows.value.clone(), rows.series.clone());
            partition.push(self.key_of(&mut rows.flow, "stretch", end.into(), &[]));
            self.window(&mut rows.flow, stem, &partition, &value, View::Whole(Summary::Max))
        };
        let last = value_at("last_known", &before);
        if !interpolates {
            return Scalar::Column(last);
        }
        let rise = binary(&value_at("next_known", &after), Subtract, &last);
        let part = binary(binary(rise, Multiply, binary(&rows.position, Subtract, &before)), Divide, &distance);
        Scalar::FirstPresent(Box::new((&rows.value).into()), Box::new(binary(&last, Add, part)))
    }

    fn densified(&mut self, rows: &mut Along, default: f64) -> Scalar {
        let known = self.known_position(rows);
        let ends =
            [("earliest", Summary::Min, Comparison::GreaterOrEqual), ("latest", Summary::Max, Comparison::LessOrEqual)];
        let inside = ends.map(|(stem, summary, comparison)| {
            compare(&rows.position, comparison, &self.window(&mut rows.flow, stem, &[], &known, View::Whole(summary)))
        });
        rows.flow.filter(Test::All(inside.into()));
        Scalar::FirstPresent(Box::new((&rows.value).into()), Box::new(default.into()))
    }

    fn latest_run(&mut self, rows: &mut Along) -> Scalar {
        let position = rows.position.clone();
        let latest = self.over(rows, "latest", &position, View::Whole(Summary::Max));
        let count = self.over(rows, "periods", &position, View::SoFar(Summary::Count, rows.order(true)));
        when(equal(&count, span(&position, &latest)), &rows.value)
    }

    fn rebased(&mut self, rows: &mut Along, base: Period) -> Scalar {
        let mut period = Scalar::from(&rows.time);
        if period.frequency() != base.frequency {
            period = Scalar::RollUp(base.frequency, Box::new(period));
        }
        let is_in_base = equal(period, Scalar::Member(Member::Period(base)));
        let in_base = self.add(&mut rows.flow, "in_base", when(is_in_base, &rows.value));
        let mean = self.over(rows, "base", &in_base, View::Whole(Summary::Avg));
        let scaled = Value::unbounded(binary(&rows.value, Multiply, 100.0));
        self.binary(&mut rows.flow, Divide, scaled, Value::unbounded(&mean)).scalar
    }

    fn trend(&mut self, rows: &mut Along) -> Scalar {
        // Counted from the series' start, the positions are small, and their mean loses no digits.
        let position = rows.position.clone();
        let start = self.over(rows, "start", &position, View::Whole(Summary::Min));
        let age = self.add(&mut rows.flow, "age", binary(&position, Subtract, &start));
        let dt = self.centred(&mut rows.flow, "dt", &rows.series, &age);
        let dy = self.centred(&mut rows.flow, "dy", &rows.series, &rows.value);
        let [sty, stt] = [("dt_dy", "sum_ty", &dy), ("dt_dt", "sum_tt", &dt)].map(|(stem, total, factor)| {
            let product = self.add(&mut rows.flow, stem, binary(&dt, Multiply, factor));
            self.over(rows, total, &product, View::Whole(Summary::Sum))
        });
        binary(binary(&rows.value, Subtract, &dy), Add, binary(binary(&dt, Multiply, &sty), Divide, &stt))
    }
}
