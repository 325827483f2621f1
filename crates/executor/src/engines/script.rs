//! R and Octave: sessions that run the generator's statements, and exchange rows as files of doubles.

use std::fs;
use std::process::Command;

use exl_compile::script::{Generator, LARGEST_MEMBER, Language};
use exl_kernel::Columns;
use exl_mappings::{Composition, Tgd};
use exl_model::Name;
use exl_model::schema::DimType;
use exl_model::settings::Engine;
use rustc_hash::FxHashMap;

use super::dialogue::Dialogue;
use super::rows::Collector;
use super::{Backend, Instance, Ran, Relation, Sources};
use crate::process::Scratch;
use crate::{Error, Result};

pub static R: Backend = Backend {
    engine: Engine::R,
    supports: |graph, id| Generator::supports(graph, id, Language::R).is_ok(),
    sources: Sources::Given,
    start: |composition| start(composition, Language::R),
};

pub static OCTAVE: Backend = Backend {
    engine: Engine::Octave,
    supports: |graph, id| Generator::supports(graph, id, Language::Matlab).is_ok(),
    sources: Sources::Given,
    start: |composition| start(composition, Language::Matlab),
};

const FAULT: &str = "exl: fault";
const NUMBERS: &str = "numbers.bin";
const TEXTS: &str = "texts.bin";

struct Interpreter<'a> {
    name: &'static str,
    generator: Generator<'a>,
    dialogue: Dialogue,
    scratch: Scratch,
    /// The relations with a member that the language cannot hold, by their variables.
    withheld: FxHashMap<String, Columns>,
}

fn start<'a>(composition: &'a Composition<'a>, language: Language) -> Result<Box<dyn Instance + 'a>> {
    let (name, program, options, driver): (_, _, &[&str], _) = match language {
        Language::R => {
            ("r", "R", &["--no-echo", "--no-save", "--no-restore", "--no-init-file"], include_str!("script_driver.R"))
        }
        Language::Matlab => {
            ("octave", "octave-cli", &["--quiet", "--norc", "--no-history"], include_str!("script_driver.m"))
        }
    };
    let scratch = Scratch::new()?;
    scratch.write("start.txt", language.prelude() + driver)?;
    scratch.write("request.txt", "")?;
    let mut command = Command::new(program);
    command.args(options);
    let mut dialogue = Dialogue::start(command, name, &scratch)?;
    dialogue.ask("source('start.txt'); exl_serve();\n")?;
    let generator = Generator::new(composition, language).exact();
    Ok(Box::new(Interpreter { name, generator, dialogue, scratch, withheld: FxHashMap::default() }))
}

