//! Conditions, and the members that they and groups compute from keys.
//!
//! R's `NA` is the unknown of three-valued logic. Matlab has none, so there a condition is written as the test that it
//! is true, or the test that it is false, and `not` swaps the two.

use exl_mappings::Binding;
use exl_model::condition::{Comparison, Condition, KeyExpr};
use exl_model::expr::NodeId;
use exl_model::schema::DimType;

use super::code::Code;
use super::language::Language;
use super::lower::Lowering;

/// Where the columns of the keys are.
#[derive(Clone, Copy)]
pub enum Rows<'r> {
    /// In this variable.
    Of(&'r str),
    /// Inside the brackets of a data.table.
    InScope,
}

impl Lowering<'_> {
    pub fn column(&self, rows: Rows, name: &str) -> Code {
        match rows {
            Rows::Of(table) => self.language.column(table, name),
            Rows::InScope => self.language.variable(name),
        }
    }

    /// A member for each row.
    pub fn key_column(&self, key: &KeyExpr, rows: Rows) -> Code {
        self.computed_key(key, rows, "mapped")
    }

    /// `look_up` is the helper that applies a mapping.
    fn computed_key(&self, key: &KeyExpr, rows: Rows, look_up: &str) -> Code {
        let (generator, language) = (self.generator, self.language);
        let arguments = key.arguments().iter().map(|argument| self.computed_key(argument, rows, look_up));
        let type_name = |key: &KeyExpr| language.text(key.ty().name());
        match key {
            KeyExpr::Dimension(dimension) => self.column(rows, generator.column(&dimension.name)),
            KeyExpr::Literal(member) => Code::call("repeated", [generator.member(member), self.column(rows, "value")]),
            KeyExpr::RollUp(_, inner) => Code::call("roll_up", arguments.chain([type_name(inner), type_name(key)])),
            KeyExpr::PeriodNumber(inner) => Code::call("period_number", arguments.chain([type_name(inner)])),
            KeyExpr::Left(_, count) => {
                Code::call("text_start", arguments.chain([Code::word((*count).min(i32::MAX as u32))]))
            }
            KeyExpr::Length(_) => Code::call("text_length", arguments),
            KeyExpr::Mapping { name, .. } => Code::call(look_up, std::iter::once(self.mapping(name)).chain(arguments)),
        }
    }

    fn mapping(&self, name: &str) -> Code {
        self.language.variable(self.generator.mapping_variable(name))
    }

    /// A side of a comparison, where one member can stand for all rows.
    fn compared_key(&self, key: &KeyExpr, rows: &str) -> Code {
        match key {
            KeyExpr::Literal(member) => self.generator.member(member),
            _ => self.key_column(key, Rows::Of(rows)),
        }
    }

    /// Whether a condition is true at each key of a variable's cube.
    pub fn holds(&mut self, condition: &Condition, operands: &[NodeId], rows: &str) -> Code {
        self.test(condition, true, operands, rows)
    }

    /// The first operand where a condition is true, and the second where it is false.
    pub fn chosen(&mut self, condition: &Condition, operands: &[NodeId], rows: &str) -> Code {
        let is_true = self.holds(condition, operands, rows);
        let [yes, no] = [0, 1].map(|position| self.values(operands[position], rows));
        let is_false = self.needs_both_tests(condition).then(|| self.test(condition, false, operands, rows));
        Code::call("pick", [is_true, yes, no].into_iter().chain(is_false))
    }

    fn needs_both_tests(&self, condition: &Condition) -> bool {
        let mut may_be_unknown = false;
        condition.walk(&mut |part| may_be_unknown |= matches!(part, Condition::Values(..)));
        may_be_unknown && self.language == Language::Matlab
    }

    /// The test that a condition has the wanted truth.
    fn test(&mut self, condition: &Condition, wanted: bool, operands: &[NodeId], rows: &str) -> Code {
        let language = self.language;
        let code = match condition {
            Condition::Not(inner) => self.test(inner, !wanted, operands, rows),
            _ if !wanted && !self.needs_both_tests(condition) => language.not(self.holds(condition, operands, rows)),
            Condition::All(parts) | Condition::Any(parts) => {
                let needs_all = matches!(condition, Condition::All(_)) == wanted;
                let (operator, binding) = if needs_all { ("&", Binding::And) } else { ("|", Binding::Or) };
                let mut joined: Option<Code> = None;
                for part in parts {
                    let test = self.test(part, wanted, operands, rows);
                    joined = Some(match joined {
                        Some(earlier) => self.shallow(earlier.infix(operator, binding, test)),
                        None => test,
                    });
                }
                joined.expect("a checked condition has parts")
            }
            Condition::Values(left, comparison, right) => {
                let [left, right] = [left, right].map(|side| self.values(operands[*side], rows).finite());
                match if wanted { *comparison } else { comparison.opposite() } {
                    Comparison::NotEqual if language == Language::Matlab => Code::call("differs", [left, right]),
                    comparison => language.compare(left, comparison, right),
                }
            }
            Condition::Keys(left, comparison, right) => self.compare_keys(left, *comparison, right, rows),
            Condition::KeyIn(key, members) => language
                .is_among(self.key_column(key, Rows::Of(rows)), self.generator.members(key.ty(), members.iter())),
            Condition::ValueDefined(operand) => Code::call("defined", [self.values(operands[*operand], rows)]),
            Condition::KeyDefined(key) => self.is_covered(key, rows),
        };
        self.shallow(code)
    }

    fn compare_keys(&self, left: &KeyExpr, comparison: Comparison, right: &KeyExpr, rows: &str) -> Code {
        let language = self.language;
        let sides = [left, right].map(|side| self.compared_key(side, rows));
        match (left.ty(), comparison, language) {
            (DimType::Text, Comparison::Equal, Language::Matlab) => Code::call("strcmp", sides),
            (DimType::Text, Comparison::NotEqual, Language::Matlab) => language.not(Code::call("strcmp", sides)),
            (DimType::Text, ..) if !matches!(comparison, Comparison::Equal | Comparison::NotEqual) => {
                let columns = [left, right].map(|side| self.key_column(side, Rows::Of(rows)));
                language.compare(Code::call("text_order", columns), comparison, Code::word(0))
            }
            _ => {
                let [left, right] = sides;
                language.compare(left, comparison, right)
            }
        }
    }

    /// Whether every mapping in a key covers its arguments.
    fn is_covered(&self, key: &KeyExpr, rows: &str) -> Code {
        let mut tests = Vec::new();
        key.walk(&mut |inner| {
            if let KeyExpr::Mapping { name, arguments, .. } = inner {
                let members = arguments.iter().map(|it| self.computed_key(it, Rows::Of(rows), "mapped_if_covered"));
                tests.push(Code::call("covers", std::iter::once(self.mapping(name)).chain(members)));
            }
        });
        let all = tests.into_iter().rev().reduce(|earlier, test| earlier.infix("&", Binding::And, test));
        all.unwrap_or_else(|| Code::call("defined", [self.language.column(rows, "value")]))
    }
}
