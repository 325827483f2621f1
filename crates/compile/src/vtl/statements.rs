//! Flows as statements: a data set, then a clause for each step.

use exl_mappings::UniqueNames;
use exl_model::Name;
use rustc_hash::FxHashMap;

use super::calendar::suits_timeshift;
use super::chain::{Chain, aggr, analytic, listed, without_other_keys};
use super::expressions::{Expressions, member, placeholder};
use super::inputs::{DataSet, ONE_ROW};
use super::names::{Result, column, name, plain, string};
use crate::flow::{Column, Flow, Purpose, Scalar, Start, Step, Task, keys};

/// The identifier that data sets without one are given, since only identifiers can be matched. No column has a dot.
const ANY: &str = "any.row";

/// An operand of a join or a union that is longer than this gets a statement of its own.
const LONGEST_OPERAND: usize = 50;

pub struct Writer {
    pub reads_one_row: bool,
    names: UniqueNames,
    aliases: [Name; 2],
    /// The name of each input and of its components, by its relation.
    inputs: FxHashMap<Name, (Name, Vec<Name>)>,
    /// The statements of the current task so far, and the stem of their names.
    statements: String,
    stem: String,
    expressions: Expressions,
}

impl Writer {
    /// `names` holds those of the program's own data sets.
    pub fn new(mut names: UniqueNames, inputs: &[DataSet]) -> Writer {
        let inputs =
            inputs.iter().map(|it| (it.input.relation.clone(), (it.name.clone(), it.components.clone()))).collect();
        let aliases = ["these", "those"].map(|alias| names.fresh(alias));
        Writer {
            reads_one_row: false,
            names,
            aliases,
            inputs,
            statements: String::new(),
            stem: String::new(),
            expressions: Expressions::default(),
        }
    }

    pub fn task(&mut self, task: &Task) -> Result<String> {
        // vtlengine would take every measure for this data set.
        if task.name == "value" {
            return Err("the name `value` for a cube".to_owned());
        }
        (self.statements, self.stem, self.expressions) = (String::new(), plain(&task.name), Expressions::default());
        for guard in &task.guards {
            let chain = self.flow(guard)?;
            self.assign_to_new("check", ":=", &chain);
        }
        let chain =
            self.flow(&task.flow)?.renamed(task.stored.iter().map(|(column, heading)| (&column.name, heading)))?;
        match task.purpose {
            Purpose::Result => self.assign(&name(&task.name)?, "<-", &chain),
            Purpose::Scratch => self.assign(&name(&task.name)?, ":=", &chain),
            Purpose::Offenders => _ = self.assign_to_new("offenders", "<-", &chain),
            Purpose::Assertion => _ = self.assign_to_new("check", ":=", &chain),
        }
        Ok(std::mem::take(&mut self.statements))
    }

    fn assign(&mut self, target: &str, arrow: &str, chain: &Chain) {
        self.statements +=
            &format!("{target} {arrow} {};\n", chain.text(if chain.clauses.len() > 1 { "\n  " } else { "" }));
    }

    fn assign_to_new(&mut self, suffix: &str, arrow: &str, chain: &Chain) -> String {
        let target = column(&self.names.fresh(&format!("{}_{suffix}", self.stem)));
        self.assign(&target, arrow, chain);
        target
    }

    fn operand(&mut self, chain: Chain) -> String {
        Some(chain.text(""))
            .filter(|text| text.len() <= LONGEST_OPERAND)
            .unwrap_or_else(|| self.assign_to_new("part", ":=", &chain))
    }

    /// The same, with an identifier to match if it `needs_any`.
    fn matchable(&mut self, chain: Chain, needs_any: bool) -> String {
        self.operand(if needs_any { chain.with(format!("calc identifier {ANY} := 1")) } else { chain })
    }

    fn flow(&mut self, flow: &Flow) -> Result<Chain> {
        let columns = flow.columns_before(0);
        let read = |relation: &str, headings: &[Name]| {
            Chain::new(name(relation)?).renamed(headings.iter().zip(columns.iter().map(|it| &it.name)))
        };
        let mut chain = match &flow.start {
            Start::Read(relation, headings) => match self.inputs.get(relation) {
                Some((data_set, components)) => read(data_set, components)?,
                None => read(relation, headings)?,
            },
            Start::Unit => {
                self.reads_one_row = true;
                read(ONE_ROW, &["value".into()])?
            }
            Start::Union(parts) => {
                let needs_any = keys(columns).is_empty();
                let mut operands = Vec::new();
                for part in parts {
                    let chain = self.flow(part)?;
                    operands.push(self.matchable(chain, needs_any));
                }
                matched(format!("union({})", operands.join(", ")), needs_any)
            }
        };
        for (position, (step, after)) in flow.steps.iter().enumerate() {
            chain = self.step(chain, step, flow.columns_before(position), after)?;
        }
        Ok(chain)
    }

