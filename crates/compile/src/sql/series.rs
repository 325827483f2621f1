//! Series operators, as windows over each series in the order of time.

use exl_model::expr::{Node, Series};
use exl_model::function::Binary;
use exl_model::period::{Frequency, Period};
use exl_model::schema::{DimType, Member};

use super::arithmetic::Value;
use super::lower::{Block, Lowering, Stage, Table, frequency, window};
use super::names::Columns;
use super::tree::{JoinKind, Sql};

/// A block, seen as series along its time dimension.
struct Along {
    block: Block,
    /// The time dimension's place in the key.
    axis: usize,
    frequency: Frequency,
}

impl Along {
    fn time(&self) -> Sql {
        self.block.key.members[self.axis].clone()
    }

    fn value(&self) -> Sql {
        self.block.value.sql.clone()
    }

    /// The members that tell one series from another.
    fn series(&self) -> Vec<Sql> {
        let mut members = self.block.key.members.clone();
        members.remove(self.axis);
        members
    }

    fn whole(&mut self) -> String {
        let series = self.series();
        window(&mut self.block.select, "whole", &series, None)
    }

    /// A window over each series, or each part of one, whose `order` is a template on time.
    fn ordered(&mut self, name: &str, part: Option<Sql>, order: &str) -> String {
        let partition: Vec<Sql> = self.series().into_iter().chain(part).collect();
        let order = Sql::fill(order, &[&self.time()]);
        window(&mut self.block.select, name, &partition, Some(order))
    }

    fn giving(self, value: Value) -> Block {
        Block { value, stage: Stage::Final, ..self.block }
    }
}

