//! A Turtle file as triples, each with its line.

use std::sync::mpsc;

use exl_model::diagnostic::Span;
use oxrdf::Triple;
use oxttl::TurtleParser;
use oxttl::turtle::LowLevelTurtleParser;

const BASE: &str = "file:///";

/// The events that the parser's thread hands over at a time.
const BATCH: usize = 1024;

pub enum Event {
    /// The triples that follow end on this line.
    Line(Span),
    /// The IRIs of the prefixes that are declared from here on.
    Prefixes(Vec<String>),
    Triple(Triple),
    Fault(Span, String),
}

/// Parsing takes as long as all that `take` does with a triple, so it has a thread of its own.
pub fn read(text: &[u8], take: impl FnMut(Event)) {
    let (sender, batches) = mpsc::sync_channel(4);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut batch = Vec::new();
            parse(text, |event| {
                batch.push(event);
                if batch.len() == BATCH {
                    _ = sender.send(std::mem::replace(&mut batch, Vec::with_capacity(BATCH)));
                }
            });
            _ = sender.send(batch);
        });
        batches.into_iter().flatten().for_each(take);
    });
}

/// The parser tells no triple's place, so it is given a line at a time.
fn parse(text: &[u8], mut emit: impl FnMut(Event)) {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    if let Err(invalid) = std::str::from_utf8(text) {
        return emit(Event::Fault(Span::empty(invalid.valid_up_to()), "this file is not UTF-8 text".into()));
    }
    let mut parser = TurtleParser::new().with_base_iri(BASE).expect("the base is an IRI").low_level();
    let (mut start, mut span, mut is_recovering) = (0, Span::default(), false);
    let mut prefixes = Prefixes::default();
    for line in text.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')).map(Some).chain([None]) {
        match line {
            Some(line) => parser.extend_from_slice(line),
            None => parser.end(),
        }
        let line = line.unwrap_or_default();
        if !line.trim_ascii().is_empty() {
            let indent = line.len() - line.trim_ascii_start().len();
            span = Span::new(start + indent, start + line.trim_ascii_end().len());
            emit(Event::Line(span));
        }
        start += line.len();
        // A prefix is declared with an IRI in angle brackets.
        let may_declare = line.contains(&b'>');
        loop {
            let outcome = parser.parse_next();
            if may_declare && prefixes.update(&parser) {
                emit(Event::Prefixes(prefixes.0.clone()));
            }
            let Some(outcome) = outcome else { break };
            let was_recovering = std::mem::replace(&mut is_recovering, outcome.is_err());
            match outcome {
                Ok(triple) => emit(Event::Triple(triple)),
                Err(_) if was_recovering => {}
                Err(error) => {
                    let [from, to] = [error.location().start, error.location().end].map(|at| at.offset as usize);
                    let span = if from < text.len() { Span::new(from, to.clamp(from, start)) } else { span };
                    emit(Event::Fault(span, error.message().into()));
                }
            }
        }
    }
}

#[derive(Default)]
struct Prefixes(Vec<String>);

impl Prefixes {
    /// Returns whether they have changed.
    fn update(&mut self, parser: &LowLevelTurtleParser) -> bool {
        let current = || parser.prefixes().map(|(_, iri)| iri);
        let has_changed = current().ne(&self.0);
        if has_changed {
            self.0 = current().map(str::to_owned).collect();
        }
        has_changed
    }
}
