//! The formulas that give an indicator from those that the lake has.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formula::Formula;
use crate::graph::{Graph, IndicatorId};

const MOST_FORMULAS: usize = 1000;
const MOST_STEPS: usize = 50_000;
/// Of a formula with all its definitions written out.
const LARGEST: usize = 5000;
const MOST_DEFINITIONS: usize = 64;

/// The indicators that formulas connect with this one, itself included.
pub fn related(graph: &Graph, indicator: IndicatorId) -> FxHashSet<IndicatorId> {
    let mut neighbours = vec![vec![]; graph.indicators.len()];
    for (result, defined) in graph.indicators.iter().enumerate() {
        for operand in defined.formulas.iter().flat_map(Formula::indicators) {
            neighbours[result].push(operand);
            neighbours[operand].push(result);
        }
    }
    let (mut found, mut pending) = (FxHashSet::from_iter([indicator]), vec![indicator]);
    while let Some(next) = pending.pop() {
        pending.extend(neighbours[next].iter().filter(|&&neighbour| found.insert(neighbour)));
    }
    found
}

pub struct Equation {
    pub formula: Formula,
    pub operands: BTreeSet<IndicatorId>,
}

/// Each indicator's own formulas, then those of the others solved for it.
pub struct Equations(FxHashMap<IndicatorId, Vec<Equation>>);

/// A rewriting on its way. Each indicator in it is either read from a source or defined, once.
#[derive(Clone, Default)]
struct Draft<'a> {
    read: Vec<IndicatorId>,
    defined: Vec<(IndicatorId, &'a Equation)>,
    open: Vec<IndicatorId>,
}

impl Equations {
    pub fn new(graph: &Graph, indicator: IndicatorId) -> Equations {
        let related = BTreeSet::from_iter(related(graph, indicator));
        let own =
            || related.iter().flat_map(|&id| graph.indicators[id].formulas.iter().map(move |formula| (id, formula)));
        let solved = own().flat_map(|(result, formula)| {
            let solve = move |operand| Some((operand, formula.solved_for(operand, Formula::Indicator(result))?));
            formula.indicators().into_iter().filter_map(solve)
        });
        let mut equations: FxHashMap<IndicatorId, Vec<Equation>> = FxHashMap::default();
        for (id, formula) in own().map(|(id, formula)| (id, formula.clone())).chain(solved) {
            let (operands, known) = (BTreeSet::from_iter(formula.indicators()), equations.entry(id).or_default());
            if !operands.contains(&id) && known.iter().all(|equation| equation.formula != formula) {
                known.push(Equation { formula, operands });
            }
        }
        Equations(equations)
    }

    pub fn of(&self, indicator: IndicatorId) -> &[Equation] {
        self.0.get(&indicator).map_or(&[], Vec::as_slice)
    }

    /// Those that some chain of formulas gives, without going through `excluded`.
    pub fn derivable(&self, is_offered: &dyn Fn(IndicatorId) -> bool, excluded: IndicatorId) -> FxHashSet<IndicatorId> {
        let mentioned = self.0.values().flatten().flat_map(|equation| &equation.operands);
        let mut found = FxHashSet::from_iter(mentioned.copied().filter(|&id| id != excluded && is_offered(id)));
        loop {
            let is_new = |(id, equations): &(&IndicatorId, &Vec<Equation>)| {
                let is_complete = |equation: &Equation| equation.operands.iter().all(|operand| found.contains(operand));
                **id != excluded && !found.contains(id) && equations.iter().any(is_complete)
            };
            let new = Vec::from_iter(self.0.iter().filter(is_new).map(|(id, _)| *id));
            if new.is_empty() {
                return found;
            }
            found.extend(new);
        }
    }

    /// Those with the fewest parts first, and whether there may be more.
    pub fn rewritings(&self, wanted: IndicatorId, is_offered: &dyn Fn(IndicatorId) -> bool) -> (Vec<Formula>, bool) {
        let derivable = self.derivable(is_offered, wanted);
        // Among drafts of one size, the latest goes first, so that some are finished however many there are.
        let mut drafts = BTreeMap::from([(1, vec![Draft { open: vec![wanted], ..Draft::default() }])]);
        let (mut formulas, mut steps, mut is_cut_short) = (vec![], 0, false);
        loop {
            // A search that has found nothing by half time goes for any formula, rather than for the smallest.
            let is_late = steps > MOST_STEPS / 2 && formulas.is_empty();
            let Some(mut same_size) = (if is_late { drafts.last_entry() } else { drafts.first_entry() }) else { break };
            let Some(mut draft) = same_size.get_mut().pop() else {
                same_size.remove();
                continue;
            };
            steps += 1;
            if steps > MOST_STEPS || formulas.len() == MOST_FORMULAS {
                return (formulas, true);
            }
            let Some(next) = draft.open.pop() else {
                let formula = draft.written_out(wanted, &mut 0);
                is_cut_short |= formula.is_none();
                formulas.extend(formula.filter(|formula| !draft.read.is_empty() && !formulas.contains(formula)));
                continue;
            };
            let usable =
                self.of(next).iter().rev().filter(|equation| equation.operands.iter().all(|id| derivable.contains(id)));
            is_cut_short |= draft.defined.len() == MOST_DEFINITIONS;
            let defining = usable.filter_map(|equation| draft.defining(next, equation));
            let reading =
                is_offered(next).then(|| Draft { read: [&draft.read[..], &[next]].concat(), ..draft.clone() });
            for draft in defining.chain(reading) {
                drafts.entry(draft.read.len() + draft.open.len()).or_default().push(draft);
            }
        }
        (formulas, is_cut_short)
    }
}

impl<'a> Draft<'a> {
    fn definition(&self, indicator: IndicatorId) -> Option<&'a Equation> {
        self.defined.iter().find(|(id, _)| *id == indicator).map(|(_, equation)| *equation)
    }

    /// `None` if that would put an indicator twice on a path.
    fn defining(&self, indicator: IndicatorId, equation: &'a Equation) -> Option<Draft<'a>> {
        let (mut below, mut seen) = (Vec::from_iter(equation.operands.iter().copied()), FxHashSet::default());
        while let Some(next) = below.pop() {
            if next == indicator || self.defined.len() == MOST_DEFINITIONS {
                return None;
            }
            below.extend(
                self.definition(next).filter(|_| seen.insert(next)).into_iter().flat_map(|found| &found.operands),
            );
        }
        let mut draft = self.clone();
        draft.defined.push((indicator, equation));
        let is_new =
            |id: &&IndicatorId| !self.read.contains(id) && !self.open.contains(id) && self.definition(**id).is_none();
        draft.open.extend(equation.operands.iter().filter(is_new));
        Some(draft)
    }

    /// `None` if it is too large.
    fn written_out(&self, indicator: IndicatorId, steps: &mut usize) -> Option<Formula> {
        let Some(equation) = self.definition(indicator) else { return Some(Formula::Indicator(indicator)) };
        let mut formula = equation.formula.clone();
        for &operand in equation.operands.iter().filter(|&&operand| self.definition(operand).is_some()) {
            *steps += 1;
            formula = formula.replacing(operand, &self.written_out(operand, steps)?);
            if *steps > LARGEST || formula.size() > LARGEST {
                return None;
            }
        }
        Some(formula)
    }
}
