//! The data sets that a script reads, and their structures.

use exl_mappings::{Composition, UniqueNames};
use exl_model::Name;
use exl_model::schema::DimType;
use serde_json::{Value, json};

use super::names::comment;
use crate::File;
use crate::flow::{self, Input};

/// The input that stands in for a data set of one row, which VTL cannot write.
pub const ONE_ROW: &str = "one.row";

/// A script may quote any name, but a structure takes only identifiers. Other names get a stand-in here.
pub struct DataSet<'p> {
    pub input: Input<'p>,
    pub name: Name,
    /// The dimensions, then the value.
    pub components: Vec<Name>,
}

/// Gives the names that they and the cubes have taken too.
pub fn data_sets<'p>(composition: &Composition<'p>) -> (Vec<DataSet<'p>>, UniqueNames) {
    let mut taken: UniqueNames = composition.names().collect();
    let data_set = |mut input: Input<'p>| {
        let name =
            if input.relation == "value" { taken.numbered("value") } else { identifier(&input.relation, &mut taken) };
        input.path = format!("input/{name}.csv");
        let headings = input.headings();
        let mut taken: UniqueNames = headings.iter().collect();
        DataSet { input, name, components: headings.iter().map(|heading| identifier(heading, &mut taken)).collect() }
    };
    (flow::inputs(composition.graph.program).into_iter().map(data_set).collect(), taken)
}

fn identifier(name: &Name, taken: &mut UniqueNames) -> Name {
    let is_fit = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '.');
    let stem: String = name.chars().filter(|it| is_fit(*it)).skip_while(|it| !it.is_ascii_alphabetic()).collect();
    match stem.as_str() {
        stem if stem == name => name.clone(),
        "" => taken.numbered("name"),
        stem => taken.fresh(stem),
    }
}

impl DataSet<'_> {
    pub fn comment(&self) -> String {
        let Input { relation, .. } = &self.input;
        let mut text = format!("{}\n{relation}{}", self.input.notes(), self.input.dims());
        if self.name != *relation || self.components != self.input.headings() {
            text += &format!(", called {}({})", self.name, self.components.join(", "));
        }
        comment(&text)
    }

    fn structure(&self) -> Value {
        let measure = self.input.source.structure.as_ref().and_then(|structure| structure.measure.ty);
        let dims = self.input.dims();
        let kinds = dims.iter().map(|dimension| (Some(dimension.ty), "Identifier")).chain([(measure, "Measure")]);
        let components: Vec<Value> =
            self.components.iter().zip(kinds).map(|(name, (ty, role))| component(name, ty, role)).collect();
        json!({ "name": self.name, "DataStructure": components })
    }
}

/// The structures, and the rows that the program holds.
pub fn files(data_sets: &[DataSet], has_one_row: bool) -> Vec<File> {
    let mut structures: Vec<Value> = data_sets.iter().map(DataSet::structure).collect();
    let mut rows: Vec<File> = data_sets.iter().filter_map(|it| it.input.file(&it.components)).collect();
    if has_one_row {
        structures.push(json!({ "name": ONE_ROW, "DataStructure": [component("value", None, "Measure")] }));
        rows.push(File { name: format!("input/{ONE_ROW}.csv"), text: "value\n1\n".into() });
    }
    rows.insert(0, File { name: "structures.json".into(), text: format!("{:#}\n", json!({ "datasets": structures })) });
    rows
}

fn component(name: &str, ty: Option<DimType>, role: &str) -> Value {
    let ty = match ty {
        None => "Number",
        Some(DimType::Text) => "String",
        Some(DimType::Int) => "Integer",
        Some(DimType::Time(_)) => "Time_Period",
    };
    json!({ "name": name, "type": ty, "role": role, "nullable": role == "Measure" })
}
