//! Completion inside an expression.

use exl_analysis::annotations::Expectation;
use exl_analysis::meaning::Meaning;
use exl_model::diagnostic::Namespace;
use exl_model::names::written;
use exl_model::operator::{Builtin, Class, OPERATORS, Operator};
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Dimension, Dims};
use exl_syntax::lexer::{self, Kind as TokenKind};
use exl_syntax::scan::Head;

use super::expectation::{Expected, expected};
use super::offer::Offer;
use super::words::{keyword, operator_item};
use crate::exl::describe::own_name;
use crate::exl::head;
use crate::exl::members::members;
use crate::types::{Completion, Kind};

pub(super) fn complete(offer: &mut Offer) {
    let spot = offer.spot;
    let level = spot.nesting.innermost();
    let starts_argument = spot.back(1) == ",";
    let has_operands = level.operator().is_some_and(|operator| level.position() >= operator.arity().0);
    let callee = || offer.document.callee(level.function.as_ref()?);
    let takes_groups = || callee().is_some_and(|callee| callee.function.takes_groups());
    match (spot.back(1), level.operator()) {
        ("as" | "in", _) => {}
        ("group", _) => offer.keywords(&["by", "except"]),
        ("not", _) if spot.before.iter().nth_back(1).is_some_and(|token| token.ends_operand()) => {
            offer.keywords(&["in"])
        }
        (")", _) if spot.back(4) == "complete" => offer.value(),
        _ if spot.follows_operand() => offer.after_operand(),
        (_, Some(operator)) if starts_argument && has_operands && !level.has_groups() => match operator.class() {
            Class::Grouping => offer.first_group(),
            _ if operator.takes_within() || !operator.options().is_empty() => offer.options(operator),
            _ => offer.value(),
        },
        _ if starts_argument && !level.has_groups() && takes_groups() => offer.first_group(),
        _ => offer.value(),
    }
}

