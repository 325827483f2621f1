//! Where the syntax of R and that of Matlab differ.

use exl_mappings::Binding;
use exl_model::condition::Comparison;
use exl_model::function::Binary;

use super::code::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    R,
    /// The part of it that Octave also runs.
    Matlab,
}

impl Language {
    pub(super) fn choose<T>(self, r: T, matlab: T) -> T {
        match self {
            Language::R => r,
            Language::Matlab => matlab,
        }
    }

    pub fn name(self) -> &'static str {
        self.choose("r", "matlab")
    }

    /// The text as comment lines.
    pub fn comment(self, text: &str) -> String {
        let mark = self.choose("#", "%");
        let line = |line: &str| format!("{mark} {}", line.replace(char::is_control, " ")).trim_end().to_owned() + "\n";
        text.lines().map(line).collect()
    }

    pub(super) fn indent(self) -> &'static str {
        self.choose("  ", "    ")
    }

    pub(super) fn statement(self, code: &Code) -> String {
        code.laid_out(self.indent(), self.choose("", " ...")) + self.choose("\n", ";\n")
    }

    pub(super) fn assignment(self, variable: &str, code: Code) -> String {
        self.statement(&code.after(format!("{} {} ", self.quoted(variable), self.choose("<-", "="))))
    }

    pub(super) fn variable(self, name: &str) -> Code {
        Code::word(self.quoted(name))
    }

    pub(super) fn column(self, table: &str, column: &str) -> Code {
        Code::word(format!("{}{}{}", self.quoted(table), self.choose("$", "."), self.quoted(column)))
    }

    /// A function as a value.
    pub(super) fn function(self, name: &str) -> Code {
        Code::word(format!("{}{name}", self.choose("", "@")))
    }

    pub(super) fn text(self, text: &str) -> Code {
        Code::word(self.string(text))
    }

    /// A text literal on one line.
    pub fn string(self, text: &str) -> String {
        match self {
            Language::R => {
                let escape = |character: char| match character {
                    '"' | '\\' => format!("\\{character}"),
                    _ if character.is_control() => format!("\\u{:04x}", u32::from(character)),
                    _ => character.to_string(),
                };
                format!("\"{}\"", text.chars().map(escape).collect::<String>())
            }
            Language::Matlab => {
                let escape = |character: char| match character {
                    '\'' => "''".to_owned(),
                    _ if character.is_ascii_control() => format!("', char({}), '", u32::from(character)),
                    _ => character.to_string(),
                };
                let quoted = format!("'{}'", text.chars().map(escape).collect::<String>());
                if text.contains(|it: char| it.is_ascii_control()) { format!("[{quoted}]") } else { quoted }
            }
        }
    }

    pub(super) fn texts<'t>(self, texts: impl IntoIterator<Item = &'t str>) -> Code {
        let (open, close) = self.choose(("c(", ")"), ("{", "}"));
        Code::enclosed(open, texts.into_iter().map(|text| self.text(text)), close)
    }

    pub(super) fn numbers(self, numbers: impl IntoIterator<Item = Code>) -> Code {
        let (open, close) = self.choose(("c(", ")"), ("[", "]"));
        Code::enclosed(open, numbers, close)
    }

    /// A column and its name, among the arguments of `table_of`.
    pub(super) fn named(self, name: &str, column: Code) -> Code {
        match self {
            Language::R => column.after(format!("{} = ", self.quoted(name))),
            Language::Matlab => column.after(format!("{}, ", self.string(name))),
        }
    }

    pub(super) fn arithmetic(self, function: Binary, left: Code, right: Code) -> Code {
        let (elementwise, binding) = match function {
            Binary::Add | Binary::Subtract => ("", Binding::Sum),
            Binary::Power => (".", Binding::Power),
            _ => (".", Binding::Product),
        };
        left.infix(&format!("{}{}", self.choose("", elementwise), function.name()), binding, right).unbounded()
    }

    pub(super) fn compare(self, left: Code, comparison: Comparison, right: Code) -> Code {
        let operator = match comparison {
            Comparison::Equal => "==",
            Comparison::NotEqual => self.choose("!=", "~="),
            _ => comparison.symbol(),
        };
        left.infix(operator, Binding::Comparison, right)
    }

    pub(super) fn not(self, condition: Code) -> Code {
        condition.prefixed(self.choose("!", "~"), Binding::Not)
    }

    pub(super) fn is_among(self, member: Code, members: Code) -> Code {
        match self {
            Language::R => member.infix("%in%", Binding::Comparison, members),
            Language::Matlab => Code::call("ismember", [member, members]),
        }
    }
}
