//! The JavaScript of one step, which Kettle runs for each row. It keeps to the fifth edition of the language.

use std::sync::LazyLock;

use exl_model::condition::Comparison;
use exl_model::function::{Binary, Unary};
use exl_model::schema::{DimType, Member};

use crate::flow::{Column, Scalar, Summary, Test, View, Window};

/// Each helper's name, as in `exl.number`, and its definition.
static HELPERS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let named = |text: &'static str| {
        let last = text.lines().rfind(|line| line.starts_with("exl."))?;
        Some((last.split_once(' ')?.0, text.trim_end()))
    };
    include_str!("helpers.js").split("\n\n").filter_map(named).collect()
});

/// The words of JavaScript, and the variables that Kettle and the helpers use.
const RESERVED: &str =
    "abstract arguments boolean break byte case catch char class const continue debugger default delete do
    double else enum eval export extends false final finally float for function goto if implements import in instanceof
    int interface let long native new null package private protected public return short static super switch
    synchronized this throw throws transient true try typeof undefined var void volatile while with yield
    CONTINUE_TRANSFORMATION Date Infinity JSON Math NaN Number SKIP_TRANSFORMATION String exl isFinite isNaN row rowMeta
    trans_Status";

/// The name of a field that a script can use as a variable. It has no `$`, so those that have one are free.
pub fn plain(name: &str) -> String {
    let is_fit =
        |character: char| character.is_ascii_alphanumeric() || (character.is_alphabetic() && character < '\u{530}');
    let name: String = name.chars().map(|character| if is_fit(character) { character } else { '_' }).collect();
    let is_taken = !name.starts_with(char::is_alphabetic) || RESERVED.split_whitespace().any(|word| word == name);
    if is_taken { format!("_{name}") } else { name }
}

