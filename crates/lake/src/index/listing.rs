//! The data files in a lake's folder, and the options that each is read with.

use std::path::{Path, PathBuf};

use exl_model::lake::LakeSettings;
use exl_model::source::ReadOptions;
use exl_syntax::wrangle::ast::StatementKind;

use super::store::Stamp;
use crate::Error;
use crate::measures::Files;

/// Programs, settings and notes, which a lake's folder may hold beside its data.
const NOT_DATA: [&str; 7] = ["exl", "wrangle", "atlas", "toml", "ttl", "md", "py"];

pub struct Listed {
    /// Relative to the lake's folder, with `/` on every system.
    pub name: String,
    pub path: PathBuf,
    /// Or why the file cannot be looked at.
    pub stamp: Result<Stamp, String>,
}

/// Sorted by name.
pub fn files(folder: &Path) -> Result<Vec<Listed>, Error> {
    folder.read_dir().map_err(|cause| Error::File { path: folder.into(), cause })?;
    let mut files = vec![];
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).follow_links(true).build() {
        let (path, stamp) = match entry {
            Ok(entry) if !entry.file_type().is_some_and(|kind| kind.is_file()) || !is_data(entry.path()) => continue,
            Ok(entry) => (entry.path().to_owned(), Stamp::of(entry.path()).map_err(|error| error.to_string())),
            Err(ignore::Error::WithPath { path, err }) => (path, Err(err.to_string())),
            Err(error) => (folder.to_owned(), Err(error.to_string())),
        };
        let inner = path.strip_prefix(folder).unwrap_or(&path);
        let name = Vec::from_iter(inner.iter().map(|part| part.to_string_lossy())).join("/");
        let is_writable = inner.to_str().is_some() && !name.contains(char::is_control);
        let stamp = if is_writable { stamp } else { Err("a program could not spell its name".into()) };
        files.push(Listed { name, path, stamp });
    }
    files.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(files)
}

fn is_data(path: &Path) -> bool {
    // Excel keeps a `~$` file beside each workbook that is open.
    let is_lock = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$"));
    !is_lock
        && !path.extension().is_some_and(|extension| NOT_DATA.iter().any(|other| extension.eq_ignore_ascii_case(other)))
}

/// The lines of `[lake.options]`.
pub struct Options(Vec<(Files, ReadOptions)>);

impl Options {
    pub fn new(settings: &LakeSettings) -> Result<Options, Error> {
        let rule = |(files, text): (&String, &String)| match parse(text) {
            Ok(options) => Ok((Files::new(files), options)),
            Err(cause) => Err(Error::Setting { table: "options", key: files.clone(), cause }),
        };
        settings.options.iter().map(rule).collect::<Result<_, _>>().map(Options)
    }

    pub fn of(&self, file: &str) -> ReadOptions {
        let fitting = self.0.iter().filter_map(|(files, options)| Some((files.fit(file)?, options)));
        let mut options = fitting.max_by_key(|(fit, _)| *fit).map(|(_, options)| options.clone()).unwrap_or_default();
        if file.to_lowercase().split('.').skip(1).any(|extension| extension == "geojson") {
            options.format.get_or_insert_with(|| "json".into());
        }
        options
    }
}

fn parse(text: &str) -> Result<ReadOptions, String> {
    let file = exl_syntax::wrangle::parse(&format!("from \"\" with ({text})"));
    let [exl_syntax::wrangle::ast::Statement { kind: StatementKind::From(from), .. }] = &file.statements[..] else {
        return Err("write what `with (…)` would hold, such as 'encoding = \"latin1\"'".into());
    };
    match exl_syntax::options::check(&from.options) {
        (_, mistakes) if !mistakes.is_empty() => Err(mistakes[0].message.clone()),
        (options, _) if options.empty_key.is_some() => Err("`empty_key` has no use in a lake".into()),
        (options, _) => Ok(options),
    }
}
