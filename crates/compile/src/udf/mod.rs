//! Weaves a user's script into a Hadoop Streaming mapper and reducer, by templates that a project can replace.

use exl_model::names;
use exl_model::udf::{Language, Skeleton, UserFunction};
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, context};

use crate::File;

pub const TARGET: &str = "hadoop-streaming";

/// The names and texts of the built-in templates.
pub const TEMPLATES: [(&str, &str); 7] = [
    ("common.py.j2", include_str!("templates/common.py.j2")),
    ("mapper.py.j2", include_str!("templates/mapper.py.j2")),
    ("reducer.py.j2", include_str!("templates/reducer.py.j2")),
    ("common.R.j2", include_str!("templates/common.R.j2")),
    ("mapper.R.j2", include_str!("templates/mapper.R.j2")),
    ("reducer.R.j2", include_str!("templates/reducer.R.j2")),
    ("job.sh.j2", include_str!("templates/job.sh.j2")),
];

/// The mapper, the reducer and the shell script that submits them. `source` is the text of the function's script, and
/// `own` holds the project's templates by name. The error names the template and its line.
pub fn weave(
    function: &UserFunction,
    skeleton: Skeleton,
    source: &str,
    own: &[(String, String)],
) -> Result<Vec<File>, String> {
    let (name, Some(script)) = (function.name.as_str(), function.script()) else { return Ok(Vec::new()) };
    if !name.chars().all(names::is_name_part) {
        return Err(format!("`{name}` cannot be part of a file's name; give it one of letters, digits and `_`"));
    }
    let extension = script.language.extension();
    let (mapper, reducer) = (format!("{name}-mapper.{extension}"), format!("{name}-reducer.{extension}"));
    let usual = if script.language == Language::Python { "python3" } else { "Rscript" };
    // A path leads into this project, which the cluster does not have.
    let interpreter = script.interpreter.to_str().filter(|_| script.interpreter.components().count() == 1);
    let values = context! {
        name,
        skeleton => skeleton.name(),
        returns => function.returns.name(),
        file => script.file.file_name().unwrap_or_default().to_string_lossy().as_ref(),
        lines => source.trim_start_matches('\u{feff}').lines().map(str::to_owned).collect::<Vec<_>>(),
        interpreter => interpreter.unwrap_or(usual),
        mapper => mapper.as_str(),
        reducer => reducer.as_str(),
    };
    let outputs = [
        (mapper, format!("mapper.{extension}.j2")),
        (reducer, format!("reducer.{extension}.j2")),
        (format!("{name}-job.sh"), "job.sh.j2".to_owned()),
    ];
    let render = || -> Result<Vec<File>, minijinja::Error> {
        let environment = environment(own)?;
        let file = |(name, template): (String, String)| {
            Ok(File { name, text: environment.get_template(&template)?.render(&values)? })
        };
        outputs.into_iter().map(file).collect()
    };
    render().map_err(|error| {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        causes.last().unwrap_or(&error).to_string()
    })
}

fn environment(own: &[(String, String)]) -> Result<Environment<'_>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.add_filter("literal", literal);
    environment.add_filter("shell", |text: &str| format!("'{}'", text.replace('\'', r"'\''")));
    let own = own.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    TEMPLATES.into_iter().chain(own).try_for_each(|(name, text)| environment.add_template(name, text))?;
    Ok(environment)
}

/// A string as both Python and R write it. It is ASCII, so it means the same in any locale.
fn literal(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' => character.to_string(),
        ..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ => format!("\\U{:08x}", u32::from(character)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
