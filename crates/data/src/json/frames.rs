//! Cuts a stream of JSON into blocks of whole records.

use std::io::Read;

use exl_model::diagnostic::Code;
use exl_model::names;
use exl_model::source::{SourceFix, SourcePart};
use exl_model::wrangle::{Step, selector};

use super::block::{Layout, describe};
use super::boundary::{self, Boundary};
use super::window::{BLOCK_BYTES, Window};
use super::{Block, Broken, Cursor, Kind, NESTING};
use crate::{Error, Result};

/// How many of the keys beside a missing one are kept, to suggest one.
const KEYS_KEPT: usize = 200;

/// The records are the elements of the array at a path in each document. With no path, they are the elements of the
/// one array that the stream holds, or else the stream's values.
pub struct Frames {
    window: Window,
    at: Vec<Step>,
    state: State,
    /// The steps to the value being passed, outside the records.
    path: Vec<Step>,
    /// The most steps of `at` that were found, and the keys where the next one should be.
    reached: usize,
    keys_there: Vec<String>,
    /// How many documents have been searched for `at`.
    pub documents: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Start,
    Records(Layout),
    BeforeValue,
    AfterValue,
    Ended,
}

impl Frames {
    /// Indexes in `at` count from the start.
    pub fn new(reader: Box<dyn Read + Send>, at: &[Step]) -> Frames {
        let state = if at.is_empty() { State::Start } else { State::AfterValue };
        Frames {
            window: Window::new(reader),
            at: at.to_vec(),
            state,
            path: vec![],
            reached: 0,
            keys_there: vec![],
            documents: 0,
        }
    }

    /// Hands on records as they arrive. Otherwise blocks are full, and where they end depends on the data alone.
    pub fn eager(mut self) -> Frames {
        self.window.is_eager = true;
        self
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        let Some(mut block) = self.next_run()? else { return Ok(None) };
        // Many small documents would otherwise each be a block, and threads would mostly wait for their turn.
        let mut last_line = self.window.line;
        while !self.at.is_empty()
            && !self.window.is_eager
            && block.size() < BLOCK_BYTES / 2
            && let Some(run) = self.next_run()?
        {
            block.append(&run, last_line);
            last_line = self.window.line;
        }
        Ok(Some(block))
    }

    /// The next records that stand together in the text.
    fn next_run(&mut self) -> Result<Option<Block>> {
        loop {
            self.state = match self.state {
                State::Start => self.start()?,
                State::Records(layout) => return self.cut(layout).map(Some),
                State::BeforeValue => self.value()?,
                State::AfterValue => self.after_value()?,
                State::Ended => return Ok(None),
            };
        }
    }

    /// An array holds the records, unless another value follows it closely: then it is the first of them.
    fn start(&mut self) -> Result<State> {
        if self.next_token()? != Some(b'[') {
            return Ok(State::Records(Layout::Sequence));
        }
        while self.window.rest().len() < BLOCK_BYTES / 2 && !self.window.has_ended {
            self.window.grow()?;
        }
        let inside = &self.window.rest().as_bytes()[1..];
        Ok(match boundary::by_brackets(inside) {
            Boundary::Closing(at) if !inside[at + 1..].trim_ascii().is_empty() => State::Records(Layout::Sequence),
            _ => State::BeforeValue,
        })
    }

    fn cut(&mut self, layout: Layout) -> Result<Block> {
        let first_line = self.window.line;
        let is_sequence = layout == Layout::Sequence;
        loop {
            let bytes = self.window.rest().as_bytes();
            let boundary = match is_sequence {
                true if self.window.has_ended => Boundary::Closing(bytes.len()),
                true if !self.window.is_eager => boundary::last_between_lines(bytes)
                    .map_or_else(|| boundary::by_brackets(bytes), Boundary::AfterValue),
                _ => boundary::by_brackets(bytes),
            };
            let text = match boundary {
                Boundary::AfterValue(end) => {
                    self.state = State::Records(if is_sequence { layout } else { Layout::LaterElements });
                    self.window.take(end)
                }
                Boundary::Closing(_) if is_sequence => {
                    self.state = State::Ended;
                    self.window.take(bytes.len())
                }
                Boundary::Closing(end) if bytes[end] == b']' => {
                    self.state = State::AfterValue;
                    let text = self.window.take(end);
                    self.window.advance(1);
                    text
                }
                Boundary::None if !self.window.has_ended => {
                    // An open quote or bracket would otherwise swallow the rest of the stream.
                    if bytes.len() >= BLOCK_BYTES {
                        self.check_held(layout, false)?;
                    }
                    self.window.grow()?;
                    continue;
                }
                Boundary::None | Boundary::Closing(_) => {
                    self.check_held(layout, true)?;
                    return Err(Error::new("broken JSON: the array is not closed").at_line(first_line));
                }
            };
            return Ok(Block { text, first_line, layout });
        }
    }

    /// Parses what is held, to find a fault in it. That it stops short is one only if it is all there is.
    fn check_held(&self, layout: Layout, is_all: bool) -> Result<()> {
        let mut records = super::Records::new(self.window.rest(), self.window.line, layout);
        while records.advance()? {
            match records.cursor.skip() {
                Err(broken) if is_all || !records.cursor.is_at_end() => return Err(records.explain(broken)),
                _ => {}
            }
        }
        Ok(())
    }

