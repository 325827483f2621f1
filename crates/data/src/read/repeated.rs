//! Finding the two rows that have the same key. Only a failed run does this, so the first pass need not keep lines.

use exl_model::names;
use exl_model::schema::Member;
use exl_model::source::Input;

use super::decode::Decoder;
use super::{Context, Reader, Unit};
use crate::error::shown;
use crate::{Error, Progress};

struct Occurrence {
    file: String,
    place: String,
    /// In a wide table.
    column: Option<String>,
    /// The headings and cells of the columns that the declaration ignores.
    ignored: Vec<(String, String)>,
}

enum Stop {
    Found,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

impl Reader<'_> {
    /// The error for a key that came twice, with both lines. It reads the source again to find them.
    pub fn repeated_key(&self, key: &[Member]) -> Error {
        let mut found: Vec<Occurrence> = vec![];
        let codes: Vec<i64> = key.iter().enumerate().map(|(column, member)| self.code(column, member)).collect();
        let outcome = self.scan(
            true,
            &Progress::default(),
            |_: &mut (), unit| {
                Ok(match unit {
                    Unit::Rows(context, decoder) => occurrences(context, decoder, &codes),
                    Unit::Values(input, _) => self.occurrences_in_values(input, key),
                })
            },
            |more| {
                found.extend(more);
                if found.len() < 2 { Ok(()) } else { Err(Stop::Found) }
            },
        );
        if let Err(Stop::Failed(error)) = outcome {
            return error;
        }
        let members = self.structure.keys.iter().zip(key);
        let members: Vec<String> = members
            .map(|(field, member)| format!("{} = {}", names::written(&field.dimension.name), member.written()))
            .collect();
        let key = if key.is_empty() { "the only key".into() } else { format!("the key ({})", members.join(", ")) };
        let [first, second, ..] = &found[..] else {
            return Error::new(format!("{key} is repeated")).with_help(self.advice(&[]));
        };

        let file = (first.file != second.file).then_some(&first.file);
        let earlier: Vec<&str> =
            file.into_iter().chain([&first.place]).chain(&first.column).map(String::as_str).collect();
        let mut error = Error::new(format!("{key} is repeated: it is also at {}", earlier.join(", ")));
        error.place.extend([&second.place].into_iter().chain(&second.column).cloned());
        let differing =
            first.ignored.iter().zip(&second.ignored).filter(|(one, other)| one.0 == other.0 && one.1 != other.1);
        let differing: Vec<String> = differing
            .map(|(one, other)| format!("{} ({}, {})", shown(&one.0), shown(&one.1), shown(&other.1)))
            .take(3)
            .collect();
        error.in_file(&second.file).with_help(self.advice(&differing))
    }

    fn advice(&self, differing: &[String]) -> String {
        let merge = match self.structure.measure.ty {
            None => "to merge the values, add `combine sum`, or another aggregate such as `avg` or `last`",
            Some(_) => "a mapping gives one member for each key",
        };
        if differing.is_empty() {
            return merge.into();
        }
        format!(
            "the rows differ in {}: make that a dimension, or choose with `where`; {merge}",
            names::listed(differing, "and")
        )
    }

    fn occurrences_in_values(&self, input: usize, key: &[Member]) -> Vec<Occurrence> {
        let Input::Values(rows) = &self.source.inputs[input] else { return vec![] };
        let numbers = (1..).zip(rows).filter(|(_, row)| row.key == key).take(2);
        numbers
            .map(|(number, _)| Occurrence {
                file: "`values`".into(),
                place: format!("row {number}"),
                column: None,
                ignored: vec![],
            })
            .collect()
    }
}

fn occurrences(context: &Context<'_>, decoder: &Decoder, codes: &[i64]) -> Vec<Occurrence> {
    let (origin, batch) = (context.origin, &decoder.batch);
    let has_key = |&tuple: &usize| batch.keys.iter().zip(codes).all(|(column, code)| column[tuple] == *code);
    let describe = |tuple: usize| {
        let row = decoder.rows[tuple] as usize;
        let ignored = origin
            .headings
            .names
            .iter()
            .enumerate()
            .filter(|(column, name)| !name.is_empty() && !origin.layout.used.contains(column));
        Occurrence {
            file: context.file().into(),
            place: context.grid.place(row),
            column: decoder.headings.get(tuple).map(|&value| origin.column_name(origin.layout.values[value as usize])),
            ignored: ignored
                .map(|(column, name)| (name.clone(), context.grid.cell(row, column).to_string().trim().into()))
                .collect(),
        }
    };
    (0..batch.values.len()).filter(has_key).take(2).map(describe).collect()
}
