//! Series operators, each of which is one call.

use exl_model::condition::{Comparison, KeyExpr};
use exl_model::expr::{Node, Series, Stl, StlPart};
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Member};

use super::code::Code;
use super::condition::Rows;
use super::lower::Lowering;

impl Lowering<'_> {
    pub fn series(&mut self, node: &Node, series: &Series) -> Code {
        let (generator, language) = (self.generator, self.language);
        let time = node.dims.times().next().expect("a checked series has a time dimension");
        let table = self.variable(node.operands[0]);
        let along = [language.variable(&table), self.column_name(&time.name)];
        let call = |helper: &str, options: Vec<Code>| Code::call(helper, along.iter().cloned().chain(options));
        let restarts = |within: Option<Frequency>| {
            within.iter().flat_map(|within| [time.ty.name(), within.name()]).map(|name| language.text(name)).collect()
        };
        let running = |function: &str, within| {
            let options: Vec<Code> = restarts(within);
            Code::call("running", std::iter::once(language.function(function)).chain(along.clone()).chain(options))
        };
        match *series {
            Series::CumSum { within } => running("cumsum", within),
            Series::CumProd { within } => running("cumprod", within),
            Series::Diff { within } => call("difference", restarts(within)),
            Series::MovingSum(periods) | Series::MovingAvg(periods) => call(series.name(), vec![Code::word(periods)]),
            Series::Fill { max_gap } => call("fill_gaps", max_gap.iter().map(Code::word).collect()),
            Series::Interpolate { max_gap } => call("interpolate_gaps", max_gap.iter().map(Code::word).collect()),
            Series::Densify(default) => call("densify", vec![generator.number(*default)]),
            Series::LatestRun => call("latest_run", Vec::new()),
            Series::Rebase(base) => {
                let mut key = KeyExpr::Dimension(time.clone());
                if time.ty != DimType::Time(base.frequency) {
                    key = KeyExpr::RollUp(base.frequency, Box::new(key));
                }
                let periods = self.key_column(&key, Rows::Of(&table));
                call(
                    "rebase",
                    vec![language.compare(periods, Comparison::Equal, generator.member(&Member::Period(base)))],
                )
            }
            Series::Trend => call("linear_trend", Vec::new()),
            Series::Stl(ref stl) => call("stl_part", self.stl_options(stl)),
        }
    }

    fn stl_options(&self, stl: &Stl) -> Vec<Code> {
        let language = self.language;
        let part = match stl.part {
            StlPart::Trend => "trend",
            StlPart::Seasonal => "seasonal",
            StlPart::Remainder => "remainder",
            StlPart::Adjusted => "adjusted",
        };
        let mut options = vec![
            language.text(part),
            language.function(if stl.robust { "robust_stl" } else { "plain_stl" }),
            Code::word(stl.period),
            stl.window.map_or(language.text("periodic"), |window| Code::word(window.min(1 << 30))),
        ];
        options.extend(stl.log.then(|| language.text("log")));
        options
    }
}
