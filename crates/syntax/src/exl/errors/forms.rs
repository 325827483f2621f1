//! Walks a broken statement along the form that its first word promises, to say what is missing where.

use exl_model::diagnostic::{Diagnostic, Edit, Span};
use exl_model::names;

use super::with_keyword;
use crate::errors::{error, replace};
use crate::lexer::{Kind, Token};
use crate::tree::Lowered;

type Step = Lowered<()>;

pub(super) fn first_departure(chunk: &str, tokens: &[Token]) -> Option<Diagnostic> {
    let mut walk = Walk { chunk, tokens, position: 1 };
    let mut found = *walk.statement().err()?;
    if found.fixes.is_empty() && found.help.is_none() {
        found.help = form_of(tokens);
    }
    Some(found)
}

pub(super) fn form_of(tokens: &[Token]) -> Option<String> {
    let form = match tokens[0].text {
        "cube" => "cube NAME(dimension: type, …) -> measure from \"file.csv\"",
        "mapping" => "mapping name(dimension: type, …) -> type from \"file.csv\"",
        "param" => "param NAME: type = default",
        "def" => "def name(X, …) := expression",
        "output" => "output NAME, …",
        "assert" => "assert name: condition",
        "warn" => "warn name: condition",
        "test" => "test name: A = B within 1e-9",
        _ => return None,
    };
    Some(format!("the form is `{form}`"))
}

struct Walk<'a> {
    chunk: &'a str,
    tokens: &'a [Token<'a>],
    position: usize,
}

impl<'a> Walk<'a> {
    fn statement(&mut self) -> Step {
        match self.tokens[0].text {
            "cube" | "mapping" => self.declaration()?,
            "param" => {
                self.name("a name")?;
                self.expect(":", "`:` and a type")?;
                self.name("a type")?;
                if self.peek().is_some() {
                    self.expect("=", "`=` and a default")?;
                    self.expression(&[])?;
                }
            }
            "def" => {
                self.name("a name")?;
                self.list("its parameters in brackets", |walk| walk.name("a parameter's name"))?;
                self.expect(":=", "`:=`")?;
                self.expression(&[])?;
            }
            "output" => self.separated(|walk| walk.name("a cube's name"))?,
            "assert" | "warn" | "test" => self.check()?,
            _ => {
                self.expect(":=", "`:=`")?;
                self.expression(&[])?;
            }
        }
        match self.peek() {
            Some(_) if self.tokens[0].text == "output" => Err(self.expected("a comma")),
            Some(_) => Err(self.expected("the end of the statement")),
            None => Ok(()),
        }
    }

    fn check(&mut self) -> Step {
        let is_test = self.tokens[0].text == "test";
        self.name("a name")?;
        if !is_test && self.eat("for") {
            self.expression(&[":"])?;
        }
        self.expect(":", "`:`")?;
        self.expression(if is_test { &["within"] } else { &[] })?;
        if self.eat("within") { self.expression(&[]) } else { Ok(()) }
    }

    fn declaration(&mut self) -> Step {
        const CLAUSES: [&str; 3] = ["where", "combine", "with"];
        self.name("a name")?;
        if self.tokens[0].text == "cube" && self.is(":=") {
            let keyword = Span::new(self.tokens[0].start, self.tokens[1].start);
            let found = error(self.tokens[0].span(), "`cube` declares a source; a derived cube is just `NAME := …`");
            return Err(Box::new(found.with_fix("Remove `cube`", vec![Edit::replace(keyword, "")])));
        }
        if self.is("(") {
            self.list("its dimensions", |walk| {
                walk.name("a dimension's name")?;
                walk.expect(":", "`:` and a type")?;
                walk.field("a type")
            })?;
            let after_arrow = if self.tokens[0].text == "cube" { "the measure's name" } else { "a type" };
            self.expect("->", &format!("`->` and {after_arrow}"))?;
            self.field(after_arrow)?;
        }
        self.expect("from", "`from`")?;
        self.separated(Walk::source)?;
        while self.peek().is_some() {
            if self.eat("where") || self.eat("combine") {
                self.expression(&CLAUSES)?;
            } else {
                self.expect("with", "`where`, `combine` or `with`")?;
                self.list("options in brackets", |walk| {
                    walk.name("an option's name")?;
                    walk.expect("=", "`=` and a value")?;
                    walk.expression(&[",", ")"])
                })?;
            }
        }
        Ok(())
    }

    /// A name, and perhaps its column.
    fn field(&mut self, wanted: &str) -> Step {
        self.name(wanted)?;
        if self.eat("=") { self.expression(&[",", ")", "from"]) } else { Ok(()) }
    }

