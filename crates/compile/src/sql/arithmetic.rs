//! Measures in SQL. A null, an infinity and a NaN all stand for an absent value, and each expression knows which of
//! them it may be, so that tests appear only where an absent value could come back or reach a table.

use exl_model::function::{Binary, Unary};

use super::dialect::{Dialect, Overflow};
use super::tree::Sql;

#[derive(Clone, Debug)]
pub struct Value {
    pub sql: Sql,
    pub may_be_null: bool,
    /// Or a NaN.
    pub may_be_infinite: bool,
    /// The program's own constants or powers can take it to the edge of what a double holds.
    is_extreme: bool,
    /// Engines take a bare literal for an integer or a decimal.
    literal: Option<f64>,
}

impl Value {
    pub fn present(sql: Sql) -> Value {
        Value { sql, may_be_null: false, may_be_infinite: false, is_extreme: false, literal: None }
    }

    pub fn nullable(sql: Sql) -> Value {
        Value { may_be_null: true, ..Value::present(sql) }
    }

    pub fn number(number: f64) -> Value {
        // An engine converts a decimal exactly only while its digits fit in a double.
        let plain = number.to_string();
        let sql = Sql::fill(&if plain.len() <= 15 { plain } else { format!("{number:e}") }, &[]);
        let is_extreme = number != 0.0 && !(1e-50..1e50).contains(&number.abs());
        Value { literal: Some(number), is_extreme, ..Value::present(sql) }
    }

    /// Another expression that is absent in the same ways.
    pub fn with(&self, sql: Sql) -> Value {
        Value { sql, literal: None, ..*self }
    }

    pub fn or_null(self) -> Value {
        Value { may_be_null: true, ..self }
    }

    fn combined(&self, other: &Value, sql: Sql) -> Value {
        Value {
            sql,
            may_be_null: self.may_be_null || other.may_be_null,
            may_be_infinite: self.may_be_infinite || other.may_be_infinite,
            is_extreme: self.is_extreme || other.is_extreme,
            literal: None,
        }
    }
}

impl Dialect {
    pub(super) fn as_double(&self, sql: &Sql) -> Sql {
        Sql::fill(&format!("CAST({{0}} AS {})", self.double), &[sql])
    }

    /// The value with the type of a double, even if it is a literal.
    pub(super) fn typed(&self, value: &Value) -> Value {
        value.with(match value.literal {
            Some(number) if self.has_loose_types => Sql::fill(&format!("{number:?}"), &[]),
            Some(_) => self.as_double(&value.sql),
            None => value.sql.clone(),
        })
    }

    /// A value that an expression may give in place of a double.
    fn alternative(&self, value: &Value) -> Value {
        if self.has_loose_types { self.typed(value) } else { value.clone() }
    }

    /// The value of a step that may overflow.
    pub(super) fn unbounded(&self, value: Value) -> Value {
        Value { may_be_infinite: self.overflow != Overflow::Fails, ..value }
    }

    /// The test that a value is present, unless it always is. It is unknown rather than false for a null.
    pub(super) fn presence(&self, value: &Value) -> Option<Sql> {
        match self.overflow {
            Overflow::Continues(is_finite) if value.may_be_infinite => Some(Sql::fill(is_finite, &[&value.sql])),
            _ => value.may_be_null.then(|| value.sql.is_not_null()),
        }
    }

    /// The value, or null if it is absent.
    pub(super) fn finite(&self, value: &Value) -> Value {
        match self.presence(value) {
            Some(test) if value.may_be_infinite => {
                Value { may_be_infinite: false, ..value.with(value.sql.when(&test)).or_null() }
            }
            _ => value.clone(),
        }
    }

    pub(super) fn unary(&self, function: Unary, operand: &Value) -> Value {
        let x = self.typed(operand);
        let call = |x: &Value| x.with(Sql::call(function.name(), [x.sql.clone()]));
        let within = |domain: &str| match self.checks_domains {
            true => x.with(x.sql.when(&x.sql.infix(domain, &Sql::atom(0)))).or_null(),
            false => x.clone().or_null(),
        };
        match function {
            Unary::Negate => x.with(Sql::fill("-[0]", &[&x.sql])),
            Unary::Floor | Unary::Ceil if self.rounds_to_integers => {
                let template = "CASE WHEN abs({0}) < 1e16 THEN {1} ELSE {0} END";
                x.with(Sql::fill(template, &[&x.sql, &self.as_double(&call(&x).sql)]))
            }
            Unary::Abs | Unary::Floor | Unary::Ceil => call(&x),
            Unary::Ln => Value { is_extreme: false, ..call(&within(">")) },
            Unary::Sqrt if self.checks_domains => call(&within(">=")),
            Unary::Sqrt => self.unbounded(call(&within(">="))),
            Unary::Exp if self.overflow == Overflow::Fails => {
                let template = "CASE WHEN {0} < -745.13 THEN 0 WHEN {0} <= 709.782712893384 THEN exp({0}) END";
                Value { is_extreme: true, ..Value::nullable(Sql::fill(template, &[&x.sql])) }
            }
            Unary::Exp => self.unbounded(call(&self.finite(&x))),
            Unary::Sin | Unary::Cos | Unary::Tan => call(&self.finite(&x)),
        }
    }

