//! The triples of Turtle files that speak of indicators and dimensions, each with its line.

use std::cell::RefCell;

use exl_model::diagnostic::{Code, Span};
use exl_model::{Name, names};
use oxrdf::{NamedOrBlankNode, Term, Triple};
use oxttl::TurtleParser;
use rustc_hash::FxHashMap;

use super::{Mistake, Place};

/// After this many, a file is unlikely to be Turtle at all.
const MOST_MISTAKES: usize = 100;

const BASE: &str = "file:///";
const KPIONTO: [&str; 2] = ["http://w3id.org/kpionto/", "https://w3id.org/kpionto/"];

/// An IRI, a blank node or a literal.
pub type Node = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Property {
    /// The classes. Their statements have the class as their object.
    IsDimension,
    IsLevel,
    IsMember,
    IsIndicator,
    Label,
    AltLabel,
    Comment,
    InDimension,
    InLevel,
    Rollup,
    Formula,
    Function,
    Argument,
    Position,
    Value,
    Aggregation,
}

const CLASSES: [(&str, Property); 4] = [
    ("Dimension", Property::IsDimension),
    ("Level", Property::IsLevel),
    ("Member", Property::IsMember),
    ("Indicator", Property::IsIndicator),
];

const PROPERTIES: [(&str, Property); 10] = [
    ("inDimension", Property::InDimension),
    ("inLevel", Property::InLevel),
    ("rollup", Property::Rollup),
    ("mRollup", Property::Rollup),
    ("hasFormula", Property::Formula),
    ("hasFunction", Property::Function),
    ("hasArgument", Property::Argument),
    ("hasArgumentPosition", Property::Position),
    ("hasArgumentValue", Property::Value),
    ("hasAggregationFunction", Property::Aggregation),
];

#[derive(Clone, Copy)]
pub struct Statement {
    pub subject: Node,
    pub property: Property,
    pub object: Node,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeKind {
    Named,
    /// Of the file at this position.
    Blank(usize),
    Literal,
}

#[derive(Default)]
pub struct Statements {
    /// Once finished, sorted by subject and property.
    all: Vec<Statement>,
    /// Where each subject's statements start.
    starts: Vec<usize>,
    ids: FxHashMap<(NodeKind, String), Node>,
    /// Each node's kind, and its local name or its text.
    nodes: Vec<(NodeKind, Name)>,
    mistakes: RefCell<Vec<Mistake>>,
    /// Whether some statement has a term of KPIOnto.
    has_vocabulary: bool,
}

impl Statements {
    /// The parser tells no triple's place, so it is given a line at a time.
    pub fn read(&mut self, file: usize, text: &[u8]) {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        if let Err(invalid) = std::str::from_utf8(text) {
            let place = Place { file, span: Span::empty(invalid.valid_up_to()) };
            return self.error(place, Code::Syntax, "this file is not UTF-8 text".into());
        }
        let mut parser = TurtleParser::new().with_base_iri(BASE).expect("the base is an IRI").low_level();
        let (mut start, mut place, mut is_recovering) = (0, Place { file, span: Span::default() }, false);
        for line in text.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')).map(Some).chain([None]) {
            match line {
                Some(line) => parser.extend_from_slice(line),
                None => parser.end(),
            }
            if let Some(line) = line.filter(|line| !line.trim_ascii().is_empty()) {
                let indent = line.len() - line.trim_ascii_start().len();
                place.span = Span::new(start + indent, start + line.trim_ascii_end().len());
            }
            start += line.map_or(0, <[u8]>::len);
            while let Some(outcome) = parser.parse_next() {
                let was_recovering = std::mem::replace(&mut is_recovering, outcome.is_err());
                match outcome {
                    Ok(triple) => self.add(triple, place, &|| parser.prefixes().map(|(_, iri)| iri).collect()),
                    Err(_) if was_recovering => {}
                    Err(error) => {
                        let [from, to] = [error.location().start, error.location().end].map(|at| at.offset as usize);
                        let span = if from < text.len() { Span::new(from, to.clamp(from, start)) } else { place.span };
                        self.error(Place { file, span }, Code::Syntax, error.message().into());
                    }
                }
            }
        }
    }