impl Offer<'_> {
    fn after_operand(&mut self) {
        let (spot, statement) = (self.spot, head(&self.spot.site.chunk));
        let level = spot.nesting.innermost();
        let builtin = level.operator().map(|operator| &operator.builtin).filter(|_| level.position() > 0);
        let is_outermost = spot.nesting.depth() == 0;
        self.keywords(level.awaited.last().copied().as_slice());
        if (level.has_groups() || builtin == Some(&Builtin::Rename)) && spot.back(2) != "as" {
            self.keywords(&["as"]);
        } else if self.is_in_condition() {
            self.keywords(&["and", "or", "in", "not in"]);
        } else if statement == Head::Test && is_outermost {
            self.keywords(&["within"]);
        }
    }

    fn is_in_condition(&self) -> bool {
        for level in self.spot.nesting.levels[1..].iter().rev() {
            match level.operator().map(|operator| &operator.builtin) {
                _ if level.awaited.last() == Some(&"then") => return true,
                Some(Builtin::Filter) => return level.position() > 0,
                _ if level.function.is_some() => return false,
                _ => {}
            }
        }
        self.spot.nesting.levels[0].awaited.last() == Some(&"then") || head(&self.spot.site.chunk) == Head::Assertion
    }

    fn first_group(&mut self) {
        self.keywords(&["group by", "group except"]);
        if let Some(Expected { expectation: Expectation::Key(dims), .. }) =
            expected(self.document, self.spot, " group by")
        {
            let grouped = |dimension| Completion::new(format!("group by {}", name_of(dimension)), Kind::Dimension);
            self.add(dims.iter().map(grouped));
        }
    }

    fn options(&mut self, operator: &Operator) {
        let given = &self.spot.nesting.innermost().arguments;
        if operator.takes_within() && !given.contains(&"within") {
            self.add([keyword("within").with_snippet("within ${1:year}")]);
        }
        let has_value = self.is_before("=");
        let item = |(name, example): &(&str, &str)| {
            let item = Completion { kind: Kind::Field, ..keyword(name) };
            match has_value {
                true => item,
                false => item.with_insert(format!("{name} = ")).with_snippet(format!("{name} = ${{1:{example}}}")),
            }
        };
        self.add(operator.options().iter().filter(|(name, _)| !given.contains(name)).map(item));
    }

    fn value(&mut self) {
        self.locals();
        let Some(Expected { expectation, operands }) = expected(self.document, self.spot, "") else {
            return self.any_value();
        };
        match expectation {
            Expectation::Dimension(dims) => self.dimensions(&dims, |_| true),
            Expectation::Key(dims) => self.keys(&dims),
            Expectation::Comparand(dims) => {
                self.dimensions(&dims, |_| true);
                self.functions_of(&dims);
                self.operators(|operator| operator.builtin == Builtin::Defined);
                self.keywords(&["not"]);
                self.any_value();
            }
            Expectation::Member(dimension) => {
                self.members(&members(self.document, &operands, &dimension), dimension.ty);
                self.parameters(Some(dimension.ty));
            }
            Expectation::Period(time) => {
                let year = Dimension::new(time.name.clone(), DimType::Time(Frequency::Year));
                let mut periods = members(self.document, &operands, &year);
                periods.extend(members(self.document, &operands, &time).into_iter().filter(|_| time != year));
                self.strings(periods.iter().map(ToString::to_string), Kind::Member);
                self.parameters(None);
            }
            Expectation::Words(words) => self.add(words.iter().map(|word| Completion::keyword(word))),
            _ => {}
        }
    }

    fn any_value(&mut self) {
        if head(&self.spot.site.chunk) == Head::Param {
            return self.parameters(None);
        } else if self.takes_constant() {
            let is_number = |meaning: &Meaning| match meaning {
                Meaning::Parameter(parameter) => matches!(parameter.value.type_name(), "number" | "int"),
                other => matches!(other, Meaning::Constant(_) | Meaning::UnsetConstant),
            };
            return self.definitions(Namespace::Cube, |_, meaning| is_number(meaning));
        }
        self.cubes();
        self.indicators();
        self.definitions(Namespace::Function, |chunk, _| head(chunk) != Head::Mapping);
        self.user_functions();
        self.operators(|operator| operator.class() != Class::Key);
        self.add([keyword("if").with_snippet("if $1 then $2 else $3")]);
    }

    /// Whether the argument at the cursor must be known before the run.
    fn takes_constant(&self) -> bool {
        let level = self.spot.nesting.innermost();
        level.operator().is_some_and(|operator| match operator.builtin {
            Builtin::Series(_) | Builtin::Shift | Builtin::Quantile | Builtin::Outer | Builtin::Left => {
                level.position() > 0
            }
            _ => operator.parameters.get(level.position()) == Some(&"digits"),
        })
    }

    /// The parameters of the `def` that is being written.
    fn locals(&mut self) {
        if head(&self.spot.site.chunk) == Head::Def {
            let header = self.spot.before.iter().skip(2).take_while(|token| token.text != ":=");
            let names = header.filter(|token| token.kind == TokenKind::Name);
            self.add(names.map(|name| Completion::new(lexer::name_of(name.text), Kind::Local).with_insert(name.text)));
        }
    }

    /// Those that pass the test, and that no earlier argument of the call starts with.
    fn dimensions(&mut self, dims: &Dims, test: impl Fn(DimType) -> bool) {
        let level = self.spot.nesting.innermost();
        let is_listed = |dimension: &Dimension| {
            let is_last_of =
                |pair: &[lexer::Token]| matches!(pair[0].text, "by" | "except") && pair[1].text == name_of(dimension);
            let groups = self.spot.before.rsplit(|token| token.text == "group").next().filter(|_| level.has_groups());
            level.arguments[..level.position()].iter().skip(1).any(|first| *first == name_of(dimension))
                || groups.is_some_and(|groups| groups.get(..2).is_some_and(is_last_of))
        };
        let item = |dimension: &Dimension| {
            let item = Completion::new(dimension.name.as_str(), Kind::Dimension);
            item.with_insert(name_of(dimension)).with_detail(dimension.ty.name())
        };
        let items: Vec<_> =
            dims.iter().filter(|dimension| test(dimension.ty) && !is_listed(dimension)).map(item).collect();
        self.add(items);
    }

    /// A group, or the argument of a function of a key.
    fn keys(&mut self, dims: &Dims) {
        let level = self.spot.nesting.innermost();
        if self.spot.back(1) == "complete" || (self.spot.back(1) == ")" && self.spot.back(4) == "complete") {
            return self.roll_ups(dims);
        } else if level.has_groups() {
            self.dimensions(dims, |_| true);
            self.functions_of(dims);
            return self.keywords(if dims.times().next().is_some() { &["complete"] } else { &[] });
        }
        let mapping = level.function.as_ref().map(|name| self.document.meaning(Namespace::Function, name));
        let fits = |ty| match (level.operator(), &mapping) {
            (Some(operator), _) => takes(operator, ty),
            (_, Some(Meaning::Mapping(mapping))) => mapping.dims.get(level.position()).is_none_or(|own| own.ty == ty),
            _ => true,
        };
        self.dimensions(dims, fits);
        self.mappings(dims, fits);
    }

    /// The roll-ups, mappings and other functions that these dimensions can go into.
    fn functions_of(&mut self, dims: &Dims) {
        self.roll_ups(dims);
        self.mappings(dims, |_| true);
        self.operators(|operator| match operator.builtin {
            _ if operator.class() != Class::Key || operator.builtin == Builtin::Defined => false,
            // The operand is not known, as in a `def`.
            _ if dims.is_empty() => true,
            Builtin::RollUp(_) => false,
            _ => dims.iter().any(|dimension| takes(operator, dimension.ty)),
        });
    }

    fn roll_ups(&mut self, dims: &Dims) {
        let is_called = self.is_before("(");
        for time in dims.times() {
            let fitting = OPERATORS.iter().filter(|it| matches!(it.builtin, Builtin::RollUp(_)) && takes(it, time.ty));
            self.add(fitting.map(|operator| match operator_item(operator) {
                item if is_called => item,
                item => Completion { label: format!("{}({})", operator.name, name_of(time)), detail: None, ..item },
            }));
        }
    }

    /// Those whose dimensions' types are among these. One whose dimensions are all here comes with its arguments.
    fn mappings(&mut self, dims: &Dims, gives: impl Fn(DimType) -> bool) {
        let fits = |own: &Dimension| dims.is_empty() || dims.iter().any(|dimension| dimension.ty == own.ty);
        let first = self.list.items.len();
        self.definitions(Namespace::Function, |chunk, meaning| match meaning {
            _ if own_name(chunk) == self.spot.nesting.innermost().function.as_ref() => false,
            Meaning::Mapping(mapping) => gives(mapping.ty) && mapping.dims.iter().all(fits),
            _ => false,
        });
        for item in self.list.items[first..].iter_mut().filter(|item| item.snippet.is_some()) {
            if let Meaning::Mapping(mapping) = self.document.meaning(Namespace::Function, &item.label)
                && dims.includes(&mapping.dims)
            {
                let arguments: Vec<String> = mapping.dims.iter().map(name_of).collect();
                item.label = format!("{}({})", written(&item.label), arguments.join(", "));
                (item.insert, item.snippet) = (None, None);
            }
        }
    }
}

/// Whether a function of a key makes something new of a dimension of this type.
fn takes(operator: &Operator, ty: DimType) -> bool {
    match operator.builtin {
        Builtin::RollUp(to) => ty.frequency().is_some_and(|own| own < to),
        Builtin::PeriodNumber => ty.frequency().is_some(),
        _ => ty == DimType::Text,
    }
}

fn name_of(dimension: &Dimension) -> String {
    written(&dimension.name).into()
}
