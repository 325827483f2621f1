//! Aggregates, `rank` and their groups.

use exl_model::condition::KeyExpr;
use exl_model::diagnostic::{Code, Diagnostic};
use exl_model::expr::{Aggregate, Completeness, Group, NodeId, Op};
use exl_model::schema::{Dimension, Dims};
use exl_model::{Name, names, operator};
use exl_syntax::ast::{Argument, ExprKind, Role};

use super::checker::{At, Checker, all_sound};
use super::values::Keys;

impl<'db> Checker<'db> {
    /// Without a function, an argument is broken and the rest is only checked.
    pub fn aggregate(
        &mut self,
        at: At<'db>,
        function: Option<Aggregate>,
        operands: &[At<'db>],
        groups: &'db [Argument],
    ) -> Option<NodeId> {
        let nodes: Vec<Option<NodeId>> = operands.iter().map(|operand| self.cube(*operand)).collect();
        let dims = match nodes.as_slice() {
            [Some(only)] => Some(self.dims(*only)),
            [Some(left), Some(right)] => self.wider(at, (operands[0], *left), (operands[1], *right)),
            _ => None,
        };
        let (groups, result) = self.groups(at, groups, dims.clone())?;
        let function = function?;
        if matches!(function, Aggregate::First | Aggregate::Last) {
            self.collapses_only_time(at, &function, &dims?, &groups)?;
        }
        Some(self.add(at, Op::Aggregate { function, groups }, nodes.into_iter().collect::<Option<_>>()?, result))
    }

    pub fn quantile(&mut self, at: At<'db>, operand: At<'db>, p: At<'db>, groups: &'db [Argument]) -> Option<NodeId> {
        let function = self.quantile_at(p);
        self.aggregate(at, function, &[operand], groups)
    }

    pub fn quantile_at(&mut self, p: At<'db>) -> Option<Aggregate> {
        match self.number(p, "the probability")? {
            number if (0.0..=1.0).contains(&number) || self.is_unset(p) => {
                Some(Aggregate::Quantile(number.clamp(0.0, 1.0).into()))
            }
            _ => self.fail(p, Code::BadArgument, "the probability must be from 0 to 1, such as 0.25"),
        }
    }

    pub fn rank(&mut self, at: At<'db>, operand: At<'db>, arguments: &'db [Argument]) -> Option<NodeId> {
        let (node, groups) = self.within_groups(at, "rank", operand, arguments)?;
        Some(self.add(at, Op::Rank(groups), vec![node], self.dims(node)))
    }

    /// The operand and the groups of a function that keeps its operand's keys.
    pub fn within_groups(
        &mut self,
        at: At<'db>,
        function: &str,
        operand: At<'db>,
        arguments: &'db [Argument],
    ) -> Option<(NodeId, Vec<KeyExpr>)> {
        let node = self.cube(operand);
        let (groups, _) = self.groups(at, arguments, node.map(|node| self.dims(node)))?;
        if let Some(complete) = arguments.iter().find(|argument| argument.is_complete) {
            let message = format!("`{function}` does not take `complete`");
            return self.report(at.frame, Diagnostic::new(Code::BadArgument, complete.span, message));
        }
        Some((node?, groups.into_iter().map(|group| group.key).collect()))
    }

    fn collapses_only_time(&mut self, at: At<'db>, function: &Aggregate, dims: &Dims, groups: &[Group]) -> Option<()> {
        let is_kept = |dimension: &Dimension| {
            groups.iter().any(|group| matches!(&group.key, KeyExpr::Dimension(kept) if kept == dimension))
        };
        let collapsed: Vec<&Dimension> = dims.iter().filter(|dimension| !is_kept(dimension)).collect();
        match collapsed.as_slice() {
            [time] if time.ty.frequency().is_some() => Some(()),
            [] if dims.times().count() == 1 => Some(()),
            _ if collapsed.iter().all(|dimension| dimension.ty.frequency().is_none()) => {
                self.fail(at, Code::BadArgument, format!("`{}` needs a time dimension to collapse", function.name()))
            }
            _ => {
                let collapsed = names::listed(collapsed.iter().map(|dimension| format!("`{}`", dimension.name)), "and");
                let message =
                    format!("`{}` goes along time alone, but here it would collapse {collapsed}", function.name());
                let error = Diagnostic::new(Code::BadArgument, at.span(), message);
                self.report(
                    at.frame,
                    error.with_help("keep the other dimensions: name the time dimension after `group except`"),
                )
            }
        }
    }

    fn groups(&mut self, at: At<'db>, arguments: &'db [Argument], dims: Option<Dims>) -> Option<(Vec<Group>, Dims)> {
        if arguments.first().is_some_and(|first| first.role == Role::GroupExcept) {
            return self.groups_except(at, arguments, dims);
        }
        let keys = Keys::of(dims);
        let groups = all_sound(arguments.iter().map(|argument| self.group(at, argument, &keys)))?;
        let (groups, dimensions): (Vec<Group>, Vec<Dimension>) = groups.into_iter().unzip();
        if let Some(second) = arguments.iter().filter(|argument| argument.is_complete).nth(1) {
            return self
                .report(at.frame, Diagnostic::new(Code::BadArgument, second.span, "only one group can be `complete`"));
        }
        let result = self.distinct(at.frame, dimensions, |index| at.to(arguments[index].value).span())?;
        keys.dims.map(|_| (groups, result))
    }

    fn groups_except(
        &mut self,
        at: At<'db>,
        arguments: &'db [Argument],
        dims: Option<Dims>,
    ) -> Option<(Vec<Group>, Dims)> {
        let dropped = arguments.iter().map(|argument| match argument.is_complete || argument.alias.is_some() {
            true => self.fail(at.to(argument.value), Code::BadArgument, "`group except` lists bare dimensions"),
            false => self.dimension(at.to(argument.value), dims.as_ref()),
        });
        let dropped = all_sound(dropped)?;
        let kept: Dims = dims?.iter().filter(|dimension| !dropped.contains(dimension)).cloned().collect();
        let groups = kept.iter().map(|dimension| Group { key: KeyExpr::Dimension(dimension.clone()), complete: None });
        Some((groups.collect(), kept))
    }

    fn group(&mut self, at: At<'db>, argument: &'db Argument, keys: &Keys) -> Option<(Group, Dimension)> {
        let value = at.to(argument.value);
        if matches!(value.kind(), ExprKind::Tuple(items) if items.len() > 1) {
            return self.fail(value, Code::BadArgument, "the groups are listed without brackets around them");
        }
        let key = self.key(value, keys);
        let name = match &argument.alias {
            Some(alias) => self.new_dimension(at.frame, alias.span, &alias.name, key.as_ref().map(KeyExpr::ty)),
            None => self.implied_name(value),
        };
        let complete = match argument.minimum {
            Some(minimum) => Some(Completeness::AtLeast(self.count(at.to(minimum), "the number of periods", 1)?)),
            None => argument.is_complete.then_some(Completeness::All),
        };
        let key = key?;
        let is_roll_up = matches!(&key, KeyExpr::RollUp(_, inner) if matches!(**inner, KeyExpr::Dimension(_)));
        if complete.is_some() && !is_roll_up {
            return self.fail(
                value,
                Code::BadArgument,
                "`complete` needs a roll-up of a time dimension, such as `year(month)`",
            );
        }
        let dimension = Dimension::new(name?, key.ty());
        Some((Group { key, complete }, dimension))
    }

    /// A group without `as` is named after its dimension or its function.
    fn implied_name(&mut self, at: At<'db>) -> Option<Name> {
        let at = self.resolve(at)?;
        match at.kind() {
            ExprKind::Name(name) => Some(name.clone()),
            ExprKind::Call(call) => {
                let name = operator::find(&call.function.name)
                    .map_or_else(|| call.function.name.clone(), |found| found.name.into());
                if let Some(notes) = self.notes_of(at.frame) {
                    notes.implied_names.push((at.span(), name.clone()));
                }
                match name.eq_ignore_ascii_case("value") {
                    true => self.fail(at, Code::BadArgument, "a dimension cannot be called `value`; name it with `as`"),
                    false => Some(name),
                }
            }
            _ => None,
        }
    }
}
