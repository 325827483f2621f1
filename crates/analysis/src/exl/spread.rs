//! `spread`: how each dimension of a coarse cube is reached from the keys of a fine one.

use exl_model::Name;
use exl_model::condition::KeyExpr;
use exl_model::diagnostic::{Code, Diagnostic, Namespace};
use exl_model::expr::{NodeId, Op};
use exl_model::schema::{Dimension, Dims};

use super::checker::{At, Checker};
use super::keys::rolled_up;
use crate::glossary::ALL_MAPPINGS;
use crate::meaning::Meaning;

impl<'db> Checker<'db> {
    pub fn spread(&mut self, at: At<'db>, coarse: At<'db>, fine: At<'db>) -> Option<NodeId> {
        let (coarse_node, fine_node) = (self.cube(coarse), self.cube(fine));
        let mappings = match self.meaning(at.frame, Namespace::Function, ALL_MAPPINGS) {
            Meaning::Mappings(mappings) => mappings.as_ref(),
            _ => &[],
        };
        let (coarse_dims, fine_dims) = (self.dims(coarse_node?), self.dims(fine_node?));
        let mut routes = Routes { coarse: &coarse_dims, fine: &fine_dims, mappings, taken: Vec::new() };
        let keys: Vec<Option<KeyExpr>> = coarse_dims.iter().map(|dimension| routes.to(dimension)).collect();
        self.uses.extend(routes.taken.iter().map(|(name, _)| (Namespace::Function, name.clone())));
        if let Some(notes) = self.notes.as_deref_mut() {
            notes.spread_through.extend(routes.taken.iter().map(|(name, _)| name.clone()));
        }
        if routes.taken.iter().any(|(_, meaning)| *meaning == Meaning::Unknown) {
            return None;
        }
        if let Some(lost) = keys.iter().position(Option::is_none).map(|position| &coarse_dims[position]) {
            let message =
                format!("`{lost}` cannot be reached from the dimensions of {}, {fine_dims}", self.describe(fine));
            let help = format!(
                "it needs one finer time dimension, or a mapping called `{}` whose dimensions are named like them",
                lost.name
            );
            return self.report(at.frame, Diagnostic::new(Code::DimensionMismatch, at.span(), message).with_help(help));
        }
        let keys = keys.into_iter().flatten().collect();
        Some(self.add(at, Op::Spread(keys), vec![coarse_node?, fine_node?], fine_dims))
    }
}

struct Routes<'a> {
    coarse: &'a Dims,
    fine: &'a Dims,
    mappings: &'a [(Name, Meaning)],
    taken: Vec<&'a (Name, Meaning)>,
}

impl Routes<'_> {
    fn to(&mut self, goal: &Dimension) -> Option<KeyExpr> {
        self.by_name(goal, &mut Vec::new()).or_else(|| {
            let frequency = goal.ty.frequency()?;
            let finer = self.only(|time| time.ty.frequency().is_some_and(|own| own <= frequency))?;
            rolled_up(finer, frequency)
        })
    }

    /// The dimension or the mapping of this name. `path` holds the mappings on the way, since they may form a ring.
    fn by_name(&mut self, goal: &Dimension, path: &mut Vec<Name>) -> Option<KeyExpr> {
        if let Some(same) = self.fine.named(&goal.name) {
            let key = KeyExpr::Dimension(same.clone());
            let reached = if same == goal { Some(key) } else { goal.ty.frequency().and_then(|to| rolled_up(key, to)) };
            if reached.is_some() {
                return reached;
            }
        }
        let found = self.mappings.iter().find(|(name, _)| *name == goal.name && !path.contains(name))?;
        self.taken.push(found);
        let Meaning::Mapping(mapping) = &found.1 else { return None };
        path.push(goal.name.clone());
        let argument = |parameter| self.by_name(parameter, path).or_else(|| self.only(|own| own.ty == parameter.ty));
        let arguments = mapping.dims.iter().map(argument).collect::<Option<_>>();
        path.pop();
        (mapping.ty == goal.ty).then_some(KeyExpr::Mapping {
            name: goal.name.clone(),
            arguments: arguments?,
            ty: goal.ty,
        })
    }

    /// The one dimension of the fine cube that fits, not counting those that both cubes share unless it has no other.
    fn only(&self, fits: impl Fn(&Dimension) -> bool) -> Option<KeyExpr> {
        let (shared, own): (Vec<_>, Vec<_>) =
            self.fine.iter().filter(|found| fits(found)).partition(|found| self.coarse.contains(found));
        match (own.as_slice(), shared.as_slice()) {
            ([only], _) | ([], [only]) => Some(KeyExpr::Dimension((*only).clone())),
            _ => None,
        }
    }
}
