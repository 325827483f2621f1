//! Completion. The statement at the cursor is usually unfinished, so it is cut there, closed, and checked again.

use exl_analysis::wrangle::{Checked, check_like};
use exl_model::date_pattern::DatePattern;
use exl_model::diagnostic::Span;
use exl_model::wrangle::{FUNCTIONS, FunctionInfo, Kind as TypeKind, Op, Root, Step, Type};
use exl_model::{Name, names};
use exl_syntax::lexer::{Kind as TokenKind, Token};
use exl_syntax::options::OPTIONS;
use exl_syntax::wrangle::parse;
use exl_syntax::wrangle::tokens::{self, INFIX_KEYWORDS, STATEMENT_KEYWORDS, is_selector};

use super::Document;
use super::hover::examples;
use crate::types::{Completion, Completions, Kind};

const MAX_FIELDS: usize = 500;

/// The cursor, in terms of tokens.
struct Spot<'a> {
    offset: usize,
    /// The word, string or selector that is being typed.
    current: Option<Token<'a>>,
    /// The statement's tokens before that.
    before: Vec<Token<'a>>,
}

impl<'a> Document<'a> {
    /// `tables` names the project's other wrangle files.
    pub fn completions(self, offset: usize, tables: &[Name]) -> Option<Completions> {
        let spot = self.spot(offset)?;
        let previous = spot.before.last().map_or("", |token| token.text);
        let is_from = spot.before.first().is_some_and(|first| first.text == "from");
        match spot.current {
            Some(token) if is_selector(&token) => self.in_selector(&spot, token),
            Some(token) if token.text.starts_with('"') => self.in_string(&spot, token, is_from),
            current => {
                let items = match previous {
                    _ if is_from => in_from(&spot.before, tables),
                    "->" => functions(true).collect(),
                    "explode" => self.arrays().map(|name| Completion::new(names::quoted(name), Kind::Field)).collect(),
                    "let" => vec![],
                    _ if spot.before.last().is_none_or(Token::ends_operand) => self.after_value(&spot),
                    _ => self.values(&spot),
                };
                Some(Completions {
                    span: current.map_or(Span::empty(offset), |token| token.span()),
                    items,
                    ..Completions::default()
                })
            }
        }
    }

    /// `None` inside a comment.
    fn spot(self, offset: usize) -> Option<Spot<'a>> {
        let mut before: Vec<Token> =
            tokens::tokens(self.text).into_iter().take_while(|token| token.start < offset).collect();
        let holds_cursor = |token: &mut Token| match token.kind {
            TokenKind::Symbol => false,
            TokenKind::String => offset < token.end(),
            _ => offset <= token.end(),
        };
        let current = before.pop_if(holds_cursor);
        if current.is_some_and(|token| token.kind == TokenKind::Comment) {
            return None;
        }
        before.retain(|token| token.kind != TokenKind::Comment);
        let start = tokens::statements(self.text, &before).last().map_or(0, |statement| statement.start);
        Some(Spot { offset, current, before: before.split_off(start) })
    }

    /// Checks the file up to the cursor's token, with `inserted` there and whatever closes the statement after it.
    fn mended(self, before: &[Token], inserted: &str) -> Option<Checked> {
        let mut closers: Vec<&str> = Vec::new();
        for token in before {
            match token.text {
                "(" => closers.push(")"),
                "if" => closers.extend([" else null", " then null"]),
                ")" | "then" | "else" => drop(closers.pop()),
                _ => {}
            }
        }
        closers.reverse();
        // A call's arguments are checked only if they are of the right number.
        ["", ", null", ", null, null"].into_iter().find_map(|more| {
            let text = format!("{} {inserted}{more}{}", &self.text[..before.last()?.end()], closers.concat());
            let file = parse(&text);
            let checked = check_like(&file, self.checked);
            let last = checked.selections.last()?;
            (file[last.expr].span.start > before.last()?.end() || !inserted.starts_with("t\"")).then_some(checked)
        })
    }

    /// The fields after a path, and the attributes too if the path is empty and starts at the record.
    fn fields(self, before: &[Token], path: &str) -> Option<Vec<(Step, Type)>> {
        let checked = self.mended(before, &format!("t\"{}\"", if path.is_empty() { "." } else { path }))?;
        let selection = checked.selections.last()?;
        let table = &checked.draft;
        let mut fields: Vec<(Name, Type)> = Vec::new();
        if selection.root == Root::Record && selection.types.len() == 1 {
            let is_own = |name: &Name| before.iter().take(2).any(|token| token.text == names::quoted(name));
            let earlier = table.attributes.iter().filter(|attribute| !is_own(&attribute.name));
            fields.extend(earlier.map(|attribute| (attribute.name.clone(), table[attribute.value].ty.clone())));
        }
        let attributes = fields.len();
        let parent = selection.types.last()?;
        for field in
            parent.struct_variant().as_ref().unwrap_or(parent).fields().into_iter().flat_map(|known| &known.named)
        {
            if !fields[..attributes].iter().any(|(name, _)| *name == field.name) {
                fields.push((field.name.clone(), field.ty.clone()));
            }
        }
        fields.rotate_left(attributes);
        let mut steps: Vec<(Step, Type)> = fields.into_iter().map(|(name, ty)| (Step::Key(name), ty)).collect();
        if let TypeKind::Array(element) = &selection.types.last()?.kind {
            steps.extend([0, -1].map(|index| (Step::Index(index), Type::clone(element))));
        }
        Some(steps)
    }

    fn in_selector(self, spot: &Spot, token: Token) -> Option<Completions> {
        let start = token.start + 2;
        let typed = self.text.get(start..spot.offset)?;
        let mut is_quoted = false;
        let mut step_start = 0;
        for (at, character) in typed.char_indices() {
            is_quoted ^= character == '\'' && (is_quoted || at == step_start || typed[..at].ends_with('\''));
            step_start = if character == '.' && !is_quoted { at + 1 } else { step_start };
        }
        let path = &typed[..step_start.saturating_sub(1)];
        let rest = &self.text[spot.offset..token.end()];
        let end = spot.offset + if token.kind == TokenKind::String { rest.find(['.', '"']).unwrap_or(0) } else { 0 };
        let items = self.fields(&spot.before, path)?;
        Some(narrowed(items, &typed[step_start..], Span::new(start + step_start, end)))
    }

    fn in_string(self, spot: &Spot, token: Token, is_from: bool) -> Option<Completions> {
        let end = if token.kind == TokenKind::String { token.end() - 1 } else { spot.offset };
        let span = Span::new(token.start + 1, end);
        let items = match &spot.before[..] {
            [.., last] if is_from && matches!(last.text, "from" | ",") => {
                let typed = &self.text[span.start..spot.offset];
                let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
                let span = Span::new(span.start + folder.len(), end);
                return Some(Completions { span, folder: Some(folder.into()), ..Completions::default() });
            }
            [.., last] if last.text == "explode" => {
                self.arrays().map(|name| Completion::new(name.replace('"', "\"\""), Kind::Field)).collect()
            }
            [.., arrow, name, open]
                if (arrow.text, open.text) == ("->", "(") && name.text.eq_ignore_ascii_case("toDate") =>
            {
                let table = self.mended(&spot.before, "\"yyyy\"")?.draft;
                let input = table
                    .nodes
                    .iter()
                    .rev()
                    .find_map(|node| if let Op::ToDate(input, _) = node.op { Some(input) } else { None })?;
                let texts: Vec<&str> =
                    table[input].ty.examples.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).collect();
                let item = |pattern: &DatePattern| Completion::new(pattern.text(), Kind::Member).with_detail(texts[0]);
                DatePattern::fitting(&texts).iter().map(item).collect()
            }
            [.., field, sign] if is_selector(field) && matches!(sign.text, "=" | "<>" | "!=") => {
                let (_, selection) =
                    self.selectors().find(|(_, selection)| self.file[selection.expr].span == field.span())?;
                let values = selection.types.last()?.examples.iter().filter(|value| !value.ends_with('…'));
                values.map(|value| Completion::new(value.replace('"', "\"\""), Kind::Member)).collect()
            }
            _ => return None,
        };
        Some(Completions { span, items, ..Completions::default() })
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
        selectors.chain(functions(false)).chain(keywords(&["if", "not", "true", "false", "null"])).collect()
    }

    fn after_value(self, spot: &Spot) -> Vec<Completion> {
        let start = spot.current.map_or(spot.offset, |token| token.start);
        let opens_line = spot.before.last().is_none_or(|last| self.text[last.end()..start].contains(['\n', '\r']));
        let mut items: Vec<Completion> = keywords(if spot.before.is_empty() { &[] } else { &INFIX_KEYWORDS }).collect();
        if opens_line {
            let starts = if spot.before.is_empty() { &STATEMENT_KEYWORDS[..] } else { &STATEMENT_KEYWORDS[1..] };
            items.splice(0..0, keywords(starts));
        }
        items
    }
}