impl Lowering<'_> {
    fn along(&mut self, node: &Node) -> Along {
        let table = self.table(node.operands[0], true);
        let axis = table.dims.iter().position(|dimension| dimension.ty.frequency().is_some()).unwrap_or_default();
        Along { block: self.scan(&table), axis, frequency: frequency(table.dims[axis].ty) }
    }

    fn position(&self, rows: &Along) -> Sql {
        self.dialect.position(&rows.time(), rows.frequency)
    }

    pub fn series(&mut self, node: &Node, series: &Series) -> Block {
        let rows = self.along(node);
        match *series {
            Series::CumSum { within } => self.running(rows, within, false),
            Series::CumProd { within } => self.running(rows, within, true),
            Series::Diff { within } => self.difference(rows, within),
            Series::MovingSum(periods) => self.moving(rows, "sum", periods),
            Series::MovingAvg(periods) => self.moving(rows, "avg", periods),
            Series::Fill { max_gap } => self.filled(rows, max_gap, false),
            Series::Interpolate { max_gap } => self.filled(rows, max_gap, true),
            Series::Densify(default) => self.densified(node, rows, *default),
            Series::LatestRun => self.latest_run(rows),
            Series::Rebase(base) => self.rebased(rows, base),
            Series::Trend => self.trend(rows),
            Series::Stl(_) => unreachable!("the generator refuses stl"),
        }
    }

    /// The coarser period that each row lies in, and the position of that period's first part.
    fn part(&self, rows: &Along, within: Option<Frequency>) -> (Option<Sql>, Option<Sql>) {
        let part = within.map(|within| {
            let period = self.dialect.rolled_up(&rows.time(), rows.frequency, within);
            let start = self.dialect.first_position(&period, within, rows.frequency);
            (period, start)
        });
        part.unzip()
    }

    fn running(&mut self, mut rows: Along, within: Option<Frequency>, is_product: bool) -> Block {
        let (position, value) = (self.position(&rows), rows.value());
        let (part, start) = self.part(&rows, within);
        let so_far = rows.ordered("so_far", part, "{0}");
        let over = |template: &str| Sql::fill(template, &[&value]).over(&so_far);
        let total = match self.dialect.product {
            _ if !is_product => over("sum({0})"),
            Some(product) => over(product),
            None => Sql::fill(
                "CASE WHEN {0} = 0 THEN {0} ELSE exp({1}) * (1 - {2} % 2 * 2) END",
                &[&over("min(abs({0}))"), &over("sum(ln(abs({0})))"), &over("count(CASE WHEN {0} < 0 THEN 1 END)")],
            ),
        };
        let start = start.unwrap_or_else(|| Sql::call("min", [position.clone()]).over(&so_far));
        let has_no_gap = position.infix("-", &start).plus(1).infix("=", &over("count(*)"));
        rows.giving(self.dialect.unbounded(Value::nullable(total.when(&has_no_gap))))
    }

    fn difference(&mut self, mut rows: Along, within: Option<Frequency>) -> Block {
        let (position, value) = (self.position(&rows), rows.value());
        let (_, start) = self.part(&rows, within);
        let series = rows.ordered("series", None, "{0}");
        let follows = self.has_no_gap(&rows, 1, &series);
        let change = value.infix("-", &Sql::call("lag", [value.clone()]).over(&series));
        let sql = match start {
            None => change.when(&follows),
            Some(start) => {
                let template = "CASE WHEN {0} THEN {1} WHEN {2} THEN {3} END";
                Sql::fill(template, &[&position.infix("=", &start), &value, &follows, &change])
            }
        };
        rows.giving(self.dialect.unbounded(Value::nullable(sql)))
    }

    /// Whether the row some places before each one in a window is as many periods before it.
    fn has_no_gap(&self, rows: &Along, places: i64, window: &str) -> Sql {
        let earlier = Sql::call("lag", [rows.time(), Sql::atom(places)]).over(window);
        self.dialect.shifted(&earlier, DimType::Time(rows.frequency), places).infix("=", &rows.time())
    }

    fn moving(&mut self, mut rows: Along, function: &str, periods: u32) -> Block {
        // No series is longer than the calendar, and engines fail on a much longer interval.
        let calendar = rows.frequency.ordinals();
        let (earlier, value) = ((i64::from(periods) - 1).min(calendar.end() - calendar.start() + 1), rows.value());
        let frame = rows.ordered("recent", None, &format!("{{0}} ROWS BETWEEN {earlier} PRECEDING AND CURRENT ROW"));
        let series = if self.dialect.lags_in_frames { frame.clone() } else { rows.ordered("series", None, "{0}") };
        let is_whole = self.has_no_gap(&rows, earlier, &series);
        let total = Sql::call(function, [value]).over(&frame);
        rows.giving(self.dialect.unbounded(Value::nullable(total.when(&is_whole))))
    }

    /// Each row with the number of periods that it stands for: itself, and the gap after it if that is to be closed.
    fn spans(&self, rows: &mut Along, max_gap: Option<u32>) -> (Sql, Sql) {
        let position = self.position(rows);
        let series = rows.ordered("series", None, "{0}");
        let distance = Sql::call("lead", [position.clone()]).over(&series).infix("-", &position);
        let span = match max_gap {
            None => Sql::fill("coalesce({0}, 1)", &[&distance]),
            Some(gap) => {
                Sql::fill("CASE WHEN {0} <= {1} THEN {0} ELSE 1 END", &[&distance, &Sql::atom(u64::from(gap) + 1)])
            }
        };
        (span, Sql::call("lead", [rows.value()]).over(&series))
    }

    fn filled(&mut self, mut rows: Along, max_gap: Option<u32>, interpolates: bool) -> Block {
        let (span, next) = self.spans(&mut rows, max_gap);
        if !interpolates {
            let (block, [span]) = self.with_columns(rows.block, "gaps", [("span", span)]);
            return self.repeated(Along { block, ..rows }, [("span", span)]).0;
        }
        let (block, [span, next]) = self.with_columns(rows.block, "gaps", [("span", span), ("next_value", next)]);
        let (block, step, [span, next]) =
            self.repeated(Along { block, ..rows }, [("span", span), ("next_value", next)]);
        let template = "CASE WHEN {0} = 0 THEN {1} ELSE {1} + ({2} - {1}) * {0} / {3} END";
        let value = Value::present(Sql::fill(template, &[&step, &block.value.sql, &next, &span]));
        Block { value: self.dialect.unbounded(value), ..block }
    }

    /// Repeats each row at as many periods as the first of its other columns says. Also returns the step, from 0.
    fn repeated<const N: usize>(&mut self, rows: Along, others: [(&str, Sql); N]) -> (Block, Sql, [Sql; N]) {
        let Along { mut block, axis, frequency } = rows;
        let dialect = self.dialect;
        let dims = block.key.dims.clone();
        let mut columns = Columns::new(dialect, &dims);
        let last_step = others[0].1.plus(-1);
        let others = others.map(|(name, sql)| (columns.fresh(name), sql));
        let step = columns.fresh("step");
        let first_step = dialect.count_up_to.map_or(Sql::atom(0), |template| Sql::fill(template, &[&last_step]));
        block.select.columns.extend(others.iter().cloned().chain([(step.clone(), first_step)]));
        let name = self.define("steps", |this, name| {
            let first = this.finished(block).text();
            if dialect.count_up_to.is_some() {
                return first;
            }
            let mut next = this.scan(&Table::stored(name, &dims));
            let column = |column: &str| Sql::column(name, column);
            next.select.columns.extend(others.iter().map(|(other, _)| (other.clone(), column(other))));
            next.select.columns.push((step.clone(), column(&step).plus(1)));
            next.select.filters.push(column(&step).plus(1).infix("<", &column(&others[0].0)));
            format!("{first}\nUNION ALL\n{}", this.finished(next).text())
        });
        let mut block = self.scan(&Table::stored(&name, &dims));
        let column = |column: &str| Sql::column(&dialect.table(&name), column);
        block.key.members[axis] = dialect.advanced(&block.key.members[axis], frequency, &column(&step));
        (block, column(&step), others.map(|(other, _)| column(&other)))
    }

    /// Each series once, at the cube's first period, with the number of periods up to the cube's last.
    fn extents(&mut self, mut rows: Along) -> (Along, Sql) {
        let position = self.position(&rows);
        let of_cube = |function: &str, sql: &Sql| Sql::call(function, [sql.clone()]).over("()");
        let span = of_cube("max", &position).infix("-", &of_cube("min", &position)).plus(1);
        rows.block.key.members[rows.axis] = of_cube("min", &rows.time());
        rows.block.value = Value::number(0.0);
        rows.block.select.is_distinct = true;
        let (block, [span]) = self.with_columns(rows.block, "extents", [("span", span)]);
        (Along { block, ..rows }, span)
    }

    fn densified(&mut self, node: &Node, rows: Along, default: f64) -> Block {
        let (extents, span) = self.extents(rows);
        let (mut block, ..) = self.repeated(extents, [("span", span)]);
        let value = self.look_up(&mut block.select, node.operands[0], &block.key, JoinKind::Left);
        Block { value: self.dialect.first_present(&[value, Value::number(default)]), ..block }
    }

    /// The rows whose `span` adds up to the keys of the result, if the operator adds any.
    pub fn spans_of(&mut self, node: &Node, series: &Series) -> Option<(Block, Sql)> {
        let mut rows = self.along(node);
        match *series {
            Series::Fill { max_gap } | Series::Interpolate { max_gap } => {
                let (span, _) = self.spans(&mut rows, max_gap);
                let (block, [span]) = self.with_columns(rows.block, "gaps", [("span", span)]);
                Some((block, span))
            }
            Series::Densify(_) => {
                let (extents, span) = self.extents(rows);
                Some((extents.block, span))
            }
            _ => None,
        }
    }

    fn latest_run(&mut self, mut rows: Along) -> Block {
        let (position, value) = (self.position(&rows), rows.value());
        let later = rows.ordered("from_the_end", None, "{0} DESC");
        let distance = Sql::call("max", [position.clone()]).over(&later).infix("-", &position).plus(1);
        rows.giving(Value::nullable(value.when(&distance.infix("=", &Sql::atom("count(*)").over(&later)))))
    }

    fn rebased(&mut self, mut rows: Along, base: Period) -> Block {
        let dialect = self.dialect;
        let period = dialect.rolled_up(&rows.time(), rows.frequency, base.frequency);
        let in_base = rows.value().when(&period.infix("=", &dialect.member(&Member::Period(base))));
        let mean = Sql::call("avg", [in_base]).over(&rows.whole());
        let (block, [mean]) = self.with_columns(rows.block, "with_base", [("base", mean)]);
        let scaled = dialect.binary(Binary::Multiply, &block.value, &Value::number(100.0));
        Block { value: dialect.binary(Binary::Divide, &scaled, &dialect.unbounded(Value::nullable(mean))), ..block }
    }

    fn trend(&mut self, mut rows: Along) -> Block {
        let (position, value) = (self.dialect.as_double(&self.position(&rows)), rows.value());
        let whole = rows.whole();
        let mean = |sql: &Sql| Sql::call("avg", [sql.clone()]).over(&whole);
        let columns = [("dt", position.infix("-", &mean(&position))), ("mean", mean(&value))];
        let (block, [dt, mean]) = self.with_columns(rows.block, "centred", columns);
        let mut rows = Along { block, ..rows };
        let whole = rows.whole();
        let total = |template: &str| Sql::fill(template, &[&dt, &rows.value(), &mean]).over(&whole);
        let line = Sql::fill(
            "{0} + {1} * {2} / nullif({3}, 0)",
            &[&mean, &dt, &total("sum({0} * ({1} - {2}))"), &total("sum({0} * {0})")],
        );
        rows.giving(self.dialect.unbounded(Value::nullable(line)))
    }
}