pub fn string(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    let escaped = |character: char| match character {
        '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    json.chars().map(escaped).collect()
}

#[derive(Default)]
pub struct Script {
    read: Vec<Column>,
    lines: Vec<String>,
    pub written: Vec<Column>,
}

impl Script {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.written.is_empty()
    }

    pub fn push(&mut self, line: String) {
        self.lines.push(line);
    }

    pub fn assign(&mut self, column: &Column, value: &str) {
        self.lines.push(format!("var {} = {value};", column.name));
        self.written.retain(|earlier| earlier.name != column.name);
        self.written.push(column.clone());
    }

    /// Makes a field a number, from a text or an integer.
    pub fn convert(&mut self, column: &Column) {
        self.column(column);
        self.written.push(column.clone());
    }

    /// What runs for each row, and what runs once before it.
    pub fn texts(&self) -> (String, String) {
        let taken = |column: &Column| {
            format!("{0} = exl.{1}({0});", column.name, if is_text(column.ty) { "text" } else { "number" })
        };
        let given = self
            .written
            .iter()
            .filter(|column| !is_text(column.ty))
            .map(|it| format!("{0} = exl.orNull({0});", it.name));
        let lines: Vec<String> = self.read.iter().map(taken).chain(self.lines.iter().cloned()).chain(given).collect();
        let text = lines.join("\n");
        let mut needed: Vec<&str> = Vec::new();
        // A helper only calls earlier ones.
        for (name, definition) in HELPERS.iter().rev() {
            let is_used =
                |code: &str| code.match_indices(name).any(|(at, _)| code[at + name.len()..].starts_with(['(', '[']));
            if is_used(&text) || needed.iter().any(|later| is_used(later)) {
                needed.push(definition);
            }
        }
        needed.push("var exl = {};");
        needed.reverse();
        (text, needed.join("\n"))
    }

    pub fn column(&mut self, column: &Column) -> String {
        if !self.read.iter().chain(&self.written).any(|known| known.name == column.name) {
            self.read.push(column.clone());
        }
        column.name.to_string()
    }

    pub fn scalar(&mut self, scalar: &Scalar) -> String {
        match scalar {
            Scalar::Column(column) => self.column(column),
            Scalar::Number(number) => format!("{number:?}").trim_end_matches(".0").to_owned(),
            Scalar::Member(it) => member(it),
            Scalar::Unary(Unary::Negate, inner) => format!("-({})", self.scalar(inner)),
            Scalar::Unary(Unary::Ln, inner) => format!("exl.ln({})", self.scalar(inner)),
            Scalar::Unary(function, inner) => format!("Math.{}({})", function.name(), self.scalar(inner)),
            Scalar::Binary(function, left, right) => self.binary(*function, left, right),
            Scalar::When(test, then, otherwise) => {
                let (test, then) = (self.test(test), self.operand(then));
                format!("{test} ? {then} : {}", otherwise.as_ref().map_or("NaN".to_owned(), |it| self.scalar(it)))
            }
            Scalar::FirstPresent(first, second) => {
                format!("exl.firstPresent({}, {})", self.scalar(first), self.scalar(second))
            }
            Scalar::RollUp(coarse, time) => format!("exl.rollUp({}, \"{}\")", self.scalar(time), coarse.name()),
            Scalar::Advance(inner, steps) if inner.ty() == Some(DimType::Int) => {
                format!("{} + {steps}", self.scalar(inner))
            }
            Scalar::Advance(time, steps) => {
                format!("exl.advance({}, {steps}, \"{}\")", self.scalar(time), time.frequency().name())
            }
            Scalar::Position(time) => format!("exl.position({}, \"{}\")", self.scalar(time), time.frequency().name()),
            Scalar::PeriodNumber(time) => {
                format!("exl.periodNumber({}, \"{}\")", self.scalar(time), time.frequency().name())
            }
            Scalar::Left(text, count) => format!("exl.left({}, {count})", self.scalar(text)),
            Scalar::Length(text) => format!("exl.size({})", self.scalar(text)),
        }
    }

    fn operand(&mut self, scalar: &Scalar) -> String {
        let text = self.scalar(scalar);
        if matches!(scalar, Scalar::Binary(..) | Scalar::When(..)) { format!("({text})") } else { text }
    }

    fn binary(&mut self, function: Binary, left: &Scalar, right: &Scalar) -> String {
        let (a, b) = (self.operand(left), self.operand(right));
        match function {
            Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide => {
                format!("{a} {} {b}", function.name())
            }
            Binary::Power => format!("exl.power({a}, {b})"),
            Binary::Log => format!("exl.ln({b}) / exl.ln({a})"),
            Binary::Least => format!("Math.min({a}, {b})"),
            Binary::Greatest => format!("Math.max({a}, {b})"),
            Binary::Round => format!("exl.round({a}, {b})"),
        }
    }

    pub fn test(&mut self, test: &Test) -> String {
        let mut joined = |parts: &[Test], word: &str| {
            format!("({})", parts.iter().map(|part| self.test(part)).collect::<Vec<_>>().join(word))
        };
        match test {
            Test::All(parts) => joined(parts, " && "),
            Test::Any(parts) => joined(parts, " || "),
            Test::Compare(left, comparison, right) => {
                let (a, b) = (self.operand(left), self.operand(right));
                match comparison {
                    Comparison::Equal => format!("{a} === {b}"),
                    Comparison::NotEqual => format!("exl.differ({a}, {b})"),
                    _ => format!("{a} {} {b}", comparison.symbol()),
                }
            }
            Test::In(key, members) => {
                format!(
                    "[{}].indexOf({}) >= 0",
                    members.iter().map(member).collect::<Vec<_>>().join(", "),
                    self.scalar(key)
                )
            }
            Test::Present(column) if is_text(column.ty) => format!("{} !== null", self.column(column)),
            Test::Present(column) => format!("!isNaN({})", self.column(column)),
            Test::Finite(column) => format!("isFinite({})", self.column(column)),
            Test::Not(inner) => format!("!({})", self.test(inner)),
        }
    }

    /// A window that needs only the earlier rows, which come sorted.
    pub fn window(&mut self, result: &Column, Window { partition, of, view }: &Window) {
        let keys: Vec<String> = partition.iter().map(|key| self.column(key)).collect();
        let (memory, x) = (format!("exl.memory(\"{}\", [{}])", result.name, keys.join(", ")), self.column(of));
        let value = match view {
            View::Whole(_) => unreachable!("a step of Kettle's own summarizes whole partitions"),
            View::SoFar(summary, _) => {
                let summary = match summary {
                    Summary::Min => "min",
                    Summary::Max => "max",
                    Summary::Count => "count",
                    _ => "sum",
                };
                format!("exl.soFar({memory}, \"{summary}\", {x})")
            }
            View::Recent(count, _) => format!("exl.recentSum({memory}, {count}, {x})"),
            View::Lag(count, _) => format!("exl.lag({memory}, {count}, {x})"),
            View::Rank => format!("exl.rank({memory}, {x})"),
        };
        self.assign(result, &value);
    }
}

/// A period is the text that results have for it, which sorts in the order of time.
pub fn is_text(ty: Option<DimType>) -> bool {
    !matches!(ty, None | Some(DimType::Int))
}

fn member(member: &Member) -> String {
    if is_text(Some(member.ty())) { string(&member.to_string()) } else { member.to_string() }
}
