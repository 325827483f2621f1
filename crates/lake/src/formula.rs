//! Indicators' formulas: solving them for an operand, and writing them as EXL.

use serde::{Deserialize, Serialize};

use crate::graph::IndicatorId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Formula {
    Number(f64),
    Indicator(IndicatorId),
    /// `Power` and `Log` have two operands, and the others two or more, taken from the left.
    Apply(Function, Vec<Formula>),
    /// A root of odd degree, which negative numbers have too.
    OddRoot(Box<Formula>, f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    Plus,
    Minus,
    Times,
    Divide,
    Power,
    /// The base comes first.
    Log,
}

impl Function {
    /// By their names in OpenMath's `arith1`.
    pub const NAMED: [(&str, Function); 5] = [
        ("plus", Function::Plus),
        ("minus", Function::Minus),
        ("times", Function::Times),
        ("divide", Function::Divide),
        ("power", Function::Power),
    ];

    /// Its sign, and how tightly it binds.
    fn infix(self) -> Option<(&'static str, u8)> {
        match self {
            Function::Plus => Some((" + ", 1)),
            Function::Minus => Some((" - ", 1)),
            Function::Times => Some((" * ", 2)),
            Function::Divide => Some((" / ", 2)),
            Function::Power => Some((" ^ ", 3)),
            Function::Log => None,
        }
    }
}

impl Formula {
    /// From left to right, as often as they are written.
    pub fn indicators(&self) -> Vec<IndicatorId> {
        match self {
            Formula::Number(_) => vec![],
            Formula::Indicator(indicator) => vec![*indicator],
            Formula::Apply(_, operands) => operands.iter().flat_map(Formula::indicators).collect(),
            Formula::OddRoot(operand, _) => operand.indicators(),
        }
    }

    /// How many operands and operators its text has.
    pub fn size(&self) -> usize {
        match self {
            Formula::Number(_) | Formula::Indicator(_) => 1,
            Formula::Apply(_, operands) => 1 + operands.iter().map(Formula::size).sum::<usize>(),
            Formula::OddRoot(operand, _) => 3 * operand.size(),
        }
    }

    pub fn replacing(&self, indicator: IndicatorId, by: &Formula) -> Formula {
        match self {
            Formula::Indicator(found) if *found == indicator => by.clone(),
            Formula::Number(_) | Formula::Indicator(_) => self.clone(),
            Formula::Apply(function, operands) => {
                Formula::Apply(*function, operands.iter().map(|operand| operand.replacing(indicator, by)).collect())
            }
            Formula::OddRoot(operand, degree) => Formula::OddRoot(Box::new(operand.replacing(indicator, by)), *degree),
        }
    }

    /// What `wanted` is, given that this formula equals `result`. `None` unless that has exactly one answer.
    pub fn solved_for(&self, wanted: IndicatorId, result: Formula) -> Option<Formula> {
        let (function, operands) = match self {
            Formula::Indicator(indicator) => return (*indicator == wanted).then_some(result),
            Formula::Apply(function, operands) => (*function, operands),
            Formula::Number(_) | Formula::OddRoot(..) => return None,
        };
        let mut holders = (0..operands.len()).filter(|&operand| operands[operand].indicators().contains(&wanted));
        let position = holders.next().filter(|_| holders.next().is_none())?;
        let mut others = operands.clone();
        let holder = others.remove(position);
        let mut with_result_at = |at: usize, function: Function| {
            others.insert(at, result.clone());
            Formula::Apply(function, others.clone())
        };
        let inverse = match (function, position, &operands[1]) {
            (Function::Times | Function::Divide, ..) if operands.contains(&Formula::Number(0.0)) => return None,
            (Function::Plus, ..) => with_result_at(0, Function::Minus),
            (Function::Times, ..) => with_result_at(0, Function::Divide),
            (Function::Minus, 0, _) => with_result_at(0, Function::Plus),
            (Function::Divide, 0, _) => with_result_at(0, Function::Times),
            (Function::Minus | Function::Divide, ..) => with_result_at(1, function),
            (Function::Power, 1, _) => with_result_at(1, Function::Log),
            (Function::Power, _, &Formula::Number(degree)) => root(result, degree)?,
            // An exponent that is not a number may be even.
            (Function::Power | Function::Log, ..) => return None,
        };
        holder.solved_for(wanted, inverse)
    }

    pub fn text(&self, name: &dyn Fn(IndicatorId) -> String) -> String {
        self.text_within(0, name)
    }

    /// In brackets, if it binds less tightly than `least`.
    fn text_within(&self, least: u8, name: &dyn Fn(IndicatorId) -> String) -> String {
        let (text, binding) = match self {
            Formula::Indicator(indicator) => return name(*indicator),
            Formula::Number(number) if *number >= 0.0 => return number.to_string(),
            Formula::Number(number) => (number.to_string(), 1),
            Formula::Apply(function, operands) => {
                let Some((sign, binding)) = function.infix() else {
                    return format!("log({}, {})", operands[0].text(name), operands[1].text(name));
                };
                let least = |position: usize| binding + u8::from(position > 0 || *function == Function::Power);
                let texts = operands.iter().enumerate().map(|(at, operand)| operand.text_within(least(at), name));
                (texts.collect::<Vec<_>>().join(sign), binding)
            }
            Formula::OddRoot(operand, degree) => {
                let (operand, power) = (operand.text_within(4, name), format!("(1 / {degree})"));
                (format!("if {operand} < 0 then -abs({operand}) ^ {power} else {operand} ^ {power}"), 0)
            }
        };
        if binding < least { format!("({text})") } else { text }
    }
}

fn root(of: Formula, degree: f64) -> Option<Formula> {
    match (degree % 2.0).abs() {
        0.0 => None,
        1.0 if degree == 1.0 => Some(of),
        1.0 => Some(Formula::OddRoot(Box::new(of), degree)),
        _ => Some(Formula::Apply(Function::Power, vec![of, Formula::Number(1.0 / degree)])),
    }
}

#[cfg(test)]
mod tests {
    use super::Formula::{Apply, Indicator, Number};
    use super::Function::*;
    use super::*;

    /// Solves `R = formula` for `A`. The indicators 0, 1, 2 and 3 are `A`, `B`, `C` and `R`.
    fn solved(formula: Formula) -> Option<String> {
        Some(formula.solved_for(0, Indicator(3))?.text(&|indicator| ["A", "B", "C", "R"][indicator].into()))
    }

    #[test]
    fn each_function_is_inverted_at_each_position() {
        let [a, b, c] = [0, 1, 2].map(|indicator| move || Indicator(indicator));
        let cases = [
            (Apply(Plus, vec![b(), a(), c()]), "R - B - C"),
            (Apply(Minus, vec![a(), b(), c()]), "R + B + C"),
            (Apply(Minus, vec![b(), c(), a()]), "B - R - C"),
            (Apply(Times, vec![Number(100.0), Apply(Divide, vec![b(), a()])]), "B / (R / 100)"),
            (Apply(Divide, vec![a(), Apply(Plus, vec![b(), c()])]), "R * (B + C)"),
            (Apply(Power, vec![Number(2.0), a()]), "log(2, R)"),
            (Apply(Power, vec![a(), Number(0.5)]), "R ^ 2"),
            (Apply(Power, vec![a(), Number(3.0)]), "if R < 0 then -abs(R) ^ (1 / 3) else R ^ (1 / 3)"),
            (Apply(Plus, vec![a(), Number(-1.0)]), "R - (-1)"),
        ];
        for (formula, expected) in cases {
            assert_eq!(solved(formula).as_deref(), Some(expected));
        }
    }

    #[test]
    fn an_equation_with_several_answers_is_not_solved() {
        let [a, b] = [0, 1].map(|indicator| move || Indicator(indicator));
        assert_eq!(solved(Apply(Power, vec![a(), Number(2.0)])), None);
        assert_eq!(solved(Apply(Power, vec![a(), Number(-4.0)])), None);
        assert_eq!(solved(Apply(Power, vec![a(), b()])), None);
        assert_eq!(solved(Apply(Times, vec![a(), Number(0.0)])), None);
        assert_eq!(solved(Apply(Divide, vec![a(), Apply(Plus, vec![a(), b()])])), None);
    }
}
