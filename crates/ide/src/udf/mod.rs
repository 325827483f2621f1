//! User functions in the editor, in EXL and wrangle files alike. Their scripts are read as text.

mod script;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use exl_analysis::{Analysis, Language, ProjectId};
use exl_model::diagnostic::Span;
use exl_model::names::written;
use exl_model::report::abridged;
use exl_model::udf::{Body, Dedup, Form, Method, Outliers, Returns, Script, Tokens, UserFunction};

use crate::markdown::{self, code, fenced};
use crate::types::{Completion, Kind, Location, Signature};

const DOCUMENTATION_CHARACTERS: usize = 2000;

/// A function as a file of one language sees it.
pub(crate) struct Callee<'a> {
    analysis: &'a Analysis,
    project: ProjectId,
    language: Language,
    pub function: Arc<UserFunction>,
}

impl<'a> Callee<'a> {
    pub fn named(analysis: &'a Analysis, project: ProjectId, language: Language, name: &str) -> Option<Callee<'a>> {
        Some(Callee { analysis, project, language, function: analysis.user_function(project, name)? })
    }

    /// Those that the language can call.
    pub fn all(analysis: &'a Analysis, project: ProjectId, language: Language) -> Vec<Callee<'a>> {
        let is_callable = |function: &Arc<UserFunction>| match language {
            Language::Exl => function.returns.is_measure() && !function.takes_text(),
            _ => function.form != Form::Series,
        };
        let functions = analysis.user_functions(project).into_iter().filter(is_callable);
        functions.map(|function| Callee { analysis, project, language, function }).collect()
    }

    fn parameters(&self) -> &'static [&'static str] {
        if self.language == Language::Exl { self.function.exl_parameters() } else { self.function.wrangle_parameters() }
    }

    fn label(&self) -> String {
        let function = &self.function;
        format!("{}({}) -> {}", written(&function.name), self.parameters().join(", "), function.returns.name())
    }

    pub fn signature(&self, argument: usize) -> Signature {
        Signature::new(self.label(), &self.documentation(), self.parameters(), argument)
    }

    pub fn hover(&self) -> Vec<String> {
        let language = if self.language == Language::Exl { "exl" } else { "wrangle" };
        vec![fenced(language, &self.label()), self.documentation()]
    }

    pub fn completion(&self) -> Completion {
        let item =
            Completion::new(self.function.name.as_str(), Kind::Function).with_insert(written(&self.function.name));
        item.with_detail(self.label()).with_documentation(self.documentation())
    }

    fn documentation(&self) -> String {
        match &self.function.body {
            Body::Script(script) => self.script_documentation(script),
            Body::Sentiment(lists) => format!(
                "The tone of a text, from -1 to 1, by the words in {} and {}.",
                self.shown(&lists.positive),
                self.shown(&lists.negative)
            ),
            Body::Atlas(aggregate) => {
                let documentation = markdown::text(aggregate.documentation.as_deref().unwrap_or_default());
                markdown::sections([fenced("atlas", &aggregate.header), documentation])
            }
            Body::Dedup(dedup) => dedup_documentation(dedup, self.function.returns),
            Body::Outliers(outliers) => outliers_documentation(outliers, self.function.returns),
        }
    }

    fn shown(&self, file: &Path) -> String {
        code(&file.strip_prefix(self.analysis.root(self.project)).unwrap_or(file).to_string_lossy())
    }

    /// The functions of the script that are called.
    fn entry_points(&self) -> Vec<&str> {
        match self.function.form {
            Form::Aggregate => vec!["map", "reduce", "finish"],
            _ => vec![&self.function.name],
        }
    }

    fn script_documentation(&self, script: &Script) -> String {
        let kind = match self.function.form {
            Form::Aggregate => "An aggregate",
            Form::Series => "A function of each series",
            Form::Map | Form::Population => "A function of each value",
        };
        let mut sections =
            vec![format!("{kind}, written in {} in {}.", script.language.name(), self.shown(&script.file))];
        let text = self.analysis.script_text(self.project, &self.function).unwrap_or_default();
        for found in self.entry_points().into_iter().filter_map(|name| script::definition(&text, script.language, name))
        {
            sections.push(fenced(&script.language.name().to_lowercase(), found.header));
            sections.push(markdown::text(&abridged(&found.documentation, DOCUMENTATION_CHARACTERS)));
        }
        markdown::sections(sections)
    }

    fn place_in_script(&self) -> Option<Location> {
        let (script, text) = (self.function.script()?, self.analysis.script_text(self.project, &self.function));
        let found =
            text.and_then(|text| Some(script::definition(&text, script.language, self.entry_points()[0])?.name));
        Some(Location { file: script.file.clone(), span: found.unwrap_or(Span::empty(0)) })
    }
}

/// A function's place in its script. One that has none, or is broken, is where it is declared.
pub(crate) fn definition(analysis: &Analysis, project: ProjectId, name: &str) -> Option<Location> {
    let declared = analysis.user_function_span(project, name)?;
    let in_script = Callee::named(analysis, project, Language::Exl, name).and_then(|callee| callee.place_in_script());
    in_script.or_else(|| Some(Location { file: analysis.path(declared.file).to_path_buf(), span: declared.span }))
}

fn dedup_documentation(Dedup { threshold, tokens }: &Dedup, returns: Returns) -> String {
    let tokens = if *tokens == Tokens::Words { "words" } else { "trigrams" };
    let subject = match returns {
        Returns::Array => "A struct of `of` and `similarity` for each earlier record whose text has",
        _ => "Whether the text of an earlier record has",
    };
    format!("{subject} a Jaccard similarity of at least {threshold} with this one, by their {tokens}.")
}

fn outliers_documentation(Outliers { method, threshold }: &Outliers, returns: Returns) -> String {
    let distance = match method {
        Method::Mad => "scaled median deviations from the median",
        Method::Iqr => "interquartile ranges beyond the quartiles",
        Method::Zscore => "standard deviations from the mean",
    };
    match returns {
        Returns::Boolean => format!("Whether a number lies more than {threshold} {distance} of its group or table."),
        _ => format!("How many {distance} of its group or table a number lies."),
    }
}