    fn source(&mut self) -> Step {
        let rest = &self.tokens[self.position..];
        let is_joined = |pair: &&[Token]| pair[0].end() == pair[1].start && pair[1].text != ",";
        let word = &rest[..rest.len().min(1 + rest.windows(2).take_while(is_joined).count())];
        let is_bare =
            word.iter().all(|token| token.kind != Kind::String && !token.text.starts_with(['"', '\'', '“', '(']));
        if let ([first, .., last], true) = (word, is_bare) {
            let path = Span::new(first.start, last.end());
            return Err(Box::new(replace(
                path,
                "a path goes in double quotes",
                &names::quoted(&self.chunk[path.range()]),
            )));
        }
        if self.peek().is_some_and(|token| token.kind == Kind::String) {
            self.position += 1;
            return Ok(());
        }
        self.name("a path, a table or `values (…)`")?;
        match self.peek() {
            Some(token) if token.kind == Kind::String => self.position += 1,
            Some(token) if token.text == "(" => self.list("rows", |walk| walk.expression(&[",", ")"]))?,
            _ => {}
        }
        Ok(())
    }

    /// Passes over an expression up to one of `ends`, and stops at what cannot stand in one.
    fn expression(&mut self, ends: &[&str]) -> Step {
        let mut depth = 0usize;
        while let Some(token) = self.peek().filter(|token| depth > 0 || !ends.contains(&token.text)) {
            let previous = &self.tokens[self.position - 1];
            let is_operand = previous.ends_operand();
            match token.text {
                "(" if is_operand && previous.kind != Kind::Name => return Err(self.expected("an operator or a comma")),
                "(" => depth += 1,
                ")" => depth = depth.saturating_sub(1),
                ";" if depth > 0 && is_operand => {
                    return Err(Box::new(replace(token.span(), "arguments are separated by commas", ",")));
                }
                "group" | "as" | "within" | "," if depth > 0 => {}
                "group" => {
                    return Err(Box::new(error(
                        token.span(),
                        "`group` follows a comma, inside an aggregate's brackets",
                    )));
                }
                "where" => {
                    let found = error(token.span(), "`where` belongs to a declaration");
                    return Err(Box::new(
                        found.with_help("to keep some of a cube's tuples, write `filter(X, condition)`"),
                    ));
                }
                "," | ":" | ":=" | "->" | "as" | "within" | "from" | "for" | "with" | "combine" if is_operand => {
                    return Err(self.expected("an operator"));
                }
                _ => {}
            }
            self.position += 1;
        }
        Ok(())
    }

    fn list(&mut self, wanted: &str, item: impl Fn(&mut Self) -> Step) -> Step {
        self.expect("(", wanted)?;
        while !self.eat(")") {
            item(self)?;
            if !self.is(")") {
                self.expect(",", "a comma or `)`")?;
            }
        }
        Ok(())
    }

    fn separated(&mut self, item: impl Fn(&mut Self) -> Step) -> Step {
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        Ok(())
    }

    fn peek(&self) -> Option<&'a Token<'a>> {
        self.tokens.get(self.position)
    }

    fn is(&self, text: &str) -> bool {
        self.peek().is_some_and(|token| token.text == text)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.is(text);
        self.position += usize::from(is_there);
        is_there
    }

    fn name(&mut self, wanted: &str) -> Step {
        self.peek().filter(|token| token.kind == Kind::Name).ok_or_else(|| self.expected(wanted))?;
        self.position += 1;
        Ok(())
    }

    fn expect(&mut self, text: &str, wanted: &str) -> Step {
        if self.eat(text) {
            return Ok(());
        }
        let next = self.tokens.get(self.position + 1).filter(|next| next.text == ">");
        Err(match (text, self.peek()) {
            (":=", Some(token)) if token.text == "=" => {
                Box::new(replace(token.span(), "a `def` is defined with `:=`", ":="))
            }
            ("=", Some(token)) if token.text == ":=" => Box::new(replace(token.span(), "this is written `=`", "=")),
            ("->", Some(token)) if let Some(next) = next => {
                Box::new(replace(Span::new(token.start, next.end()), "the arrow is written `->`", "->"))
            }
            _ => self.expected(wanted),
        })
    }

    fn expected(&self, wanted: &str) -> Box<Diagnostic> {
        let previous = &self.tokens[self.position - 1];
        Box::new(match self.peek() {
            Some(token) => {
                let message = format!("expected {wanted} after `{}`, but found `{}`", previous.text, token.text);
                with_keyword(error(token.span(), message), token)
            }
            None => super::unfinished_after(previous, wanted),
        })
    }
}
