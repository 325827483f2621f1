//! What a statement computes, whatever its names: the proof that a refactoring changes no figure.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use exl_analysis::{Analysis, ChunkId, Product, Role};
use exl_model::Name;
use exl_model::condition::{Condition, KeyExpr};
use exl_model::diagnostic::{Namespace, Severity};
use exl_model::expr::{Expr, Node, Op};
use exl_model::schema::Dimension;
use exl_model::source::{Column, Source};

use super::changes::Changes;

/// Gives the fingerprint of another statement's cube or mapping.
pub(super) type Others<'a> = &'a dyn Fn(Namespace, &Name) -> u64;

pub(super) fn by_name(namespace: Namespace, name: &Name) -> u64 {
    hash_of(|hasher| (namespace, name).hash(hasher))
}

fn hash_of(feed: impl FnOnce(&mut DefaultHasher)) -> u64 {
    let mut hasher = DefaultHasher::new();
    feed(&mut hasher);
    hasher.finish()
}

/// Equal for statements that differ only in names. Dimensions count by their positions.
pub(super) fn fingerprint(product: &Product, others: Others) -> u64 {
    match product {
        Product::Derived(expr) => of_nodes(expr, others)[expr.root().index()],
        Product::Source(source) | Product::Mapping(source) => hash_of(|hasher| feed_source(source, hasher)),
        Product::Assertion { check, .. } => {
            let op = Op::If { condition: check.condition.clone(), keys_from: check.keys_from.clone() };
            let operands = check.operands.iter().map(|operand| operand.node).collect();
            of_node(
                &Node { op, operands, dims: check.dims.clone() },
                &check.expr,
                &of_nodes(&check.expr, others),
                others,
            )
        }
        Product::Test(test) => {
            let (op, operands) = (Op::Number(test.tolerance), vec![test.left.node, test.right.node]);
            of_node(&Node { op, operands, dims: Default::default() }, &test.expr, &of_nodes(&test.expr, others), others)
        }
        _ => 0,
    }
}

fn of_nodes(expr: &Expr, others: Others) -> Vec<u64> {
    let mut known = Vec::with_capacity(expr.nodes.len());
    for node in &expr.nodes {
        known.push(of_node(node, expr, &known, others));
    }
    known
}

fn of_node(node: &Node, expr: &Expr, known: &[u64], others: Others) -> u64 {
    // `spread` does not match its operands by name: its keys say how one is reached from the other.
    let matched = match &node.op {
        Op::Cube(name) => return others(Namespace::Cube, name),
        Op::Rename => return known[node.operands[0].index()],
        Op::Spread(_) => &node.operands[1..],
        _ => &node.operands[..],
    };
    let dimensions: Vec<&Dimension> = matched.iter().flat_map(|operand| expr[*operand].dims.iter()).collect();
    let position = |name: &Name| dimensions.iter().position(|dimension| dimension.name == *name);
    hash_of(|hasher| {
        discriminant(&node.op).hash(hasher);
        node.operands.iter().for_each(|operand| known[operand.index()].hash(hasher));
        dimensions.iter().for_each(|dimension| position(&dimension.name).hash(hasher));
        match &node.op {
            Op::Slice(fixed) => fixed.iter().for_each(|(name, member)| (position(name), member).hash(hasher)),
            Op::Shift { dimension, steps } => (position(dimension), steps).hash(hasher),
            Op::Aggregate { function, groups } => {
                (function, Vec::from_iter(groups.iter().map(|group| group.complete))).hash(hasher)
            }
            Op::If { condition, .. } | Op::Filter(condition) => {
                condition.walk(&mut |part| feed_condition(part, hasher))
            }
            Op::User { function, .. } => function.hash(hasher),
            Op::Spread(_) | Op::Rank(_) => {}
            nameless => nameless.hash(hasher),
        }
        for key in node.op.keys() {
            key.walk(&mut |part| match part {
                KeyExpr::Dimension(dimension) => position(&dimension.name).hash(hasher),
                KeyExpr::Mapping { name, .. } => others(Namespace::Function, name).hash(hasher),
                KeyExpr::Literal(member) => member.hash(hasher),
                KeyExpr::Left(_, count) => count.hash(hasher),
                other => (discriminant(other), other.ty()).hash(hasher),
            });
        }
    })
}

fn feed_condition(part: &Condition, hasher: &mut DefaultHasher) {
    discriminant(part).hash(hasher);
    match part {
        Condition::Values(..) | Condition::ValueDefined(_) => part.hash(hasher),
        Condition::Keys(_, comparison, _) => comparison.hash(hasher),
        Condition::KeyIn(_, members) => members.hash(hasher),
        Condition::All(parts) | Condition::Any(parts) => parts.len().hash(hasher),
        Condition::KeyDefined(_) | Condition::Not(_) => {}
    }
}

/// Which column an implied one is depends on the data, so that `columns` answers for those.
fn feed_source(source: &Source, hasher: &mut DefaultHasher) {
    (&source.inputs, &source.options, &source.combine).hash(hasher);
    for key in source.structure.iter().flat_map(|structure| &structure.keys) {
        (key.dimension.ty, matches!(key.column, Column::Position(_))).hash(hasher);
    }
}

/// Tries a renaming on a copy of the statements that it can reach. `renamed` is a cube's or a mapping's old and new name.
pub(super) fn rehearse(
    analysis: &Analysis,
    changes: &Changes,
    renamed: Option<(Namespace, &Name, &Name)>,
) -> Result<(), String> {
    let (copy, pairs) = analysis.rehearse(changes.texts(analysis));
    let by_old_name = |namespace, name: &Name| match renamed {
        Some((own, old, new)) if own == namespace && name == new => by_name(namespace, old),
        _ => by_name(namespace, name),
    };
    for (original, copied) in pairs {
        if !matches!(analysis.chunk(original).role, Role::Statement(_)) {
            continue;
        }
        let (before, after) = (analysis.checked(original), copy.checked(copied));
        let error = after.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
        if let Some(error) = error.filter(|_| before.diagnostics.is_empty()) {
            return Err(format!("it would break {}: {}", title(analysis, original), error.message));
        }
        if let (Some(before), Some(after)) = (&before.product, &after.product)
            && fingerprint(before, &by_name) != fingerprint(after, &by_old_name)
        {
            return Err(format!(
                "the name means something else in {}, whose figures would change",
                title(analysis, original)
            ));
        }
    }
    Ok(())
}

/// How a message calls a statement.
pub(super) fn title(analysis: &Analysis, chunk: ChunkId) -> String {
    analysis.chunk(chunk).name.map_or("a statement".to_owned(), |(_, name)| format!("`{name}`"))
}
