//! One number for each key, the same in every source, so that a join is an intersection of sets of numbers.

use rustc_hash::FxHashMap;

use crate::profile::UNMATCHED;

/// In place of a key's number, where one of its values is unmatched.
pub const NO_KEY: u32 = u32::MAX;

/// Numbers that are spread more thinly than this make slow sets.
const MOST_NUMBERS: u64 = 1 << 26;

#[derive(Default)]
pub struct KeySpace {
    steps: Vec<Step>,
    /// Every number is less.
    pub size: u64,
}

/// How a level's member joins the number of the members before it.
enum Step {
    /// As a digit.
    Product { least: i32, radix: u32 },
    /// By numbering the pairs that occur.
    Pairs(Vec<(u32, i32)>),
}

impl KeySpace {
    /// Numbers the keys of some tables, each of which has a column for every level.
    pub fn number(tables: &[Vec<Vec<i32>>], levels: usize) -> (KeySpace, Vec<Vec<u32>>) {
        let mut numbers = Vec::from_iter(tables.iter().map(|columns| vec![0; columns[0].len()]));
        let mut space = KeySpace { steps: vec![], size: 1 };
        for level in 0..levels {
            let members =
                || tables.iter().flat_map(|columns| &columns[level]).copied().filter(|&member| member != UNMATCHED);
            let (least, most) = (members().min().unwrap_or(0), members().max().unwrap_or(0));
            let radix = most.abs_diff(least) + 1;
            let mut renumber = |next: &mut dyn FnMut(u32, i32) -> u32| {
                for (numbers, columns) in numbers.iter_mut().zip(tables) {
                    for (number, &member) in numbers.iter_mut().zip(&columns[level]) {
                        *number = if *number == NO_KEY || member == UNMATCHED { NO_KEY } else { next(*number, member) };
                    }
                }
            };
            if space.size * u64::from(radix) <= MOST_NUMBERS {
                renumber(&mut |number, member| number * radix + member.abs_diff(least));
                space.size *= u64::from(radix);
                space.steps.push(Step::Product { least, radix });
            } else {
                let (mut known, mut pairs) = (FxHashMap::default(), vec![]);
                renumber(&mut |number, member| {
                    *known.entry((number, member)).or_insert_with(|| {
                        pairs.push((number, member));
                        pairs.len() as u32 - 1
                    })
                });
                space.size = pairs.len() as u64;
                space.steps.push(Step::Pairs(pairs));
            }
        }
        (space, numbers)
    }

    /// The members of a key, from the last level to the first.
    pub fn members(&self, number: u32) -> impl Iterator<Item = i32> {
        self.steps.iter().rev().scan(number, |number, step| {
            let (before, member) = match *step {
                Step::Product { least, radix } => (*number / radix, least + (*number % radix) as i32),
                Step::Pairs(ref pairs) => pairs[*number as usize],
            };
            *number = before;
            Some(member)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_keys_get_equal_numbers_however_wide_the_levels_are() {
        let one = vec![vec![0, 900_000, 5], vec![-700_000, 3, UNMATCHED], vec![8, 9, 9]];
        let other = vec![vec![900_000, 0], vec![3, 3], vec![9, 8]];
        let (space, numbers) = KeySpace::number(&[one, other], 3);
        assert_eq!((numbers[0][1], numbers[0][2]), (numbers[1][0], NO_KEY));
        assert_ne!(numbers[0][0], numbers[1][1]);
        assert_eq!(Vec::from_iter(space.members(numbers[0][0])), [8, -700_000, 0]);
    }
}
