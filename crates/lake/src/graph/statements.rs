//! The triples of Turtle files that speak of indicators and dimensions, each with its line.

use std::cell::RefCell;

use exl_model::diagnostic::Code;
use exl_model::{Name, names};
use oxrdf::{NamedOrBlankNode, Term, Triple};
use rayon::prelude::*;

use super::nodes::{Node, NodeKind, Nodes};
use super::turtle::{self, Event};
use super::vocabulary::{CLASSES, KPIONTO, PROPERTIES, Property};
use super::{Mistake, Place};

/// After this many, a file is unlikely to be Turtle at all.
const MOST_MISTAKES: usize = 100;

/// A position among the lines of all the files. It keeps a statement small, since there may be millions.
type Line = u32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Statement {
    pub subject: Node,
    pub property: Property,
    pub object: Node,
    pub line: Line,
}

#[derive(Default)]
pub struct Statements {
    /// Once finished, sorted.
    all: Vec<Statement>,
    /// Where each subject's statements start.
    starts: Vec<u32>,
    nodes: Nodes,
    lines: Vec<Place>,
    mistakes: RefCell<Vec<Mistake>>,
    /// Whether some statement has a term of KPIOnto.
    has_vocabulary: bool,
}

impl Statements {
    pub fn read(&mut self, file: usize, text: &[u8]) {
        let mut prefixes = Vec::new();
        turtle::read(text, |event| match event {
            Event::Line(span) => self.lines.push(Place { file, span }),
            Event::Prefixes(declared) => prefixes = declared,
            Event::Triple(triple) => self.add(&triple, NodeKind::Blank(file as u32), &prefixes),
            Event::Fault(span, message) => {
                self.note(Mistake { place: Place { file, span }, is_fatal: true, kind: Code::Syntax, message });
            }
        });
    }

    fn add(&mut self, triple: &Triple, blank: NodeKind, prefixes: &[String]) {
        let line = self.lines.len() as Line - 1;
        let property = match (triple.predicate.as_str(), &triple.object) {
            ("http://www.w3.org/1999/02/22-rdf-syntax-ns#type", Term::NamedNode(class)) => {
                self.term(class.as_str(), &CLASSES, line)
            }
            ("http://www.w3.org/2000/01/rdf-schema#label" | "http://www.w3.org/2004/02/skos/core#prefLabel", _) => {
                Some(Property::Label)
            }
            ("http://www.w3.org/2004/02/skos/core#altLabel", _) => Some(Property::AltLabel),
            ("http://www.w3.org/2000/01/rdf-schema#comment", _) => Some(Property::Comment),
            (predicate, _) => self.term(predicate, &PROPERTIES, line),
        };
        let Some(property) = property else { return };
        let mut number = |kind: NodeKind, text: &str| self.nodes.number(kind, text, prefixes);
        let subject = match &triple.subject {
            NamedOrBlankNode::NamedNode(node) => number(NodeKind::Named, node.as_str()),
            NamedOrBlankNode::BlankNode(node) => number(blank, node.as_str()),
        };
        let object = match &triple.object {
            _ if CLASSES.iter().any(|(_, class)| *class == property) => subject,
            Term::NamedNode(node) => number(NodeKind::Named, node.as_str()),
            Term::BlankNode(node) => number(blank, node.as_str()),
            Term::Literal(literal) => number(NodeKind::Literal, literal.value()),
        };
        self.all.push(Statement { subject, property, object, line });
    }

    /// KPIOnto has more terms than are used here, so only one that is nearly a known one is a mistake.
    fn term(&mut self, iri: &str, known: &[(&str, Property)], line: Line) -> Option<Property> {
        let name = KPIONTO.iter().find_map(|namespace| iri.strip_prefix(namespace))?;
        self.has_vocabulary = true;
        let found = known.iter().find(|term| term.0 == name);
        if found.is_none()
            && !["hasDimension", "hasArgumentName"].contains(&name)
            && let Some(near) = names::nearest(name, known.iter().map(|term| term.0))
        {
            self.warn(line, Code::UnknownName, format!("`{name}` is not a known term; did you mean `{near}`?"));
        }
        found.map(|term| term.1)
    }

    pub fn finish(&mut self) {
        if !self.has_vocabulary {
            let message = format!("the graph has no term of KPIOnto, whose prefix is <{}>", KPIONTO[0]);
            self.note(Mistake { place: Place::default(), is_fatal: false, kind: Code::UnknownName, message });
        }
        self.nodes.finish();
        self.all.par_sort_unstable();
        self.all.dedup_by_key(|statement| (statement.subject, statement.property, statement.object));
        self.starts = vec![0; self.nodes.count() + 1];
        self.all.iter().for_each(|statement| self.starts[statement.subject as usize + 1] += 1);
        (0..self.nodes.count()).for_each(|node| self.starts[node + 1] += self.starts[node]);
    }

    pub fn about(&self, subject: Node, property: Property) -> impl Iterator<Item = &Statement> {
        let [start, end] = [subject, subject + 1].map(|node| self.starts[node as usize] as usize);
        let all = &self.all[start..end];
        all.iter().filter(move |statement| statement.property == property)
    }

    /// The one statement that a subject may have with this property.
    pub fn only(&self, subject: Node, property: Property, noun: &str) -> Option<&Statement> {
        let mut found = self.about(subject, property);
        let first = found.next()?;
        if let Some(second) = found.next() {
            let [subject, one, other] = [subject, first.object, second.object].map(|node| self.name(node));
            let message = format!("`{subject}` has more than one {noun}: `{one}` and `{other}`");
            self.error(first.line.max(second.line), Code::DuplicateDefinition, message);
        }
        Some(first)
    }

    /// For each subject that has one of these properties, its first such statement, in the order of their names.
    pub fn subjects(&self, properties: &[Property]) -> Vec<&Statement> {
        let mut found = Vec::from_iter(self.all.iter().filter(|statement| properties.contains(&statement.property)));
        found.dedup_by_key(|statement| statement.subject);
        let nodes = &self.nodes;
        found.par_sort_by_key(|statement| nodes.name(statement.subject));
        found
    }

    pub fn node_count(&self) -> usize {
        self.nodes.count()
    }

    pub fn name(&self, node: Node) -> &Name {
        self.nodes.name(node)
    }

    pub fn kind(&self, node: Node) -> NodeKind {
        self.nodes.kind(node)
    }

    pub fn place(&self, line: Line) -> Place {
        self.lines[line as usize]
    }

    pub fn error(&self, line: Line, kind: Code, message: String) {
        self.note(Mistake { place: self.place(line), is_fatal: true, kind, message });
    }

    pub fn warn(&self, line: Line, kind: Code, message: String) {
        self.note(Mistake { place: self.place(line), is_fatal: false, kind, message });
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
