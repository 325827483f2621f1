//! Finding data files, and opening them as UTF-8 text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use exl_model::diagnostic::Code;
use exl_model::names;
use exl_model::source::{ReadOptions, SourceFix, SourcePart};

use crate::error::shown;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CSV in any dialect, TSV, SDMX-CSV and Eurostat's TSV.
    Delimited,
    Spreadsheet,
    Parquet,
    Json,
}

impl Format {
    /// The values of the `format` option, which are also the known extensions.
    pub const NAMES: [(&str, Format); 13] = [
        ("csv", Format::Delimited),
        ("tsv", Format::Delimited),
        ("sdmx-csv", Format::Delimited),
        ("eurostat", Format::Delimited),
        ("xlsx", Format::Spreadsheet),
        ("xlsm", Format::Spreadsheet),
        ("xlsb", Format::Spreadsheet),
        ("xls", Format::Spreadsheet),
        ("ods", Format::Spreadsheet),
        ("parquet", Format::Parquet),
        ("json", Format::Json),
        ("jsonl", Format::Json),
        ("ndjson", Format::Json),
    ];

    fn named(name: &str) -> Option<Format> {
        Format::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, format)| *format)
    }
}

/// Counts the bytes read, as they are on disk. Clones share the count, so another thread can watch it.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    count: Arc<AtomicU64>,
    enough: std::ops::Range<u64>,
}

impl Progress {
    /// Makes a [`Reader`](crate::Reader) stop between two chunks, once the count is in this range.
    pub fn stopping_in(enough: std::ops::Range<u64>) -> Progress {
        Progress { enough, ..Progress::default() }
    }

    pub fn has_enough(&self) -> bool {
        self.enough.contains(&self.bytes())
    }

    pub fn bytes(&self) -> u64 {
        self.count.load(Ordering::Relaxed)
    }

