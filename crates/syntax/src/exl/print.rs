//! Program text for declarations that the product writes for the user.

use exl_model::names::{quoted, written};
use exl_model::source::{Column, Structure};

/// `(geo: text = "Country Code", year: year) -> usd = "Value"`
pub fn structure(structure: &Structure) -> String {
    let keys =
        structure.keys.iter().map(|key| format!("{}{}", key.dimension, binding(&key.dimension.name, &key.column)));
    let measure = &structure.measure;
    let after_arrow = measure.ty.map_or_else(|| written(&measure.name), |ty| ty.name().into());
    format!("({}) -> {after_arrow}{}", keys.collect::<Vec<_>>().join(", "), binding(&measure.name, &measure.column))
}

fn binding(field: &str, source: &Column) -> String {
    match source {
        Column::Implied => String::new(),
        Column::Named(name) if name == field => String::new(),
        _ => format!(" = {}", column(source)),
    }
}

fn column(source: &Column) -> String {
    match source {
        Column::Implied => String::new(),
        Column::Named(name) => quoted(name),
        Column::Position(position) => position.to_string(),
        Column::YearAndPart(year, part) => format!("({}, {})", column(year), column(part)),
        Column::Headings => "columns".to_owned(),
    }
}
