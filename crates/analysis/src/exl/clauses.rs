//! The `where`, `combine` and `with` of a declaration.

use std::mem::discriminant;

use exl_model::condition::Comparison;
use exl_model::diagnostic::{Code, Diagnostic};
use exl_model::expr::Aggregate;
use exl_model::names;
use exl_model::operator::{self, Builtin, OPERATORS};
use exl_model::schema::Member;
use exl_model::source::{self, FilterLiteral, RowFilter, Source};
use exl_syntax::ast::{Clause, ClauseKind, Declaration, ExprId, ExprKind, Ident};
use exl_syntax::deeper;
use exl_syntax::options::{self, OptionValue, Written};

use super::checker::{At, Checker, all_sound};
use super::values::{Keys, Value};
use crate::annotations::{Expectation, Symbol};
use crate::near::usual_name;

impl<'db> Checker<'db> {
    /// Whether all of them are sound.
    pub fn clauses(&mut self, declaration: &'db Declaration, source: &mut Source) -> bool {
        let mut is_sound = true;
        for (index, clause) in declaration.clauses.iter().enumerate() {
            let is_alike = |other: &Clause| discriminant(&other.kind) == discriminant(&clause.kind);
            let checked = match &clause.kind {
                _ if declaration.clauses[..index].iter().any(is_alike) => {
                    self.bad(clause.span, "a declaration has this clause only once")
                }
                ClauseKind::Combine(_) if declaration.is_mapping => {
                    self.bad(clause.span, "a mapping's members cannot be combined")
                }
                ClauseKind::Where(_) if declaration.has_only_values() => {
                    self.bad(clause.span, "`where` chooses among the rows of a file or a table, not among `values`")
                }
                ClauseKind::Where(condition) => {
                    self.row_filter(self.own(*condition)).map(|filter| source.filter = Some(filter))
                }
                ClauseKind::Combine(function) => {
                    self.combine(self.own(*function)).map(|function| source.combine = Some(function))
                }
                ClauseKind::With(written) => self.options(written).map(|options| source.options = options),
            };
            is_sound &= checked.is_some();
        }
        is_sound
    }

    fn combine(&mut self, at: At<'db>) -> Option<Aggregate> {
        let (name, arguments) = match at.kind() {
            ExprKind::Call(call) => (&call.function.name, call.arguments.as_slice()),
            ExprKind::Name(name) => (name, &[][..]),
            _ => return None,
        };
        let Some(operator) = operator::find(name) else {
            let aggregates = OPERATORS.iter().filter(|operator| matches!(operator.builtin, Builtin::Aggregate(_)));
            let near = usual_name(name).or_else(|| names::nearest(name, aggregates.map(|operator| operator.name)));
            return self.report(
                0,
                Diagnostic::new(Code::UnknownName, at.span(), format!("there is no built-in aggregate `{name}`"))
                    .with_near(near),
            );
        };
        self.note(0, at.span(), || Symbol::Builtin(operator));
        match (&operator.builtin, arguments) {
            (Builtin::Aggregate(function), []) if !function.is_paired() => Some(function.clone()),
            (Builtin::Quantile, [p]) => self.quantile_at(at.to(p.value)),
            _ => self.bad(
                at.span(),
                "`combine` takes an aggregate of one operand, such as `sum`, `last` or `quantile(0.5)`",
            ),
        }
    }

    fn row_filter(&mut self, at: At<'db>) -> Option<RowFilter> {
        let at = at.unbracketed();
        match at.kind() {
            ExprKind::And(..) | ExprKind::Or(..) => {
                let is_and = matches!(at.kind(), ExprKind::And(..));
                let mut parts = Vec::new();
                for side in at.kind().children() {
                    match (is_and, deeper(|| self.row_filter(at.to(side)))?) {
                        (true, RowFilter::All(inner)) | (false, RowFilter::Any(inner)) if parts.is_empty() => {
                            parts = inner
                        }
                        (_, other) => parts.push(other),
                    }
                }
                Some(if is_and { RowFilter::All(parts) } else { RowFilter::Any(parts) })
            }
            ExprKind::Not(inner) => match deeper(|| self.row_filter(at.to(*inner)))? {
                RowFilter::Not(positive) => Some(*positive),
                other => Some(RowFilter::Not(Box::new(other))),
            },
            ExprKind::Compare(comparison, column, literal) => {
                self.cell_test(at.to(*column), *comparison, at.to(*literal))
            }
            ExprKind::In { value, list, is_negated } if matches!(at.to(*list).kind(), ExprKind::Tuple(_)) => {
                let items = at.to(*list).kind().children();
                let tests = items.iter().map(|item| self.cell_test(at.to(*value), Comparison::Equal, at.to(*item)));
                let any = RowFilter::Any(tests.collect::<Option<_>>()?);
                Some(if *is_negated { RowFilter::Not(Box::new(any)) } else { any })
            }
            _ => {
                self.expect(at, || Expectation::Column);
                self.bad(at.span(), "`where` compares columns with values, as in `unit = \"EUR\"`")
            }
        }
    }

    fn cell_test(&mut self, column: At<'db>, comparison: Comparison, literal: At<'db>) -> Option<RowFilter> {
        self.expect(column, || Expectation::Column);
        let column = match column.kind() {
            ExprKind::Name(name) => name.to_string(),
            ExprKind::Text(name) => name.clone(),
            _ => return self.bad(column.span(), "in `where`, the left side of a comparison is the name of a column"),
        };
        let value = self.literal(literal)?;
        let literal = match (&value, value.as_number()) {
            (Value::Member(member @ (Member::Text(_) | Member::Period(_))), _) => {
                FilterLiteral::Text(member.to_string())
            }
            (_, Some(number)) => FilterLiteral::Number(number.into()),
            _ => {
                return self.fail(
                    literal,
                    Code::TypeMismatch,
                    "in `where`, a column is compared with a text, a number or a parameter",
                );
            }
        };
        Some(RowFilter::Compare { column, comparison, literal })
    }

    fn options(&mut self, written: &'db [(Ident, ExprId)]) -> Option<source::ReadOptions> {
        let written = written.iter().map(|(name, value)| {
            self.note(0, name.span, || Symbol::Option(name.name.clone()));
            let at = self.own(*value);
            Some(Written {
                name: name.name.to_string(),
                name_span: name.span,
                value: self.option_value(at)?,
                value_span: at.span(),
            })
        });
        let written = all_sound(written)?;
        let (options, diagnostics) = options::check(&written);
        if self.unset_uses == 0 {
            self.diagnostics.extend(diagnostics);
        }
        Some(options)
    }

    fn option_value(&mut self, at: At<'db>) -> Option<OptionValue> {
        let mut line = |id: ExprId| self.count(at.to(id), "a line number", 1).map(u64::from);
        Some(match at.kind() {
            ExprKind::Range(first, None) => OptionValue::Range(line(*first)?, None),
            ExprKind::Range(first, Some(last)) => OptionValue::Range(line(*first)?, Some(line(*last)?)),
            ExprKind::Tuple(items) => {
                OptionValue::List(items.iter().map(|item| self.option_value(at.to(*item))).collect::<Option<_>>()?)
            }
            ExprKind::Name(word) if !self.is_parameter(word) => OptionValue::Text(word.to_string()),
            ExprKind::Text(text) => OptionValue::Text(text.clone()),
            _ => match self.value(at, &Keys::NONE)? {
                Value::Member(member @ (Member::Text(_) | Member::Period(_))) => OptionValue::Text(member.to_string()),
                other => other.as_number().map_or(OptionValue::Other, OptionValue::Number),
            },
        })
    }
}
