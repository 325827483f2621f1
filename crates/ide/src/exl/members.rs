//! Members of a dimension, found by following it up to the samples of its sources.

use std::collections::{BTreeSet, VecDeque};

use exl_analysis::facts::Facts;
use exl_analysis::{Chunk, Product};
use exl_model::Name;
use exl_model::condition::KeyExpr;
use exl_model::diagnostic::Namespace;
use exl_model::expr::{Expr, NodeId, Op};
use exl_model::schema::{DimType, Dimension, Member};
use exl_model::source::{Column, Input, Source, Value, ValuesRow};
use rustc_hash::FxHashSet;

use super::Document;
use super::columns::column;

/// The most statements that one search looks at.
const REACH: usize = 500;

/// Where a dimension's members come from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    Dimension { cube: Name, dimension: Name },
    Mapping(Name),
}

/// Sorted. The dimension is one of these cubes', perhaps rolled up, or else has the name of a mapping.
pub(super) fn members(document: Document, cubes: &[Name], dimension: &Dimension) -> Vec<Member> {
    let origin = |cube: &Name| Origin::Dimension { cube: cube.clone(), dimension: dimension.name.clone() };
    let mut search = Search { document, pending: cubes.iter().map(origin).collect(), found: BTreeSet::new() };
    search.pending.push_back(Origin::Mapping(dimension.name.clone()));
    let mut seen = FxHashSet::default();
    while let Some(origin) = search.pending.pop_front().filter(|_| seen.len() < REACH) {
        if seen.insert(origin.clone()) {
            search.visit(&origin);
        }
    }
    let fitted = search.found.into_iter().filter_map(|member| match (member, dimension.ty) {
        (Member::Period(period), DimType::Time(to)) if period.frequency <= to => {
            Some(Member::Period(period.roll_up(to)))
        }
        (member, ty) => (member.ty() == ty).then_some(member),
    });
    let mut members: Vec<Member> = fitted.collect();
    members.sort();
    members.dedup();
    members
}

struct Search<'a> {
    document: Document<'a>,
    pending: VecDeque<Origin>,
    found: BTreeSet<Member>,
}

impl Search<'_> {
    fn visit(&mut self, origin: &Origin) -> Option<()> {
        let chunk = match origin {
            Origin::Dimension { cube, .. } => self.document.defining(Namespace::Cube, cube)?,
            Origin::Mapping(name) => self.document.defining(Namespace::Function, name)?,
        };
        match (origin, self.document.analysis.checked(chunk.id).product.as_ref()?) {
            (Origin::Dimension { dimension, .. }, Product::Derived(expr)) => self.through(expr, dimension),
            (Origin::Dimension { dimension, .. }, Product::Source(source)) => self.keys(&chunk, source, dimension)?,
            (Origin::Mapping(_), Product::Mapping(source)) => self.mapped(&chunk, source)?,
            _ => {}
        }
        Some(())
    }

    fn through(&mut self, expr: &Expr, dimension: &Name) {
        let mut pending: Vec<(NodeId, &Name)> = vec![(expr.root(), dimension)];
        let mut seen = FxHashSet::default();
        while let Some((id, name)) = pending.pop() {
            let node = &expr[id];
            let Some(position) = node.dims.position(name).filter(|_| seen.insert((id, name))) else { continue };
            let operands = node.operands.iter().copied();
            match &node.op {
                Op::Cube(cube) => {
                    self.pending.push_back(Origin::Dimension { cube: cube.clone(), dimension: name.clone() })
                }
                Op::Extend(member) if position + 1 == node.dims.len() => drop(self.found.insert(member.clone())),
                Op::Rename => pending.extend(operands.map(|operand| (operand, &expr[operand].dims[position].name))),
                Op::Aggregate { groups, .. } => match without_roll_ups(&groups[position].key) {
                    KeyExpr::Dimension(inner) => pending.extend(operands.map(|operand| (operand, &inner.name))),
                    KeyExpr::Mapping { name, .. } => self.pending.push_back(Origin::Mapping(name.clone())),
                    _ => {}
                },
                _ => pending.extend(operands.map(|operand| (operand, name))),
            }
        }
    }

    fn keys(&mut self, chunk: &Chunk, source: &Source, dimension: &str) -> Option<()> {
        let structure = source.structure.as_ref()?;
        let position = structure.dims().position(dimension)?;
        self.found.extend(rows(source).map(|row| row.key[position].clone()));
        match self.document.analysis.facts(chunk.id).as_deref() {
            Some(Facts::Inspection(_, inspection)) => self.found.extend(inspection.members.get(position)?.clone()),
            _ => self.texts(chunk, &structure.keys[position].column, dimension),
        }
        Some(())
    }

    fn mapped(&mut self, chunk: &Chunk, source: &Source) -> Option<()> {
        self.found.extend(rows(source).filter_map(|row| match &row.value {
            Value::Member(member) => Some(member.clone()),
            Value::Number(_) => None,
        }));
        let measure = &source.structure.as_ref()?.measure;
        self.texts(chunk, &measure.column, &measure.name);
        Some(())
    }

    fn texts(&mut self, chunk: &Chunk, written: &Column, field: &str) {
        let heading = if let Column::Named(heading) = written { heading } else { field };
        let cells = column(self.document, chunk, heading).into_iter().flat_map(|column| column.cells);
        self.found.extend(cells.map(|cell| Member::Text(cell.into())));
    }
}

fn rows(source: &Source) -> impl Iterator<Item = &ValuesRow> {
    source.inputs.iter().flat_map(|input| if let Input::Values(rows) = input { rows.as_slice() } else { &[] })
}

fn without_roll_ups(key: &KeyExpr) -> &KeyExpr {
    if let KeyExpr::RollUp(_, inner) = key { without_roll_ups(inner) } else { key }
}
