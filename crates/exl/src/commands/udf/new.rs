//! `exl udf new`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use exl_executor::shown;
use exl_model::diagnostic::Namespace;
use exl_model::settings::{FILE_NAME, Settings};
use exl_model::udf::{self, Language, Skeleton};
use exl_workspace::Workspace;

use super::write_unless_present;
use crate::commands::one_of;
use crate::project::{Usage, root};

/// The words that Python or R keep for themselves, beside EXL's, and the name of the function that sets a worker up.
const TAKEN: &str = "False None True async await break class continue del elif finally global import is lambda nonlocal \
    pass raise return try while yield function repeat next TRUE FALSE NULL NA Inf NaN setup";

#[derive(clap::Args)]
pub struct Args {
    /// The function's name
    name: String,
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The kind of function
    #[arg(long, default_value = "map", value_parser = one_of(&Skeleton::ALL, Skeleton::name))]
    skeleton: Skeleton,
    /// The language of its script
    #[arg(long, default_value = "python", ignore_case = true, value_parser = language_parser())]
    language: Language,
}

fn language_parser() -> impl TypedValueParser<Value = Language> {
    let named = |name: String| if name.eq_ignore_ascii_case("r") { Language::R } else { Language::Python };
    PossibleValuesParser::new(["python", "r"]).map(named)
}

/// The lines of the function's table after `skeleton`, and the files that they name with their texts.
struct Starter {
    settings: String,
    files: Vec<(String, String)>,
}

/// Gives the lines that say what it has done.
pub fn execute(args: &Args) -> anyhow::Result<String> {
    let (name, root) = (args.name.as_str(), root(&args.path)?);
    check_name(name)?;
    let mut workspace = Workspace::default();
    let project = workspace.load(&root);
    let is_defined = workspace.analysis.definition(project, Namespace::Function, name).is_some();
    ensure!(!is_defined, "the project already has a function `{name}`");

    let path = root.folder.join(FILE_NAME);
    let old = match std::fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read.with_context(|| format!("cannot read {}", shown(&path)))?,
    };
    let starter = starter(name, args.skeleton, args.language);
    let gap = if old.is_empty() {
        ""
    } else if old.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let key = if name.is_ascii() { name.to_owned() } else { format!("\"{name}\"") };
    let table = format!("{gap}[udf.{key}]\nskeleton = \"{}\"\n{}", args.skeleton.name(), starter.settings);
    let table = if old.contains("\r\n") { table.replace('\n', "\r\n") } else { table };
    if let Err(fault) = Settings::parse(&(old + &table)) {
        bail!("cannot add to {}: {}", shown(&path), fault.message);
    }

    let written = starter.files.iter().map(|(file, text)| write_unless_present(&root.folder.join(file), text));
    let written: String = written.collect::<anyhow::Result<_>>()?;
    let appended =
        File::options().append(true).create(true).open(&path).and_then(|mut file| file.write_all(table.as_bytes()));
    appended.with_context(|| format!("cannot write {}", shown(&path)))?;
    Ok(format!("{written}declared `{name}` in {}\ncall it as {}\n", shown(&path), usage(name, args.skeleton)))
}

fn check_name(name: &str) -> Result<(), Usage> {
    let is_plain = name.starts_with(char::is_alphabetic) && exl_model::names::written(name) == name;
    let fault = if udf::is_builtin(name) {
        "a built-in function has that name"
    } else if exl_model::names::is_reserved(name) || TAKEN.split_whitespace().any(|word| word == name) {
        "that word is reserved"
    } else if !is_plain {
        "a name starts with a letter, and has only letters, digits and `_`"
    } else {
        return Ok(());
    };
    Err(Usage(format!("a function cannot be called `{name}`: {fault}")))
}

fn starter(name: &str, skeleton: Skeleton, language: Language) -> Starter {
    let script = |python: &str, r: &str| {
        let file = format!("udfs/{name}.{}", language.extension());
        let text = if language == Language::Python { python } else { r }.replace("NAME", name);
        Starter { settings: format!("file = \"{file}\"\nreturns = \"double\"\n"), files: vec![(file, text)] }
    };
    let ready_made = |settings: &str| Starter { settings: settings.to_owned(), files: Vec::new() };
    match skeleton {
        Skeleton::Map => script(include_str!("starters/map.py"), include_str!("starters/map.R")),
        Skeleton::Reduce => script(include_str!("starters/reduce.py"), include_str!("starters/reduce.R")),
        Skeleton::Series => script(include_str!("starters/series.py"), include_str!("starters/series.R")),
        Skeleton::Dedup => ready_made("threshold = 0.8\ntokens = \"words\"\n"),
        Skeleton::Outliers => ready_made("method = \"mad\"\n"),
        Skeleton::Sentiment => {
            let lists = [("positive", "good\n"), ("negative", "bad\n"), ("negations", "not\nno\nnever\n")];
            let file = |key: &str| format!("udfs/{name}-{key}.txt");
            Starter {
                settings: lists.iter().map(|(key, _)| format!("{key} = \"{}\"\n", file(key))).collect(),
                files: lists.iter().map(|(key, words)| (file(key), words.to_string())).collect(),
            }
        }
    }
}

fn usage(name: &str, skeleton: Skeleton) -> String {
    match skeleton {
        Skeleton::Map => format!("`{name}(X)` in EXL, or `t\"field\" -> {name}` in a wrangle file"),
        Skeleton::Reduce => format!("`{name}(X, group by …)` in EXL, or `t\"array\" -> {name}` in a wrangle file"),
        Skeleton::Series => format!("`{name}(X)` in EXL"),
        Skeleton::Dedup => format!("`where not t\"text\" -> {name}` in a wrangle file"),
        Skeleton::Outliers => format!("`{name}(X, group by …)` in EXL, or `t\"number\" -> {name}` in a wrangle file"),
        Skeleton::Sentiment => format!("`t\"text\" -> {name}` in a wrangle file"),
    }
}
