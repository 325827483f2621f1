//! Aggregates.

use exl_model::condition::KeyExpr;
use exl_model::expr::{Aggregate, Completeness, Group, Node};
use exl_model::schema::Dimension;

use super::code::Code;
use super::condition::Rows;
use super::language::Language;
use super::lower::Lowering;

/// The function that computes an aggregate of one group, if the language has one.
pub fn function_name(function: &Aggregate, language: Language) -> Option<&'static str> {
    let names = [
        (Aggregate::Sum, "sum", "sum"),
        (Aggregate::Avg, "mean", "mean"),
        (Aggregate::Min, "min", "min"),
        (Aggregate::Max, "max", "max"),
        (Aggregate::Count, "length", "numel"),
        (Aggregate::Median, "median", "median"),
        (Aggregate::Stddev, "sd", "sample_stddev"),
        (Aggregate::Variance, "var", "sample_variance"),
        (Aggregate::First, "earliest", "earliest"),
        (Aggregate::Last, "latest", "latest"),
        (Aggregate::WeightedAvg, "weighted_mean", "weighted_mean"),
        (Aggregate::Slope, "slope", "slope"),
        (Aggregate::Intercept, "intercept", "intercept"),
        (Aggregate::Corr, "correlation", "correlation"),
    ];
    match function {
        Aggregate::Quantile(_) => Some("quantile_at"),
        _ => names.into_iter().find(|(known, ..)| known == function).map(|(_, r, matlab)| language.choose(r, matlab)),
    }
}

impl Lowering<'_> {
    pub fn aggregate(&mut self, node: &Node, function: &Aggregate, groups: &[Group]) -> Code {
        let (generator, language) = (self.generator, self.language);
        let table = self.observations(node, groups);
        let name = function_name(function, language).expect("the generator refuses any other aggregate");
        let is_bracketed = language == Language::R && !groups.is_empty();
        let rows = if is_bracketed { Rows::InScope } else { Rows::Of(&table) };

        let mut columns = vec![self.column(rows, "value")];
        columns.extend(function.is_paired().then(|| self.column(rows, "value2")));
        if matches!(function, Aggregate::First | Aggregate::Last) {
            let is_kept = |time| groups.iter().any(|it| matches!(&it.key, KeyExpr::Dimension(kept) if kept == time));
            let time = self.node(node.operands[0]).dims.times().find(|time| !is_kept(*time));
            columns.push(self.column(rows, time.map_or("value", |time| generator.column(&time.name))));
        }
        let option =
            if let Aggregate::Quantile(probability) = function { Some(generator.number(**probability)) } else { None };
        let group = |(dimension, group): (&Dimension, &Group)| {
            let (name, members) = (generator.column(&dimension.name), self.key_column(&group.key, rows));
            if members == language.variable(name) { members } else { language.named(name, members) }
        };
        let by = node.dims.iter().zip(groups).map(group);

        if is_bracketed {
            let value = Code::call(".", [Code::call(name, columns.into_iter().chain(option)).after("value = ")]);
            let opening = format!("{}[, ", language.quoted(&table));
            Code::call("present", [Code::enclosed(opening, [value, Code::call(".", by).after("by = ")], "]")])
        } else if !groups.is_empty() {
            let with_option = |option| Code::call(name, [Code::word("x"), option]).after("@(x) ");
            let function = option.map_or(language.function(name), with_option);
            Code::call("grouped", [Code::call("table_of", by), function].into_iter().chain(columns))
        } else if *function == Aggregate::Count {
            Code::call("constant", [Code::call(name, columns)])
        } else {
            Code::call("overall", std::iter::once(language.function(name)).chain(columns).chain(option))
        }
    }

    /// The variable with the rows that an aggregate reads.
    fn observations(&mut self, node: &Node, groups: &[Group]) -> String {
        let language = self.language;
        let table = match node.operands[..] {
            [first, second] => {
                let rows = self.leader(node);
                let pairs = [language.variable(&rows), self.values(first, &rows), self.values(second, &rows)];
                self.bind("pairs", Code::call("paired", pairs))
            }
            _ => self.variable(node.operands[0]),
        };
        let complete = groups.iter().find_map(|group| Some((&group.key, group.complete?)));
        let Some((KeyExpr::RollUp(coarser, time), completeness)) = complete else { return table };
        let KeyExpr::Dimension(time) = &**time else { unreachable!("a checked `complete` rolls up a dimension") };
        let needed = match completeness {
            Completeness::All => language.text("all"),
            Completeness::AtLeast(count) => Code::word(count),
        };
        let others =
            groups.iter().filter(|it| it.complete.is_none()).map(|it| self.key_column(&it.key, Rows::Of(&table)));
        let [from, to] = [time.ty.name(), coarser.name()].map(|name| language.text(name));
        let arguments = [language.variable(&table), self.column_name(&time.name), from, to, needed];
        self.bind("complete", Code::call("complete_groups", arguments.into_iter().chain(others)))
    }
}
