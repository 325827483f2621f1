//! Which columns are levels, by exact look-up of their distinct values.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use exl_data::census::{Census, Column, Keys, is_missing};
use exl_model::Name;
use exl_model::period::{Frequency, Period};
use rustc_hash::FxHashSet;

use super::keys::Coded;
use super::{LevelColumn, MOST_LISTED, Profiler, UNMATCHED};
use crate::graph::{Level, LevelId, folded};

/// For each of a column's texts that is in a level: its position, and its member or its period's ordinal.
type Matches = Vec<(usize, i32)>;

/// The level that a column seems to be, and why it cannot be used as that.
type Refusal = (LevelId, String);

impl Profiler<'_> {
    pub(super) fn level_columns(
        &self,
        census: &Census,
        is_wide: bool,
        notes: &mut Vec<String>,
    ) -> Vec<(LevelColumn, Coded)> {
        let (mut found, mut refused) = (vec![], vec![]);
        for (position, column) in census.columns.iter().enumerate() {
            let Some(keys) = &column.keys else { continue };
            match self.level_column(position, column, keys) {
                Ok(level) => found.extend(level),
                Err((level, cause)) => refused.push((level, format!("\"{}\" is not used: {cause}", column.heading))),
            }
        }
        // A date beside a wide table's cells, such as that of their last update, is not their time.
        let is_time = |column: &LevelColumn| self.graph.levels[column.level].frequency.is_some();
        found.retain(|(column, _)| !is_wide || is_time(column) == (column.column + 2 == census.columns.len()));
        found.sort_by_key(|(column, _)| (column.level, Reverse(column.matched_rows)));
        found.dedup_by_key(|(column, _)| column.level);
        found.sort_by_key(|(column, _)| column.column);
        refused.retain(|(level, _)| found.iter().all(|(column, _)| column.level != *level));
        notes.extend(refused.into_iter().map(|(_, note)| note));
        found
    }

    fn level_column(
        &self,
        position: usize,
        column: &Column,
        keys: &Keys,
    ) -> Result<Option<(LevelColumn, Coded)>, Refusal> {
        let periods = keys.periods();
        let Some((level, matches)) = self.best_level(column, keys, periods.as_deref().unwrap_or_default())? else {
            return periods.map(|_| None).map_err(|cause| (Frequency::Day as LevelId, cause));
        };
        if let Some(line) = column.short_line {
            return Err((level, format!("line {line} ends before it")));
        }
        let mut members = vec![UNMATCHED; keys.texts.len()];
        matches.iter().for_each(|&(text, member)| members[text] = member);
        let mut found = LevelColumn { column: position, level, ..LevelColumn::default() };
        let (level, periods) = (&self.graph.levels[level], periods.unwrap_or_default());
        let mut unmatched = vec![];
        for (text, member) in members.iter_mut().enumerate().filter(|(_, member)| **member == UNMATCHED) {
            match level.frequency.zip(periods.get(text).copied().flatten()) {
                // A date stands for the period that holds it.
                Some((to, day @ Period { frequency: Frequency::Day, .. })) => *member = day.roll_up(to).ordinal as i32,
                Some(_) => found.has_other_periods = true,
                None => unmatched.push(&keys.texts[text]),
            }
        }
        found.unmatched_count = unmatched.len();
        unmatched.retain(|text| !text.contains(char::is_control));
        if unmatched.len() > MOST_LISTED {
            unmatched.select_nth_unstable(MOST_LISTED);
            unmatched.truncate(MOST_LISTED);
        }
        unmatched.sort_unstable();
        found.unmatched = unmatched.into_iter().cloned().collect();
        if level.frequency.is_some() && found.unmatched.len() < found.unmatched_count {
            return Err((
                found.level,
                format!("a program could not list its {} values that are no period", found.unmatched_count),
            ));
        }
        let codes = Vec::from_iter(keys.codes.iter().map(|&code| members[code as usize]));
        found.matched_rows = codes.iter().filter(|&&member| member != UNMATCHED).count() as u64;
        Ok(Some((found, Coded { codes, respellings: respellings(level, keys, &matches) })))
    }

    /// Of the levels that hold enough of a column's values, the one that matches most rows.
    fn best_level(
        &self,
        column: &Column,
        keys: &Keys,
        periods: &[Option<Period>],
    ) -> Result<Option<(LevelId, Matches)>, Refusal> {
        let mut by_level: BTreeMap<LevelId, Matches> = BTreeMap::new();
        for (position, text) in keys.texts.iter().enumerate().filter(|(_, text)| !text.contains(char::is_control)) {
            let period = periods.get(position).copied().flatten();
            let of_time = period.map(|period| (period.frequency as LevelId, period.ordinal as i32));
            for (level, member) in
                self.lookup.members(text).map(|(level, member)| (level, member as i32)).chain(of_time)
            {
                by_level.entry(level).or_default().push((position, member));
            }
        }
        let heading = folded(&column.heading);
        let is_named =
            |level: &Level| [&level.name, &level.dimension].iter().any(|name| heading.contains(&*folded(name)));
        let values = keys.texts.iter().filter(|text| !text.is_empty()).count();
        let share_of = |matches: &Matches| matches.len() as f64 / values as f64;
        // Under a low threshold, stray numbers that look like years can outnumber a small level's members.
        let mut rows_of_text = vec![0u64; keys.texts.len()];
        if by_level.values().filter(|matches| share_of(matches) >= self.threshold).count() > 1 {
            keys.codes.iter().for_each(|&code| rows_of_text[code as usize] += 1);
        }
        let rank = |(level, matches): &(LevelId, Matches)| {
            let level = &self.graph.levels[*level];
            let rows = matches.iter().map(|&(text, _)| rows_of_text[text]).sum::<u64>();
            (
                share_of(matches) >= self.threshold,
                rows,
                matches.len(),
                heading == folded(&level.name),
                is_named(level),
                Reverse(level.members.len()),
            )
        };
        let Some((id, matches)) = by_level.into_iter().rev().max_by_key(rank) else { return Ok(None) };
        let level = &self.graph.levels[id];
        // A column with nothing but `NA` is rarely about Namibia.
        if !is_named(level) && matches.iter().all(|&(text, _)| is_missing(&keys.texts[text])) {
            return Ok(None);
        }
        let share = share_of(&matches);
        match share >= self.threshold {
            false if share >= 0.5 && matches.len() > 1 => {
                let (count, name) = (matches.len(), level.full_name());
                Err((id, format!("only {count} of its {values} values are in {name}, which is under the threshold")))
            }
            is_enough => Ok(is_enough.then_some((id, matches))),
        }
    }
}

/// Every spelling of the members that are spelled in some other way than by their names.
fn respellings(level: &Level, keys: &Keys, matches: &Matches) -> Vec<(Name, u32)> {
    let is_respelled = |&&(text, member): &&(usize, i32)| {
        level.frequency.is_none() && keys.texts[text] != level.members[member as usize]
    };
    let respelled = FxHashSet::from_iter(matches.iter().filter(is_respelled).map(|(_, member)| *member));
    let kept = matches.iter().filter(|(_, member)| respelled.contains(member));
    let mut pairs = Vec::from_iter(kept.map(|&(text, member)| (keys.texts[text].clone(), member as u32)));
    pairs.sort_unstable();
    pairs
}