    fn step(&mut self, chain: Chain, step: &Step, before: &[Column], after: &[Column]) -> Result<Chain> {
        let measures = |columns: &[Column]| columns.iter().filter(|it| !it.is_key).cloned().collect::<Vec<_>>();
        Ok(match step {
            Step::Compute(result, value) => self.calc(chain, result, value)?,
            Step::Bound(it) => chain.with(format!("calc {0} := if {0} * 0 = 0 then {0} else null", column(&it.name))),
            Step::Filter(condition) => {
                let test = self.expressions.test(condition)?;
                self.prepared(chain).with(format!("filter {test}"))
            }
            Step::Require(condition, message, shown) => {
                let mut message = vec![string(&message.replace('"', "'"))?];
                for (position, it) in shown.iter().enumerate() {
                    let before = if position == 0 { " at" } else { "," };
                    message.push(format!("\"{before} {} = \" || cast({}, string)", it.name, column(&it.name)));
                }
                let test = self.expressions.test(condition)?;
                self.prepared(chain)
                    .with(format!("filter cast(if {test} then \"1\" else {}, integer) = 1", message.join(" || ")))
            }
            Step::Join { other, keeps_unmatched } => self.join(chain, other, *keeps_unmatched)?,
            Step::Group(by, summaries) => {
                chain.narrowed(aggr(summaries.iter().map(|(to, how, of)| (to, *how, of)), by))
            }
            // Without a partition, VTL takes every identifier that is not in the order.
            Step::Window(result, window) if window.partition.is_empty() => chain
                .with(format!("calc identifier {ANY} := 1"))
                .with(analytic(result, window, ANY))
                .with(format!("sub {ANY} = 1")),
            Step::Window(result, window) => chain.with(analytic(result, window, &listed(&window.partition))),
            Step::Keep if keys(before).len() == keys(after).len() => {
                chain.narrowed(format!("keep {}", listed(&measures(after))))
            }
            Step::Keep => without_other_keys(chain, &keys(after), &measures(after)),
            Step::Rename(pairs) => chain.renamed(pairs.iter().map(|(old, new)| (old, new)))?,
            Step::Slice(key, it) => chain.with(format!("sub {} = {}", column(&key.name), member(it)?)),
            Step::Shift(key, steps, spare) => {
                let frequency = |it: &Column| it.ty?.frequency();
                if frequency(key).is_some_and(|it| suits_timeshift(it, *steps))
                    && before.iter().filter_map(frequency).count() == 1
                {
                    return Ok(Chain::new(format!("timeshift({}, {steps})", self.operand(chain))));
                }
                let moved = Column { name: spare.clone(), ..key.clone() };
                let chain = self.calc(chain, &moved, &Scalar::Advance(Box::new(key.into()), *steps))?;
                let by: Vec<Column> = keys(after).into_iter().filter(|it| it != key).chain([moved]).collect();
                without_other_keys(chain, &by, &measures(after)).renamed([(spare, &key.name)].into_iter())?
            }
            Step::Periods { spans_all, .. } => {
                let filled =
                    format!("fill_time_series({}, {})", self.operand(chain), if *spans_all { "all" } else { "single" });
                Chain::new(filled).with(format!("drop {}", listed(&measures(before))))
            }
        })
    }

    /// Computes what the latest expressions have set apart.
    fn prepared(&mut self, mut chain: Chain) -> Chain {
        for (name, text) in self.expressions.needed.drain(..) {
            chain.clauses.push(format!("calc {name} := {text}"));
            chain.strays.push(name);
        }
        chain
    }

    fn calc(&mut self, chain: Chain, result: &Column, value: &Scalar) -> Result<Chain> {
        let target = column(&result.name);
        let clause = match result.is_key {
            false => format!("calc {target} := {}", self.expressions.scalar(value)?),
            true if value.is_of_keys() => format!("calc identifier {target} := {}", self.expressions.argument(value)?),
            // It is never null, but VTL must be able to see that.
            true => format!(
                "calc identifier {target} := nvl({}, {})",
                self.expressions.argument(value)?,
                placeholder(result.ty)?
            ),
        };
        Ok(self.prepared(chain).with(clause))
    }

    fn join(&mut self, chain: Chain, other: &Flow, keeps_unmatched: bool) -> Result<Chain> {
        let on = other.keys();
        let left = self.matchable(chain, on.is_empty());
        let right = self.flow(other)?;
        let right = self.matchable(right, on.is_empty());
        let (kind, using) = match keeps_unmatched {
            true if on.is_empty() => ("left_join", format!(" using {ANY}")),
            true => ("left_join", format!(" using {}", listed(&on))),
            false => ("inner_join", String::new()),
        };
        let [these, those] = &self.aliases;
        Ok(matched(format!("{kind}({left} as {these}, {right} as {those}{using})"), on.is_empty()))
    }
}

fn matched(text: String, has_any: bool) -> Chain {
    if has_any { Chain::new(text).with(format!("sub {ANY} = 1")) } else { Chain::new(text) }
}
