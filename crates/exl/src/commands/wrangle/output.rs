//! Where the records go. A file appears whole or not at all, and only if no input changed meanwhile.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use exl_analysis::Language;
use exl_executor::{Inputs, Staged, Staging};

pub struct Output {
    name: String,
    writer: Box<dyn Write + Send>,
    /// `None` for standard output, a pipe or a device.
    pending: Option<(Staging, Staged, Inputs)>,
}

impl Output {
    pub fn open<'a>(path: Option<&Path>, inputs: impl Iterator<Item = &'a PathBuf>) -> anyhow::Result<Output> {
        let Some(given) = path else {
            return Ok(Output { name: "the records".into(), writer: Box::new(io::stdout()), pending: None });
        };
        let name = given.display().to_string();
        let cannot_write = || format!("cannot write {name}");
        if given.exists() && !given.is_file() {
            return Ok(Output {
                writer: Box::new(File::create(given).with_context(cannot_write)?),
                name,
                pending: None,
            });
        }
        let path = given.canonicalize().or_else(|_| std::path::absolute(given)).with_context(cannot_write)?;
        let mut inputs = Vec::from_iter(inputs.cloned());
        ensure!(!Inputs::new(inputs.clone()).includes(&path), "{name} is an input of this run; write to another file");
        inputs.retain(|input| input.is_file() && Language::of(input).is_none());
        let inputs = Inputs::new(inputs);

        let mut staging = Staging::new(path.parent().unwrap_or(&path))?;
        let (staged, file) = staging.create(&path)?;
        Ok(Output { name, writer: Box::new(file), pending: Some((staging, staged, inputs)) })
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.flush()?;
        drop(self.writer);
        let Some((staging, staged, inputs)) = self.pending else { return Ok(()) };
        inputs.ensure_unchanged(|| Ok(Vec::new()))?;
        Ok(staging.publish(&[], &[staged])?)
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.named(error))
    }
}
