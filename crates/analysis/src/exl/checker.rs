//! The checker's state: the nodes made so far, the `def`s being expanded, and what has been reported.
//!
//! Its methods return `None` for what is broken. The cause has then been reported, here or in another statement, and
//! the caller adds nothing.

use exl_model::Name;
use exl_model::diagnostic::{Code, Diagnostic, Namespace, Place, Span};
use exl_model::expr::{Expr, Node, NodeId, Op};
use exl_model::schema::Dims;
use exl_syntax::ast::{ExprId, ExprKind, Ident, Statement};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Subject;
use super::values::Value;
use crate::annotations::{Annotations, Expectation, Symbol};
use crate::database::{Db, Links};
use crate::meaning::Meaning;

pub(super) struct Checker<'db> {
    pub db: &'db dyn Db,
    pub subject: Subject<'db>,
    /// The statement itself, then one for each call of a `def`.
    pub frames: Vec<Frame<'db>>,
    nodes: IndexSet<Node, FxBuildHasher>,
    spans: Vec<Span>,
    /// Expressions that are asked for more than once: arguments of `def`s, and the cubes in an `if`'s condition.
    pub known: FxHashMap<(usize, ExprId), Option<Value>>,
    /// Operators added by expanding `def`s.
    pub expanded: usize,
    /// Operators in the bodies entered so far. A condition or a key that is passed to a `def` is expanded at each use.
    pub entered: usize,
    /// The expressions whose values are stand-ins, since they depend on a parameter that is not set.
    pub unset: FxHashSet<(usize, ExprId)>,
    /// Counts the uses of such values.
    pub unset_uses: usize,
    pub uses: Vec<(Namespace, Name)>,
    pub diagnostics: Vec<Diagnostic>,
    pub notes: Option<&'db mut Annotations>,
}

pub(super) struct Frame<'db> {
    pub links: &'db Links,
    pub bindings: Vec<Binding<'db>>,
    /// The call in the statement's own text that led here, and the `def` whose body this is.
    pub call: Option<(Span, &'db Name)>,
}

pub(super) struct Binding<'db> {
    pub parameter: &'db Ident,
    /// None where a `def` is checked by itself.
    pub argument: Option<At<'db>>,
    pub is_used: bool,
}

/// An expression, with the frame in which its names are looked up.
#[derive(Clone, Copy)]
pub(super) struct At<'db> {
    pub statement: &'db Statement,
    pub frame: usize,
    pub id: ExprId,
}

impl<'db> At<'db> {
    pub fn kind(self) -> &'db ExprKind {
        &self.statement[self.id].kind
    }

    pub fn span(self) -> Span {
        self.statement[self.id].span
    }

    /// Another expression of the same text.
    pub fn to(self, id: ExprId) -> At<'db> {
        At { id, ..self }
    }

    pub fn unbracketed(self) -> At<'db> {
        self.to(self.statement.unbracketed(self.id))
    }
}

impl<'db> Checker<'db> {
    pub fn new(db: &'db dyn Db, subject: Subject<'db>, notes: Option<&'db mut Annotations>) -> Checker<'db> {
        Checker {
            db,
            subject,
            frames: vec![Frame { links: subject.links, bindings: Vec::new(), call: None }],
            nodes: IndexSet::with_capacity_and_hasher(subject.statement.exprs.len(), FxBuildHasher),
            spans: Vec::with_capacity(subject.statement.exprs.len()),
            known: FxHashMap::default(),
            expanded: 0,
            entered: 0,
            unset: FxHashSet::default(),
            unset_uses: 0,
            uses: Vec::new(),
            diagnostics: Vec::new(),
            notes,
        }
    }

    /// An expression of the statement's own text.
    pub fn own(&self, id: ExprId) -> At<'db> {
        At { statement: self.subject.statement, frame: 0, id }
    }

