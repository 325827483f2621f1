//! The members of one dimension.

use std::sync::Arc;

use exl_model::Name;
use exl_model::names::leading_bytes;
use exl_model::period::Period;
use exl_model::schema::{DimType, Member};
use rayon::prelude::*;

use super::NONE;

/// Members in ascending order, each once. A member's code is its position, so codes sort as members do. It may hold
/// members that no key uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Axis {
    Texts(Arc<Vec<Name>>),
    /// Integers, or the ordinals of periods.
    Numbers(Arc<Vec<i64>>),
}

impl Axis {
    pub fn of_numbers(numbers: Vec<i64>) -> Axis {
        Axis::Numbers(Arc::new(numbers))
    }

    pub fn single(member: &Member) -> Axis {
        Axis::coding(member.ty(), std::slice::from_ref(member)).0
    }

    /// The axis of some members of one type, and the code of each.
    pub fn coding(ty: DimType, members: &[Member]) -> (Axis, Vec<u32>) {
        let (mut texts, mut numbers) = (Vec::new(), Vec::new());
        for member in members {
            match member {
                Member::Text(text) => texts.push(text.clone()),
                Member::Int(number) | Member::Period(Period { ordinal: number, .. }) => numbers.push(*number),
            }
        }
        if ty == DimType::Text { Axis::coding_texts(&texts) } else { Axis::coding_numbers(&numbers) }
    }

    pub fn coding_texts(texts: &[Name]) -> (Axis, Vec<u32>) {
        let (sorted, codes) = sorted_with_codes(texts, |text| leading_bytes(text));
        (Axis::Texts(Arc::new(sorted)), codes)
    }

    pub fn coding_numbers(numbers: &[i64]) -> (Axis, Vec<u32>) {
        let (sorted, codes) = sorted_with_codes(numbers, |&number| number);
        (Axis::of_numbers(sorted), codes)
    }

    pub fn len(&self) -> usize {
        match self {
            Axis::Texts(texts) => texts.len(),
            Axis::Numbers(numbers) => numbers.len(),
        }
    }

    /// The bits that hold any of its codes.
    pub fn bits(&self) -> u32 {
        self.len().next_power_of_two().trailing_zeros()
    }

    pub fn texts(&self) -> &[Name] {
        match self {
            Axis::Texts(texts) => texts,
            Axis::Numbers(_) => unreachable!("a checked program uses only text as text"),
        }
    }

    pub fn numbers(&self) -> &[i64] {
        match self {
            Axis::Numbers(numbers) => numbers,
            Axis::Texts(_) => unreachable!("a checked program never uses text as a number or a period"),
        }
    }

    pub fn member(&self, ty: DimType, code: u32) -> Member {
        let code = code as usize;
        match ty {
            DimType::Text => Member::Text(self.texts()[code].clone()),
            DimType::Int => Member::Int(self.numbers()[code]),
            DimType::Time(frequency) => Member::Period(Period::new(frequency, self.numbers()[code])),
        }
    }

    pub fn union(&self, other: &Axis) -> Axis {
        match self {
            _ if self == other => self.clone(),
            Axis::Texts(texts) => Axis::Texts(merged(texts, other.texts())),
            Axis::Numbers(numbers) => Axis::Numbers(merged(numbers, other.numbers())),
        }
    }

    /// For each member, its code in `other`, or `NONE`.
    pub fn codes_in(&self, other: &Axis) -> Vec<u32> {
        match self {
            Axis::Texts(texts) => positions(texts, other.texts()),
            Axis::Numbers(numbers) => positions(numbers, other.numbers()),
        }
    }
}

/// `prefix` decides most comparisons without a visit to the items.
fn sorted_with_codes<T, P>(items: &[T], prefix: impl Fn(&T) -> P) -> (Vec<T>, Vec<u32>)
where
    T: Ord + Clone + Sync,
    P: Ord + Send,
{
    let mut order: Vec<(P, usize)> = items.iter().map(prefix).zip(0..).collect();
    order.par_sort_unstable_by(|left, right| left.0.cmp(&right.0).then_with(|| items[left.1].cmp(&items[right.1])));
    let mut sorted: Vec<T> = Vec::new();
    let mut codes = vec![0; items.len()];
    for (_, position) in order {
        if sorted.last() != Some(&items[position]) {
            sorted.push(items[position].clone());
        }
        codes[position] = sorted.len() as u32 - 1;
    }
    (sorted, codes)
}

fn merged<T: Ord + Clone>(left: &Arc<Vec<T>>, right: &[T]) -> Arc<Vec<T>> {
    let is_new = positions(right, left).into_iter().map(|position| position == NONE);
    let mut all: Vec<T> = right.iter().zip(is_new).filter(|(_, is_new)| *is_new).map(|(new, _)| new.clone()).collect();
    if all.is_empty() {
        return left.clone();
    }
    all.extend_from_slice(left);
    // The stable sort finds the two runs and only merges them.
    all.sort();
    Arc::new(all)
}

fn positions<T: Ord>(wanted: &[T], among: &[T]) -> Vec<u32> {
    let mut cursor = 0;
    wanted.iter().map(|item| super::search(among, item, &mut cursor)).collect()
}
