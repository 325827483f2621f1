//! Rewrites `coalesce` and `outer` over very many operands as small operators, which composition can then split.

use std::borrow::Cow;
use std::sync::Arc;

use exl_model::Real;
use exl_model::expr::{Applied, Expr, Node, NodeId, Op, Term, fold};
use exl_model::program::{Definition, Program};
use exl_model::schema::Dims;

const MAX_OPERANDS: usize = 16;
const MAX_TERMS: usize = 200;

/// A program with the same results, in which no `coalesce` or `outer` is too wide for one statement.
pub fn narrowed(program: &Program) -> Cow<'_, Program> {
    let mut narrowed = Cow::Borrowed(program);
    for (position, cube) in program.cubes.iter().enumerate() {
        if let Definition::Derived(expr) = &cube.definition
            && expr.nodes.iter().any(is_wide)
        {
            narrowed.to_mut().cubes[position].definition = Definition::Derived(Arc::new(rewrite(expr).0));
        }
    }
    for (position, assertion) in program.assertions.iter().enumerate() {
        if assertion.check.expr.nodes.iter().any(is_wide) {
            let check = Arc::make_mut(&mut narrowed.to_mut().assertions[position].check);
            let ids;
            (check.expr, ids) = rewrite(&check.expr);
            check.operands.iter_mut().for_each(|operand| operand.node = ids[operand.node.index()]);
        }
    }
    narrowed
}

fn is_wide(node: &Node) -> bool {
    match &node.op {
        Op::Coalesce => node.operands.len() > MAX_OPERANDS,
        Op::Outer { formula, .. } => node.operands.len() > MAX_OPERANDS || formula.len() > MAX_TERMS,
        _ => false,
    }
}

/// Gives the new id of each node too.
fn rewrite(expr: &Expr) -> (Expr, Vec<NodeId>) {
    let mut rewritten = Expr::default();
    let mut ids: Vec<NodeId> = Vec::with_capacity(expr.nodes.len());
    for node in &expr.nodes {
        let operands: Vec<NodeId> = node.operands.iter().map(|operand| ids[operand.index()]).collect();
        let mut builder = Builder { expr: &mut rewritten, dims: &node.dims };
        ids.push(match &node.op {
            Op::Coalesce if is_wide(node) => builder.coalesce(operands),
            Op::Outer { formula, default } if is_wide(node) => builder.outer(formula, *default, &operands),
            op => builder.add(op.clone(), operands, node.dims.clone()),
        });
    }
    (rewritten, ids)
}

struct Builder<'a> {
    expr: &'a mut Expr,
    dims: &'a Dims,
}

impl Builder<'_> {
    fn add(&mut self, op: Op, operands: Vec<NodeId>, dims: Dims) -> NodeId {
        self.expr.nodes.push(Node { op, operands, dims });
        self.expr.root()
    }

    /// An operator whose result has dimensions if an operand has.
    fn apply(&mut self, op: Op, operands: Vec<NodeId>) -> NodeId {
        let has_dims = operands.iter().any(|operand| !self.expr[*operand].dims.is_empty());
        self.add(op, operands, if has_dims { self.dims.clone() } else { Dims::default() })
    }

    fn coalesce(&mut self, mut operands: Vec<NodeId>) -> NodeId {
        while operands.len() > 1 {
            let merged = operands.chunks(MAX_OPERANDS).map(|chunk| match chunk {
                [only] => *only,
                _ => self.apply(Op::Coalesce, chunk.to_vec()),
            });
            operands = merged.collect();
        }
        operands[0]
    }

    /// Pads each operand with the default at the union of the keys, after which plain arithmetic loses none.
    fn outer(&mut self, formula: &[Term], default: Real, operands: &[NodeId]) -> NodeId {
        let default = self.apply(Op::Number(default), Vec::new());
        let is_wide = |id: &NodeId| self.expr[*id].dims.len() == self.dims.len();
        let keys = self.coalesce(operands.iter().copied().filter(is_wide).collect());
        let defaults = self.apply(Op::Spread(Vec::new()), vec![default, keys]);
        fold(formula, |applied| match applied {
            Applied::Operand(position) => {
                let operand = operands[position];
                let has_keys = self.expr[operand].dims.len() == self.dims.len();
                self.apply(Op::Coalesce, vec![operand, if has_keys { defaults } else { default }])
            }
            Applied::Unary(function, operand) => self.apply(Op::Unary(function), vec![operand]),
            Applied::Binary(function, left, right) => self.apply(Op::Binary(function), vec![left, right]),
        })
    }
}
