//! Members of a dimension, found by following it up to the samples of its sources.

use std::collections::BTreeSet;

use exl_analysis::facts::Facts;
use exl_analysis::meaning::Meaning;
use exl_analysis::{ChunkId, Product};
use exl_model::Name;
use exl_model::condition::KeyExpr;
use exl_model::diagnostic::Namespace;
use exl_model::expr::{Expr, NodeId, Op};
use exl_model::schema::{DimType, Dimension, Member};
use exl_model::source::{Column, Input, Source, Value};
use exl_model::wrangle::Kind as TypeKind;
use rustc_hash::FxHashSet;

use super::Document;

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
    search.pending.push(Origin::Mapping(dimension.name.clone()));
    let mut seen = FxHashSet::default();
    while let Some(origin) = search.pending.pop().filter(|_| seen.len() < REACH) {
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
    pending: Vec<Origin>,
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
            (Origin::Dimension { dimension, .. }, Product::Source(source)) => self.keys(chunk.id, source, dimension)?,
            (Origin::Mapping(_), Product::Mapping(source)) => self.mapped(source),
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
                Op::Cube(cube) => self.pending.push(Origin::Dimension { cube: cube.clone(), dimension: name.clone() }),
                Op::Extend(member) if position + 1 == node.dims.len() => drop(self.found.insert(member.clone())),
                Op::Rename => pending.extend(operands.map(|operand| (operand, &expr[operand].dims[position].name))),
                Op::Aggregate { groups, .. } => match without_roll_ups(&groups[position].key) {
                    KeyExpr::Dimension(inner) => pending.extend(operands.map(|operand| (operand, &inner.name))),
                    KeyExpr::Mapping { name, .. } => self.pending.push(Origin::Mapping(name.clone())),
                    _ => {}
                },
                _ => pending.extend(operands.map(|operand| (operand, name))),
            }
        }
    }

    fn keys(&mut self, chunk: ChunkId, source: &Source, dimension: &str) -> Option<()> {
        let structure = source.structure.as_ref()?;
        let position = structure.dims().position(dimension)?;
        if let Some(Facts::Inspection(_, inspection)) = self.document.analysis.facts(chunk).as_deref() {
            self.found.extend(inspection.members.get(position).into_iter().flatten().cloned());
        }
        for input in &source.inputs {
            match (input, &structure.keys[position].column) {
                (Input::Values(rows), _) => self.found.extend(rows.iter().map(|row| row.key[position].clone())),
                (Input::Wrangled(table), Column::Named(column)) => self.examples(table, column),
                (Input::Wrangled(table), Column::Implied) => self.examples(table, dimension),
                _ => {}
            }
        }
        Some(())
    }

    fn examples(&mut self, table: &str, column: &str) {
        let Meaning::Table(record) = self.document.meaning(Namespace::Table, table) else { return };
        let fields = record.fields().into_iter().flat_map(|fields| &fields.named);
        let texts = fields.filter(|field| field.name == column && field.ty.kind == TypeKind::String);
        let whole = texts.flat_map(|field| field.ty.examples.iter()).filter(|example| !example.ends_with('…'));
        self.found.extend(whole.map(|example| Member::Text(example.trim().into())));
    }

    fn mapped(&mut self, source: &Source) {
        for input in &source.inputs {
            let Input::Values(rows) = input else { continue };
            self.found.extend(rows.iter().filter_map(|row| match &row.value {
                Value::Member(member) => Some(member.clone()),
                Value::Number(_) => None,
            }));
        }
    }
}

fn without_roll_ups(key: &KeyExpr) -> &KeyExpr {
    if let KeyExpr::RollUp(_, inner) = key { without_roll_ups(inner) } else { key }
}