    pub(super) fn binary(&self, function: Binary, left: &Value, right: &Value) -> Value {
        let left = &if right.literal.is_some() { self.typed(left) } else { left.clone() };
        let call = |name: &str, x: &Value, y: &Value| x.combined(y, Sql::call(name, [x.sql.clone(), y.sql.clone()]));
        let fails = self.overflow == Overflow::Fails;
        let needs_care = fails && (left.is_extreme || right.is_extreme);
        match function {
            Binary::Multiply if needs_care => call("pg_temp.multiply", left, right).or_null(),
            Binary::Divide if needs_care => call("pg_temp.divide", left, right).or_null(),
            Binary::Add | Binary::Subtract | Binary::Multiply => {
                self.unbounded(left.combined(right, left.sql.infix(function.name(), &right.sql)))
            }
            Binary::Divide => {
                let divisor = match right.literal {
                    Some(number) if number != 0.0 => right.clone(),
                    _ => call("nullif", &self.finite(right), &Value::number(0.0)).or_null(),
                };
                self.unbounded(left.combined(&divisor, left.sql.infix("/", &divisor.sql)))
            }
            Binary::Power if fails && right.literal == Some(2.0) && !needs_care => call("power", left, right),
            Binary::Power if fails => {
                let is_extreme = needs_care || right.literal.is_none_or(|exponent| exponent.abs() > 4.0);
                Value { is_extreme, ..call("pg_temp.power", left, right).or_null() }
            }
            Binary::Power => self.unbounded(call("power", &self.finite(left), &self.finite(right)).or_null()),
            Binary::Log => {
                let logarithm = |x: &Value| match x.literal {
                    Some(number) if number > 0.0 => Value::present(Sql::call("ln", [self.typed(x).sql])),
                    _ => self.unary(Unary::Ln, x),
                };
                self.binary(Binary::Divide, &logarithm(right), &logarithm(left))
            }
            Binary::Least | Binary::Greatest => {
                let [x, y] = [left, right].map(|side| self.finite(&self.alternative(side)));
                let is_least = function == Binary::Least;
                if !x.may_be_null && !y.may_be_null {
                    return call(if is_least { self.least } else { self.greatest }, &x, &y);
                }
                let (lower, higher) = if is_least { (&x, &y) } else { (&y, &x) };
                let template = "CASE WHEN {0} <= {1} THEN {2} WHEN {0} > {1} THEN {3} END";
                x.combined(&y, Sql::fill(template, &[&x.sql, &y.sql, &lower.sql, &higher.sql]))
            }
            Binary::Round => self.rounded(left, 10f64.powf(right.literal.unwrap_or_default())),
        }
    }

    /// Engines disagree on halves, so their own `round` is not used.
    fn rounded(&self, x: &Value, scale: f64) -> Value {
        if !scale.is_finite() {
            return Value::nullable(self.as_double(&Sql::atom("NULL")));
        }
        let scaled = |function, value: Value| match scale {
            1.0 => value,
            _ => self.binary(function, &value, &Value::number(scale)),
        };
        let raised =
            self.binary(Binary::Add, &scaled(Binary::Multiply, self.unary(Unary::Abs, x)), &Value::number(0.5));
        let whole = self.unary(Unary::Floor, &raised);
        scaled(Binary::Divide, whole.with(Sql::call("sign", [x.sql.clone()]).infix("*", &whole.sql)))
    }

    /// The first of the values that is present.
    pub(super) fn first_present(&self, values: &[Value]) -> Value {
        let values: Vec<Value> = values.iter().map(|value| self.finite(&self.alternative(value))).collect();
        let is_typed = values.iter().any(|value| value.literal.is_none());
        let sql = |value: &Value| if is_typed { value.sql.clone() } else { self.typed(value).sql };
        Value {
            may_be_null: values.iter().all(|value| value.may_be_null),
            is_extreme: values.iter().any(|value| value.is_extreme),
            ..Value::present(Sql::call("coalesce", values.iter().map(sql)))
        }
    }

    /// One of two values, or none if the condition is unknown.
    pub(super) fn chosen(&self, condition: &Sql, is_known: bool, then: &Value, otherwise: &Value) -> Value {
        let then = &if otherwise.literal.is_some() { self.typed(then) } else { self.alternative(then) };
        let otherwise = &self.alternative(otherwise);
        let template = match is_known {
            true => "CASE WHEN {0} THEN {1} ELSE {2} END",
            false => "CASE [0] WHEN TRUE THEN {1} WHEN FALSE THEN {2} END",
        };
        let value = then.combined(otherwise, Sql::fill(template, &[condition, &then.sql, &otherwise.sql]));
        if is_known { value } else { value.or_null() }
    }
}
