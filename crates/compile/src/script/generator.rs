//! From tgds to statements.

use exl_mappings::{Composition, Graph, Tgd, operator_name};
use exl_model::Name;
use exl_model::condition::{Condition, KeyExpr};
use exl_model::expr::{NodeId, Op};
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Dims, Member};
use rustc_hash::FxHashMap;

use super::aggregate::function_name;
use super::code::Code;
use super::language::Language;
use super::lower::Lowering;
use super::names::Namespace;
use crate::Unsupported;
use crate::support::excessive_shift;

/// Both languages hold an `int` in a double. This leaves room for shifts.
pub const LARGEST_MEMBER: u64 = 999_999_999_999_999;

/// The statements of one tgd.
#[derive(Clone, Debug)]
pub struct Step {
    pub code: String,
    /// The variables that it sets besides its target's.
    pub scratch: Vec<String>,
}

pub struct Generator<'a> {
    pub composition: &'a Composition<'a>,
    pub language: Language,
    /// Whether numbers must arrive to the last bit, at the cost of being legible.
    is_exact: bool,
    variables: Namespace,
    columns: Namespace,
    mappings: FxHashMap<&'a str, String>,
}

impl<'a> Generator<'a> {
    pub fn new(composition: &'a Composition<'a>, language: Language) -> Generator<'a> {
        let graph = composition.graph;
        let structures = graph.program.mappings.iter().filter_map(|mapping| mapping.source.structure.as_ref());
        let of_mappings = structures.flat_map(|structure| &structure.keys).map(|key| &key.dimension);
        let dimensions = graph.expr.nodes.iter().flat_map(|node| node.dims.iter()).chain(of_mappings);
        let dimensions: Vec<&Name> = dimensions.map(|dimension| &dimension.name).collect();
        let columns = Namespace::new(language, &dimensions, |name| name == "value2");

        let cubes: Vec<&Name> = composition.names().collect();
        let mut variables = Namespace::new(language, &cubes, |name| language.is_reserved(name));
        let mut mappings = FxHashMap::default();
        let used = graph.expr.nodes.iter().flat_map(|node| node.op.mappings());
        for name in graph.program.mappings.iter().map(|mapping| &mapping.name).chain(used) {
            // Inside a data.table's brackets, a column would hide a mapping of its name.
            let is_taken = |name: &str| language.is_reserved(name) || columns.has(name);
            mappings
                .entry(name.as_str())
                .or_insert_with(|| variables.fresh(language, &format!("{name}_map"), is_taken));
        }
        Generator { composition, language, is_exact: false, variables, columns, mappings }
    }

    /// For code that meets numbers which were never text. R can be a bit off when it reads a decimal.
    pub fn exact(self) -> Generator<'a> {
        Generator { is_exact: true, ..self }
    }

    pub fn variable<'n>(&'n self, cube: &'n str) -> &'n str {
        self.variables.get(cube)
    }

    pub fn mapping_variable<'n>(&'n self, mapping: &'n str) -> &'n str {
        self.mappings.get(mapping).map_or(mapping, String::as_str)
    }

    pub fn column<'n>(&'n self, dimension: &'n str) -> &'n str {
        self.columns.get(dimension)
    }

    pub(super) fn is_taken(&self, variable: &str) -> bool {
        self.variables.has(variable) || self.language.is_reserved(variable)
    }

    /// Whether the language can express one operator.
    pub fn supports(graph: &Graph, id: NodeId, language: Language) -> Result<(), Unsupported> {
        let op = &graph[id].op;
        let what = match op {
            _ if op.user_function().is_some() => Some(format!("the user function {}", operator_name(op))),
            Op::Aggregate { function, .. } if function_name(function, language).is_none() => {
                Some(operator_name(op).to_owned())
            }
            Op::Slice(fixed) => inexact_member(fixed.iter().map(|(_, member)| member)),
            Op::Extend(member) => inexact_member([member]),
            Op::Filter(condition) | Op::If { condition, .. } => inexact_member(members_of(condition)),
            _ => excessive_shift(graph, id),
        };
        what.map_or(Ok(()), |what| Err(Unsupported::new(graph.statement_name(id), what, language.name())))
    }

    pub fn step(&self, tgd: &Tgd) -> Result<Step, Unsupported> {
        tgd.nodes.iter().try_for_each(|id| Generator::supports(self.composition.graph, *id, self.language))?;
        let mut lowering = Lowering::new(self, (!tgd.nodes.is_empty()).then_some(tgd.root));
        let code = lowering.expression(tgd.root);
        lowering.assign(&tgd.target, code);
        Ok(lowering.finished())
    }

    pub(super) fn number(&self, number: f64) -> Code {
        if self.is_exact && self.language == Language::R && (number.fract() != 0.0 || number.abs() > 1e15) {
            let (sign, bits) = (if number < 0.0 { "-" } else { "" }, number.abs().to_bits());
            let (exponent, fraction) = ((bits >> 52) as i32, bits & ((1 << 52) - 1));
            let whole = if exponent == 0 { fraction } else { fraction | 1 << 52 };
            return Code::word(format!("({sign}{whole} * 2^{})", exponent.max(1) - 1075));
        }
        let plain = number.to_string();
        Code::word(if plain.len() <= 20 { plain } else { format!("{number:e}") })
    }

    pub(super) fn member(&self, member: &Member) -> Code {
        match member {
            Member::Text(text) => self.language.text(text),
            Member::Int(number) => Code::word(number),
            Member::Period(period) if period.frequency == Frequency::Year => Code::word(period.ordinal),
            Member::Period(period) => Code::call("period", [self.language.text(&period.to_string())]),
        }
    }

    /// A column of members of one type.
    pub(super) fn members<'m>(&self, ty: DimType, members: impl Iterator<Item = &'m Member>) -> Code {
        if matches!(ty, DimType::Int | DimType::Time(Frequency::Year)) {
            return self.language.numbers(members.map(|member| self.member(member)));
        }
        let spellings: Vec<String> = members.map(Member::to_string).collect();
        let texts = self.language.texts(spellings.iter().map(String::as_str));
        if ty == DimType::Text { texts } else { Code::call("period", [texts]) }
    }

    /// The columns and their types, for helpers that read or show members. `member` is the type of a mapping's values.
    pub(super) fn structure(&self, dims: &Dims, member: Option<DimType>) -> Option<Code> {
        let keys = dims.iter().map(|dimension| format!("{}: {}", self.column(&dimension.name), dimension.ty));
        let columns: Vec<String> = keys.chain(member.map(|ty| format!("value: {ty}"))).collect();
        (!columns.is_empty()).then(|| self.language.texts(columns.iter().map(String::as_str)))
    }
}

pub(super) fn members_of(condition: &Condition) -> Vec<&Member> {
    let mut members = Vec::new();
    condition.walk(&mut |part| {
        if let Condition::KeyIn(_, listed) = part {
            members.extend(listed);
        }
    });
    for key in condition.keys() {
        key.walk(&mut |inner| {
            if let KeyExpr::Literal(member) = inner {
                members.push(member);
            }
        });
    }
    members
}

/// Describes the first member that the languages cannot hold.
pub(super) fn inexact_member<'m>(members: impl IntoIterator<Item = &'m Member>) -> Option<String> {
    members.into_iter().find_map(|member| match member {
        Member::Int(number) if number.unsigned_abs() > LARGEST_MEMBER => Some("an int of over 15 digits".to_owned()),
        Member::Text(text) if text.contains('\0') => Some("a text with a NUL character".to_owned()),
        _ => None,
    })
}
