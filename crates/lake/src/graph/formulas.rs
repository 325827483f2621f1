//! Indicators and their formulas, from the statements about them.

use exl_model::diagnostic::Code;
use exl_model::expr::Aggregate;
use exl_model::names;

use super::nodes::{Node, NodeKind};
use super::statements::{Statement, Statements};
use super::vocabulary::Property;
use super::{Indicator, IndicatorId};
use crate::formula::{Formula, Function};

const DEEPEST: usize = 32;
const MOST_OPERANDS: usize = 1000;

/// Those whose result can be put together from their results for parts of a group.
const AGGREGATES: [(&str, Aggregate); 9] = [
    ("sum", Aggregate::Sum),
    ("avg", Aggregate::Avg),
    ("min", Aggregate::Min),
    ("max", Aggregate::Max),
    ("count", Aggregate::Count),
    ("average", Aggregate::Avg),
    ("mean", Aggregate::Avg),
    ("minimum", Aggregate::Min),
    ("maximum", Aggregate::Max),
];

pub fn indicators(statements: &Statements) -> Vec<Indicator> {
    let mut declared = statements.subjects(&[Property::IsIndicator, Property::Formula, Property::Aggregation]);
    declared.retain(|first| statements.kind(first.subject) == NodeKind::Named);
    declared.dedup_by(|later, earlier| {
        let name = statements.name(later.subject);
        let is_repeated = name == statements.name(earlier.subject);
        if is_repeated {
            let message = format!("there are two indicators called `{name}`, with different prefixes");
            statements.error(later.line.max(earlier.line), Code::DuplicateDefinition, message);
        }
        is_repeated
    });
    let indicator = |first: &&Statement| {
        let texts = |property| statements.about(first.subject, property).map(|found| statements.name(found.object));
        let formula = |link| Reader { statements, declared: &declared, operands: 0 }.value(link, 0);
        Indicator {
            name: statements.name(first.subject).clone(),
            labels: texts(Property::Label).chain(texts(Property::AltLabel)).cloned().collect(),
            comment: texts(Property::Comment).next().map(ToString::to_string),
            aggregate: aggregate(statements, first.subject),
            formulas: statements.about(first.subject, Property::Formula).filter_map(formula).collect(),
            place: statements.place(first.line),
        }
    };
    declared.iter().map(indicator).collect()
}

fn aggregate(statements: &Statements, indicator: Node) -> Option<Aggregate> {
    let link = statements.only(indicator, Property::Aggregation, "aggregation function")?;
    let name = statements.name(link.object);
    let found = AGGREGATES.into_iter().find(|known| known.0.eq_ignore_ascii_case(name));
    if found.is_none() {
        let known = names::listed(AGGREGATES[..5].iter().map(|known| format!("`{}`", known.0)), "or");
        let message = format!("`{name}` is not {known}, so `{}` is never rolled up", statements.name(indicator));
        statements.warn(link.line, Code::UnknownName, message);
    }
    found.map(|known| known.1)
}

struct Reader<'a> {
    statements: &'a Statements,
    /// Sorted by name.
    declared: &'a [&'a Statement],
    operands: usize,
}

impl Reader<'_> {
    fn refuse<T>(&self, statement: &Statement, message: String) -> Option<T> {
        self.statements.error(statement.line, Code::BadArgument, message);
        None
    }

    /// The formula that is a statement's object.
    fn value(&mut self, link: &Statement, depth: usize) -> Option<Formula> {
        let (statements, node) = (self.statements, link.object);
        self.operands += usize::from(depth > 0);
        if depth > DEEPEST || self.operands > MOST_OPERANDS {
            let limits = format!("{DEEPEST} levels or {MOST_OPERANDS} operands");
            return self.refuse(link, format!("the formula holds itself, or has more than {limits}"));
        }
        if let Some(function) = statements.only(node, Property::Function, "function") {
            return self.application(function, depth);
        }
        let name = statements.name(node);
        match statements.kind(node) {
            NodeKind::Literal => match name.trim().parse::<f64>() {
                Ok(number) if number.is_finite() => Some(Formula::Number(number)),
                _ => self.refuse(link, format!("\"{name}\" is not a number")),
            },
            NodeKind::Named => self.indicator(link).map(Formula::Indicator),
            NodeKind::Blank(_) => self.refuse(link, "the formula lacks `hasFunction`".into()),
        }
    }

    fn indicator(&self, link: &Statement) -> Option<IndicatorId> {
        let (statements, name) = (self.statements, self.statements.name(link.object));
        let found = self.declared.binary_search_by_key(&name, |first| statements.name(first.subject)).ok();
        match found {
            Some(indicator) if self.declared[indicator].subject == link.object => {}
            Some(_) => {
                let message =
                    format!("the indicator `{name}` is declared with another prefix, and is taken to be meant");
                statements.warn(link.line, Code::UnknownName, message);
            }
            None => {
                let known = self.declared.iter().map(|first| statements.name(first.subject).as_str());
                let hint = names::nearest(name, known).map(|near| format!("; did you mean `{near}`?"));
                let message = format!("`{name}` is not declared as an indicator{}", hint.unwrap_or_default());
                statements.error(link.line, Code::UnknownName, message);
            }
        }
        found
    }

    fn application(&mut self, link: &Statement, depth: usize) -> Option<Formula> {
        let (statements, name) = (self.statements, self.statements.name(link.object));
        let Some(&(_, function)) = Function::NAMED.iter().find(|known| known.0.eq_ignore_ascii_case(name)) else {
            let known = names::listed(Function::NAMED.map(|known| format!("`{}`", known.0)), "or");
            statements.warn(
                link.line,
                Code::UnknownName,
                format!("`{name}` is not {known}, so the formula is not used"),
            );
            return None;
        };
        let mut operands = vec![];
        for argument in statements.about(link.subject, Property::Argument) {
            let position = match statements.only(argument.object, Property::Position, "position") {
                Some(written) => match statements.name(written.object).trim().parse::<i64>() {
                    Ok(position) if !operands.iter().any(|(earlier, _)| *earlier == Some(position)) => Some(position),
                    Ok(position) => return self.refuse(written, format!("two arguments have the position {position}")),
                    Err(_) => return self.refuse(written, "a position is a whole number".into()),
                },
                None if matches!(function, Function::Plus | Function::Times) => None,
                None => return self.refuse(argument, format!("an argument of `{name}` needs `hasArgumentPosition`")),
            };
            let Some(value) = statements.only(argument.object, Property::Value, "value") else {
                return self.refuse(argument, "the argument lacks `hasArgumentValue`".into());
            };
            operands.push((position, self.value(value, depth + 1)?));
        }
        operands.sort_by_key(|(position, _)| *position);
        match (function, operands.len()) {
            (Function::Plus | Function::Times, 1) => operands.pop().map(|(_, operand)| operand),
            (_, count @ (0 | 1)) | (Function::Power, count @ 3..) => {
                self.refuse(link, format!("`{name}` takes two arguments, but has {count}"))
            }
            _ => Some(Formula::Apply(function, operands.into_iter().map(|(_, operand)| operand).collect())),
        }
    }
}
