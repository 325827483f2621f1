//! A table's distinct keys, from which joins, roll-ups and coverage are computed without its file.

use exl_model::Name;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// In place of a member, for a value that is not one.
pub const UNMATCHED: i32 = i32::MIN;

/// A level's column, row by row.
pub(super) struct Coded {
    pub codes: Vec<i32>,
    pub respellings: Vec<(Name, u32)>,
}

/// Sorted. They are stored as differences between neighbours, which are small.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    /// For each of the profile's levels, each key's member or its period's ordinal.
    pub columns: Vec<Vec<i32>>,
    /// For each of the profile's measures, how many rows have a value at each key: 0, 1, or 2 for more.
    pub counts: Vec<Vec<u8>>,
}

/// For each of the profile's levels, the texts of the members that the table does not only call by their names.
pub type Respellings = Vec<Vec<(Name, u32)>>;

impl Keys {
    pub fn from_compressed(bytes: &[u8]) -> Option<Keys> {
        let mut keys: Keys = section(bytes, 0)?;
        for column in &mut keys.columns {
            (1..column.len()).for_each(|key| column[key] = column[key].wrapping_add(column[key - 1]));
        }
        Some(keys)
    }

    pub fn respellings(bytes: &[u8]) -> Option<Respellings> {
        section(bytes, 1)
    }

    fn distinct(columns: &[&[i32]], presence: &[Vec<bool>]) -> Keys {
        let order =
            columns.iter().rev().fold((0..presence[0].len() as u32).collect(), |order, column| sorted(order, column));
        let mut keys = Keys { columns: vec![vec![]; columns.len()], counts: vec![vec![]; presence.len()] };
        for (position, row) in order.into_iter().map(|row| row as usize).enumerate() {
            let mut pairs = columns.iter().zip(&keys.columns);
            if position == 0 || pairs.any(|(column, kept)| kept.last() != Some(&column[row])) {
                keys.columns.iter_mut().zip(columns).for_each(|(kept, column)| kept.push(column[row]));
                keys.counts.iter_mut().for_each(|counts| counts.push(0));
            }
            for (count, present) in keys.counts.iter_mut().filter_map(|counts| counts.last_mut()).zip(presence) {
                *count = (*count + u8::from(present[row])).min(2);
            }
        }
        keys
    }
}

/// A stable counting sort of rows by one column.
fn sorted(order: Vec<u32>, column: &[i32]) -> Vec<u32> {
    let matched = || column.iter().copied().filter(|&code| code != UNMATCHED);
    let (Some(least), Some(most)) = (matched().min(), matched().max()) else { return order };
    let bucket = |code: i32| if code == UNMATCHED { 0 } else { (code - least) as usize + 1 };
    let mut starts = vec![0u32; bucket(most) + 2];
    column.iter().for_each(|&code| starts[bucket(code) + 1] += 1);
    (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
    let mut sorted = vec![0; order.len()];
    for row in order {
        let start = &mut starts[bucket(column[row as usize])];
        sorted[*start as usize] = row;
        *start += 1;
    }
    sorted
}

/// Two Zstandard frames: the keys, then the respellings, which only a program needs.
pub(super) fn compressed(coded: Vec<Coded>, presence: &[Vec<bool>]) -> Vec<u8> {
    let mut keys = Keys::distinct(&Vec::from_iter(coded.iter().map(|column| &column.codes[..])), presence);
    for column in &mut keys.columns {
        (1..column.len()).rev().for_each(|key| column[key] = column[key].wrapping_sub(column[key - 1]));
    }
    let respellings: Respellings = coded.into_iter().map(|column| column.respellings).collect();
    let frame = |plain: postcard::Result<Vec<u8>>| {
        zstd::bulk::compress(&plain.expect("vectors can be serialized"), 1).expect("compressing in memory cannot fail")
    };
    [frame(postcard::to_stdvec(&keys)), frame(postcard::to_stdvec(&respellings))].concat()
}

fn section<T: DeserializeOwned>(bytes: &[u8], frame: usize) -> Option<T> {
    let (first, second) = bytes.split_at_checked(zstd::zstd_safe::find_frame_compressed_size(bytes).ok()?)?;
    postcard::from_bytes(&zstd::decode_all([first, second][frame]).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_come_back_sorted_and_counted() {
        let coded = |codes: &[i32]| Coded { codes: codes.into(), respellings: vec![("Italia".into(), 7)] };
        let columns = vec![coded(&[7, UNMATCHED, 7, 2, 7, 7]), coded(&[-3, 5, -4, 5, -3, -3])];
        let bytes = compressed(columns, &[vec![true, true, false, true, true, true]]);
        let expected =
            Keys { columns: vec![vec![UNMATCHED, 2, 7, 7], vec![5, 5, -4, -3]], counts: vec![vec![1, 1, 0, 2]] };
        assert_eq!(Keys::from_compressed(&bytes), Some(expected));
        assert_eq!(Keys::respellings(&bytes).unwrap()[1], [("Italia".into(), 7)]);
    }
}
