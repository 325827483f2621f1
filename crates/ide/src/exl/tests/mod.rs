//! Fixtures are the text of `main.exl`, with `|` for the cursor, in a project that has `SOURCES` and their samples.

mod completion;
mod hover;
mod navigation;
mod outline;
mod typing;

use exl_analysis::facts::{Facts, Request};
use exl_analysis::{Analysis, FileId};
use exl_model::diagnostic::Span;
use exl_model::period::Period;
use exl_model::schema::{DimType, Dimension, Member};
use exl_model::source::{ColumnSample, Inspection, Source};

const SOURCES: &str = r#"/// Residents on each day.
cube POP(d: day, region: text) -> residents from "data.csv"
cube INCOME(quarter: quarter, region: text) -> amount from "data.csv"
mapping area(region: text) -> text = "Macro area" from "data.csv"
param REF: quarter = "2015-Q1"
/// Change over `n` periods.
def growth(X, n) := X / shift(X, n) - 1
"#;

/// The columns of every data file. One without cells holds amounts.
const COLUMNS: [(&str, &str, &[&str]); 5] = [
    ("d", "day", &["2015-01-01", "2015-05-01", "2016-01-01"]),
    ("quarter", "quarter", &["2015-Q1", "2015-Q2"]),
    ("region", "text", &["IT", "a\"b"]),
    ("Macro area", "text", &["North", "South"]),
    ("amount", "text", &[]),
];

struct Fixture {
    analysis: Analysis,
    file: FileId,
    text: String,
    offset: usize,
}

impl Fixture {
    fn new(marked: &str) -> Fixture {
        let text = marked.replacen('|', "", 1);
        let (mut analysis, file) = Analysis::from_fixture(&format!("{text}//- sources.exl\n{SOURCES}"));
        analysis.settle_project(analysis.project(file));
        for (chunk, request) in analysis.take_requests() {
            if let Request::Inspect(source) = request {
                analysis.provide(chunk, Facts::Inspection(source.clone(), inspection(&source)));
            }
        }
        Fixture { analysis, file, text, offset: marked.find('|').unwrap_or(0) }
    }

    /// With this typed at the cursor, after the data was sampled.
    fn typing(mut self, typed: &str) -> Fixture {
        self.analysis.edit(self.file, Span::empty(self.offset), typed);
        self.text.insert_str(self.offset, typed);
        self.offset += typed.len();
        self
    }

    fn whole(&self) -> Span {
        Span::new(0, self.text.len())
    }
}

fn inspection(source: &Source) -> Inspection {
    let sample = |(heading, ty, cells): (&str, &str, &[&str])| ColumnSample {
        heading: heading.into(),
        dimension: Dimension::new(heading.to_lowercase().replace(' ', "_"), DimType::from_name(ty).unwrap()),
        could_be_measure: cells.is_empty(),
        cells: cells.iter().map(|cell| cell.to_string()).collect(),
    };
    let member = |cell: &&str| Period::parse(cell).map_or(Member::Text((*cell).into()), Member::Period);
    let members = |name: &str| COLUMNS.iter().filter(|it| it.0 == name).flat_map(|it| it.2).map(member).collect();
    let keys = source.structure.iter().flat_map(|structure| &structure.keys);
    Inspection {
        files: vec!["/project/data.csv".into()],
        columns: COLUMNS.map(|(heading, ..)| heading.into()).into(),
        members: keys.map(|key| members(&key.dimension.name)).collect(),
        contents: COLUMNS.map(sample).into(),
        ..Inspection::default()
    }
}
