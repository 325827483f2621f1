//! Sorts a built-in's arguments by their form, and checks them against the table of operators.

use exl_model::condition::Comparison;
use exl_model::diagnostic::{Code, Diagnostic, Edit};
use exl_model::names;
use exl_model::operator::{self, Builtin, Class, Operator};
use exl_syntax::ast::{Argument, Call, ExprKind, Role};

use super::checker::{At, Checker};

#[derive(Default)]
pub(super) struct Arguments<'db> {
    pub positional: Vec<At<'db>>,
    options: Vec<(&'static str, At<'db>)>,
    pub within: Option<At<'db>>,
    pub groups: &'db [Argument],
}

impl<'db> Arguments<'db> {
    pub fn option(&self, name: &str) -> Option<At<'db>> {
        self.options.iter().find(|(option, _)| *option == name).map(|(_, value)| *value)
    }
}

impl<'db> Checker<'db> {
    pub fn arguments(&mut self, at: At<'db>, call: &'db Call, operator: &'static Operator) -> Option<Arguments<'db>> {
        match sort(at, call, operator) {
            Ok(arguments) => Some(arguments),
            Err(error) => {
                self.skim_arguments::<()>(at, call);
                let help = format!("it is called as `{}`", operator.signature());
                self.report(at.frame, if error.help.is_none() { error.with_help(help) } else { *error })
            }
        }
    }
}

fn sort<'db>(at: At<'db>, call: &'db Call, operator: &'static Operator) -> Result<Arguments<'db>, Box<Diagnostic>> {
    let name = operator.name;
    let bad = |span, message: String| Box::new(Diagnostic::new(Code::BadArgument, span, message));
    let first_group =
        call.arguments.iter().position(|argument| matches!(argument.role, Role::GroupBy | Role::GroupExcept));
    let (others, groups) = call.arguments.split_at(first_group.unwrap_or(call.arguments.len()));
    if let Some(group) = groups.first().filter(|_| operator.class() != Class::Grouping) {
        return Err(bad(group.span, format!("`{name}` is not an aggregate, so it takes no groups")));
    }
    if let Some(within) = groups.iter().find(|group| group.role == Role::Within) {
        return Err(bad(within.span, format!("`{name}` does not take this `within`")));
    }
    let mut sorted = Arguments { groups, ..Arguments::default() };
    for (index, argument) in others.iter().enumerate() {
        let value = at.to(argument.value);
        let renames = operator.builtin == Builtin::Rename && index > 0;
        if argument.is_complete || (argument.alias.is_some() && !renames) {
            return Err(bad(argument.span, "`as` and `complete` belong to the groups after `group by`".to_owned()));
        } else if argument.role == Role::Within {
            if !operator.takes_within() || sorted.within.replace(value).is_some() {
                return Err(bad(argument.span, format!("`{name}` does not take this `within`")));
            }
        } else if let ExprKind::Compare(Comparison::Equal, left, right) = value.kind()
            && let ExprKind::Name(written) = at.to(*left).kind()
            && operator.class() == Class::Series
        {
            let known = operator.options().iter().map(|(option, _)| *option);
            let Some(option) = known.clone().find(|option| option == written) else {
                let error = bad(at.to(*left).span(), format!("`{name}` has no option `{written}`"));
                return Err(Box::new(error.with_near(names::nearest(written, known))));
            };
            if sorted.option(option).is_some() {
                return Err(bad(argument.span, format!("`{option}` is given twice")));
            }
            sorted.options.push((option, at.to(*right)));
        } else {
            sorted.positional.push(value);
        }
    }
    let (least, most) = operator.arity();
    if let Some(missing) = operator.parameters[..least].get(sorted.positional.len()) {
        let error = bad(at.span(), format!("`{name}` lacks its argument `{missing}`"));
        return Err(Box::new(match (name, sorted.positional.as_slice()) {
            ("log", [_]) => {
                instead(call, *error, "ln", "`log(base, X)` takes a base; the natural logarithm is `ln(X)`")
            }
            ("round", [only]) => error.with_fix("Round to whole numbers", vec![Edit::insert(only.span().end, ", 0")]),
            ("shift", [only]) => error.with_fix("Shift by one period", vec![Edit::insert(only.span().end, ", 1")]),
            _ => *error,
        }));
    }
    // Dimensions are by custom in lower case.
    let is_key = |at: &At| match at.kind() {
        ExprKind::Name(name) => !name.starts_with(char::is_uppercase),
        ExprKind::Call(call) => operator::find(&call.function.name).is_none_or(|found| found.class() == Class::Key),
        _ => false,
    };
    let is_group =
        operator.class() == Class::Grouping && groups.is_empty() && sorted.positional.get(most).is_some_and(is_key);
    match sorted.positional.get(most).map(|extra| extra.span()) {
        Some(extra) if is_group => {
            let error = bad(extra, format!("the groups of `{name}` are listed after `group by`"));
            Err(Box::new(error.with_fix("Add `group by`", vec![Edit::insert(extra.start, "group by ")])))
        }
        Some(extra) => {
            let error = *bad(extra, format!("this argument is one too many for `{name}`"));
            Err(Box::new(match name {
                "min" => instead(call, error, "least", "the smaller of two values is `least(A, B)`"),
                "max" => instead(call, error, "greatest", "the larger of two values is `greatest(A, B)`"),
                _ => error,
            }))
        }
        None => Ok(sorted),
    }
}

/// Proposes another function for the same arguments.
fn instead(call: &Call, error: Diagnostic, function: &str, help: &str) -> Diagnostic {
    error.with_help(help).with_fix(format!("Change to `{function}`"), vec![Edit::replace(call.function.span, function)])
}
