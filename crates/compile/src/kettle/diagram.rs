//! The steps and hops of one transformation, and the streams of rows that run through them.

use exl_model::Name;

use super::script::Script;
use super::steps::{self, Step};
use super::xml::{Element, element};

/// The pixels from one step to the next.
const SPACING: (usize, usize) = (150, 100);
/// Leaves room for the note above the steps.
const ORIGIN: (usize, usize) = (50, 150);

#[derive(Default)]
pub struct Diagram {
    steps: Vec<Element>,
    hops: Vec<Element>,
    lanes: usize,
}

/// The rows that leave a step.
pub struct Stream {
    pub step: String,
    pub fields: Vec<Name>,
    /// What is yet to be computed for each row. It becomes one step once another kind follows.
    pub script: Script,
    /// Each field that the rows are sorted by, and whether it descends.
    pub order: Vec<(Name, bool)>,
    place: (usize, usize),
}

impl Diagram {
    pub fn begin(&mut self, step: Step, fields: Vec<Name>) -> Stream {
        let place = (0, self.lanes);
        self.lanes += 1;
        Stream { step: self.place(step, place), fields, script: Script::default(), order: Vec::new(), place }
    }

    /// Leads a stream into a step, together with the others, whose scripts have been flushed.
    pub fn merge(&mut self, stream: &mut Stream, others: &[Stream], step: Step) {
        self.flush(stream);
        stream.place.0 = others.iter().map(|other| other.place.0).fold(stream.place.0, usize::max) + 1;
        let name = self.place(step, stream.place);
        for from in std::iter::once(&*stream).chain(others) {
            self.hops.push(element("hop").set("from", &from.step).set("to", &name).set("enabled", "Y"));
        }
        stream.step = name;
    }

    pub fn then(&mut self, stream: &mut Stream, step: Step) {
        self.merge(stream, &[], step);
    }

    pub fn flush(&mut self, stream: &mut Stream) {
        let script = std::mem::take(&mut stream.script);
        if !script.is_empty() {
            self.then(stream, steps::script(&script, &stream.fields));
            for column in script.written {
                stream.order.truncate(stream.order.iter().take_while(|(name, _)| *name != column.name).count());
                if !stream.fields.contains(&column.name) {
                    stream.fields.push(column.name);
                }
            }
        }
    }

    pub fn sort(&mut self, stream: &mut Stream, by: Vec<(Name, bool)>) {
        let is_changed = |(name, _): &(Name, bool)| stream.script.written.iter().any(|column| column.name == *name);
        if !stream.order.starts_with(&by) || by.iter().any(is_changed) {
            self.then(stream, steps::sort(&by));
            stream.order = by;
        }
    }

    /// Leaves these fields in this order, each under the name beside it.
    pub fn select(&mut self, stream: &mut Stream, pairs: Vec<(Name, Name)>) {
        self.flush(stream);
        if pairs.iter().any(|(old, new)| old != new) || !stream.fields.iter().eq(pairs.iter().map(|(old, _)| old)) {
            self.then(stream, steps::select(&pairs));
            let renamed = |(name, descends): &(Name, bool)| {
                Some((pairs.iter().find(|(old, _)| old == name)?.1.clone(), *descends))
            };
            stream.order = stream.order.iter().map_while(renamed).collect();
            stream.fields = pairs.into_iter().map(|(_, new)| new).collect();
        }
    }

    /// Returns its name, which its number makes unique.
    fn place(&mut self, step: Step, (column, lane): (usize, usize)) -> String {
        let name = format!("{} {}", self.steps.len() + 1, step.title.chars().take(40).collect::<String>().trim_end());
        let position =
            element("GUI").set("xloc", ORIGIN.0 + column * SPACING.0).set("yloc", ORIGIN.1 + lane * SPACING.1);
        let element = element("step")
            .set_all(&[("name", &name), ("type", step.kind), ("distribute", "Y"), ("copies", "1")])
            .with(element("partitioning").set("method", "none"))
            .with_all(step.settings.into_children());
        self.steps.push(element.with(position.set("draw", "Y")));
        name
    }

    pub fn document(self, name: &str, notes: &str) -> String {
        let info = element("info").set_all(&[("name", name), ("description", notes), ("trans_type", "Normal")]);
        element("transformation")
            .with(info.set_all(&[("directory", "/"), ("size_rowset", "10000")]))
            .with(notepads(notes))
            .with(element("order").with_all(self.hops))
            .with_all(self.steps)
            .document()
    }
}

pub fn notepads(notes: &str) -> Element {
    // Kettle spells the last one so.
    let note = element("notepad").set_all(&[
        ("note", notes),
        ("xloc", "20"),
        ("yloc", "20"),
        ("width", "600"),
        ("heigth", "80"),
    ]);
    element("notepads").with_all((!notes.is_empty()).then_some(note))
}