    /// Whether an evaluated expression may have any value of its type, so that none is a mistake yet.
    pub fn is_unset(&self, at: At) -> bool {
        self.unset.contains(&(at.frame, at.id))
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn dims(&self, id: NodeId) -> Dims {
        self.node(id).dims.clone()
    }

    pub fn add(&mut self, at: At, op: Op, operands: Vec<NodeId>, dims: Dims) -> NodeId {
        let (index, is_new) = self.nodes.insert_full(Node { op, operands, dims });
        if is_new {
            self.spans.push(self.shown_span(at));
        }
        NodeId(index as u32)
    }

    /// The nodes that the roots need, with their spans. The roots are renumbered to match.
    pub fn take_expr(&mut self, roots: &mut [NodeId]) -> (Expr, Vec<Span>) {
        let mut is_needed = vec![false; self.nodes.len()];
        for root in roots.iter() {
            is_needed[root.index()] = true;
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[index] {
                node.operands.iter().for_each(|operand| is_needed[operand.index()] = true);
            }
        }
        let mut renumbered = Vec::with_capacity(is_needed.len());
        let (mut nodes, mut spans) = (Vec::with_capacity(is_needed.len()), Vec::with_capacity(is_needed.len()));
        for (index, mut node) in std::mem::take(&mut self.nodes).into_iter().enumerate() {
            renumbered.push(NodeId(nodes.len() as u32));
            if is_needed[index] {
                node.operands.iter_mut().for_each(|operand| *operand = renumbered[operand.index()]);
                nodes.push(node);
                spans.push(self.spans[index]);
            }
        }
        roots.iter_mut().for_each(|root| *root = renumbered[root.index()]);
        (Expr { nodes }, spans)
    }

    /// Where something in any frame shows in the statement's own text.
    pub fn shown_span(&self, at: At) -> Span {
        self.frames[at.frame].call.map_or(at.span(), |(call, _)| call)
    }

    pub fn fail<T>(&mut self, at: At, code: Code, message: impl Into<String>) -> Option<T> {
        self.report(at.frame, Diagnostic::new(code, at.span(), message))
    }

    /// Reports a mistake in the text of a frame. One inside a `def` shows at the call, once.
    pub fn report<T>(&mut self, frame: usize, mut diagnostic: Diagnostic) -> Option<T> {
        if let Some((call, def)) = self.frames[frame].call {
            diagnostic.span = call;
            diagnostic.message = format!("in `{def}`: {}", diagnostic.message);
            diagnostic.fixes.clear();
            diagnostic.related.retain(|related| !matches!(related.place, Place::Here(_)));
            let place = Place::Definition(Namespace::Function, def.clone());
            diagnostic = diagnostic.with_related(place, format!("`{def}` is defined here"));
        }
        if self.diagnostics.iter().rev().take(64).all(|earlier| earlier.span != diagnostic.span) {
            self.diagnostics.push(diagnostic);
        }
        None
    }

    pub fn meaning(&self, frame: usize, namespace: Namespace, name: &str) -> &'db Meaning {
        self.frames[frame].links.meaning(self.db, namespace, name)
    }

    /// Records that the text at `span` refers to another statement.
    pub fn refer(&mut self, frame: usize, span: Span, namespace: Namespace, name: &Name) {
        if self.uses.last().is_none_or(|last| last.0 != namespace || last.1 != *name) {
            self.uses.push((namespace, name.clone()));
        }
        self.note(frame, span, || Symbol::Named(namespace, name.clone()));
    }

    pub fn notes_of(&mut self, frame: usize) -> Option<&mut Annotations> {
        self.notes.as_deref_mut().filter(|_| frame == 0)
    }

    pub fn note(&mut self, frame: usize, span: Span, symbol: impl FnOnce() -> Symbol) {
        if let Some(notes) = self.notes_of(frame) {
            notes.symbols.push((span, symbol()));
        }
    }

    pub fn expect(&mut self, at: At, expectation: impl FnOnce() -> Expectation) {
        if let Some(notes) = self.notes_of(at.frame) {
            notes.expectations.push((at.span(), expectation()));
        }
    }

    /// The argument that a `def`'s parameter stands for, or the expression itself. Brackets are removed.
    pub fn resolve(&mut self, at: At<'db>) -> Option<At<'db>> {
        let mut at = at.unbracketed();
        while let ExprKind::Name(name) = at.kind()
            && let Some(argument) = self.binding(at.frame, at.span(), name)
        {
            at = argument?.unbracketed();
        }
        Some(at)
    }

    /// `Some` if the name is a parameter of the frame's `def`.
    pub fn binding(&mut self, frame: usize, span: Span, name: &Name) -> Option<Option<At<'db>>> {
        let binding = self.frames[frame].bindings.iter_mut().find(|binding| binding.parameter.name == *name)?;
        binding.is_used = true;
        let argument = binding.argument;
        self.note(frame, span, || Symbol::Local(name.clone()));
        Some(argument)
    }

    /// How a message calls an expression.
    pub fn describe(&self, at: At) -> String {
        match at.unbracketed().kind() {
            ExprKind::Name(name) => format!("`{name}`"),
            _ if at.frame == 0 && at.span().range().len() <= 40 => format!("`{}`", self.label(at)),
            ExprKind::Call(call) => format!("`{}(…)`", call.function.name),
            _ => "this expression".to_owned(),
        }
    }

    /// An expression of the statement's own text, on one line.
    pub fn label(&self, at: At) -> String {
        let lines: Vec<&str> = self.subject.text[self.shown_span(at).range()].lines().map(str::trim).collect();
        lines.join(" ")
    }
}

/// Nothing if any item is broken. Unlike `collect`, it goes on to the last one, so that each mistake is reported.
pub(super) fn all_sound<T>(items: impl IntoIterator<Item = Option<T>>) -> Option<Vec<T>> {
    let mut is_sound = true;
    let sound = items.into_iter().inspect(|item| is_sound &= item.is_some()).flatten().collect();
    is_sound.then_some(sound)
}
