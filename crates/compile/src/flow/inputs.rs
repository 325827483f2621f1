//! The sources and mappings that a program's flows read, each from a plain CSV file.

use exl_model::Name;
use exl_model::program::{Declared, Program};
use exl_model::schema::Dims;
use exl_model::source::{Source, Value};

use crate::File;
use crate::inputs::{input_file, input_note, literal_rows};

pub struct Input<'p> {
    pub relation: Name,
    /// In the folder of the program.
    pub path: String,
    pub documentation: &'p str,
    pub source: &'p Source,
}

/// As its file is called, less `.csv`. A mapping may have the name of a cube.
pub(super) fn mapping_relation(name: &str) -> Name {
    format!("{name}.mapping").into()
}

pub fn inputs<'p>(program: &'p Program) -> Vec<Input<'p>> {
    let input = |Declared { name, documentation, source, is_mapping, .. }: Declared<'p>| Input {
        relation: if is_mapping { mapping_relation(name) } else { name.clone() },
        path: format!("input/{}", input_file(name, source)),
        documentation,
        source,
    };
    program.sources().map(input).collect()
}

impl Input<'_> {
    pub fn dims(&self) -> Dims {
        self.source.structure.as_ref().map(|structure| structure.dims()).unwrap_or_default()
    }

    pub fn headings(&self) -> Vec<Name> {
        self.dims().iter().map(|dimension| dimension.name.clone()).chain(["value".into()]).collect()
    }

    /// Says what it is, and where its rows come from.
    pub fn notes(&self) -> String {
        let note = format!("{}, as {}", input_note(self.source), self.path);
        if self.documentation.is_empty() { note } else { format!("{}\n{note}", self.documentation) }
    }

    /// Its file, if the program holds all its rows. Neither target can write rows in its own text.
    pub fn file(&self, headings: &[Name]) -> Option<File> {
        let cell = |text: String| match text.contains([',', '"', '\n', '\r']) {
            true => format!("\"{}\"", text.replace('"', "\"\"")),
            false => text,
        };
        let line = |cells: Vec<String>| cells.into_iter().map(cell).collect::<Vec<_>>().join(",") + "\n";
        let mut text = line(headings.iter().map(Name::to_string).collect());
        for row in literal_rows(self.source)? {
            let value = match &row.value {
                Value::Number(number) => format!("{:?}", number.0),
                Value::Member(member) => member.to_string(),
            };
            text += &line(row.key.iter().map(ToString::to_string).chain([value]).collect());
        }
        Some(File { name: self.path.clone(), text })
    }
}
