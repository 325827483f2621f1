//! What is kept of a checked statement, with the part of composition that shows in the editor.

use std::hash::BuildHasher;

use exl_model::diagnostic::{Code, Diagnostic, Namespace, Place};
use exl_model::expr::{Expr, Op};
use rustc_hash::FxBuildHasher;

use super::{Checked, Product};
use crate::database::{Db, Links, Summary};

pub(crate) fn summarize(db: &dyn Db, links: &Links, checked: &Checked) -> Summary {
    let mut summary = Summary {
        meanings: checked.defines.iter().cloned().collect(),
        uses: checked.uses.clone(),
        diagnostics: checked.diagnostics.clone(),
        wants: checked.wants.clone(),
        ..Summary::default()
    };
    summary.meanings.sort_by(|one, other| one.0.cmp(&other.0));
    let Some(Product::Derived(expr)) = &checked.product else { return summary };
    let outline = exl_mappings::outline(expr, &|name| links.entry(Namespace::Cube, name)?.aggregate(db).clone());
    summary.aggregate = outline.aggregate;
    summary.fingerprints = aggregate_fingerprints(expr);
    for refusal in outline.refusals {
        let producer = refusal.producer;
        let message = format!("`{producer}` cannot be composed into this statement: {}", refusal.reason);
        let warning = Diagnostic::new(Code::NotComposable, checked.spans[refusal.consumer.index()], message)
            .with_help(format!("the figures are right, but `{producer}` is stored as a table of its own first"))
            .with_related(
                Place::Definition(Namespace::Cube, producer.clone()),
                format!("`{producer}` is aggregated here"),
            );
        summary.diagnostics.push(warning);
    }
    summary
}

fn aggregate_fingerprints(expr: &Expr) -> Vec<u64> {
    let is_aggregate = |op: &Op| matches!(op, Op::Aggregate { .. });
    if !expr.nodes.iter().any(|node| is_aggregate(&node.op)) {
        return Vec::new();
    }
    let mut hashes: Vec<u64> = Vec::with_capacity(expr.nodes.len());
    for node in &expr.nodes {
        let operands: Vec<u64> = node.operands.iter().map(|operand| hashes[operand.index()]).collect();
        hashes.push(FxBuildHasher.hash_one((&node.op, &node.dims, operands)));
    }
    expr.nodes.iter().zip(hashes).filter(|(node, _)| is_aggregate(&node.op)).map(|(_, hash)| hash).collect()
}
