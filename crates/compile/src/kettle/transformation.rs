//! A task as a transformation. Joins, groups and windows all work on sorted rows, so none holds a cube in memory.

use exl_model::Name;
use exl_model::condition::Comparison;
use exl_model::schema::DimType;

use super::diagram::{Diagram, Stream};
use super::script::string;
use super::{steps, xml};
use crate::flow::{Column, Flow, Scalar, Start, Step, Summary, Task, Test, View, Window, keys};

/// Fails with a description of what Kettle cannot take.
type Result<T> = std::result::Result<T, String>;

/// `source` gives the path of a relation that it reads.
pub fn document(task: &Task, source: &dyn Fn(&Name) -> String, target: &str) -> Result<String> {
    let mut builder = Builder { diagram: Diagram::default(), source };
    for guard in &task.guards {
        let mut stream = builder.flow(guard)?;
        builder.diagram.flush(&mut stream);
    }
    let mut stream = builder.flow(&task.flow)?;
    if let Some(((value, _), keys)) = task.stored.split_last() {
        builder.sort(&mut stream, keys.iter().map(|(key, _)| key));
        // JavaScript writes the shortest digits that read back as the number, and in no locale's manner.
        builder.diagram.flush(&mut stream);
        let text = format!("String({})", stream.script.column(value));
        stream.script.assign(&Column { ty: Some(DimType::Text), ..value.clone() }, &text);
        guard_results(&mut stream, target, keys.iter().map(|(key, _)| key), "guarded");
        let headings = stored_fields(task.stored.iter().map(|(column, heading)| (column, heading)))?;
        builder
            .diagram
            .select(&mut stream, task.stored.iter().map(|(it, heading)| (it.name.clone(), heading.clone())).collect());
        builder.diagram.then(&mut stream, steps::write(&task.name, target, &headings));
    }
    builder.diagram.flush(&mut stream);
    Ok(builder.diagram.document(&task.name, &task.notes))
}

/// People open results in spreadsheets, so there an apostrophe keeps a key from being run as a formula.
fn guard_results<'c>(stream: &mut Stream, path: &str, columns: impl IntoIterator<Item = &'c Column>, helper: &str) {
    for key in columns.into_iter().filter(|column| column.ty == Some(DimType::Text) && path.starts_with("output/")) {
        let text = format!("exl.{helper}({})", stream.script.column(key));
        stream.script.assign(key, &text);
    }
}

/// The fields of a relation's file, where a number is a text.
fn stored_fields<'a>(columns: impl Iterator<Item = (&'a Column, &'a Name)>) -> Result<Vec<(Name, Option<DimType>)>> {
    let field = |(column, heading): (&Column, &Name)| match heading.chars().all(xml::can_hold) {
        true => Ok((heading.clone(), column.ty.or(Some(DimType::Text)))),
        false => Err("a name with a control character".to_owned()),
    };
    columns.map(field).collect()
}

/// A field for the transformation's own use.
fn spare(name: &str, ty: Option<DimType>) -> Column {
    Column { name: format!("${name}").into(), ty, is_key: false }
}

fn names<'a>(columns: impl IntoIterator<Item = &'a Column>) -> Vec<Name> {
    columns.into_iter().map(|column| column.name.clone()).collect()
}

struct Builder<'a> {
    diagram: Diagram,
    source: &'a dyn Fn(&Name) -> String,
}

