//! Tgds in logical notation: `R(x, r) ∧ S(x, y, s) → Q(x, sum(r * s))`.
//!
//! Keys travel down the tree of operators to the atoms, and formulas come back up. An atom that may be absent, as under
//! `coalesce`, is marked with `?`.

mod operators;
mod terms;
mod text;

use exl_model::Name;
use exl_model::condition::KeyExpr;
use exl_model::expr::{Aggregate, Completeness, Group, NodeId, Op};
use exl_model::names::written;
use exl_model::schema::Dims;
use rustc_hash::FxHashMap;

use self::terms::{Key, Term, Variables};
use self::text::Formula;
use crate::Binding;
use crate::composition::{Composition, Tgd};

pub fn tgd(composition: &Composition, tgd: &Tgd) -> String {
    let mut printer = Printer {
        composition,
        variables: Variables::default(),
        atoms: Vec::new(),
        positions: FxHashMap::default(),
        conditions: Vec::new(),
    };
    let dims = &composition.graph[tgd.root].dims;
    let key = Key { dims, terms: dims.iter().map(|dimension| printer.variables.fresh(&dimension.name)).collect() };
    let terms = key.terms.clone();
    let measure = printer.measure(tgd, key).closed(false).to_string();

    let Printer { mut variables, atoms, conditions, .. } = printer;
    let mut atom = |relation: &str, terms: &[Term], measure: &str| {
        let mut arguments = variables.texts(terms);
        arguments.push(measure.to_owned());
        format!("{}({})", written(relation), arguments.join(", "))
    };
    let mut premises: Vec<String> = atoms
        .iter()
        .map(|it| atom(it.relation, &it.terms, &it.measure) + if it.is_required { "" } else { "?" })
        .collect();
    premises.extend(conditions);
    format!("{} → {}", premises.join(" ∧ "), atom(&tgd.target, &terms, &measure)).trim_start().to_owned()
}

struct Atom<'g> {
    relation: &'g Name,
    terms: Vec<Term>,
    measure: Name,
    is_required: bool,
}

/// A formula, and the aggregate around it, which stays outermost as operators are composed into it.
struct Measure<'g> {
    formula: Formula,
    aggregate: Option<Grouping<'g>>,
}

struct Grouping<'g> {
    function: &'g Aggregate,
    groups: Vec<String>,
    has_complete: bool,
}

impl Measure<'_> {
    /// The conclusion's own key shows the groups of the outermost aggregate.
    fn closed(self, shows_groups: bool) -> Formula {
        let Some(Grouping { function, groups, has_complete }) = self.aggregate else { return self.formula };
        let mut arguments = vec![self.formula];
        if let Aggregate::Quantile(probability) = function {
            arguments.push(Formula::number(**probability));
        }
        if (shows_groups || has_complete) && !groups.is_empty() {
            arguments.push(Formula::atom(format!("group by {}", groups.join(", "))));
        }
        Formula::call(function.name(), arguments)
    }
}

/// A node, the key at which it is read, and whether the conclusion needs it to have a value there.
struct Visit<'g> {
    id: NodeId,
    key: Key<'g>,
    is_required: bool,
}

enum Step<'g> {
    Enter(Visit<'g>),
    /// With the key of the widest operand.
    Leave(Visit<'g>, Key<'g>),
}

struct Printer<'g> {
    composition: &'g Composition<'g>,
    variables: Variables,
    atoms: Vec<Atom<'g>>,
    positions: FxHashMap<(NodeId, Vec<Term>), usize>,
    conditions: Vec<String>,
}

