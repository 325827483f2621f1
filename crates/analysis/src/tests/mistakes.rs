//! Each case has one mistake and gets one diagnostic. The snapshots show the source beside what the user is told.

use std::fmt::Write;

use exl_model::diagnostic::{Diagnostic, Edit, Fix, Span};

use super::{all_diagnostics, cases, with_sources};

#[test]
fn syntax() {
    insta::assert_snapshot!(explained(include_str!("cases/syntax.txt")));
}

#[test]
fn names() {
    insta::assert_snapshot!(explained(include_str!("cases/names.txt")));
}

#[test]
fn types() {
    insta::assert_snapshot!(explained(include_str!("cases/types.txt")));
}

#[test]
fn sound_programs_get_no_diagnostic() {
    for case in cases(include_str!("cases/sound.txt")) {
        let (analysis, main) = with_sources(&case);
        assert_eq!(all_diagnostics(&analysis, main), [], "{case}");
    }
}

fn explained(file: &str) -> String {
    let explain = |case: &String| {
        let (analysis, main) = with_sources(case);
        let [diagnostic] = &all_diagnostics(&analysis, main)[..] else {
            panic!("{case}\n{:#?}", all_diagnostics(&analysis, main));
        };
        shown(case, diagnostic)
    };
    cases(file).iter().map(explain).collect::<Vec<_>>().join("\n")
}

fn shown(source: &str, diagnostic: &Diagnostic) -> String {
    let Diagnostic { span, code, message, .. } = diagnostic;
    let line = line_around(source, *span);
    let (before, width) = (source[line.start..span.start].chars().count(), source[span.range()].chars().count());
    let mut out =
        format!("{}\n{}{}{}\n", &source[..line.end], " ".repeat(before), "^".repeat(width), &source[line.end..]);
    writeln!(out, "  {}[{}]: {message}", diagnostic.severity.name(), code.name()).unwrap();
    diagnostic.related.iter().for_each(|related| writeln!(out, "  note: {}", related.message).unwrap());
    diagnostic.help.iter().for_each(|help| writeln!(out, "  help: {help}").unwrap());
    for Fix { title, edits } in &diagnostic.fixes {
        let mut fixed = source.to_owned();
        edits.iter().rev().for_each(|Edit { span, text }| fixed.replace_range(span.range(), text));
        let line = line_around(&fixed, Span::empty(edits[0].span.start));
        writeln!(out, "  fix: {title} ⇒ {}", &fixed[line.range()]).unwrap();
    }
    out
}

fn line_around(source: &str, span: Span) -> Span {
    let start = source[..span.start].rfind('\n').map_or(0, |at| at + 1);
    Span::new(start, source[span.end..].find('\n').map_or(source.len(), |at| span.end + at))
}