    fn add<'a>(&mut self, triple: Triple, place: Place, prefixes: &dyn Fn() -> Vec<&'a str>) {
        let property = match (triple.predicate.as_str(), &triple.object) {
            ("http://www.w3.org/1999/02/22-rdf-syntax-ns#type", Term::NamedNode(class)) => {
                self.term(class.as_str(), &CLASSES, place)
            }
            ("http://www.w3.org/2000/01/rdf-schema#label" | "http://www.w3.org/2004/02/skos/core#prefLabel", _) => {
                Some(Property::Label)
            }
            ("http://www.w3.org/2004/02/skos/core#altLabel", _) => Some(Property::AltLabel),
            ("http://www.w3.org/2000/01/rdf-schema#comment", _) => Some(Property::Comment),
            (predicate, _) => self.term(predicate, &PROPERTIES, place),
        };
        let Some(property) = property else { return };
        let subject = match triple.subject {
            NamedOrBlankNode::NamedNode(node) => (NodeKind::Named, node.into_string()),
            NamedOrBlankNode::BlankNode(node) => (NodeKind::Blank(place.file), node.into_string()),
        };
        let object = match triple.object {
            Term::NamedNode(node) => (NodeKind::Named, node.into_string()),
            Term::BlankNode(node) => (NodeKind::Blank(place.file), node.into_string()),
            Term::Literal(literal) => (NodeKind::Literal, literal.value().into()),
        };
        let [subject, object] = [subject, object].map(|key| {
            *self.ids.entry(key).or_insert_with_key(|(kind, text)| {
                let name = match kind {
                    NodeKind::Named => local_name(text, &prefixes()),
                    NodeKind::Blank(_) => "[ ]".into(),
                    NodeKind::Literal => text.into(),
                };
                self.nodes.push((*kind, name));
                self.nodes.len() - 1
            })
        });
        self.all.push(Statement { subject, property, object, place });
    }

    /// KPIOnto has more terms than are used here, so only one that is nearly a known one is a mistake.
    fn term(&mut self, iri: &str, known: &[(&str, Property)], place: Place) -> Option<Property> {
        let name = KPIONTO.iter().find_map(|namespace| iri.strip_prefix(namespace))?;
        self.has_vocabulary = true;
        let found = known.iter().find(|term| term.0 == name);
        if found.is_none()
            && !["hasDimension", "hasArgumentName"].contains(&name)
            && let Some(near) = names::nearest(name, known.iter().map(|term| term.0))
        {
            self.warn(place, Code::UnknownName, format!("`{name}` is not a known term; did you mean `{near}`?"));
        }
        found.map(|term| term.1)
    }

    pub fn finish(&mut self) {
        if !self.has_vocabulary {
            let message = format!("the graph has no term of KPIOnto, whose prefix is <{}>", KPIONTO[0]);
            self.warn(Place::default(), Code::UnknownName, message);
        }
        self.ids = FxHashMap::default();
        self.all.sort_by_key(|statement| (statement.subject, statement.property, statement.object));
        self.all.dedup_by_key(|statement| (statement.subject, statement.property, statement.object));
        self.starts = vec![0; self.nodes.len() + 1];
        self.all.iter().for_each(|statement| self.starts[statement.subject + 1] += 1);
        (0..self.nodes.len()).for_each(|node| self.starts[node + 1] += self.starts[node]);
    }

    pub fn about(&self, subject: Node, property: Property) -> impl Iterator<Item = &Statement> {
        let all = &self.all[self.starts[subject]..self.starts[subject + 1]];
        all.iter().filter(move |statement| statement.property == property)
    }

    /// The one statement that a subject may have with this property.
    pub fn only(&self, subject: Node, property: Property, noun: &str) -> Option<&Statement> {
        let mut found = self.about(subject, property);
        let first = found.next()?;
        if let Some(second) = found.next() {
            let [subject, one, other] = [subject, first.object, second.object].map(|node| self.name(node));
            let message = format!("`{subject}` has more than one {noun}: `{one}` and `{other}`");
            self.error(first.place.max(second.place), Code::DuplicateDefinition, message);
        }
        Some(first)
    }

    /// For each subject that has one of these properties, its first such statement, in the order of their names.
    pub fn subjects(&self, properties: &[Property]) -> Vec<&Statement> {
        let mut found = Vec::from_iter(self.all.iter().filter(|statement| properties.contains(&statement.property)));
        found.dedup_by_key(|statement| statement.subject);
        found.sort_by_key(|statement| self.name(statement.subject));
        found
    }

    pub fn name(&self, node: Node) -> &Name {
        &self.nodes[node].1
    }

    pub fn kind(&self, node: Node) -> NodeKind {
        self.nodes[node].0
    }

    pub fn error(&self, place: Place, kind: Code, message: String) {
        self.note(Mistake { place, is_fatal: true, kind, message });
    }

    pub fn warn(&self, place: Place, kind: Code, message: String) {
        self.note(Mistake { place, is_fatal: false, kind, message });
    }

    /// Whether more mistakes are worth describing.
    pub fn has_room(&self) -> bool {
        self.mistakes.borrow().len() < MOST_MISTAKES
    }

    fn note(&self, mistake: Mistake) {
        let is_first_error = || mistake.is_fatal && !self.mistakes.borrow().iter().any(|earlier| earlier.is_fatal);
        if self.has_room() || is_first_error() {
            self.mistakes.borrow_mut().push(mistake);
        }
    }

    pub fn into_mistakes(self) -> Vec<Mistake> {
        let mut mistakes = self.mistakes.into_inner();
        // After a broken statement, whatever it would have declared seems to be missing.
        if mistakes.iter().any(|mistake| mistake.kind == Code::Syntax) {
            mistakes.retain(|mistake| mistake.kind == Code::Syntax);
        }
        mistakes.sort();
        mistakes.dedup();
        mistakes
    }
}

/// What follows the last `/`, `#` or `:`, or a longer prefix that the file declares.
fn local_name(iri: &str, prefixes: &[&str]) -> Name {
    let after_prefix = prefixes.iter().filter(|prefix| iri.starts_with(**prefix)).map(|prefix| prefix.len()).max();
    let after_prefix = after_prefix.filter(|&start| start < iri.len());
    let trimmed = iri.trim_end_matches(['/', '#']);
    let after_mark = trimmed.rfind(['/', '#']).or(after_prefix.map_or(trimmed.rfind(':'), |_| None)).map(|at| at + 1);
    let name = trimmed.get(after_prefix.max(after_mark).unwrap_or(0)..).unwrap_or(trimmed);
    // A name goes into programs, where it can hold neither of these.
    let decoded = percent_encoding::percent_decode_str(name).decode_utf8().ok();
    decoded.filter(|decoded| !decoded.contains(|c: char| c == '`' || c.is_control())).unwrap_or(name.into()).into()
}
