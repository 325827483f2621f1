//! `try`. No engine can catch an error in every kind of expression, so the casts inside it give null where they fail,
//! and a condition beside them says whether one did.

use exl_model::wrangle::{Function, Kind, NodeId, Op, Operator, Traversal, Type};

use super::Written;
use super::writer::{Term, Writer};

fn is_cast(op: &Op) -> bool {
    use Function::{FromEpochMillis, FromEpochSeconds, ToBoolean, ToDouble, ToInt};
    matches!(op, Op::ToDate(..) | Op::Call(ToInt | ToDouble | ToBoolean | FromEpochSeconds | FromEpochMillis, _))
}

/// Whether a null operand always makes the result null.
fn passes_null_on(op: &Op) -> bool {
    match op {
        Op::Binary(operator, ..) => !matches!(operator, Operator::Default | Operator::And | Operator::Or),
        Op::Call(function, _) => *function != Function::Defined,
        Op::Struct(_) | Op::Array(_) | Op::If(..) | Op::Each(..) | Op::User(..) => false,
        Op::Literal(_) | Op::Select(..) | Op::Not(_) | Op::Negate(_) | Op::ToDate(..) | Op::Try(_) => true,
    }
}

impl Writer<'_> {
    pub fn attempt(&mut self, operand: NodeId, ty: &Type) -> Written<Term> {
        let outer = std::mem::replace(&mut self.is_lenient, true);
        let value = self.term(operand)?;
        let failure = self.failure(operand, true)?;
        self.is_lenient = outer;
        Ok(match failure {
            Some(failure) => self.fill("CASE WHEN {0} THEN NULL ELSE {1} END", &[&failure, &value], ty.clone()),
            None => value,
        })
    }

    /// The condition that a cast in the expression fails. Where `null_suffices`, a null result needs no condition.
    fn failure(&mut self, id: NodeId, null_suffices: bool) -> Written<Option<Term>> {
        let op = &self.table[id].op;
        let null_suffices = null_suffices && passes_null_on(op);
        let mut causes = Vec::new();
        match *op {
            Op::Try(_) => {}
            Op::If(condition, then, otherwise) => {
                causes.extend(self.failure(condition, false)?);
                causes.extend(self.failure_if(condition, "{0} AND {1}", then)?);
                causes.extend(self.failure_if(condition, "NOT {0} AND {1}", otherwise)?);
            }
            Op::Binary(operator @ (Operator::Default | Operator::And | Operator::Or), left, right) => {
                let is_computed = match operator {
                    Operator::Default => "{0} IS NULL AND {1}",
                    Operator::And => "{0} IS NOT false AND {1}",
                    _ => "{0} IS NOT true AND {1}",
                };
                causes.extend(self.failure(left, false)?);
                causes.extend(self.failure_if(left, is_computed, right)?);
            }
            Op::Each(_, array, body) => {
                causes.extend(self.failure(array, false)?);
                let never = Term::new("false", Kind::Boolean);
                let fails = |writer: &mut Self| Ok(writer.failure(body, false)?.unwrap_or(never));
                let failing = self.each(Traversal::Filter, array, fails, &Type::array(Kind::Null.into()))?;
                let any = ["len({0}) > 0", "size({0}) > 0", "json_array_length({0}) > 0"];
                causes.push(self.fill_one(any, &[&failing], Kind::Boolean));
            }
            _ => {
                for operand in op.operands() {
                    causes.extend(self.failure(operand, null_suffices)?);
                }
                if is_cast(op) && !null_suffices {
                    let (input, result) = (self.term(op.operands()[0])?, self.term(id)?);
                    let input = self.filled_text(input);
                    causes.push(self.fill("{0} IS NOT NULL AND {1} IS NULL", &[&input, &result], Kind::Boolean));
                }
            }
        }
        Ok(causes.into_iter().reduce(|all, cause| self.fill("{0} OR {1}", &[&all, &cause], Kind::Boolean)))
    }

    /// The failure of an operand that is computed only if the template, given `guard` as `{0}`, says so.
    fn failure_if(&mut self, guard: NodeId, template: &str, operand: NodeId) -> Written<Option<Term>> {
        let Some(failure) = self.failure(operand, false)? else { return Ok(None) };
        let is_tested_for_null = template.contains("IS NULL");
        let guard = if is_tested_for_null { self.term(guard)? } else { self.term_as(guard, &Kind::Boolean.into())? };
        Ok(Some(self.fill(template, &[&guard, &failure], Kind::Boolean)))
    }
}
