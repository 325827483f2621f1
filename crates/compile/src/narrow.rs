//! Rewrites `coalesce` and `outer` over very many operands as small operators, which composition can then split.

use std::borrow::Cow;
use std::sync::Arc;

use exl_model::Real;
use exl_model::expr::{Expr, Node, NodeId, Op, Term};
use exl_model::function::Unary;
use exl_model::program::{Definition, Program};
use exl_model::schema::Dims;

const MAX_OPERANDS: usize = 16;
const MAX_TERMS: usize = 200;

/// A program with the same results, in which no `coalesce` or `outer` of a cube is too wide for one statement.
pub fn narrowed(program: &Program) -> Cow<'_, Program> {
    let mut narrowed = Cow::Borrowed(program);
    for (position, cube) in program.cubes.iter().enumerate() {
        if let Definition::Derived(expr) = &cube.definition
            && expr.nodes.iter().any(is_wide)
        {
            narrowed.to_mut().cubes[position].definition = Definition::Derived(Arc::new(rewrite(expr)));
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

fn rewrite(expr: &Expr) -> Expr {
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
    rewritten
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
        let mut stack = Vec::new();
        for term in formula {
            let (op, operands) = match *term {
                Term::Operand(position) => {
                    let operand = operands[position];
                    let has_keys = self.expr[operand].dims.len() == self.dims.len();
                    (Op::Coalesce, vec![operand, if has_keys { defaults } else { default }])
                }
                Term::Negate => (Op::Unary(Unary::Negate), stack.split_off(stack.len() - 1)),
                Term::Binary(function) => (Op::Binary(function), stack.split_off(stack.len() - 2)),
            };
            stack.push(self.apply(op, operands));
        }
        self.expr.root()
    }
}