    fn value(&mut self) -> Result<State> {
        let kind = self.parse(|cursor| cursor.peek())?;
        let is_on_the_way = self.at.starts_with(&self.path);
        if is_on_the_way && self.path.len() > self.reached {
            self.reached = self.path.len();
            self.keys_there.clear();
        }
        if self.path.len() == NESTING {
            self.parse(|_| Err(Broken::TooDeep))?;
        }
        let is_wanted = is_on_the_way && self.path.len() == self.at.len();
        match kind {
            Kind::Array if is_wanted => {
                self.window.advance(1);
                return Ok(State::Records(Layout::FirstElements));
            }
            Kind::Object | Kind::Text | Kind::Number | Kind::Bool if is_wanted => return Err(self.not_an_array(kind)),
            Kind::Array if self.parse(|cursor| cursor.enter_array())? => self.path.push(Step::Index(0)),
            Kind::Object if self.parse(|cursor| cursor.enter_object())? => self.key()?,
            Kind::Array | Kind::Object => return Ok(State::AfterValue),
            _ => return self.parse(|cursor| cursor.skip()).map(|()| State::AfterValue),
        }
        Ok(State::BeforeValue)
    }

    fn key(&mut self) -> Result<()> {
        let key = self.parse(|cursor| Ok(cursor.key()?.decoded().into_owned()))?;
        let is_beside_missing = self.path.len() == self.reached && self.at.starts_with(&self.path);
        if is_beside_missing && self.keys_there.len() < KEYS_KEPT && !self.keys_there.contains(&key) {
            self.keys_there.push(key.clone());
        }
        self.path.push(Step::Key(key.into()));
        Ok(())
    }

    fn after_value(&mut self) -> Result<State> {
        let token = self.next_token()?;
        let (close, otherwise) = match self.path.last() {
            Some(Step::Index(_)) => (b']', Broken::AfterElement),
            Some(Step::Key(_)) => (b'}', Broken::AfterField),
            None if token.is_none() && self.reached < self.at.len() => return Err(self.not_found()),
            None if token.is_none() => return Ok(State::Ended),
            None if self.at.is_empty() => {
                return Err(
                    Error::new("broken JSON: there is more after the array of records").at_line(self.window.line)
                );
            }
            None => {
                self.documents += 1;
                return Ok(State::BeforeValue);
            }
        };
        if token != Some(close) && token != Some(b',') {
            self.parse(|_| Err(otherwise))?;
        }
        self.window.advance(1);
        match self.path.pop() {
            _ if token == Some(close) => return Ok(State::AfterValue),
            Some(Step::Index(index)) => self.path.push(Step::Index(index + 1)),
            _ => self.key()?,
        }
        Ok(State::BeforeValue)
    }

    /// Moves past white space, and gives the byte after it.
    fn next_token(&mut self) -> Result<Option<u8>> {
        loop {
            let mut cursor = Cursor::new(self.window.rest());
            cursor.token();
            self.window.advance(cursor.at);
            match self.window.rest().bytes().next() {
                None if !self.window.has_ended => self.window.grow()?,
                token => return Ok(token),
            }
        }
    }

    /// Passes what `read` reads. If that reaches the end of the window, it is tried again with more text.
    fn parse<T>(&mut self, read: impl Fn(&mut Cursor<'_>) -> Result<T, Broken>) -> Result<T> {
        self.next_token()?;
        loop {
            let mut cursor = Cursor::new(self.window.rest());
            let outcome = read(&mut cursor);
            if cursor.is_at_end() && !self.window.has_ended {
                self.window.grow()?;
                continue;
            }
            let value = outcome.map_err(|broken| describe(broken, &cursor, self.window.line, 0, &self.path))?;
            self.window.advance(cursor.at);
            return Ok(value);
        }
    }

    fn not_an_array(&self, kind: Kind) -> Error {
        let error = Error::new(format!("`at` needs an array, and {} is not one", selector(&self.at)));
        let error = error.at_line(self.window.line).with_code(Code::TypeMismatch).on(SourcePart::Option("at"));
        if kind != Kind::Object {
            return error;
        }
        error.with_help(format!(
            "to get a record for each key, drop `at` and explode `{} -> entries`",
            selector(&self.at)
        ))
    }

    fn not_found(&self) -> Error {
        let mut error = Error::new(format!("there is no {}", selector(&self.at[..=self.reached])));
        let keys = self.keys_there.iter().map(String::as_str);
        if let Step::Key(key) = &self.at[self.reached]
            && let Some(near) = names::nearest(key, keys.clone())
        {
            let mut meant = self.at.clone();
            meant[self.reached] = Step::Key(near.into());
            error.cause.push_str(&format!("; did you mean `{near}`?"));
            error = error.with_fix(SourceFix::Replace(selector(&meant)));
        } else if !self.keys_there.is_empty() {
            error = error.with_help(format!("the keys there are {}", names::listed(keys.take(12), "and")));
        }
        error.with_code(Code::UnknownField).on(SourcePart::Option("at"))
    }
}