fn in_from(before: &[Token], tables: &[Name]) -> Vec<Completion> {
    let is_in_options =
        before.iter().any(|token| token.text == "(") && before.last().is_some_and(|last| last.text != ")");
    match before.last().map_or("", |last| last.text) {
        "(" | "," if is_in_options => OPTIONS
            .iter()
            .map(|info| Completion {
                documentation: Some(info.documentation.into()),
                insert: Some(format!("{} = {}", info.name, info.example)),
                ..Completion::new(info.name, Kind::Keyword)
            })
            .collect(),
        _ if is_in_options => vec![],
        "from" | "," => tables.iter().map(|name| Completion::new(names::written(name), Kind::Table)).collect(),
        _ => keywords(&["at", "with", "let", "where"]).collect(),
    }
}

fn keywords<'a>(words: &'a [&str]) -> impl Iterator<Item = Completion> + 'a {
    words.iter().map(|word| Completion::keyword(word))
}

fn functions(is_piped: bool) -> impl Iterator<Item = Completion> {
    let item = move |info: &FunctionInfo| Completion {
        documentation: Some(info.documentation.into()),
        snippet: (!is_piped || !info.takes(1)).then(|| format!("{}($0)", info.name)),
        ..Completion::new(info.name, Kind::Function).with_detail(info.signature())
    };
    FUNCTIONS.iter().map(item)
}

fn field(step: &Step, ty: &Type) -> Completion {
    let written = step.to_string();
    let label = if let Step::Key(key) = step { key.to_string() } else { written.clone() };
    Completion {
        insert: (written != label).then_some(written),
        documentation: Some(examples(ty)).filter(|examples| !examples.is_empty()),
        ..Completion::new(label, Kind::Field).with_detail(ty.abridged(40))
    }
}

/// The editor filters a short list itself. A long one is cut down to what has been typed.
fn narrowed(fields: Vec<(Step, Type)>, typed: &str, span: Span) -> Completions {
    let is_incomplete = fields.len() > MAX_FIELDS;
    let typed = typed.trim_start_matches('\'').to_lowercase();
    let fitting = fields.iter().filter(|(step, _)| !is_incomplete || step.to_string().to_lowercase().contains(&typed));
    Completions {
        span,
        items: fitting.take(MAX_FIELDS).map(|(step, ty)| field(step, ty)).collect(),
        is_incomplete,
        folder: None,
    }
}
