//! Comparisons and `in`, of measures or of members.

use exl_model::condition::{Comparison, Condition, KeyExpr};
use exl_model::diagnostic::Code;
use exl_model::schema::{DimType, Dimension, Member};
use exl_syntax::ast::ExprKind;

use super::checker::{At, Checker, all_sound};
use super::conditions::Operands;
use super::values::{Keys, Value};
use crate::annotations::Expectation;

/// A side of a comparison.
type Side<'db> = (At<'db>, Value);

impl<'db> Checker<'db> {
    /// With `other`, this is the right side of a comparison.
    pub fn side(&mut self, at: At<'db>, keys: &Keys, other: Option<&Option<Side>>) -> Option<Side<'db>> {
        self.expect(at, || match other {
            Some(Some((_, Value::Key(KeyExpr::Dimension(dimension))))) => Expectation::Member(dimension.clone()),
            Some(Some((_, Value::Key(KeyExpr::Mapping { name, ty, .. })))) => {
                Expectation::Member(Dimension::new(name.clone(), *ty))
            }
            Some(Some((_, Value::Key(key @ KeyExpr::RollUp(_, inner))))) if let KeyExpr::Dimension(time) = &**inner => {
                Expectation::Member(Dimension::new(time.name.clone(), key.ty()))
            }
            _ => Expectation::Comparand(keys.dims.clone().unwrap_or_default()),
        });
        if let Some(Some((_, Value::Key(key)))) = other {
            self.refuse_bare_period(at, key.ty())?;
        }
        Some((at, self.value(at, keys)?))
    }

    pub fn membership(
        &mut self,
        at: At<'db>,
        list: At<'db>,
        keys: &Keys,
        operands: &mut Operands<'db>,
    ) -> Option<Condition> {
        let left = self.side(at, keys, None);
        let items = match list.kind() {
            ExprKind::Tuple(items) if !items.is_empty() => items,
            _ => return self.fail(list, Code::BadArgument, "`in` needs a list in brackets, such as `(\"a\", \"b\")`"),
        };
        let items: Vec<_> = items.iter().map(|item| self.side(list.to(*item), keys, Some(&left))).collect();
        let left = left?;
        let tests = items.into_iter().map(|item| self.compare(left.clone(), Comparison::Equal, item?, operands));
        let tests = all_sound(tests)?;
        let member = |test: &Condition| match test {
            Condition::Keys(_, _, KeyExpr::Literal(member)) => Some(member.clone()),
            _ => None,
        };
        Some(match (left.1, tests.iter().map(member).collect()) {
            (Value::Key(key), Some(members)) => Condition::KeyIn(key, members),
            _ => Condition::Any(tests),
        })
    }

    pub fn compare(
        &mut self,
        left: Side<'db>,
        comparison: Comparison,
        right: Side<'db>,
        operands: &mut Operands<'db>,
    ) -> Option<Condition> {
        // A dimension decides the type, then a period, then a text. Anything else is compared as measures.
        let rank = |value: &Value| match value {
            Value::Key(key) => Some((2, key.ty())),
            Value::Member(member @ Member::Period(_)) => Some((1, member.ty())),
            Value::Member(Member::Text(_)) => Some((0, DimType::Text)),
            _ => None,
        };
        let has_cube = matches!(left.1, Value::Cube(_)) || matches!(right.1, Value::Cube(_));
        let decisive = [rank(&right.1), rank(&left.1)].into_iter().flatten().max_by_key(|(rank, _)| *rank);
        match decisive {
            Some((rank, ty)) if rank == 2 || !has_cube => {
                Some(Condition::Keys(self.as_key(left, ty)?, comparison, self.as_key(right, ty)?))
            }
            _ => {
                let left = operands.position(left.0, self.as_cube(left.0, left.1)?);
                let right = operands.position(right.0, self.as_cube(right.0, right.1)?);
                Some(Condition::Values(left, comparison, right))
            }
        }
    }

    fn as_key(&mut self, (at, value): Side<'db>, ty: DimType) -> Option<KeyExpr> {
        match value {
            Value::Key(key) if key.ty() == ty => Some(key),
            Value::Key(_) | Value::Cube(_) => {
                let (text, kind) = (self.describe(at), value.kind_name());
                self.fail(
                    at,
                    Code::TypeMismatch,
                    format!("{text} is {kind}, which cannot be compared with a dimension of type {ty}"),
                )
            }
            _ => self.as_member(at, &value, ty).map(KeyExpr::Literal),
        }
    }
}