    pub fn advance(&self, bytes: u64) {
        self.count.fetch_add(bytes, Ordering::Relaxed);
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataFile {
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    /// The path as the program would write it, for messages.
    pub name: String,
}

impl DataFile {
    pub fn stdin() -> DataFile {
        DataFile { path: None, name: "standard input".into() }
    }

    /// The files that a path or a glob names, sorted. It is an error if there are none.
    pub fn find(folder: &Path, path: &str) -> Result<Vec<DataFile>> {
        let exact = folder.join(path);
        if exact.is_dir() {
            let glob = format!("{}/*.csv", path.trim_end_matches('/'));
            let error = Error::new(format!("{} is a folder", shown(path))).with_code(Code::MissingSource);
            return Err(error.with_help(format!("to read the files in it, write a glob such as {}", shown(&glob))));
        }
        if exact.exists() {
            return Ok(vec![DataFile { path: Some(exact), name: path.into() }]);
        }
        if !path.contains(['*', '?', '[']) {
            return Err(missing(folder, path));
        }
        let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(in_any_case(path));
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let fault = |cause: String| Error::new(cause).with_code(Code::MissingSource);
        let matches = glob::glob_with(&pattern.to_string_lossy(), options)
            .map_err(|error| fault(format!("{} is not a valid glob: {}", shown(path), error.msg)))?;
        let mut files = vec![];
        for found in matches {
            let found = found.map_err(|error| fault(error.to_string()))?;
            // Excel keeps a `~$` file beside each workbook that is open.
            let is_lock = found.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$"));
            if !found.is_dir() && !is_lock {
                let name = found.strip_prefix(folder).unwrap_or(&found).to_string_lossy().into_owned();
                files.push(DataFile { path: Some(found), name });
            }
        }
        if files.is_empty() { Err(fault(format!("no file matches {}", shown(path)))) } else { Ok(files) }
    }

    /// The size on disk, or 0 if it is not known.
    pub fn size(&self) -> u64 {
        self.path.as_ref().and_then(|path| path.metadata().ok()).map_or(0, |metadata| metadata.len())
    }

    /// The extension under any `.gz` or `.zst`, and that one, in lower case.
    fn extensions(&self) -> (String, Option<&'static str>) {
        let name = self.name.to_lowercase();
        let mut parts = name.rsplit('.');
        let last = parts.next().unwrap_or_default();
        match ["gz", "zst"].into_iter().find(|compression| *compression == last) {
            Some(compression) => (parts.next().unwrap_or_default().into(), Some(compression)),
            None => (last.into(), None),
        }
    }

    pub(crate) fn is_compressed(&self) -> bool {
        self.extensions().1.is_some()
    }

    /// The format that the `format` option or a known extension gives.
    pub fn format(&self, options: &ReadOptions) -> Result<Option<Format>> {
        let Some(name) = &options.format else { return Ok(Format::named(&self.extensions().0)) };
        Format::named(name).map(Some).ok_or_else(|| {
            let known = names::listed(Format::NAMES.map(|(name, _)| names::quoted(name)), "and");
            let error = Error::new(format!("{} is not a format; the formats are {known}", shown(name)));
            error.with_code(Code::BadArgument).on(SourcePart::Option("format"))
        })
    }

    /// The file's bytes, decompressed.
    pub(crate) fn open_bytes(&self, progress: &Progress) -> Result<Box<dyn Read + Send>> {
        let named = |error: io::Error| Error::from(error).in_file(&self.name);
        let inner: Box<dyn Read + Send> = match &self.path {
            Some(path) => Box::new(File::open(path).map_err(named)?),
            None => Box::new(io::stdin()),
        };
        let counted = Counted { inner, progress: progress.clone() };
        Ok(match self.extensions().1 {
            None => Box::new(counted),
            Some("gz") => Box::new(flate2::read::MultiGzDecoder::new(counted)),
            Some(_) => Box::new(zstd::Decoder::new(counted).map_err(named)?),
        })
    }

    pub(crate) fn read_bytes(&self, progress: &Progress) -> Result<bytes::Bytes> {
        let mut bytes = Vec::with_capacity(self.size() as usize);
        self.open_bytes(progress)?.read_to_end(&mut bytes)?;
        if bytes.is_empty() { Err(Error::new("the file is empty")) } else { Ok(bytes.into()) }
    }

    /// The file's text: decompressed, without its byte-order mark, and decoded if that mark or `encoding` asks for it.
    /// Other bytes pass as they are, so the caller must check that they are UTF-8.
    pub fn open_text(&self, options: &ReadOptions, progress: &Progress) -> Result<Box<dyn Read + Send>> {
        let encoding = options.encoding.as_deref().map(encoding).transpose()?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        let encoding = encoding.filter(|encoding| *encoding != encoding_rs::UTF_8);
        decoder.encoding(encoding).utf8_passthru(encoding.is_none()).strip_bom(true).bom_override(true);
        Ok(Box::new(decoder.build(self.open_bytes(progress)?)))
    }
}

/// A glob whose extension matches in any case, since `*.csv` must not pass over `MAY.CSV`.
fn in_any_case(glob: &str) -> String {
    let stem = glob.trim_end_matches(|character: char| character.is_ascii_alphabetic() || character == '.');
    let (stem, extension) = glob.split_at(glob[stem.len()..].find('.').map_or(glob.len(), |point| stem.len() + point));
    let either = |letter: char| format!("[{}{}]", letter.to_ascii_lowercase(), letter.to_ascii_uppercase());
    stem.to_string() + &extension.chars().map(either).collect::<String>()
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    let spellings = [label.to_string(), label.replace(['-', '_', ' '], "")];
    spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes())).ok_or_else(|| {
        Error::new(format!("{} is not an encoding", shown(label)))
            .with_help(r#"common ones are "latin1", "windows-1250", "utf-16le", "shift_jis" and "gbk""#)
            .with_code(Code::BadArgument)
            .on(SourcePart::Option("encoding"))
    })
}

impl Error {
    /// Bytes that are not UTF-8.
    pub fn invalid_text() -> Error {
        Error::new("the text is not UTF-8").with_option("if it is Western European", r#"encoding = "latin1""#)
    }
}

fn missing(folder: &Path, path: &str) -> Error {
    let mut error = Error::new(format!("there is no file {}", shown(path))).with_code(Code::MissingSource);
    let (parent, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let entries = folder.join(parent).join(".").read_dir().into_iter().flatten().flatten();
    let siblings: Vec<String> = entries.take(10_000).filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let with_extension = || siblings.iter().filter(|sibling| sibling.starts_with(&format!("{name}."))).min();
    if let Some(near) = names::nearest(name, siblings.iter().map(String::as_str)).or_else(|| Some(with_extension()?)) {
        let near = format!("{parent}{near}");
        error.cause.push_str(&format!("; did you mean {}?", shown(&near)));
        error = error.with_fix(SourceFix::Replace(near));
    }
    error
}

struct Counted {
    inner: Box<dyn Read + Send>,
    progress: Progress,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.progress.advance(count as u64);
        Ok(count)
    }
}
