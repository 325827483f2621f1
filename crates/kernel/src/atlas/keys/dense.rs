//! The numbers of keys of one whole number, which are mostly near each other, by their distance from the least.

use exl_data::atlas::Values;

use super::UNKNOWN;
use crate::atlas::value::{Value, exactly};

/// It knows every key in its range, and no key ever falls out of that.
#[derive(Default)]
pub struct Dense {
    least: i64,
    numbers: Vec<u32>,
    /// How many keys there were when it last tried to widen.
    tried_with: usize,
}

#[inline(always)]
fn whole(key: &Value) -> Option<i64> {
    match key {
        Value::Int(whole) => Some(*whole),
        Value::Real(real) => exactly(*real),
        Value::Null | Value::Text(_) => None,
    }
}

impl Dense {
    /// Takes in all these keys, the coming ones and as many again, if they have doubled and are not far apart.
    pub fn widen(&mut self, keys: &[Value], coming: &[i64]) {
        let count = keys.len() + coming.len();
        if count <= 2 * self.tried_with {
            return;
        }
        self.tried_with = count;
        let wholes = keys.iter().filter_map(whole).chain(coming.iter().copied().filter(|whole| *whole != Values::NULL));
        let (least, greatest) =
            wholes.fold((i64::MAX, i64::MIN), |(least, greatest), own| (own.min(least), own.max(greatest)));
        let room = count as i64 + 16;
        // The least number of all stays out, since in a column it stands for a null.
        let (Some(start), Some(end)) =
            (least.checked_sub(room).filter(|start| *start != Values::NULL), greatest.checked_add(room))
        else {
            return;
        };
        if least > greatest || greatest.abs_diff(least) > 8 * room as u64 {
            return;
        }
        (self.least, self.numbers) = (start, vec![UNKNOWN; end.abs_diff(start) as usize]);
        (0..).zip(keys).for_each(|(number, key)| _ = self.note(std::slice::from_ref(key), number));
    }

    /// `None` outside its range, and `UNKNOWN` for a key that is absent.
    #[inline(always)]
    pub fn of_whole(&self, whole: i64) -> Option<u32> {
        self.numbers.get(whole.wrapping_sub(self.least) as usize).copied()
    }

    #[inline(always)]
    pub fn of_key(&self, key: &Value) -> Option<u32> {
        if self.numbers.is_empty() { None } else { self.of_whole(whole(key)?) }
    }

    /// `None` outside its range.
    #[inline]
    pub fn note(&mut self, key: &[Value], number: u32) -> Option<()> {
        let [key] = key else { return None };
        *self.numbers.get_mut(whole(key)?.wrapping_sub(self.least) as usize)? = number;
        Some(())
    }
}