impl Interpreter<'_> {
    /// Runs some code, and returns the message of its fault, if any.
    fn attempt(&mut self, code: &str) -> Result<Option<String>> {
        self.scratch.write("request.txt", code)?;
        let answer = self.dialogue.ask("exl_serve();\n")?;
        self.dialogue.forget_messages();
        Ok(answer.split_once(FAULT).map(|(_, message)| message.split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    fn call(&mut self, function: &str, arguments: &[String]) -> Result<()> {
        let fault = self.attempt(&format!("{function}({});\n", arguments.join(", ")))?;
        fault.map_or(Ok(()), |message| Err(Error::new(format!("{}: {message}", self.name))))
    }

    fn variable(&self, relation: &Relation) -> String {
        let Relation { name, member, .. } = relation;
        if member.is_some() { self.generator.mapping_variable(name) } else { self.generator.variable(name) }.to_owned()
    }

    fn text(&self, text: &str) -> String {
        self.generator.language.string(text)
    }

    fn list(&self, items: impl Iterator<Item = String>) -> String {
        let items = items.collect::<Vec<_>>().join(", ");
        match self.generator.language {
            Language::R => format!("list({items})"),
            Language::Matlab => format!("{{{items}}}"),
        }
    }

    fn columns(&self, relation: &Relation) -> String {
        let keys = relation.dims.iter().map(|dimension| self.generator.column(&dimension.name));
        self.list(keys.chain(["value"]).map(|column| self.text(column)))
    }

    fn remove(&mut self, variables: &[String]) -> Result<()> {
        self.call("exl_forget", &[self.list(variables.iter().map(|variable| self.text(variable)))])
    }

    fn read(&self, file: &str) -> Result<Vec<u8>> {
        fs::read(self.scratch.path().join(file)).map_err(|error| Error::new(format!("{}: {file}: {error}", self.name)))
    }
}

fn fits(rows: &Columns) -> bool {
    rows.keys.iter().flatten().all(|member| member.unsigned_abs() <= LARGEST_MEMBER)
        && !rows.dictionaries.iter().flatten().any(|text| text.contains('\0'))
}

impl Instance for Interpreter<'_> {
    fn put(&mut self, relation: &Relation, rows: &Columns) -> Result<()> {
        let variable = self.variable(relation);
        if !fits(rows) {
            self.withheld.insert(variable, rows.clone());
            return Ok(());
        }
        let (mut numbers, mut texts, mut text_count) = (Vec::new(), Vec::new(), 0);
        for (members, dictionary) in rows.keys.iter().zip(&rows.dictionaries) {
            let offset = if dictionary.is_empty() { 0 } else { text_count };
            numbers.extend(members.iter().flat_map(|member| ((member + offset) as f64).to_ne_bytes()));
            texts.extend(dictionary.iter().flat_map(|text| text.bytes().chain([0])));
            text_count += dictionary.len() as i64;
        }
        let mut are_texts: Vec<bool> = relation.types().iter().map(|ty| *ty == DimType::Text).collect();
        if relation.member.is_none() {
            numbers.extend(rows.values.iter().flat_map(|value| value.to_ne_bytes()));
            are_texts.push(false);
        }
        self.scratch.write(NUMBERS, numbers)?;
        self.scratch.write(TEXTS, texts)?;
        let are_texts = self.list(are_texts.into_iter().map(|is_text| u8::from(is_text).to_string()));
        self.call("exl_take", &[self.text(&variable), self.columns(relation), are_texts])
    }

    fn run(&mut self, tgd: &Tgd) -> Result<Ran> {
        let generator = &self.generator;
        let mappings = generator.composition.mappings(tgd).into_iter().map(|name| generator.mapping_variable(name));
        if tgd
            .sources
            .iter()
            .map(|name| generator.variable(name))
            .chain(mappings)
            .any(|it| self.withheld.contains_key(it))
        {
            return Ok(Ran::Refused("it cannot hold an int of over 15 digits, or a text with a NUL".into()));
        }
        let step = generator.step(tgd).map_err(|unsupported| Error::new(unsupported.to_string()))?;
        match self.attempt(&step.code)? {
            Some(message) => Ok(Ran::Refused(message)),
            None if step.scratch.is_empty() => Ok(Ran::Done),
            None => self.remove(&step.scratch).map(|()| Ran::Done),
        }
    }

    fn get(&mut self, relation: &Relation) -> Result<Columns> {
        let variable = self.variable(relation);
        if let Some(rows) = self.withheld.get(&variable) {
            return Ok(rows.clone());
        }
        self.call("exl_give", &[self.text(&variable), self.columns(relation)])?;
        let numbers: Vec<f64> = self.read(NUMBERS)?.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect();
        let texts: Vec<Name> = String::from_utf8_lossy(&self.read(TEXTS)?).split('\0').map(Name::from).collect();
        let (types, mut rows) = (relation.types(), Collector::new(relation.dims.len()));
        let count = numbers.len() / (types.len() + 1);
        for (column, ty) in types.iter().enumerate() {
            for &number in &numbers[column * count..][..count] {
                match ty {
                    DimType::Text => rows.text(column, &texts[number as usize]),
                    _ => rows.number(column, number as i64),
                }
            }
        }
        Ok(Columns { values: numbers[types.len() * count..].to_vec(), ..rows.finished() })
    }

    fn forget(&mut self, relation: &Relation) -> Result<()> {
        let variable = self.variable(relation);
        if self.withheld.remove(&variable).is_some() { Ok(()) } else { self.remove(&[variable]) }
    }
}
