//! How generated code gets the rows of a source: from its own text, or from the user.

use exl_model::names::{file_name, listed};
use exl_model::source::{Input, Source, ValuesRow};

/// A source's rows, if the program holds them all as they are.
pub fn literal_rows(source: &Source) -> Option<Vec<&ValuesRow>> {
    let rows: Option<Vec<&Vec<ValuesRow>>> =
        source.inputs.iter().map(|input| if let Input::Values(rows) = input { Some(rows) } else { None }).collect();
    rows.filter(|_| source.combine.is_none()).map(|rows| rows.into_iter().flatten().collect())
}

/// Says what the user must supply for a source, and where the program takes it from.
pub fn input_note(source: &Source) -> String {
    let origin = |input: &Input| match input {
        Input::File { path, .. } => path.clone(),
        Input::Wrangled(table) => format!("{table}.wrangle"),
        Input::Values(_) => "the values in the program".to_owned(),
        Input::Database(table) => format!("the table {table}"),
    };
    let measure = source.structure.as_ref().map_or("values", |structure| &structure.measure.name);
    format!("Input: {measure} from {}", listed(source.inputs.iter().map(origin), "and"))
}

/// The name of the file that holds a source's or a mapping's rows. A mapping may have the name of a cube.
pub fn input_file(name: &str, source: &Source) -> String {
    let is_mapping = source.structure.as_ref().is_some_and(|structure| structure.measure.ty.is_some());
    file_name(name, if is_mapping { "mapping.csv" } else { "csv" })
}
