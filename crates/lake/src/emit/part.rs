//! The statements for one part of a formula: its source, and the step from there to the levels of the query.

use std::collections::BTreeSet;

use exl_model::Name;
use exl_model::diagnostic::Namespace;
use exl_model::expr::Aggregate;
use exl_model::names::{quoted, written};
use exl_model::schema::{DimType, Dimension};
use exl_model::source::{Column, KeyField, MeasureField, ReadOptions, Structure};

use super::nested::Attribute;
use super::{Writer, text};
use crate::Source;
use crate::graph::{LevelId, NO_MEMBER};
use crate::profile::{Keys, LevelColumn, Profile, UNMATCHED};
use crate::search::Part;

pub struct Written {
    pub statements: String,
    /// An expression.
    pub value: String,
    pub is_aggregate: bool,
}

/// How a column becomes a dimension of the result.
struct Key<'a> {
    column: &'a LevelColumn,
    /// As it is declared.
    dimension: Dimension,
    /// Its expression in `group by`, with its name in the result; `None` if it stays as it is.
    grouped: Option<(String, String)>,
    /// Whether `where` cannot leave out all that has no place in the result, so that `filter` must.
    needs_filter: bool,
}

impl<'a> Writer<'a> {
    /// Unless `is_inline`, the value is the name of a cube.
    pub(super) fn part(&mut self, part: &Part, is_inline: bool) -> Written {
        let (lake, source) = (self.lake, &self.lake.sources[part.source]);
        let (indicator, measure) = (&lake.graph.indicators[part.indicator], &source.profile.measures[part.measure]);
        let noted = self.program.notes.len();
        let keys = self.keys(part, source);
        if !measure.markers.is_empty() {
            self.leave_out(source, measure.column, "that are not numbers", &measure.markers, measure.markers.len());
        }
        self.note_merged(source, part);
        self.note_last_line(source);
        let stem = format!("{}_{}", text::identifier(&indicator.name), text::short_name(&source.file));
        let unasked = self.unasked_periods(part, source);
        let declaration = self.declaration(&stem, source, part, &Vec::from_iter(keys.iter().chain(&unasked)));
        let mut statements: String = self.program.notes[noted..].iter().map(|note| text::comment("//", note)).collect();

        // Without an aggregation function no two rows that are kept share a key, so any function would do.
        let aggregate = indicator.aggregate.clone().unwrap_or(Aggregate::Max);
        let is_grouped = unasked.is_some() || keys.iter().any(|key| key.grouped.is_some());
        let may_repeat = part.merges || keys.iter().any(|key| key.needs_filter) || aggregate == Aggregate::Count;
        let mut declare = |suffix: &str, combine: Aggregate| {
            let name = written(&self.new_name(Namespace::Cube, &format!("{stem}{suffix}"))).into_owned();
            let clause = if may_repeat { format!("\ncombine {}", combine.name()) } else { String::new() };
            statements.push_str(&format!("cube {name}{}{clause}{}\n", declaration.0, declaration.1));
            let function = if combine == Aggregate::Count { Aggregate::Sum } else { combine };
            if is_grouped { grouped(function.name(), &name, &keys) } else { name }
        };
        let mut value = match aggregate {
            // An average of averages would give each spelling or member the same weight, whatever its rows.
            Aggregate::Avg if is_grouped && part.merges => {
                format!("{} /\n{}", declare("_sums", Aggregate::Sum), declare("_counts", Aggregate::Count))
            }
            _ => declare(if is_grouped { "_rows" } else { "" }, aggregate),
        };
        if is_grouped && !is_inline {
            let name = written(&self.new_name(Namespace::Cube, &stem)).into_owned();
            statements.push_str(&format!("{name} := {}\n", std::mem::replace(&mut value, name.clone())));
        }
        Written { statements, value, is_aggregate: is_grouped }
    }