impl<'g> Printer<'g> {
    fn measure(&mut self, tgd: &Tgd, key: Key<'g>) -> Measure<'g> {
        let composition = self.composition;
        let graph = composition.graph;
        let mut steps = vec![Step::Enter(Visit { id: tgd.root, key, is_required: true })];
        let mut values: Vec<Measure> = Vec::new();
        while let Some(step) = steps.pop() {
            let formula = match step {
                Step::Leave(visit, inner) => {
                    let operands = values.split_off(values.len() - graph[visit.id].operands.len());
                    values.push(self.leave(&visit, &inner, operands));
                    continue;
                }
                Step::Enter(visit) => match (&graph[visit.id].op, composition.relation(visit.id)) {
                    (Op::Number(value), _) => Formula::number(**value),
                    (_, Some(relation)) if visit.id != tgd.root || tgd.nodes.is_empty() => self.atom(relation, visit),
                    _ => {
                        let inner = self.inner_key(&visit);
                        let operands = self.operands(&visit, &inner);
                        steps.push(Step::Leave(visit, inner));
                        steps.extend(operands.into_iter().rev().map(Step::Enter));
                        continue;
                    }
                },
            };
            values.push(Measure { formula, aggregate: None });
        }
        values.pop().expect("the root has a value")
    }

    fn atom(&mut self, relation: &'g Name, Visit { id, key, is_required }: Visit) -> Formula {
        let position = *self.positions.entry((id, key.terms.clone())).or_insert_with(|| {
            let measure = self.variables.name(&relation.to_lowercase());
            self.atoms.push(Atom { relation, terms: key.terms, measure, is_required });
            self.atoms.len() - 1
        });
        self.atoms[position].is_required |= is_required;
        Formula::atom(self.atoms[position].measure.as_str())
    }

    /// The key at which the operator reads its widest operand.
    fn inner_key(&mut self, Visit { id, key, .. }: &Visit<'g>) -> Key<'g> {
        let graph = self.composition.graph;
        let node = &graph[*id];
        let dims = &graph[node.operands[0]].dims;
        let mut inner = key.clone();
        match &node.op {
            Op::Rename => inner.dims = dims,
            Op::Shift { dimension, steps } => {
                let position = key.dims.position(dimension).expect("a checked shift has its dimension");
                inner.terms[position] = inner.terms[position].before(*steps);
            }
            Op::Slice(members) => {
                let terms = dims.iter().filter_map(|dimension| {
                    let member = members.iter().find(|(name, _)| *name == dimension.name);
                    member.map(|(_, member)| self.variables.fixed(member.written())).or(key.term(&dimension.name))
                });
                inner = Key { dims, terms: terms.collect() };
            }
            Op::Aggregate { groups, .. } => {
                let widest = node.operands.iter().rev().map(|id| &graph[*id].dims).max_by_key(|dims| dims.len());
                inner = self.grouped(groups, key, widest.unwrap_or(dims));
            }
            _ => {}
        }
        inner
    }

    fn grouped(&mut self, groups: &[Group], key: &Key, dims: &'g Dims) -> Key<'g> {
        let kept_by =
            |dimension| groups.iter().position(|it| matches!(&it.key, KeyExpr::Dimension(it) if it == dimension));
        let kept: Vec<Option<usize>> = dims.iter().map(kept_by).collect();
        let terms = dims.iter().zip(&kept).map(|(dimension, group)| match group {
            Some(group) => key.terms[*group],
            None => self.variables.fresh(&dimension.name),
        });
        let inner = Key { dims, terms: terms.collect() };
        for (position, group) in groups.iter().enumerate().filter(|(position, _)| !kept.contains(&Some(*position))) {
            let text = self.variables.function(&group.key, &inner);
            self.conditions.extend(self.variables.equate(key.terms[position], text));
        }
        inner
    }

    fn operands(&mut self, visit: &Visit<'g>, inner: &Key<'g>) -> Vec<Visit<'g>> {
        let graph = self.composition.graph;
        let node = &graph[visit.id];
        let mut visits = Vec::new();
        for (position, &id) in node.operands.iter().enumerate() {
            let dims = &graph[id].dims;
            let terms = match &node.op {
                Op::Spread(paths) if position == 0 => paths.iter().map(|path| self.reached(path, inner)).collect(),
                _ => {
                    let term = |name| inner.term(name).unwrap_or_else(|| self.variables.fresh(name));
                    dims.iter().map(|dimension| dimension.name.as_str()).map(term).collect()
                }
            };
            let is_required = match node.op {
                Op::Outer { .. } | Op::Coalesce | Op::If { .. } => false,
                Op::Filter(_) => position == 0,
                _ => true,
            };
            visits.push(Visit { id, key: Key { dims, terms }, is_required: visit.is_required && is_required });
        }
        visits
    }

    fn reached(&mut self, path: &KeyExpr, key: &Key) -> Term {
        let kept = if let KeyExpr::Dimension(dimension) = path { key.term(&dimension.name) } else { None };
        kept.unwrap_or_else(|| {
            let text = self.variables.function(path, key);
            self.variables.fixed(text)
        })
    }

    fn leave(&mut self, visit: &Visit<'g>, inner: &Key, operands: Vec<Measure<'g>>) -> Measure<'g> {
        if let Op::Aggregate { function, groups } = &self.composition.graph[visit.id].op {
            let has_complete = groups.iter().any(|group| group.complete.is_some());
            let groups = groups.iter().map(|group| self.group(group, inner)).collect();
            let paired = |left, right| Formula::joined([left, right], ", ", Binding::If);
            let formula = operands.into_iter().map(|it| it.closed(true)).reduce(paired).expect("it has an operand");
            return Measure { formula, aggregate: Some(Grouping { function, groups, has_complete }) };
        }
        let (formulas, aggregates): (Vec<_>, Vec<_>) =
            operands.into_iter().map(|it| (it.formula, it.aggregate)).unzip();
        Measure { formula: self.formula(visit, formulas), aggregate: aggregates.into_iter().flatten().next() }
    }

    fn group(&mut self, group: &Group, key: &Key) -> String {
        let text = self.variables.function(&group.key, key);
        match group.complete {
            None => text,
            Some(Completeness::All) => format!("complete {text}"),
            Some(Completeness::AtLeast(periods)) => format!("complete({periods}) {text}"),
        }
    }

    fn formula(&mut self, visit: &Visit, mut operands: Vec<Formula>) -> Formula {
        let Visit { id, key, is_required } = visit;
        let op = &self.composition.graph[*id].op;
        match op {
            Op::Unary(function) => operators::unary(*function, operands.remove(0)),
            Op::Binary(function) => operators::binary(*function, operands.remove(0), operands.remove(0)),
            Op::Strict => Formula::call("strict", [operands.remove(0)]),
            Op::Outer { formula, default } => {
                Formula::call("outer", [operators::postfix(formula, &operands), Formula::number(**default)])
            }
            Op::Coalesce => Formula::call("coalesce", operands),
            Op::If { condition, .. } => {
                let test = operators::condition(condition, &operands, key, &mut self.variables);
                let chosen = Formula::joined([test, operands.remove(0).at_least(Binding::Or)], " then ", Binding::If);
                Formula::joined([chosen, operands.remove(0)], " else ", Binding::If).between("if ", "", Binding::If)
            }
            Op::Filter(condition) => {
                let test = operators::condition(condition, &operands, key, &mut self.variables);
                self.restricted(operands.remove(0), Some(test), *is_required)
            }
            Op::Extend(member) => {
                let added = key.terms[key.terms.len() - 1];
                let equation = match is_required {
                    true => self.variables.equate(added, member.written()),
                    false => Some(self.variables.equation(added, &member.written())),
                };
                self.restricted(operands.remove(0), equation.map(Formula::atom), *is_required)
            }
            Op::Spread(_) if !is_required => Formula::call("spread", operands),
            Op::Rank(groups) | Op::User { groups, .. } => {
                let groups: Vec<String> = groups.iter().map(|group| self.variables.function(group, key)).collect();
                operands.extend((!groups.is_empty()).then(|| Formula::atom(format!("group by {}", groups.join(", ")))));
                Formula::call(crate::operator_name(op), operands)
            }
            Op::Series(series) => operators::series(series, operands.remove(0)),
            Op::Spread(_) | Op::Slice(_) | Op::Rename | Op::Shift { .. } => operands.remove(0),
            Op::Cube(_) | Op::Number(_) | Op::Aggregate { .. } => unreachable!("these are printed elsewhere"),
        }
    }

    /// A condition on a value that may be absent stays beside it; any other joins the premise.
    fn restricted(&mut self, value: Formula, condition: Option<Formula>, is_required: bool) -> Formula {
        match condition {
            Some(condition) if !is_required => return Formula::call("filter", [value, condition]),
            Some(condition) => self.conditions.push(condition.at_least(Binding::And).to_string()),
            None => {}
        }
        value
    }
}