impl Builder<'_> {
    fn sort<'c>(&mut self, stream: &mut Stream, by: impl IntoIterator<Item = &'c Column>) {
        self.diagram.sort(stream, by.into_iter().map(|column| (column.name.clone(), false)).collect());
    }

    fn keep<'c>(&mut self, stream: &mut Stream, columns: impl IntoIterator<Item = &'c Column>) {
        self.diagram.select(stream, columns.into_iter().map(|it| (it.name.clone(), it.name.clone())).collect());
    }

    fn flow(&mut self, flow: &Flow) -> Result<Stream> {
        let columns = flow.columns_before(0);
        let mut stream = match &flow.start {
            Start::Read(relation, headings) => {
                let fields = stored_fields(columns.iter().zip(headings))?;
                let path = (self.source)(relation);
                let mut stream = self.diagram.begin(steps::read(relation, &path, &fields), headings.clone());
                self.diagram.select(&mut stream, headings.iter().cloned().zip(names(columns)).collect());
                if let Some(value) = columns.last().filter(|value| value.ty.is_none()) {
                    stream.script.convert(value);
                }
                guard_results(&mut stream, &path, columns, "unguarded");
                stream
            }
            Start::Unit => self.diagram.begin(steps::one_row(&columns[0]), names(columns)),
            Start::Union(parts) => self.union(parts, columns)?,
        };
        for (position, (step, after)) in flow.steps.iter().enumerate() {
            self.step(&mut stream, step, flow.columns_before(position), after)?;
        }
        Ok(stream)
    }

    fn step(&mut self, stream: &mut Stream, step: &Step, before: &[Column], after: &[Column]) -> Result<()> {
        let script = &mut stream.script;
        match step {
            Step::Compute(column, scalar) => {
                let value = script.scalar(scalar);
                script.assign(column, &value);
            }
            Step::Bound(column) => {
                let value = format!("exl.finite({})", script.column(column));
                script.assign(column, &value);
            }
            Step::Shift(key, steps, _) => {
                let value = script.scalar(&Scalar::Advance(Box::new(key.into()), *steps));
                script.assign(key, &value);
            }
            Step::Filter(test) => self.filter(stream, test),
            Step::Require(test, message, shown) => {
                let mut message = vec![string(message)];
                for (position, key) in shown.iter().enumerate() {
                    message.push(string(&format!("{} {} = ", if position == 0 { " at" } else { "," }, key.name)));
                    message.push(script.column(key));
                }
                let test = script.test(test);
                script.push(format!("if (!({test})) throw {};", message.join(" + ")));
            }
            Step::Join { other, keeps_unmatched } => {
                self.join(stream, other, *keeps_unmatched)?;
                self.keep(stream, after);
            }
            Step::Group(by, summaries) => self.group(stream, by, summaries, false),
            Step::Window(result, window) => self.window(stream, result, window),
            Step::Keep => self.keep(stream, after),
            Step::Rename(_) => self.diagram.select(stream, names(before).into_iter().zip(names(after)).collect()),
            Step::Slice(key, member) => {
                self.filter(stream, &Test::Compare(key.into(), Comparison::Equal, Scalar::Member(member.clone())));
                self.keep(stream, after);
            }
            Step::Periods { time, spans_all } => {
                self.periods(stream, time, after, *spans_all);
                self.keep(stream, after);
            }
        }
        Ok(())
    }

    /// It ends its script, so that nothing is computed for a row that it drops.
    fn filter(&mut self, stream: &mut Stream, test: &Test) {
        let test = stream.script.test(test);
        stream.script.push(format!("var trans_Status = {test} ? CONTINUE_TRANSFORMATION : SKIP_TRANSFORMATION;"));
        self.diagram.flush(stream);
    }

    /// The keys, or a constant where there are none, since Kettle's steps need some field to compare.
    fn compared(stream: &mut Stream, keys: Vec<Column>) -> Vec<Column> {
        if !keys.is_empty() {
            return keys;
        }
        let any = spare("any", Some(DimType::Int));
        stream.script.assign(&any, "1");
        vec![any]
    }

    fn union(&mut self, parts: &[Flow], columns: &[Column]) -> Result<Stream> {
        let (mut streams, mut by, turn) = (Vec::new(), Vec::new(), spare("turn", Some(DimType::Int)));
        for (position, part) in parts.iter().enumerate() {
            let mut stream = self.flow(part)?;
            by = Self::compared(&mut stream, keys(columns));
            stream.script.assign(&turn, &position.to_string());
            self.keep(&mut stream, by.iter().chain(columns.last()).chain([&turn]));
            streams.push(stream);
        }
        let mut stream = streams.remove(0);
        stream.order = by.iter().chain([&turn]).map(|column| (column.name.clone(), false)).collect();
        let sort = steps::sort(&stream.order);
        self.diagram.merge(&mut stream, &streams, sort);
        self.diagram.then(&mut stream, steps::first_of_each(&names(&by)));
        self.keep(&mut stream, columns);
        Ok(stream)
    }

    fn join(&mut self, stream: &mut Stream, flow: &Flow, keeps_unmatched: bool) -> Result<()> {
        let on = Self::compared(stream, flow.keys());
        self.sort(stream, &on);
        self.diagram.flush(stream);
        let mut other = self.flow(flow)?;
        Self::compared(&mut other, flow.keys());
        self.sort(&mut other, &on);
        // A join keeps the keys of both sides.
        let partners: Vec<Name> = on.iter().map(|key| format!("$other_{}", key.name).into()).collect();
        let values = names(flow.columns().iter().filter(|column| !column.is_key));
        let pairs = names(&on).into_iter().zip(partners.clone()).chain(values.iter().cloned().zip(values.clone()));
        self.diagram.select(&mut other, pairs.collect());
        let step = steps::join([(&stream.step, &names(&on)), (&other.step, &partners)], keeps_unmatched);
        stream.fields.extend(other.fields.clone());
        self.diagram.merge(stream, &[other], step);
        Ok(())
    }

    fn group(&mut self, stream: &mut Stream, by: &[Column], summaries: &[(Column, Summary, Column)], keeps_rows: bool) {
        self.sort(stream, by);
        self.diagram.then(stream, steps::group(by, summaries, keeps_rows));
        if !keeps_rows {
            stream.fields = names(by);
            stream.order.truncate(by.len());
        }
        for (result, summary, _) in summaries {
            stream.fields.push(result.name.clone());
            match summary {
                // The mean of integers would be an integer.
                Summary::Count => stream.script.convert(result),
                Summary::Variance => {
                    let square = format!("{0} * {0}", stream.script.column(result));
                    stream.script.assign(result, &square);
                }
                _ => {}
            }
        }
    }

    fn window(&mut self, stream: &mut Stream, result: &Column, window: &Window) {
        let (by, descends) = match &window.view {
            View::Whole(summary) => {
                return self.group(stream, &window.partition, &[(result.clone(), *summary, window.of.clone())], true);
            }
            View::SoFar(_, order) | View::Recent(_, order) | View::Lag(_, order) => (&order.by, order.is_descending),
            View::Rank => (&window.of, true),
        };
        let order = window.partition.iter().map(|key| (key.name.clone(), false)).chain([(by.name.clone(), descends)]);
        self.diagram.sort(stream, order.collect());
        stream.script.window(result, window);
    }

    fn periods(&mut self, stream: &mut Stream, time: &Column, keys: &[Column], spans_all: bool) {
        let [mut from, mut to] = ["from", "to"].map(|name| spare(name, None));
        let position = stream.script.scalar(&Scalar::Position(Box::new(time.into())));
        let place = spare("position", None);
        stream.script.assign(&place, &position);
        let series: Vec<Column> = keys.iter().filter(|key| *key != time).cloned().collect();
        self.group(
            stream,
            &series,
            &[(from.clone(), Summary::Min, place.clone()), (to.clone(), Summary::Max, place)],
            false,
        );
        if spans_all {
            let [earliest, latest] = ["earliest", "latest"].map(|name| spare(name, None));
            self.group(
                stream,
                &[],
                &[(earliest.clone(), Summary::Min, from), (latest.clone(), Summary::Max, to)],
                true,
            );
            (from, to) = (earliest, latest);
        }
        let [copies, number] = ["copies", "copy"].map(|name| spare(name, Some(DimType::Int)));
        let distance = format!("{} - {}", stream.script.column(&to), stream.script.column(&from));
        stream.script.assign(&copies, &distance);
        self.diagram.then(stream, steps::repeat(&copies.name, &number.name));
        stream.fields.push(number.name.clone());
        let (start, steps) = (stream.script.column(&from), stream.script.column(&number));
        stream
            .script
            .assign(time, &format!("exl.periodAt({start} + {steps}, \"{}\")", Scalar::from(time).frequency().name()));
    }
}
