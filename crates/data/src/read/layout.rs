//! Where a declaration's dimensions, measure and conditions are in one file.

use exl_model::date_pattern::DatePattern;
use exl_model::diagnostic::Code;
use exl_model::names;
use exl_model::schema::{DimType, Member};
use exl_model::source::{Column, KeyField, Source, SourceFix, SourcePart, Structure, matching_columns};

use super::filter::{Filter, Subject};
use super::wide;
use crate::error::shown;
use crate::formats::{Convention, Headings};
use crate::{Error, Result};

pub const MULTIPLIER_COLUMN: &str = "UNIT_MULT";
pub const SCALE_OPTION: &str = r#"scale = "UNIT_MULT""#;

#[derive(Default)]
pub struct Layout {
    pub keys: Vec<KeyPlace>,
    /// The columns whose cells are the values: one, or in a wide table one for each heading.
    pub values: Vec<usize>,
    /// In a wide table, the member that each of `values` stands for.
    pub members: Vec<Member>,
    pub row_filter: Option<Filter>,
    /// The conditions on headings and flags, which hold or fail cell by cell.
    pub cell_filter: Option<Filter>,
    pub multiplier: Option<Multiplier>,
    /// SDMX's `ACTION`.
    pub action: Option<usize>,
    /// Sorted.
    pub used: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyPlace {
    Column(usize),
    YearAndPart(usize, usize),
    Headings,
}

#[derive(Clone, Copy)]
pub enum Multiplier {
    /// The `scale` column.
    Applied(usize),
    /// A `UNIT_MULT` that nothing applies, and that must therefore not vary.
    Watched(usize),
}

impl KeyPlace {
    pub fn columns(self) -> Vec<usize> {
        match self {
            KeyPlace::Column(column) => vec![column],
            KeyPlace::YearAndPart(year, part) => vec![year, part],
            KeyPlace::Headings => vec![],
        }
    }
}

/// The names that a declaration looks for.
pub fn wanted_names(source: &Source) -> Vec<String> {
    fn add(column: &Column, own: &str, names: &mut Vec<String>) {
        match column {
            Column::Implied => names.push(own.into()),
            Column::Named(name) => names.push(name.clone()),
            Column::YearAndPart(year, part) => [year, part].into_iter().for_each(|half| add(half, own, names)),
            Column::Position(_) | Column::Headings => {}
        }
    }
    let mut names = source.filter.iter().flat_map(Filter::column_names).collect();
    if let Some(structure) = &source.structure {
        structure.keys.iter().for_each(|key| add(&key.column, &key.dimension.name, &mut names));
        if !structure.keys.iter().any(|key| key.column == Column::Headings) {
            add(&structure.measure.column, &structure.measure.name, &mut names);
        }
    }
    names
}

impl Layout {
    /// Fails with every fault that it finds, of which there is at least one.
    pub fn new(
        source: &Source,
        structure: &Structure,
        headings: &Headings,
        pattern: Option<&DatePattern>,
    ) -> Result<Layout, Vec<Error>> {
        let finder = Finder { headings, pattern };
        let mut errors = vec![];
        let mut keys = vec![];
        for (position, key) in structure.keys.iter().enumerate() {
            let may_be_wide = structure.measure.column == Column::Implied
                && !keys.contains(&Some(KeyPlace::Headings))
                && !structure.keys.iter().any(|key| key.column == Column::Headings);
            let place = finder.key(key, may_be_wide).map_err(|error| errors.push(error.on(SourcePart::Key(position))));
            keys.push(place.ok());
        }
        let wide_keys: Vec<usize> = (0..keys.len()).filter(|&key| keys[key] == Some(KeyPlace::Headings)).collect();
        let measure = finder.measure(structure, &wide_keys).map_err(|error| errors.push(error)).ok().flatten();
        // A misspelt time dimension of a wide table leaves the measure without a column too.
        if errors.len() > 1 && wide::has_periods(headings, pattern) {
            errors.retain(|error| error.part != Some(SourcePart::Measure));
        }

        let mut subject = |name: &str| {
            let found = finder.subject(name, structure, &keys, measure);
            found
                .map_err(|error| errors.push(error.on(SourcePart::FilterColumn(name.into()))))
                .unwrap_or((Subject::Heading, false))
        };
        let filter = source.filter.as_ref().map(|filter| Filter::new(filter, &mut subject));
        let scale = source.options.scale.as_deref().map(|name| finder.named(name));
        let scale =
            scale.and_then(|found| found.map_err(|error| errors.push(error.on(SourcePart::Option("scale")))).ok());
        errors.dedup();
        if !errors.is_empty() {
            return Err(errors);
        }

        let keys: Vec<KeyPlace> = keys.into_iter().flatten().collect();
        let mut used: Vec<usize> = keys.iter().flat_map(|key| key.columns()).chain(measure).collect();
        let is_cube = structure.measure.ty.is_none();
        let unit_mult = finder.find(MULTIPLIER_COLUMN).filter(|column| is_cube && !used.contains(column));
        let multiplier = scale.map(Multiplier::Applied).or(unit_mult.map(Multiplier::Watched));
        let action = finder.find("ACTION").filter(|_| matches!(headings.convention, Convention::Sdmx { .. }));
        used.extend(filter.iter().flat_map(Filter::columns).chain(scale).chain(unit_mult).chain(action));
        let (values, members) = match wide_keys.first() {
            None => (Vec::from_iter(measure), vec![]),
            Some(&key) => wide::members(headings, &used, structure.keys[key].dimension.ty, &source.options, pattern)
                .map_err(|error| vec![error.on(SourcePart::Key(key))])?,
        };
        used.extend(&values);
        used.sort_unstable();
        used.dedup();
        let (row_filter, cell_filter) = filter.map_or((None, None), Filter::split);
        Ok(Layout { keys, values, members, row_filter, cell_filter, multiplier, action, used })
    }
}

pub struct Finder<'a> {
    pub headings: &'a Headings,
    pub pattern: Option<&'a DatePattern>,
}

