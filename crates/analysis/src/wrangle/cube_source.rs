//! A cube or a mapping that reads wrangle tables, checked against their schemas.

use exl_model::diagnostic::Code;
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Dimension};
use exl_model::source::{
    Column, Input, Inspection, KeyField, MeasureField, RowFilter, Source, SourceFix, SourcePart, SourceProblem,
    Structure, matching_columns,
};
use exl_model::wrangle::{Field, Fields, Kind, Type};
use exl_model::{Name, names};

use super::source::difference;

/// What a sample of files would show, for the wrangle tables among a source's inputs. `outputs` holds the type of each
/// one's records, in order.
pub fn cube_source(source: &Source, outputs: &[Type]) -> Inspection {
    let tables = source.inputs.iter().enumerate().filter_map(|(input, table)| match table {
        Input::Wrangled(name) => Some((input, name)),
        _ => None,
    });
    let mut inspection = Inspection::default();
    let mut first: Option<(&str, &Type)> = None;
    for ((input, name), output) in tables.zip(outputs) {
        let Some(fields) = output.fields() else { continue };
        let mut table = Columns { name, fields, input, problems: &mut inspection.problems };
        match first {
            Some(first) if let Some(found) = difference(first, (name, output), &mut Vec::new()) => {
                let message = format!("`{}` and `{name}` differ in schema: {found}", first.0);
                table.report(Code::TypeMismatch, SourcePart::Input(input), message);
            }
            Some(_) => {}
            None => {
                first = Some((name, output));
                inspection.columns = fields.names().map(str::to_owned).collect();
                match &source.structure {
                    Some(structure) => table.check(structure),
                    None => inspection.inferred = table.infer(),
                }
                source.filter.iter().for_each(|filter| table.check_filter(filter));
            }
        }
    }
    inspection
}

struct Columns<'a> {
    name: &'a Name,
    fields: &'a Fields,
    input: usize,
    problems: &'a mut Vec<SourceProblem>,
}

impl<'a> Columns<'a> {
    fn report(&mut self, code: Code, part: SourcePart, message: String) -> &mut SourceProblem {
        self.problems.push_mut(SourceProblem { code, part, message, help: None, fixes: vec![] })
    }

    fn check(&mut self, Structure { keys, measure }: &Structure) {
        let mut is_wide = false;
        for (index, KeyField { dimension, column }) in keys.iter().enumerate() {
            let has_periods_as_headings = *column == Column::Implied
                && dimension.ty.frequency().is_some()
                && self.fields.names().any(|name| name.starts_with(|first: char| first.is_ascii_digit()));
            is_wide |= has_periods_as_headings || *column == Column::Headings;
            if !has_periods_as_headings {
                self.check_column(column, &dimension.name, Some(dimension.ty), SourcePart::Key(index));
            }
        }
        if !is_wide {
            self.check_column(&measure.column, &measure.name, measure.ty, SourcePart::Measure);
        }
    }

    /// `wanted` is `None` for a cube's numbers.
    fn check_column(&mut self, column: &Column, implied: &str, wanted: Option<DimType>, part: SourcePart) {
        let field = match column {
            Column::Implied => self.find(implied, &part),
            Column::Named(name) => self.find(name, &part),
            Column::Position(position) => self.fields.named.get(position.wrapping_sub(1)),
            Column::YearAndPart(year, rest) => {
                return [year, rest]
                    .iter()
                    .for_each(|half| self.check_column(half, implied, Some(DimType::Text), part.clone()));
            }
            Column::Headings => None,
        };
        let Some(Field { name, ty }) = field else { return };
        let fits = match (wanted, &ty.kind) {
            (_, Kind::Array(_) | Kind::Struct(_)) => false,
            (None, kind) => !ty.is_time() && !matches!(kind, Kind::Boolean | Kind::String),
            (Some(DimType::Text), _) => true,
            (Some(DimType::Int), kind) => !ty.is_time() && *kind != Kind::Boolean,
            (Some(DimType::Time(_)), kind) => *kind != Kind::Boolean,
        };
        if !fits {
            let wanted = wanted.map_or("a number".into(), |ty| format!("a dimension of type {ty}"));
            let message = format!("`{name}` is {} in `{}`, and is read as {wanted}", ty.noun(), self.name);
            let help = if ty.is_scalar() { "cast it" } else { "select from it or explode it" };
            self.report(Code::TypeMismatch, part, message).help = Some(format!("{help} in `{}.wrangle`", self.name));
        }
    }

