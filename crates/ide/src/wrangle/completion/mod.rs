//! Completion. The statement at the cursor is usually unfinished, so it is cut there, closed, and checked again.

mod selectors;
mod source;

use exl_analysis::Language;
use exl_analysis::wrangle::fitting_patterns;
use exl_model::date_pattern::DatePattern;
use exl_model::wrangle::{FUNCTIONS, FunctionInfo, Kind as TypeKind, Type};
use exl_model::{Name, names};
use exl_syntax::lexer::Token;
use exl_syntax::wrangle::tokens::{self, STATEMENT_KEYWORDS, is_selector};

use self::selectors::field;
use super::Document;
use super::actions::attributes;
use super::keywords::explanation;
use crate::completing::{self, path_completions};
use crate::types::{Completion, Completions, Kind};
use crate::udf::Callee;

const MAX_FIELDS: usize = 500;

/// The cursor, in terms of tokens.
struct Spot<'a> {
    offset: usize,
    /// The word, string or selector that is being typed.
    current: Option<Token<'a>>,
    /// The statement's tokens before that.
    before: Vec<Token<'a>>,
    /// Whether a new statement can start here, on a line of its own.
    opens_statement: bool,
}

impl<'a> Spot<'a> {
    fn previous(&self) -> &'a str {
        self.before.last().map_or("", |token| token.text)
    }

    fn is_in_from(&self) -> bool {
        self.before.first().is_some_and(|first| first.text == "from")
    }

    fn replacing(&self, items: Vec<Completion>) -> Completions {
        Completions { span: completing::replaced(self.current, self.offset), items, ..Completions::default() }
    }
}

impl<'a> Document<'a> {
    pub fn completions(self, offset: usize) -> Option<Completions> {
        let spot = self.spot(offset)?;
        let mut items = match spot.current {
            Some(token) if is_selector(&token) && spot.is_in_from() => self.source_arrays(),
            Some(token) if is_selector(&token) => return self.in_selector(&spot, token),
            Some(token) if token.text.starts_with('"') && !spot.opens_statement => return self.in_string(&spot, token),
            Some(token) if token.text.starts_with('"') => vec![],
            _ if spot.is_in_from() => self.in_from(&spot),
            _ => match spot.previous() {
                "" | "let" => vec![],
                "->" => {
                    let piped = self.operand_type(&spot.before[..spot.before.len() - 1]).unwrap_or_default();
                    [self.user_functions(), functions(Some(&piped))].concat()
                }
                "explode" => self.arrays().map(|name| Completion::new(names::quoted(name), Kind::Field)).collect(),
                _ if spot.before.last().is_some_and(Token::ends_operand) => after_value(&spot.before),
                _ => self.values(&spot),
            },
        };
        if spot.opens_statement {
            items.splice(0..0, self.statements(&spot));
        }
        Some(spot.replacing(items))
    }

