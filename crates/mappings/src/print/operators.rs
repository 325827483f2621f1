//! The formulas of arithmetic, conditions and series operators.

use exl_model::condition::Condition;
use exl_model::expr::{Applied, Series, Term, fold};
use exl_model::function::{Binary, Unary};
use exl_model::names::quoted;
use exl_model::schema::Member;

use super::terms::{Key, Variables};
use super::text::Formula;
use crate::Binding;

pub fn unary(function: Unary, operand: Formula) -> Formula {
    match function {
        Unary::Negate => operand.at_least(Binding::Power).between("-", "", Binding::Negation),
        _ => Formula::call(function.name(), [operand]),
    }
}

pub fn binary(function: Binary, left: Formula, right: Formula) -> Formula {
    let (binding, of_left, of_right) = match function {
        Binary::Add | Binary::Subtract => (Binding::Sum, Binding::Sum, Binding::Product),
        Binary::Multiply | Binary::Divide => (Binding::Product, Binding::Product, Binding::Negation),
        Binary::Power => (Binding::Power, Binding::Atom, Binding::Negation),
        Binary::Log | Binary::Least | Binary::Greatest | Binary::Round => {
            return Formula::call(function.name(), [left, right]);
        }
    };
    Formula::joined([left.at_least(of_left), right.at_least(of_right)], &format!(" {} ", function.name()), binding)
}

pub fn postfix(formula: &[Term], operands: &[Formula]) -> Formula {
    fold(formula, |applied| match applied {
        Applied::Operand(position) => operands[position].clone(),
        Applied::Unary(function, operand) => unary(function, operand),
        Applied::Binary(function, left, right) => binary(function, left, right),
    })
}

pub fn condition(test: &Condition, operands: &[Formula], key: &Key, variables: &mut Variables) -> Formula {
    let mut connect = |parts: &[Condition], word: &str, binding: Binding| {
        let parts = parts.iter().map(|part| condition(part, operands, key, variables).at_least(binding));
        Formula::joined(parts, word, binding)
    };
    match test {
        Condition::All(parts) => connect(parts, " ∧ ", Binding::And),
        Condition::Any(parts) => connect(parts, " ∨ ", Binding::Or),
        Condition::Not(inner) => {
            condition(inner, operands, key, variables).at_least(Binding::Atom).between("¬", "", Binding::Not)
        }
        Condition::Values(left, comparison, right) => {
            let sides = [left, right].map(|side| operands[*side].clone().at_least(Binding::Sum));
            Formula::joined(sides, &format!(" {} ", comparison.symbol()), Binding::Comparison)
        }
        Condition::Keys(left, comparison, right) => {
            let [left, right] = [left, right].map(|side| variables.function(side, key));
            Formula::new(format!("{left} {} {right}", comparison.symbol()), Binding::Comparison)
        }
        Condition::KeyIn(tested, members) => {
            let members: Vec<String> = members.iter().map(Member::written).collect();
            let text = format!("{} in ({})", variables.function(tested, key), members.join(", "));
            Formula::new(text, Binding::Comparison)
        }
        Condition::ValueDefined(operand) => Formula::call("defined", [operands[*operand].clone()]),
        Condition::KeyDefined(tested) => Formula::atom(format!("defined({})", variables.function(tested, key))),
    }
}

pub fn series(series: &Series, operand: Formula) -> Formula {
    let arguments: Vec<String> = match series {
        Series::CumSum { within } | Series::CumProd { within } | Series::Diff { within } => {
            within.iter().map(|frequency| format!("within {}", frequency.name())).collect()
        }
        Series::MovingSum(periods) | Series::MovingAvg(periods) => vec![periods.to_string()],
        Series::Fill { max_gap } | Series::Interpolate { max_gap } => {
            max_gap.iter().map(|periods| format!("max_gap = {periods}")).collect()
        }
        Series::Densify(value) => vec![Formula::number(**value).to_string()],
        Series::Rebase(period) => vec![quoted(&period.to_string())],
        Series::LatestRun | Series::Trend => Vec::new(),
        Series::Stl(stl) => {
            let options = [
                Some(format!("period = {}", stl.period)),
                stl.window.map(|window| format!("window = {window}")),
                stl.robust.then(|| "robust = true".to_owned()),
                stl.log.then(|| "log = true".to_owned()),
            ];
            options.into_iter().flatten().collect()
        }
    };
    Formula::call(series.name(), std::iter::once(operand).chain(arguments.into_iter().map(Formula::atom)))
}
