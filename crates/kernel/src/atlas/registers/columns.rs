//! Register code on a block of tuples, one instruction at a time. It suits code without jumps in which each variable
//! only takes in something computed from the tuple, as in `total = total + x * x`. A variable still takes its tuples
//! in order, so the digits are the same.

use super::{Code, FIRST_PARAMETER, IS_LOADED, Instruction, Operation, Register, Registers, SQLCODE};

#[derive(Default)]
pub struct Plan {
    /// Those that read nothing but the tuple, each with its registers.
    terms: Vec<(Operation, [usize; 3])>,
    folds: Vec<Fold>,
}

/// Combines a group's register with a column.
struct Fold {
    operation: Operation,
    variable: usize,
    column: usize,
    is_column_first: bool,
}

impl Plan {
    /// With `keeps_parameters`, each group keeps those of its last tuple, for `TERMINATE`.
    pub fn of(code: &Code, keeps_parameters: bool) -> Option<Plan> {
        let is_state = |register: Register| {
            register == SQLCODE || code.variables.iter().any(|variable| variable.register == register)
        };
        let mut plan = Plan::default();
        for instruction in &code.instructions {
            let Instruction::Compute(operation, registers @ [to, left, right]) = *instruction else { return None };
            let is_assigned = plan.folds.iter().any(|fold| fold.variable == usize::from(to));
            let (column, is_column_first) = match registers.map(is_state) {
                [false, false, false] => {
                    plan.terms.push((operation, registers.map(usize::from)));
                    continue;
                }
                _ if is_assigned => return None,
                [true, true, false] if left == to => (right, false),
                [true, false, true] if right == to => (left, true),
                [true, false, false] if matches!(operation, Operation::Copy) => (left, true),
                _ => return None,
            };
            plan.folds.push(Fold { operation, variable: to.into(), column: column.into(), is_column_first });
        }
        let keep = |at| Fold { operation: Operation::Copy, variable: at, column: at, is_column_first: true };
        plan.folds.extend((FIRST_PARAMETER..).take(code.parameters.len()).filter(|_| keeps_parameters).map(keep));
        Some(plan)
    }
}

impl Code {
    pub fn takes_blocks(&self) -> bool {
        self.by_columns.is_some()
    }
}

impl Registers {
    /// Computes what it can of a block without changing any group, and counts the first tuples that `fold` can take.
    /// `arguments` fills a parameter's column, and counts the first tuples that have a value for it.
    pub fn prepare(&mut self, code: &Code, groups: &[u32], arguments: impl Fn(usize, &mut [u64]) -> usize) -> usize {
        let Some(plan) = &code.by_columns else { return 0 };
        let (words, stride) = (&self.words[..], code.initial.len());
        let is_loaded = |group: &&u32| words[**group as usize * stride + IS_LOADED] == 1;
        let mut count =
            if self.loaded == self.groups { groups.len() } else { groups.iter().take_while(is_loaded).count() };
        if self.columns.first().is_none_or(|column| column.len() < count) {
            self.columns = code.initial.iter().map(|constant| vec![*constant; count]).collect();
        }
        for parameter in 0..code.parameters.len() {
            count = arguments(parameter, &mut self.columns[FIRST_PARAMETER + parameter][..count]);
        }
        for &(operation, [to, left, right]) in &plan.terms {
            let mut results = std::mem::take(&mut self.columns[to]);
            let operands = self.columns[left][..count].iter().zip(&self.columns[right]);
            let computed = operands.map_while(|(left, right)| operation.apply(*left, *right));
            count = results.iter_mut().zip(computed).map(|(slot, result)| *slot = result).count();
            self.columns[to] = results;
        }
        count
    }

    /// Takes the prepared tuples, and counts those before the first overflow. The general evaluator then meets the same
    /// one and ends the run, so it does no harm that other variables have gone further.
    pub fn fold(&mut self, code: &Code, mut groups: &[u32]) -> usize {
        for fold in code.by_columns.iter().flat_map(|plan| &plan.folds) {
            let (states, terms) = (&mut self.words[fold.variable..], &self.columns[fold.column][..]);
            let block = Block { states, stride: code.initial.len(), groups, terms };
            // The commonest operations get loops in which nothing is decided.
            let count = match fold.operation {
                Operation::AddWhole => block.fold(|own, term| Operation::AddWhole.apply(own, term)),
                Operation::AddReal => block.fold(|own, term| Operation::AddReal.apply(own, term)),
                Operation::Copy => block.fold(|_, term| Some(term)),
                operation if fold.is_column_first => block.fold(|own, term| operation.apply(term, own)),
                operation => block.fold(|own, term| operation.apply(own, term)),
            };
            groups = &groups[..count];
        }
        groups.len()
    }
}

struct Block<'b> {
    /// One variable of every group, `stride` apart.
    states: &'b mut [u64],
    stride: usize,
    groups: &'b [u32],
    terms: &'b [u64],
}

impl Block<'_> {
    #[inline(never)]
    fn fold(self, combine: impl Fn(u64, u64) -> Option<u64>) -> usize {
        for (row, (&group, &term)) in self.groups.iter().zip(self.terms).enumerate() {
            let own = &mut self.states[group as usize * self.stride];
            let Some(result) = combine(*own, term) else { return row };
            *own = result;
        }
        self.groups.len()
    }
}
