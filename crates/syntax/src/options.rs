//! The `with (…)` options of a source, in any of the languages.

use exl_model::diagnostic::{Code, Diagnostic, Span};
use exl_model::names;
use exl_model::source::{Header, Lines, ReadOptions};
use tree_sitter::Node;

use crate::tree::{Excerpt, field, parts};

pub struct OptionInfo {
    pub name: &'static str,
    /// A value as it would be written.
    pub example: &'static str,
    pub documentation: &'static str,
}

const fn option(name: &'static str, example: &'static str, documentation: &'static str) -> OptionInfo {
    OptionInfo { name, example, documentation }
}

pub const OPTIONS: [OptionInfo; 12] = [
    option("format", "\"csv\"", "The file's format, where its extension does not say."),
    option("delimiter", "\";\"", "The character between cells, or `\"tab\"`."),
    option("decimal", "\",\"", "The decimal mark: a point or a comma."),
    option("date", "\"dd/MM/yyyy\"", "The pattern of the dates in cells and headings."),
    option("empty_key", "\"none\"", "The member that an empty key cell stands for."),
    option("encoding", "\"latin1\"", "The text encoding, if it is not UTF-8."),
    option("sheet", "\"Sheet1\"", "The sheet of a workbook, if not the first."),
    option("header", "1", "The line that holds the column names, or `none`."),
    option("rows", "2..", "The lines that hold data: `7..22`, or `4..` to the end. Without `header` there is none."),
    option("missing", "(\"-\")", "More cell texts that mean a missing value."),
    option("other_periods", "\"skip\"", "Leaves out the rows whose period has another frequency."),
    option("scale", "\"UNIT_MULT\"", "A column with the power of ten that each value is multiplied by."),
];

#[derive(Clone, Debug, PartialEq)]
pub enum OptionValue {
    /// In quotes, or a bare name such as `none`.
    Text(String),
    Number(f64),
    Range(u64, Option<u64>),
    List(Vec<OptionValue>),
    /// Anything else, which no option takes.
    Other,
}

impl OptionValue {
    fn of(node: Node, source: Excerpt, unquoted: fn(&str) -> String) -> OptionValue {
        match node.kind() {
            "number" => source.text(node).parse().map_or(OptionValue::Other, OptionValue::Number),
            "list" | "option_list" => {
                OptionValue::List(parts(node).into_iter().map(|item| OptionValue::of(item, source, unquoted)).collect())
            }
            "range" => {
                let ends: Result<Vec<u64>, _> = parts(node).into_iter().map(|end| source.text(end).parse()).collect();
                ends.map_or(OptionValue::Other, |ends| OptionValue::Range(ends[0], ends.get(1).copied()))
            }
            _ => OptionValue::Text(unquoted(source.text(node))),
        }
    }
}

/// One `name = value` as it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    pub name: String,
    pub name_span: Span,
    pub value: OptionValue,
    pub value_span: Span,
}

/// The options of a wrangle or ATLaS `with` clause. `unquoted` gives the text that a name or a string stands for.
pub(crate) fn in_clause(clause: Node, source: Excerpt, unquoted: fn(&str) -> String) -> Vec<Written> {
    let written = |option| {
        let (name, value) = (field(option, "name"), field(option, "value"));
        Written {
            name: unquoted(source.text(name)),
            name_span: source.span(name),
            value: OptionValue::of(value, source, unquoted),
            value_span: source.span(value),
        }
    };
    parts(clause).into_iter().map(written).collect()
}

/// The options that are right, and a diagnostic for each that is not.
pub fn check(written: &[Written]) -> (ReadOptions, Vec<Diagnostic>) {
    let mut options = ReadOptions::default();
    let mut diagnostics = Vec::new();
    for (index, Written { name, name_span, value, value_span }) in written.iter().enumerate() {
        let Some(info) = OPTIONS.iter().find(|info| info.name == name) else {
            let known = OPTIONS.map(|info| info.name);
            let error = Diagnostic::new(Code::BadArgument, *name_span, format!("there is no option `{name}`"));
            let help = format!("the options are {}", names::listed(known, "and"));
            let near = match name.as_str() {
                "sep" | "separator" | "delim" => Some("delimiter"),
                "na" | "na_values" | "null" => Some("missing"),
                _ => names::nearest(name, known),
            };
            diagnostics.push(error.with_near(near).with_help(help));
            continue;
        };
        if written[..index].iter().any(|earlier| earlier.name == *name) {
            diagnostics.push(Diagnostic::new(Code::BadArgument, *name_span, format!("`{name}` is given twice")));
        } else if set(&mut options, name, value).is_none() {
            let message = format!("`{name}` cannot be this; it is written as in `{name} = {}`", info.example);
            diagnostics.push(Diagnostic::new(Code::BadArgument, *value_span, message).with_help(info.documentation));
        }
    }
    (options, diagnostics)
}

fn set(options: &mut ReadOptions, name: &str, value: &OptionValue) -> Option<()> {
    match name {
        "format" => options.format = Some(text(value)?),
        "date" => options.date = Some(text(value)?),
        "empty_key" => options.empty_key = Some(text(value)?),
        "encoding" => options.encoding = Some(text(value)?),
        "sheet" => options.sheet = Some(text(value)?),
        "scale" => options.scale = Some(text(value)?),
        "delimiter" => options.delimiter = Some(delimiter(&text(value)?)?),
        "decimal" => options.decimal = Some(text(value)?.parse().ok().filter(|mark| matches!(mark, '.' | ','))?),
        "other_periods" => options.skip_other_periods = (text(value)? == "skip").then_some(true)?,
        "header" => options.header = Some(header(value)?),
        "rows" => options.rows = Some(lines(value)?),
        "missing" => options.missing = markers(value)?,
        _ => return None,
    }
    Some(())
}

fn text(value: &OptionValue) -> Option<String> {
    match value {
        OptionValue::Text(text) => Some(text.clone()),
        OptionValue::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn delimiter(text: &str) -> Option<char> {
    match text {
        "tab" | "\\t" => Some('\t'),
        _ => text.parse().ok().filter(|character: &char| character.is_ascii() && *character != '"'),
    }
}

fn header(value: &OptionValue) -> Option<Header> {
    match value {
        OptionValue::Number(line) if *line >= 1.0 && line.fract() == 0.0 => Some(Header::Line(*line as u64)),
        _ => (text(value)? == "none").then_some(Header::None),
    }
}

fn lines(value: &OptionValue) -> Option<Lines> {
    match *value {
        OptionValue::Range(first, last) if first >= 1 && last.is_none_or(|last| last >= first) => {
            Some(Lines { first, last })
        }
        _ => None,
    }
}

fn markers(value: &OptionValue) -> Option<Vec<String>> {
    match value {
        OptionValue::List(items) => items.iter().map(text).collect(),
        _ => Some(vec![text(value)?]),
    }
}
