//! Finds the texts that are like an earlier one, by the Jaccard similarity of their sets of tokens. It is an exact
//! set-similarity join in three stages: token ordering, pair generation, and here the join back to the records.

mod pairs;
#[cfg(test)]
mod tests;
mod tokens;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use bumpalo::Bump;
use exl_model::report::grouped;
use exl_model::udf::Dedup;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::pairs::{Collector, Index};
use self::tokens::Lists;
use super::{Failure, Field, Value, texts};

/// The most pairs that are listed.
const PAIRS: usize = 20_000_000;

/// Gives each item a thread, and returns the answers in order. A reader's thread may call this, so it cannot use rayon.
fn side_by_side<I: Send, T: Send>(mut items: impl Iterator<Item = I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    let first = items.next();
    std::thread::scope(|scope| {
        let others: Vec<_> = items.map(|item| scope.spawn(|| work(item))).collect();
        let own = first.map(&work);
        own.into_iter().chain(others.into_iter().map(|other| other.join().expect("the work does not panic"))).collect()
    })
}

/// The records grouped by their set, so that a text which comes a million times is compared once.
struct Classes {
    /// By rising size. A text without tokens has none.
    sets: Lists,
    /// For each set, its records in order.
    records: Lists,
    tokens: usize,
}

impl Classes {
    fn new(dedup: &Dedup, texts: &[&str]) -> Classes {
        let (sets, tokens) = tokens::ordered_sets(texts, dedup.tokens);
        let mut firsts = FxHashMap::with_capacity_and_hasher(texts.len(), FxBuildHasher);
        let keyed = (0..texts.len() as u32).map(|record| (sets.get(record), record)).filter(|(set, _)| !set.is_empty());
        let mut order: Vec<((u32, u32), u32)> =
            keyed.map(|(set, record)| ((set.len() as u32, *firsts.entry(set).or_insert(record)), record)).collect();
        order.sort_by_key(|&((size, first), _)| u64::from(size) << 32 | u64::from(first));
        let mut classes = Classes { sets: sets.empty_like(), records: Lists::default(), tokens };
        for class in order.chunk_by(|one, next| one.0 == next.0) {
            classes.sets.push(sets.get(class[0].1).iter().copied());
            classes.records.push(class.iter().map(|(_, record)| *record));
        }
        classes
    }

    fn all(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.records.len() as u32).map(|class| self.records.get(class))
    }

    fn search<C: Collector>(&self, dedup: &Dedup, collector: impl Fn() -> C + Sync) -> Option<Vec<C>> {
        Index::new(&self.sets, self.tokens, *dedup.threshold).search(collector)
    }
}

/// Marks whichever of two similar sets appears later.
struct Marker<'c> {
    classes: &'c Classes,
    is_repeat: &'c [AtomicBool],
}

impl Marker<'_> {
    fn later(&self, one: u32, other: u32) -> &AtomicBool {
        &self.is_repeat[self.classes.records.get(one)[0].max(self.classes.records.get(other)[0]) as usize]
    }
}

impl Collector for Marker<'_> {
    fn wants(&self, one: u32, other: u32) -> bool {
        !self.later(one, other).load(Relaxed)
    }

    fn take(&mut self, one: u32, other: u32, _: f64) -> bool {
        self.later(one, other).store(true, Relaxed);
        true
    }
}

/// For each text, whether an earlier one is similar.
pub fn repeats(dedup: &Dedup, texts: &[&str]) -> Vec<bool> {
    let classes = Classes::new(dedup, texts);
    let is_repeat: Vec<AtomicBool> = texts.iter().map(|_| AtomicBool::new(false)).collect();
    classes.all().flat_map(|records| &records[1..]).for_each(|record| is_repeat[*record as usize].store(true, Relaxed));
    classes.search(dedup, || Marker { classes: &classes, is_repeat: &is_repeat });
    is_repeat.into_iter().map(AtomicBool::into_inner).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Pair {
    later: u32,
    earlier: u32,
    similarity: f64,
}

struct Lister<'c> {
    classes: &'c Classes,
    /// Of all threads.
    count: &'c AtomicUsize,
    pairs: Vec<Pair>,
}

impl Collector for Lister<'_> {
    fn wants(&self, _: u32, _: u32) -> bool {
        true
    }

    fn take(&mut self, one: u32, other: u32, similarity: f64) -> bool {
        let (ours, theirs) = (self.classes.records.get(one), self.classes.records.get(other));
        let added = ours.len() * theirs.len();
        if self.count.fetch_add(added, Relaxed) + added > PAIRS {
            return false;
        }
        for &our in ours {
            let pair = |&their: &u32| Pair { later: our.max(their), earlier: our.min(their), similarity };
            self.pairs.extend(theirs.iter().map(pair));
        }
        true
    }
}

/// Every similar pair, in order. Nothing if they are too many.
fn similar_pairs(dedup: &Dedup, texts: &[&str]) -> Option<Vec<Pair>> {
    let classes = Classes::new(dedup, texts);
    let equal: usize = classes.all().map(|records| records.len() * (records.len() - 1) / 2).sum();
    let count = (equal <= PAIRS).then(|| AtomicUsize::new(equal))?;
    let listers = classes.search(dedup, || Lister { classes: &classes, count: &count, pairs: Vec::new() })?;
    let mut pairs: Vec<Pair> = listers.into_iter().flat_map(|lister| lister.pairs).collect();
    for records in classes.all() {
        for (place, &later) in records.iter().enumerate() {
            pairs.extend(records[..place].iter().map(|&earlier| Pair { later, earlier, similarity: 1.0 }));
        }
    }
    pairs.sort_unstable_by_key(|pair| (pair.later, pair.earlier));
    Some(pairs)
}

/// For each array of a text and perhaps its label, a struct for each earlier one that is similar.
pub fn list<'a>(dedup: &Dedup, labelled: &[Value<'a>], arena: &'a Bump) -> Result<Vec<Value<'a>>, Failure> {
    let parts = |record: &Value<'a>| match *record {
        Value::Array([text, others @ ..]) => (*text, *others.first().unwrap_or(text)),
        _ => unreachable!("the checker pairs each text with its label"),
    };
    let pairs = similar_pairs(dedup, &texts(labelled.iter().map(|record| parts(record).0))?).ok_or_else(|| {
        Failure::new(format!("found more than {} similar pairs", grouped(PAIRS as u64)))
            .with_help("raise its `threshold`, or only mark the repeats with `returns = \"boolean\"`")
    })?;
    let mut lists = vec![Value::Array(&[]); labelled.len()];
    for of_record in pairs.chunk_by(|one, next| one.later == next.later) {
        let listed = of_record.iter().map(|pair| {
            let of = Field { key: "of", value: parts(&labelled[pair.earlier as usize]).1 };
            Value::Struct(arena.alloc([of, Field { key: "similarity", value: Value::Double(pair.similarity) }]))
        });
        lists[of_record[0].later as usize] = Value::Array(arena.alloc_slice_fill_iter(listed));
    }
    Ok(lists)
}