    /// `None` inside a comment.
    fn spot(self, offset: usize) -> Option<Spot<'a>> {
        let (mut before, current) = completing::up_to_cursor(tokens::tokens(self.text), offset);
        if current.is_some_and(|token| token.text.starts_with('/')) {
            return None;
        }
        let start = tokens::statements(self.text, &before).last().map_or(0, |statement| statement.start);
        let before = before.split_off(start);
        let count = |text: &str| before.iter().filter(|token| token.text == text).count();
        let gap = |last: &Token| &self.text[last.end()..current.map_or(offset, |token| token.start)];
        let is_finished = |last: &Token| last.ends_operand() && last.text != "at" && count("(") <= count(")");
        let opens_statement = before.last().is_none_or(|last| is_finished(last) && gap(last).contains(['\n', '\r']));
        Some(Spot { offset, current, before, opens_statement })
    }

    /// Keywords, and an attribute for each field of the source that the file does not copy yet.
    fn statements(self, spot: &Spot) -> Vec<Completion> {
        let end = completing::replaced(spot.current, spot.offset).end;
        if !self.text[end..].split(['\n', '\r']).next().is_none_or(|rest| rest.trim().is_empty()) {
            return vec![];
        }
        let record = &self.checked.draft.record;
        let is_new = |line: &String| line.split_once(" << ").is_some_and(|(_, value)| !self.text.contains(value));
        let copies = if record.is_open() { vec![] } else { attributes(record) };
        let copies = copies.into_iter().filter(is_new).map(|line| Completion::new(line, Kind::Field));
        let words = match spot.current {
            Some(token) if token.text.starts_with('"') => &[][..],
            _ if spot.before.is_empty() => &STATEMENT_KEYWORDS,
            _ => &STATEMENT_KEYWORDS[1..],
        };
        keywords(words).chain(copies).collect()
    }

    fn in_string(self, spot: &Spot, token: Token) -> Option<Completions> {
        let span = completing::inside_string(token, spot.offset);
        let items = match &spot.before[..] {
            [.., last] if spot.is_in_from() && matches!(last.text, "from" | ",") => {
                return Some(path_completions(&self.text[span.start..spot.offset], span));
            }
            [.., last] if last.text == "explode" => {
                self.arrays().map(|name| Completion::new(name.replace('"', "\"\""), Kind::Field)).collect()
            }
            [operand @ .., arrow, name, open]
                if (arrow.text, open.text) == ("->", "(") && name.text.eq_ignore_ascii_case("toDate") =>
            {
                let ty = self.operand_type(operand)?;
                let example = ty.examples.iter().map(|text| text.trim()).find(|text| !text.is_empty())?;
                let item = |pattern: &DatePattern| Completion::new(pattern.text(), Kind::Member).with_detail(example);
                fitting_patterns(&ty).iter().map(item).collect()
            }
            [operand @ .., sign] if matches!(sign.text, "=" | "<>" | "!=") => {
                let examples = self.operand_type(operand)?.examples;
                let values = examples.iter().filter(|value| !value.ends_with('…'));
                values.map(|value| Completion::new(value.replace('"', "\"\""), Kind::Member)).collect()
            }
            _ => return None,
        };
        Some(Completions { span, items, ..Completions::default() })
    }

    fn user_functions(self) -> Vec<Completion> {
        Callee::all(self.analysis, self.project, Language::Wrangle).iter().map(Callee::completion).collect()
    }

    fn arrays(self) -> impl Iterator<Item = &'a Name> {
        let is_array = |ty: &Type| ty.element().is_some();
        self.attributes()
            .filter(move |(attribute, _, ty)| attribute.is_in_target && is_array(ty))
            .map(|(attribute, ..)| &attribute.name)
    }

    fn values(self, spot: &Spot) -> Vec<Completion> {
        let fields = self.fields(&spot.before, "").unwrap_or_default().into_iter().take(MAX_FIELDS);
        let selectors = fields.map(|(step, ty)| {
            let item = field(&step, &ty);
            Completion { insert: Some(format!("t\"{}\"", item.insert.as_ref().unwrap_or(&item.label))), ..item }
        });
        selectors
            .chain(self.user_functions())
            .chain(functions(None))
            .chain(keywords(&["if", "not", "true", "false", "null"]))
            .collect()
    }
}

fn after_value(before: &[Token]) -> Vec<Completion> {
    let count = |text: &str| before.iter().filter(|token| token.text == text).count();
    let awaited = [("if", "then"), ("then", "else")].into_iter().find(|(opener, word)| count(opener) > count(word));
    keywords(awaited.map(|(_, word)| word).as_slice()).chain(keywords(&["iterate", "filter", "and", "or"])).collect()
}

fn keywords<'a>(words: &'a [&str]) -> impl Iterator<Item = Completion> + 'a {
    words.iter().map(|word| Completion::keyword(word).with_documentation(explanation(word).unwrap_or_default()))
}

/// After `->`, those that are made for the piped type come first.
fn functions(piped: Option<&Type>) -> Vec<Completion> {
    let mut functions: Vec<&FunctionInfo> = FUNCTIONS.iter().collect();
    functions.sort_by_key(|info| match (info.parameters[0], piped) {
        (_, None) => 0,
        ("array", Some(ty)) if ty.element().is_some() => 0,
        ("text", Some(ty)) if ty.kind == TypeKind::String => 0,
        ("number", Some(ty)) if ty.is_number() => 0,
        ("struct", Some(ty)) if ty.fields().is_some() => 0,
        ("value", _) => 1,
        _ => 2,
    });
    let item = |info: &FunctionInfo| Completion {
        snippet: (piped.is_none() || !info.takes(1)).then(|| format!("{}($0)", info.name)),
        ..Completion::new(info.name, Kind::Function)
            .with_detail(info.signature())
            .with_documentation(info.documentation)
    };
    functions.into_iter().map(item).collect()
}
