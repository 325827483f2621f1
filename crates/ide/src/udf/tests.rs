use exl_analysis::FileId;
use exl_analysis::facts::{Facts, Request};

use super::*;
use crate::Target;

const SETTINGS: &str = "[udf.tone]\nskeleton = \"map\"\nfile = \"tone.py\"\n\
    [udf.range]\nskeleton = \"reduce\"\nfile = \"range.R\"\n\
    [udf.smooth]\nskeleton = \"series\"\nfile = \"tone.py\"\n\
    [udf.lost]\nskeleton = \"map\"\nfile = \"lost.py\"\n\
    [udf.repeats]\nskeleton = \"dedup\"\n";

const TONE: &str = "# not tone(x)\ndef tone(\n    review: dict[str, int],\n) -> float:\n    \"\"\"How *warm* it is.\"\"\"\n    tone = 1\n";
const RANGE: &str = "x <- 1\n#' Both ends.\nmap <- function(v = c(1)) c(v, v)\nreduce = range\n";

/// A project with this text in a file, and the offset of its `|`.
fn open(name: &str, marked: &str) -> (Analysis, FileId, usize) {
    let cube = "cube X(k: text, y: year) -> v from values ((\"a\", 2020, 1))\n";
    let fixture = format!("{cube}//- exl.toml\n{SETTINGS}//- {name}\n{}", marked.replace('|', ""));
    let (mut analysis, main) = Analysis::from_fixture(&fixture);
    analysis.settle_project(analysis.project(main));
    let text = |path: &std::path::PathBuf| match path.file_name()?.to_str()? {
        "tone.py" => Some(TONE.into()),
        "range.R" => Some(RANGE.into()),
        _ => None,
    };
    for (chunk, request) in analysis.take_requests() {
        if let Request::Files(paths) = request {
            analysis.provide(chunk, Facts::Files(paths.clone(), paths.iter().map(text).collect()));
        }
    }
    let file = analysis.file(&Path::new("/project").join(name)).unwrap();
    (analysis, file, marked.find('|').unwrap())
}

fn offered(name: &str, marked: &str) -> Vec<String> {
    let (analysis, file, offset) = open(name, marked);
    crate::completions(&analysis, file, offset).items.into_iter().map(|item| item.label).collect()
}

#[test]
fn each_language_completes_the_functions_that_it_can_call() {
    let own = |mut labels: Vec<String>| {
        labels.retain(|label| SETTINGS.contains(&format!("udf.{label}]")));
        labels
    };
    assert_eq!(own(offered("a.exl", "Y := |")), ["range", "smooth", "tone"]);
    assert_eq!(own(offered("a.wrangle", "\"a\" << t\"b\" -> |")), ["range", "repeats", "tone"]);
    assert_eq!(own(offered("a.wrangle", "\"a\" << |")), ["range", "repeats", "tone"]);
    assert_eq!(offered("a.exl", "Y := range(X, |"), offered("a.exl", "Y := sum(X, |"));
    assert_eq!(offered("a.exl", "Y := range(X, group by |"), offered("a.exl", "Y := sum(X, group by |"));
}

#[test]
fn a_hover_shows_the_scripts_own_header_and_documentation() {
    let hover = |name, marked| {
        let (analysis, file, offset) = open(name, marked);
        crate::hover(&analysis, file, offset, Target::DuckDb).unwrap().markdown
    };
    let tone = "```wrangle\ntone(value) -> double\n```\n\nA function of each value, written in Python in `tone.py`.\n\n\
                ```python\ndef tone(\n    review: dict[str, int],\n) -> float\n```\n\nHow \\*warm\\* it is.";
    assert_eq!(hover("a.wrangle", "\"a\" << t\"b\" -> to|ne"), tone);
    let range = "```exl\nrange(X, [group by …]) -> double\n```\n\nAn aggregate, written in R in `range.R`.\n\n\
                 ```r\nmap <- function(v = c(1))\n```\n\nBoth ends.\n\n```r\nreduce = range\n```";
    assert_eq!(hover("a.exl", "Y := ra|nge(X)"), range);
    assert!(hover("a.exl", "Y| := tone(X)").contains("the user function tone, which duckdb cannot express"));
}

#[test]
fn signature_help_follows_the_cursor() {
    let help = |name, marked| {
        let (analysis, file, offset) = open(name, marked);
        crate::signature(&analysis, file, offset).map(|signature| signature.parameters[signature.active].clone())
    };
    assert_eq!(help("a.exl", "Y := range(X, group by k, |").unwrap(), "[group by …]");
    assert_eq!(help("a.wrangle", "\"a\" << abs(repeats(|").unwrap(), "text");
}

#[test]
fn a_call_leads_to_its_script_or_else_to_its_declaration() {
    let target = |name, marked| {
        let (analysis, file, offset) = open(name, marked);
        let Location { file, span } = crate::definition(&analysis, file, offset).remove(0);
        (file.file_name().unwrap().to_string_lossy().into_owned(), span.start)
    };
    assert_eq!(target("a.exl", "Y := to|ne(X)"), ("tone.py".into(), TONE.find("tone(\n").unwrap()));
    assert_eq!(target("a.wrangle", "\"a\" << t\"b\" -> ra|nge"), ("range.R".into(), RANGE.find("map").unwrap()));
    assert_eq!(target("a.exl", "Y := lo|st(X)"), ("exl.toml".into(), SETTINGS.find("lost").unwrap()));
}

#[test]
fn references_span_both_languages_and_renaming_is_refused() {
    let (mut analysis, file, offset) = open("a.exl", "Y := to|ne(X)");
    analysis.set_file(analysis.project(file), Path::new("/project/t.wrangle"), Language::Wrangle, "\"a\" << 1 -> tone");
    let found = crate::references(&analysis, file, offset, false);
    let mut files: Vec<_> = found.iter().map(|found| found.location.file.file_name().unwrap().to_owned()).collect();
    files.sort();
    assert_eq!(files, ["a.exl", "exl.toml", "t.wrangle"]);
    assert!(crate::rename(&analysis, file, offset, "mood").unwrap_err().contains("not defined in an EXL file"));
}
