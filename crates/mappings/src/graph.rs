//! The elementary tgds of a whole program: one node for each operator, and equal operators are one node.

use exl_model::Name;
use exl_model::condition::{Condition, Operand};
use exl_model::expr::{Expr, Node, NodeId, Op, Term};
use exl_model::program::{Definition, Origin, Program};
use rustc_hash::FxHashMap;

/// A position in one of the program's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    Cube(usize),
    Assertion(usize),
    Test(usize),
}

/// Operands come before their users, and the cubes' nodes before those that only assertions and tests need.
/// `Op::Cube` is left only for a relation: a source, or a cube that the program reads but does not list.
#[derive(Debug)]
pub struct Graph<'p> {
    pub program: &'p Program,
    pub expr: Expr,
    /// For each assertion, the nodes of `Check::operands`.
    pub assertions: Vec<Vec<NodeId>>,
    /// For each test, its left and right side.
    pub tests: Vec<[NodeId; 2]>,
    statements: Vec<Statement>,
    names: FxHashMap<NodeId, Vec<Name>>,
    cubes: FxHashMap<Name, NodeId>,
    positions: FxHashMap<&'p str, usize>,
}

impl<'p> Graph<'p> {
    pub fn new(program: &'p Program) -> Graph<'p> {
        let mut graph = Graph {
            program,
            expr: Expr::default(),
            assertions: Vec::new(),
            tests: Vec::new(),
            statements: Vec::new(),
            names: FxHashMap::default(),
            cubes: FxHashMap::default(),
            positions: FxHashMap::default(),
        };
        let mut shared = FxHashMap::default();
        for (position, cube) in program.cubes.iter().enumerate() {
            let statement = Statement::Cube(position);
            let root = match &cube.definition {
                Definition::Source(_) => {
                    let node = Node { op: Op::Cube(cube.name.clone()), operands: Vec::new(), dims: cube.dims.clone() };
                    graph.add(node, statement, &mut shared)
                }
                Definition::Derived(expr) => graph.add_all(expr, statement, &mut shared)[expr.root().index()],
            };
            graph.name(root, &cube.name);
            graph.positions.insert(&cube.name, position);
        }
        for (position, assertion) in program.assertions.iter().enumerate() {
            let ids = graph.add_all(&assertion.check.expr, Statement::Assertion(position), &mut shared);
            graph.assertions.push(assertion.check.operands.iter().map(|operand| ids[operand.node.index()]).collect());
        }
        for (position, test) in program.tests.iter().enumerate() {
            let ids = graph.add_all(&test.equality.expr, Statement::Test(position), &mut shared);
            graph.tests.push([&test.equality.left, &test.equality.right].map(|side| ids[side.node.index()]));
        }
        graph
    }

    /// Returns the shared node of each of the expression's nodes.
    fn add_all(&mut self, expr: &Expr, statement: Statement, shared: &mut FxHashMap<Node, NodeId>) -> Vec<NodeId> {
        let mut ids: Vec<NodeId> = Vec::with_capacity(expr.nodes.len());
        for node in &expr.nodes {
            let id = match &node.op {
                Op::Cube(name) => self.cube(name).unwrap_or_else(|| {
                    let relation = self.add(node.clone(), statement, shared);
                    self.name(relation, name);
                    relation
                }),
                op => {
                    let operands = node.operands.iter().map(|operand| ids[operand.index()]).collect();
                    self.add(Node { op: op.clone(), operands, dims: node.dims.clone() }, statement, shared)
                }
            };
            ids.push(id);
        }
        ids
    }

    fn add(&mut self, node: Node, statement: Statement, shared: &mut FxHashMap<Node, NodeId>) -> NodeId {
        *shared.entry(node).or_insert_with_key(|node| {
            self.expr.nodes.push(node.clone());
            self.statements.push(statement);
            self.expr.root()
        })
    }

    fn name(&mut self, id: NodeId, name: &Name) {
        self.names.entry(id).or_default().push(name.clone());
        self.cubes.insert(name.clone(), id);
    }

    pub fn len(&self) -> usize {
        self.expr.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.expr.nodes.is_empty()
    }

    /// Every node, in dependency order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.len() as u32).map(NodeId)
    }

    /// The node that holds a cube's value.
    pub fn cube(&self, name: &str) -> Option<NodeId> {
        self.cubes.get(name).copied()
    }

    /// The cube's entry in the program, if it is listed there.
    pub fn listed(&self, name: &str) -> Option<&'p exl_model::program::Cube> {
        self.positions.get(name).map(|&position| &self.program.cubes[position])
    }

    /// The cubes whose value this node is, in the program's order.
    pub fn names(&self, id: NodeId) -> &[Name] {
        self.names.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The first statement that holds this operator.
    pub fn statement(&self, id: NodeId) -> Statement {
        self.statements[id.index()]
    }

    pub fn statement_name(&self, id: NodeId) -> &'p Name {
        self.heading(id).0
    }

    pub fn origin(&self, id: NodeId) -> &'p Origin {
        self.heading(id).1
    }

    fn heading(&self, id: NodeId) -> (&'p Name, &'p Origin) {
        let Program { cubes, assertions, tests, .. } = self.program;
        match self.statement(id) {
            Statement::Cube(position) => (&cubes[position].name, &cubes[position].origin),
            Statement::Assertion(position) => (&assertions[position].name, &assertions[position].origin),
            Statement::Test(position) => (&tests[position].name, &tests[position].origin),
        }
    }
}

impl std::ops::Index<NodeId> for Graph<'_> {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.expr[id]
    }
}

/// The positions of a node's operands, once for each time that the operator uses one.
pub fn mentions(node: &Node) -> Vec<Operand> {
    let with_condition = |mut mentions: Vec<Operand>, condition: &Condition| {
        condition.walk(&mut |part| match part {
            Condition::Values(left, _, right) => mentions.extend([*left, *right]),
            Condition::ValueDefined(operand) => mentions.push(*operand),
            _ => {}
        });
        mentions
    };
    match &node.op {
        Op::If { condition, .. } => with_condition(vec![0, 1], condition),
        Op::Filter(condition) => with_condition(vec![0], condition),
        Op::Outer { formula, .. } => formula
            .iter()
            .filter_map(|term| if let Term::Operand(operand) = term { Some(*operand) } else { None })
            .collect(),
        _ => (0..node.operands.len()).collect(),
    }
}
