//! The functions of the wrangling language. The checker, the editor and the manual all read this table.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    Max,
    Min,
    Avg,
    Sum,
    Subtract,
    Count,
    First,
    Last,
    Flatten,
    Distinct,
    Sort,
    Cumsum,
    Get,
    Entries,
    ToInt,
    ToDouble,
    ToString,
    ToBoolean,
    FromEpochSeconds,
    FromEpochMillis,
    Concat,
    Upper,
    Lower,
    Trim,
    Length,
    Split,
    Join,
    Replace,
    Contains,
    Abs,
    Ln,
    Exp,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Defined,
}

/// What computes an expression for each element of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Traversal {
    Iterate,
    Filter,
    SortBy,
    GroupBy,
}

impl Traversal {
    pub fn name(self) -> &'static str {
        match self {
            Traversal::Iterate => "iterate",
            Traversal::Filter => "filter",
            Traversal::SortBy => "sortBy",
            Traversal::GroupBy => "groupBy",
        }
    }
}

/// How a call treats its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It takes their values.
    Plain(Function),
    /// It takes an array, or several arguments as the elements of one.
    Aggregate(Function),
    Each(Traversal),
    Struct,
    Array,
    ToDate,
    Try,
}

pub struct FunctionInfo {
    pub name: &'static str,
    pub form: Form,
    /// One in square brackets may be left out, and `…` repeats the one before it.
    pub parameters: &'static [&'static str],
    pub documentation: &'static str,
}

const fn info(
    name: &'static str,
    form: Form,
    parameters: &'static [&'static str],
    documentation: &'static str,
) -> FunctionInfo {
    FunctionInfo { name, form, parameters, documentation }
}

#[rustfmt::skip]
pub const FUNCTIONS: &[FunctionInfo] = {
    use Form::{Aggregate, Each, Plain};
    use Function::*;
    &[
        info("max", Aggregate(Max), &["array", "…"], "The largest element or argument. Skips nulls."),
        info("min", Aggregate(Min), &["array", "…"], "The smallest element or argument. Skips nulls."),
        info("avg", Aggregate(Avg), &["array", "…"], "The mean of the elements or arguments. Skips nulls."),
        info("sum", Aggregate(Sum), &["array", "…"], "The total of the elements or arguments. Skips nulls."),
        info("subtract", Aggregate(Subtract), &["array", "…"], "The first element or argument less the others."),
        info("substract", Aggregate(Subtract), &["array", "…"], "Another spelling of `subtract`."),
        info("count", Plain(Count), &["array"], "The number of elements that are not null."),
        info("first", Plain(First), &["array"], "The first element."),
        info("last", Plain(Last), &["array"], "The last element."),
        info("get", Plain(Get), &["array", "index"], "The element at an index: from 0, or from the end if negative."),
        info("flatten", Plain(Flatten), &["array"], "The elements of the inner arrays, in one array."),
        info("distinct", Plain(Distinct), &["array"], "Each element once, in order of first appearance."),
        info("sort", Plain(Sort), &["array"], "The elements in rising order, with nulls last."),
        info("sortBy", Each(Traversal::SortBy), &["array", "key"], "The elements by rising key. Ties keep their order."),
        info("groupBy", Each(Traversal::GroupBy), &["array", "key"], "A struct of `key` and `items` for each key."),
        info("cumsum", Plain(Cumsum), &["array"], "The running totals, which are null from the first null on."),
        info("entries", Plain(Entries), &["struct"], "A struct of `key` and `value` for each field, in order."),
        info("struct", Form::Struct, &["\"name\" << value", "…"], "A struct with these fields."),
        info("array", Form::Array, &["[value]", "…"], "An array with these elements."),
        info("toInt", Plain(ToInt), &["value"], "A 64-bit integer. A fraction is cut off."),
        info("toLong", Plain(ToInt), &["value"], "Another name of `toInt`."),
        info("toDouble", Plain(ToDouble), &["value"], "A 64-bit floating-point number."),
        info("toFloat", Plain(ToDouble), &["value"], "Another name of `toDouble`."),
        info("toString", Plain(ToString), &["value"], "The value as text. An array or a struct gives its JSON."),
        info("toBoolean", Plain(ToBoolean), &["value"], "Reads `true`, `yes`, `1` and their opposites, or a number."),
        info("toDate", Form::ToDate, &["text", "pattern"], "A date, or a timestamp if the pattern has a time."),
        info("fromEpochSeconds", Plain(FromEpochSeconds), &["number"], "The timestamp so many seconds after 1970."),
        info("fromEpochMillis", Plain(FromEpochMillis), &["number"], "The timestamp so many milliseconds after 1970."),
        info("try", Form::Try, &["value"], "The value, or null where computing it would stop the run."),
        info("defined", Plain(Defined), &["value"], "Whether the value is not null."),
        info("concat", Plain(Concat), &["text", "…"], "The arguments as one text."),
        info("upper", Plain(Upper), &["text"], "The text in upper case."),
        info("lower", Plain(Lower), &["text"], "The text in lower case."),
        info("trim", Plain(Trim), &["text"], "The text without white space at its ends."),
        info("length", Plain(Length), &["text"], "The number of characters."),
        info("split", Plain(Split), &["text", "separator"], "The parts between the separators."),
        info("join", Plain(Join), &["array", "separator"], "The elements as one text. Skips nulls."),
        info("replace", Plain(Replace), &["text", "old", "new"], "The text with every `old` changed to `new`."),
        info("contains", Plain(Contains), &["text", "part"], "Whether a text has the part, or an array the element."),
        info("abs", Plain(Abs), &["number"], "The absolute value."),
        info("ln", Plain(Ln), &["number"], "The natural logarithm."),
        info("exp", Plain(Exp), &["number"], "e to this power."),
        info("sqrt", Plain(Sqrt), &["number"], "The square root."),
        info("floor", Plain(Floor), &["number"], "The nearest whole number at or below."),
        info("ceil", Plain(Ceil), &["number"], "The nearest whole number at or above."),
        info("round", Plain(Round), &["number", "[digits]"], "The number with so many decimals. Halves go away from 0."),
    ]
};

impl FunctionInfo {
    /// In any case.
    pub fn named(name: &str) -> Option<&'static FunctionInfo> {
        FUNCTIONS.iter().find(|info| info.name.eq_ignore_ascii_case(name))
    }

    pub fn takes(&self, arguments: usize) -> bool {
        crate::parameters::admit(self.parameters, arguments)
    }

    pub fn signature(&self) -> String {
        format!("{}({})", self.name, self.parameters.join(", "))
    }
}

impl Function {
    pub fn name(self) -> &'static str {
        let is_it = |info: &&FunctionInfo| info.form == Form::Plain(self) || info.form == Form::Aggregate(self);
        FUNCTIONS.iter().find(is_it).expect("every function is in the table").name
    }
}
