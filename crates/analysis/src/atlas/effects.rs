//! What statements read and change through the routines that they call.

use exl_model::atlas::{Action, Effects, Insert, Program, Routine, Statement};
use rustc_hash::FxHashMap;

pub fn settle(program: &mut Program) {
    let mut effects = vec![Effects::default(); program.routines.len()];
    let mut callers = vec![vec![]; effects.len()];
    for (index, routine) in program.routines.iter_mut().enumerate() {
        for statement in statements(routine) {
            effects[index].add_tables(&statement.effects);
            effects[index].calls.extend(&statement.effects.calls);
        }
        effects[index].calls.iter().for_each(|callee| callers[*callee].push(index));
    }
    let mut changed: Vec<usize> = (0..effects.len()).collect();
    while let Some(callee) = changed.pop() {
        let theirs = effects[callee].clone();
        changed.extend(callers[callee].iter().filter(|caller| effects[**caller].add_tables(&theirs)));
    }
    for statement in program.routines.iter_mut().flat_map(statements).chain(&mut program.main) {
        for callee in statement.effects.calls.clone() {
            statement.effects.add_tables(&effects[callee]);
            statement.is_stable &= effects[callee].writes.is_empty();
        }
    }
    program.routines.iter_mut().zip(effects).for_each(|(routine, effects)| routine.effects = effects);
    fill_before_use(&mut program.main);
}

fn statements(routine: &mut Routine) -> impl Iterator<Item = &mut Statement> {
    let Routine { setup, initialize, iterate, revise, terminate, .. } = routine;
    [setup, initialize, iterate, terminate].into_iter().chain(revise).flatten()
}

/// A table is filled where it is declared, or before an earlier statement that uses it.
fn fill_before_use(main: &mut Vec<Statement>) {
    let is_filling =
        |statement: &Statement| matches!(statement.action, Action::Insert(Insert { is_filling: true, .. }));
    let mut fillings: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (position, filling) in main.iter().enumerate().filter(|(_, statement)| is_filling(statement)) {
        filling.effects.writes.iter().for_each(|table| fillings.entry(*table).or_default().push(position));
    }
    let mut waiting: Vec<Option<Statement>> = std::mem::take(main).into_iter().map(Some).collect();
    for next in 0..waiting.len() {
        let mut stack = Vec::from_iter(waiting[next].take());
        while let Some(Statement { effects, .. }) = stack.last() {
            let needed = effects.reads.union(&effects.writes).filter_map(|table| fillings.get(table)).flatten();
            match needed.filter(|filling| waiting[**filling].is_some()).min().and_then(|first| waiting[*first].take()) {
                Some(filling) => stack.push(filling),
                None => main.extend(stack.pop()),
            }
        }
    }
}