    fn keys(&mut self, part: &Part, source: &'a Source) -> Vec<Key<'a>> {
        let stored = Keys::from_compressed(&source.keys).zip(Keys::respellings(&source.keys));
        let (stored, respellings) = stored.expect("the search has read these keys");
        let query = self.query;
        let key = |(&position, &to): (&usize, &LevelId)| {
            let column = &source.profile.levels[position];
            let (name, frequency) = (self.dimension(column.level), self.lake.graph.levels[column.level].frequency);
            self.note_unmatched(source, column);
            let own = written(&name).into_owned();
            let (expression, needs_filter) = match self.lake.graph.levels[to].frequency {
                Some(_) if to == column.level => (own.clone(), false),
                Some(coarser) => (format!("{}({own})", coarser.name()), false),
                None => self.member_of(source, column, to, &stored.columns[position], &respellings[position]),
            };
            Key {
                column,
                dimension: Dimension { name: name.into(), ty: frequency.map_or(DimType::Text, DimType::Time) },
                grouped: (expression != own).then(|| (expression, written(&self.dimension(to)).into_owned())),
                needs_filter,
            }
        };
        part.columns.iter().zip(&query.levels).map(key).collect()
    }

    /// A wide table's cells can be declared only with their periods, even if the query has no time.
    fn unasked_periods(&mut self, part: &Part, source: &'a Source) -> Option<Key<'a>> {
        let levels = &source.profile.levels;
        let position = levels.iter().position(|level| Some(level.column) == source.profile.periods_column())?;
        let column = Some(&levels[position]).filter(|_| !part.columns.contains(&position))?;
        let ty = DimType::Time(self.lake.graph.levels[column.level].frequency?);
        let dimension = Dimension::new(self.dimension(column.level), ty);
        Some(Key { column, dimension, grouped: None, needs_filter: false })
    }

    /// The expression that gives a column's member of the level `to`, and whether it lacks one for some rows.
    fn member_of(
        &mut self,
        source: &Source,
        column: &LevelColumn,
        to: LevelId,
        codes: &[i32],
        respellings: &[(Name, u32)],
    ) -> (String, bool) {
        let (graph, from) = (&self.lake.graph, column.level);
        let name = |level: LevelId, member: u32| graph.levels[level].members[member as usize].clone();
        let members = BTreeSet::from_iter(codes.iter().filter(|&&code| code != UNMATCHED).map(|&code| code as u32));
        let mut expression = written(&self.dimension(from)).into_owned();
        let mut is_partial = column.unmatched.len() < column.unmatched_count;
        if is_partial || !respellings.is_empty() {
            let respelled = BTreeSet::from_iter(respellings.iter().map(|(_, member)| *member));
            let plain = members.difference(&respelled).map(|&member| (name(from, member), member));
            let pairs =
                respellings.iter().cloned().chain(plain).map(|(spelling, member)| (spelling, name(from, member)));
            expression = format!("{}({expression})", self.mapping(from, from, pairs));
        }
        if from != to {
            let ancestors = graph.ancestors(from, to);
            let (orphans, placed): (Vec<u32>, Vec<u32>) =
                members.iter().partition(|&&member| ancestors[member as usize] == NO_MEMBER);
            let pairs = placed.into_iter().map(|member| (name(from, member), name(to, ancestors[member as usize])));
            expression = format!("{}({expression})", self.mapping(from, to, pairs));
            let orphans = Vec::from_iter(orphans.into_iter().map(|member| name(from, member)));
            let complaint = format!("that belong to no member of {}", graph.levels[to].full_name());
            self.leave_out(source, column.column, &complaint, &orphans, orphans.len());
            is_partial |= !orphans.is_empty();
        }
        (expression, is_partial)
    }

    /// All that follows a cube's name, in two pieces: before its `combine`, and after.
    fn declaration(&mut self, stem: &str, source: &Source, part: &Part, keys: &[&Key<'_>]) -> (String, String) {
        let (profile, measure) = (&source.profile, &source.profile.measures[part.measure]);
        let mut from = text::path(&self.lake.folder.join(&source.file), self.destination.folder);
        let mut options = profile.options.clone();
        options.skip_other_periods |= keys.iter().any(|key| key.column.has_other_periods);
        let positions = Vec::from_iter(keys.iter().map(|key| key.column.column).chain([measure.column]));
        let mut columns = Vec::from_iter(positions.iter().map(|&position| column(profile, position)));
        if let Some(nesting) = &profile.nesting {
            let names = keys.iter().map(|key| key.dimension.name.to_string()).chain(["value".into()]);
            let attribute = |(name, &position): (String, &usize)| Attribute {
                name,
                leaf: &nesting.leaves[position],
                is_measure: position == measure.column,
            };
            let mut attributes = Vec::from_iter(names.zip(&positions).map(attribute));
            let of_file = ReadOptions {
                format: options.format.take(),
                encoding: options.encoding.take(),
                ..ReadOptions::default()
            };
            from = self.unnest(stem, &from, &of_file, nesting, &mut attributes);
            columns = attributes.into_iter().map(|attribute| Column::Named(attribute.name)).collect();
        } else {
            options.missing.extend(measure.markers.iter().cloned());
        }

        let conditions = Vec::from_iter(keys.iter().zip(&columns).filter_map(|(key, column)| exclusion(key, column)));
        let filter =
            if conditions.is_empty() { String::new() } else { format!("\nwhere {}", conditions.join("\nand ")) };
        let measure =
            MeasureField { name: "value".into(), ty: None, column: columns.pop().expect("the measure is last") };
        let keys = keys.iter().zip(columns).map(|(key, column)| KeyField { dimension: key.dimension.clone(), column });
        let structure = exl_syntax::print::structure(&Structure { keys: keys.collect(), measure });
        (format!("{structure}\nfrom {from}{filter}"), text::with(&options))
    }
}

/// By its heading, where that is enough to find it and can be written.
fn column(profile: &Profile, position: usize) -> Column {
    if let Some(periods) = profile.periods_column().filter(|periods| position >= *periods) {
        return if position == periods { Column::Headings } else { Column::Implied };
    }
    let heading = &profile.headings[position];
    let is_unique = profile.headings.iter().filter(|other| *other == heading).count() == 1;
    let is_plain =
        !heading.is_empty() && !heading.contains(|character: char| character == '`' || character.is_control());
    if is_unique && is_plain { Column::Named(heading.clone()) } else { Column::Position(position + 1) }
}

/// The condition that leaves out a column's unmatched values: all of them if they are listed, or else the empty one.
fn exclusion(key: &Key<'_>, column: &Column) -> Option<String> {
    let LevelColumn { unmatched, unmatched_count, .. } = key.column;
    let values = unmatched.iter().filter(|value| unmatched.len() == *unmatched_count || value.is_empty());
    let subject = if let Column::Named(heading) = column { written(heading) } else { written(&key.dimension.name) };
    match &Vec::from_iter(values.map(|value| quoted(value)))[..] {
        [] => None,
        [value] => Some(format!("{subject} <> {value}")),
        values => Some(format!("{subject} not in {}", text::list(values.iter().cloned()))),
    }
}

fn grouped(function: &str, cube: &str, keys: &[Key<'_>]) -> String {
    let partial = keys.iter().filter(|key| key.needs_filter).filter_map(|key| key.grouped.as_ref());
    let conditions = Vec::from_iter(partial.map(|(expression, _)| format!("defined({expression})")));
    let operand =
        if conditions.is_empty() { cube.into() } else { format!("filter({cube}, {})", conditions.join(" and ")) };
    let group = |key: &Key<'_>| match &key.grouped {
        Some((expression, name)) if expression.starts_with(&format!("{name}(")) => expression.clone(),
        Some((expression, name)) => format!("{expression} as {name}"),
        None => written(&key.dimension.name).into_owned(),
    };
    let groups = Vec::from_iter(keys.iter().map(group)).join(", ");
    let gap = if operand.len() + groups.len() > 70 { "\n" } else { " " };
    format!("{function}({operand},{gap}group by {groups})")
}
