//! Diagnostics on the terminal and for other programs.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term::{self, termcolor};
use exl_analysis::{Analysis, FileId, ProjectId};
use exl_executor::shown;
use exl_model::diagnostic::{Diagnostic, Severity};

/// In bytes. A longer line of a program is named by its number alone.
const LONGEST_QUOTED_LINE: usize = 1000;

pub type Found = (FileId, Diagnostic);

pub fn of_project(analysis: &Analysis, project: ProjectId) -> Vec<Found> {
    analysis.files(project).into_iter().flat_map(|file| of_file(analysis, file)).collect()
}

pub fn of_file(analysis: &Analysis, file: FileId) -> impl Iterator<Item = Found> {
    analysis.diagnostics(file, usize::MAX).into_iter().map(move |diagnostic| (file, diagnostic))
}

pub fn to_stderr(analysis: &Analysis, found: &[Found]) -> anyhow::Result<()> {
    human(analysis, found, termcolor::BufferedStandardStream::stderr(colours(io::stderr().is_terminal())))
}

pub fn to_stdout(analysis: &Analysis, found: &[Found]) -> anyhow::Result<()> {
    human(analysis, found, termcolor::BufferedStandardStream::stdout(colours(io::stdout().is_terminal())))
}

fn colours(is_terminal: bool) -> termcolor::ColorChoice {
    if is_terminal { termcolor::ColorChoice::Auto } else { termcolor::ColorChoice::Never }
}

fn human(analysis: &Analysis, found: &[Found], mut out: termcolor::BufferedStandardStream) -> anyhow::Result<()> {
    let mut files = SimpleFiles::new();
    let mut ids = HashMap::new();
    for (file, diagnostic) in found {
        let mut id_of = |file: FileId| {
            *ids.entry(file).or_insert_with(|| files.add(shown(&analysis.path(file)), with_line_feeds(analysis, file)))
        };
        let mut labels = vec![Label::primary(id_of(*file), diagnostic.span.range())];
        for related in &diagnostic.related {
            let Some(place) = analysis.locate(*file, &related.place) else { continue };
            labels.push(Label::secondary(id_of(place.file), place.span.range()).with_message(&related.message));
        }
        let is_on_long_line = |label: &Label<usize>| {
            let line = files.line_index(label.file_id, label.range.start);
            line.and_then(|line| files.line_range(label.file_id, line))
                .is_ok_and(|line| line.len() > LONGEST_QUOTED_LINE)
        };
        let display_style =
            if labels.iter().any(is_on_long_line) { term::DisplayStyle::Medium } else { term::DisplayStyle::Rich };
        let rendered = match diagnostic.severity {
            Severity::Error => codespan::Diagnostic::error(),
            Severity::Warning => codespan::Diagnostic::warning(),
        };
        let rendered = rendered
            .with_code(diagnostic.code.name())
            .with_message(&diagnostic.message)
            .with_labels(labels)
            .with_notes(diagnostic.help.iter().map(|help| format!("help: {help}")).collect());
        term::emit_to_write_style(
            &mut out,
            &term::Config { display_style, ..term::Config::default() },
            &files,
            &rendered,
        )?;
    }
    Ok(out.flush()?)
}

/// A file's text in which a lone carriage return, which codespan does not take for a line end, is a line feed.
fn with_line_feeds(analysis: &Analysis, file: FileId) -> String {
    let text = analysis.text(file).to_string();
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}

/// Both count from 1, the column in characters.
fn line_and_column(analysis: &Analysis, file: FileId, offset: usize) -> (usize, usize) {
    let text = analysis.text(file);
    let line = text.byte_to_line(offset);
    (line + 1, text.byte_to_char(offset) - text.line_to_char(line) + 1)
}

pub fn json(analysis: &Analysis, found: &[Found]) -> serde_json::Value {
    let object = |(file, diagnostic): &Found| {
        let (line, column) = line_and_column(analysis, *file, diagnostic.span.start);
        let (end_line, end_column) = line_and_column(analysis, *file, diagnostic.span.end);
        serde_json::json!({
            "file": shown(&analysis.path(*file)),
            "line": line,
            "column": column,
            "end_line": end_line,
            "end_column": end_column,
            "severity": diagnostic.severity.name(),
            "code": diagnostic.code.name(),
            "message": diagnostic.message,
            "help": diagnostic.help,
        })
    };
    found.iter().map(object).collect()
}

/// A workflow command of GitHub Actions, which shows as an annotation.
pub fn github(analysis: &Analysis, (file, diagnostic): &Found) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let path = data(&shown(&analysis.path(*file))).replace(':', "%3A").replace(',', "%2C");
    let (line, column) = line_and_column(analysis, *file, diagnostic.span.start);
    let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let message = data(&format!("{}{help}", diagnostic.message));
    format!(
        "::{} file={path},line={line},col={column},title={}::{message}",
        diagnostic.severity.name(),
        diagnostic.code.name()
    )
}
