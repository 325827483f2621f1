//! Where the records go. A file appears whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

pub enum Output {
    /// Standard output, a pipe or a device.
    Stream(Box<dyn Write + Send>),
    File {
        partial: NamedTempFile,
        path: PathBuf,
    },
}

impl Output {
    pub fn open<'a>(path: Option<&Path>, mut inputs: impl Iterator<Item = &'a PathBuf>) -> anyhow::Result<Output> {
        const INTERRUPTED: i32 = 130;
        let Some(given) = path else { return Ok(Output::Stream(Box::new(io::stdout()))) };
        let cannot_write = || format!("cannot write {}", given.display());
        if given.exists() && !given.is_file() {
            return Ok(Output::Stream(Box::new(File::create(given).with_context(cannot_write)?)));
        }
        let path = given.canonicalize().or_else(|_| std::path::absolute(given)).with_context(cannot_write)?;
        let is_input = inputs.any(|input| input.canonicalize().is_ok_and(|input| input == path));
        ensure!(!is_input, "{} is an input of this run; write to another file", given.display());

        let create = |partial: &Path| File::options().write(true).create_new(true).open(partial);
        let partial = tempfile::Builder::new().prefix(".exl-").make_in(path.parent().unwrap_or(&path), create);
        let partial = partial.map_err(|error| io::Error::from(error.kind())).with_context(cannot_write)?;
        if let Ok(replaced) = path.metadata() {
            partial.as_file().set_permissions(replaced.permissions()).with_context(cannot_write)?;
        }
        let abandoned = partial.path().to_owned();
        ctrlc::set_handler(move || {
            let _ = std::fs::remove_file(&abandoned);
            std::process::exit(INTERRUPTED);
        })?;
        Ok(Output::File { partial, path })
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.flush()?;
        if let Output::File { partial, path } = self {
            partial.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Output::Stream(stream) => stream,
            Output::File { partial, .. } => partial,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