    fn check_filter(&mut self, filter: &RowFilter) {
        match filter {
            RowFilter::Compare { column, .. } => drop(self.find(column, &SourcePart::FilterColumn(column.clone()))),
            RowFilter::Not(inner) => self.check_filter(inner),
            RowFilter::All(parts) | RowFilter::Any(parts) => parts.iter().for_each(|part| self.check_filter(part)),
        }
    }

    fn find(&mut self, name: &str, part: &SourcePart) -> Option<&'a Field> {
        let fields = self.fields;
        let known: Vec<&str> = fields.names().collect();
        let found = matching_columns(name, &known).first().map(|&position| &fields.named[position]);
        let is_reported = self.problems.iter().any(|problem| problem.part == *part);
        if found.is_none() && !fields.is_partial && !is_reported {
            let near = names::nearest(name, fields.names());
            let suggestion = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            let message = format!("the table `{}` has no attribute `{name}`{suggestion}", self.name);
            let problem = self.report(Code::UnknownColumn, part.clone(), message);
            problem.help =
                Some(format!("it has {}", names::listed(known.iter().map(|name| format!("`{name}`")), "and")));
            problem.fixes.extend(near.map(|near| SourceFix::Replace(near.to_owned())));
        }
        found
    }

    fn infer(&mut self) -> Option<Structure> {
        let fields = &self.fields.named;
        if fields.iter().any(|field| field.ty.kind == Kind::Unknown) {
            return None;
        }
        let numbers = || fields.iter().filter(|field| field.ty.is_number());
        let mut candidates: Vec<&Field> = numbers().filter(|field| field.name.eq_ignore_ascii_case("value")).collect();
        if candidates.is_empty() {
            candidates.extend(numbers().filter(|field| !is_year(field)));
        }
        let structures: Vec<Structure> = candidates.iter().map(|measure| structure(fields, measure)).collect();
        if let [only] = &structures[..] {
            self.check(only);
            return Some(only.clone());
        }
        let cause = if candidates.is_empty() { "no attribute is a number" } else { "several attributes are numbers" };
        let message = format!("cannot tell the measure of `{}`: {cause}", self.name);
        let problem = self.report(Code::BadSource, SourcePart::Input(self.input), message);
        problem.help = Some("declare the structure".into());
        problem.fixes.extend(structures.into_iter().map(SourceFix::Declare));
        None
    }
}

fn is_year(field: &Field) -> bool {
    field.ty.kind == Kind::Int && field.name.eq_ignore_ascii_case("year")
}

/// Every other field is a dimension, unless it is a double.
fn structure(fields: &[Field], measure: &Field) -> Structure {
    let named = |field: &Field| {
        let name = Name::from(field.name.trim().to_lowercase().replace([' ', '-'], "_"));
        let column = if name == field.name { Column::Implied } else { Column::Named(field.name.to_string()) };
        (name, column)
    };
    let key = |field: &Field| {
        let ty = match field.ty.kind {
            Kind::Date | Kind::Timestamp => DimType::Time(Frequency::Day),
            Kind::Int if is_year(field) => DimType::Time(Frequency::Year),
            Kind::Int => DimType::Int,
            _ => DimType::Text,
        };
        let (name, column) = named(field);
        KeyField { dimension: Dimension::new(name, ty), column }
    };
    let keys =
        fields.iter().filter(|field| field.name != measure.name && field.ty.kind != Kind::Double).map(key).collect();
    let (name, column) = named(measure);
    Structure { keys, measure: MeasureField { name, ty: None, column } }
}