impl Finder<'_> {
    fn key(&self, key: &KeyField, may_be_wide: bool) -> Result<KeyPlace> {
        let (name, is_time) = (&*key.dimension.name, key.dimension.ty.frequency().is_some());
        let is_across = |name: &str| may_be_wide && self.is_across(name);
        match &key.column {
            Column::Headings => Ok(KeyPlace::Headings),
            Column::YearAndPart(year, part) if is_time => {
                Ok(KeyPlace::YearAndPart(self.column(year, name)?, self.column(part, name)?))
            }
            Column::Named(written) if is_across(written) => Ok(KeyPlace::Headings),
            Column::Implied if self.matches(name).is_empty() => match self.default_time().filter(|_| is_time) {
                Some(column) => Ok(KeyPlace::Column(column)),
                None if is_across(name) => Ok(KeyPlace::Headings),
                None if is_time && may_be_wide && wide::has_periods(self.headings, self.pattern) => {
                    Ok(KeyPlace::Headings)
                }
                None => self.named(name).map(KeyPlace::Column),
            },
            column => self.column(column, name).map(KeyPlace::Column),
        }
    }

    /// The measure's column, unless the table is wide.
    fn measure(&self, structure: &Structure, wide_keys: &[usize]) -> Result<Option<usize>> {
        let (measure, bad) = (&structure.measure, |cause: &str| Error::new(cause).with_code(Code::BadArgument));
        let is_sdmx = matches!(self.headings.convention, Convention::Sdmx { .. });
        let found = match (wide_keys, &measure.column) {
            ([_, second, ..], _) => {
                return Err(
                    bad("only one dimension can take its members from the headings").on(SourcePart::Key(*second))
                );
            }
            ([_], Column::Implied) => return Ok(None),
            ([_], _) => {
                Err(bad("with `= columns` the measure is in the cells under the headings, so it names no column"))
            }
            ([], Column::Implied) if is_sdmx && !self.headings.names.iter().any(|name| *name == measure.name) => {
                self.named("OBS_VALUE")
            }
            ([], column) => self.column(column, &measure.name),
        };
        found.map(Some).map_err(|error| error.on(SourcePart::Measure))
    }

    /// What a name in `where` stands for, and whether that is a time dimension. A dimension stands for its column.
    fn subject(
        &self,
        name: &str,
        structure: &Structure,
        keys: &[Option<KeyPlace>],
        measure: Option<usize>,
    ) -> Result<(Subject, bool)> {
        let is_time = |place: KeyPlace| {
            let mut dimensions = structure.keys.iter().zip(keys);
            dimensions.any(|(key, found)| *found == Some(place) && matches!(key.dimension.ty, DimType::Time(_)))
        };
        let dimension = structure.keys.iter().position(|key| key.dimension.name == name);
        let is_eurostat = matches!(self.headings.convention, Convention::Eurostat { .. });
        let column = match dimension.map(|key| keys[key]) {
            _ if !self.matches(name).is_empty() => self.named(name)?,
            Some(Some(KeyPlace::Column(column))) => column,
            // A dimension that was not found has its own error.
            Some(Some(KeyPlace::Headings) | None) => return Ok((Subject::Heading, is_time(KeyPlace::Headings))),
            _ if self.is_across(name) && keys.contains(&Some(KeyPlace::Headings)) => {
                return Ok((Subject::Heading, is_time(KeyPlace::Headings)));
            }
            _ if is_eurostat && name.eq_ignore_ascii_case("flag") => return Ok((Subject::Flag, false)),
            _ => measure.filter(|_| structure.measure.name == name).map_or_else(|| self.named(name), Ok)?,
        };
        Ok((Subject::Column(column), is_time(KeyPlace::Column(column))))
    }

    /// Whether this is what a Eurostat file calls the dimension in its headings.
    fn is_across(&self, name: &str) -> bool {
        matches!(&self.headings.convention, Convention::Eurostat { across, .. } if !matching_columns(name, &[across]).is_empty())
    }

    fn default_time(&self) -> Option<usize> {
        self.find("TIME_PERIOD").filter(|_| matches!(self.headings.convention, Convention::Sdmx { .. }))
    }

    fn column(&self, column: &Column, own: &str) -> Result<usize> {
        let count = self.headings.names.len();
        match column {
            Column::Implied => self.named(own),
            Column::Named(name) => self.named(name),
            &Column::Position(position) if (1..=count).contains(&position) => Ok(position - 1),
            Column::Position(position) => {
                let error = Error::new(format!("there is no column {position}: the table has {count}"));
                Err(error.with_code(Code::UnknownColumn))
            }
            Column::YearAndPart(..) | Column::Headings => {
                Err(Error::new(format!("`{own}` needs one column, by name or by position"))
                    .with_code(Code::BadArgument))
            }
        }
    }

    fn matches(&self, name: &str) -> Vec<usize> {
        let names = &self.headings.names;
        let mut found = matching_columns(&crate::spelling::text::normalized(name), names);
        // SDMX may put a column of labels, `Measure`, beside each column of codes, `MEASURE`.
        if matches!(self.headings.convention, Convention::Sdmx { .. })
            && matches!(found[..], [code, label] if label == code + 1)
        {
            found.pop();
        }
        found.retain(|&column| !names[column].is_empty());
        found
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        if let [column] = self.matches(name)[..] { Some(column) } else { None }
    }

    pub fn named(&self, name: &str) -> Result<usize> {
        let all = &self.headings.names;
        let error = match &self.matches(name)[..] {
            [column] => return Ok(*column),
            [] if !self.headings.has_header => Error::new(format!(
                "there is no header to find the column {} in",
                shown(name)
            ))
            .with_help(
                "give the column by its position, as in `= 1`, or name the header's line, as in `with (header = 1)`",
            ),
            [] => {
                let mut error = Error::new(format!("there is no column {}", shown(name)))
                    .with_help(self.headings.advice(&self.overview()));
                if let Some(near) =
                    names::nearest(name, all.iter().map(String::as_str)).or_else(|| self.containing(name))
                {
                    error.cause.push_str(&format!("; did you mean {}?", shown(near)));
                    error = error.with_fix(SourceFix::Replace(near.into()));
                }
                error
            }
            several => {
                let positions = names::listed(several.iter().map(|column| (column + 1).to_string()), "and");
                Error::new(format!("{} could be any of the columns {positions}", shown(name)))
                    .with_help(format!("give the column by its position, as in `= {}`", several[0] + 1))
            }
        };
        Err(error.with_code(Code::UnknownColumn))
    }

    /// The one heading that has the name as a word.
    fn containing(&self, name: &str) -> Option<&str> {
        let has_word = |heading: &&String| {
            heading.split(|character: char| !character.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(name))
        };
        let mut found = self.headings.names.iter().filter(has_word);
        found.next().filter(|_| found.next().is_none()).map(String::as_str)
    }

    fn overview(&self) -> String {
        const SHOWN: usize = 12;
        let named: Vec<&String> = self.headings.names.iter().filter(|name| !name.is_empty()).collect();
        let more = (named.len() > SHOWN).then(|| format!("{} more", named.len() - SHOWN));
        let listed = names::listed(named.iter().take(SHOWN).map(|name| shown(name)).chain(more), "and");
        format!("{} {listed}", if named.len() == 1 { "the only column is" } else { "the columns are" })
    }
}
