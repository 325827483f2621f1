//! Pair generation. Two similar sets share one of their few rarest tokens, so only those are indexed and looked up.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use multiversion::multiversion;

use super::side_by_side;
use super::tokens::Lists;

/// The sets that a thread takes at a time.
const TASK: usize = 512;

/// What takes the similar pairs that one thread finds.
pub trait Collector: Send {
    /// Whether it would learn anything from this pair.
    fn wants(&self, larger: u32, smaller: u32) -> bool;

    /// False stops the search.
    fn take(&mut self, larger: u32, smaller: u32, similarity: f64) -> bool;
}

/// A set that has a token among its rarest.
#[derive(Clone, Copy, Default)]
struct Posting {
    signature: u64,
    set: u32,
    /// The number of its tokens from this one on.
    remaining: u32,
}

pub struct Index<'s> {
    sets: &'s Lists,
    threshold: f64,
    /// Token by token, each in the order of the sets.
    postings: Vec<Posting>,
    starts: Vec<usize>,
    /// For each size, the first set that has at least as many tokens.
    first_of_size: Vec<u32>,
}

/// The least whole number that reaches a positive bound. Rounding errors make it smaller, which only lets more candidates pass.
#[inline]
fn at_least(bound: f64) -> usize {
    (bound * (1.0 - 1e-12)) as usize + 1
}

/// Two sets differ in at least as many tokens as their signatures do in bits.
fn signature(set: &[u32]) -> u64 {
    set.iter().fold(0, |bits, token| bits ^ (1 << (token.wrapping_mul(0x9E37_79B1) >> 26)))
}

impl<'s> Index<'s> {
    /// The sets are not empty, and come by rising size.
    pub fn new(sets: &'s Lists, tokens: usize, threshold: f64) -> Index<'s> {
        // A set is only looked up by those that are no smaller, which must share more of it.
        let indexed =
            |set: &'s [u32]| &set[..=set.len() - at_least(2.0 * threshold / (1.0 + threshold) * set.len() as f64)];
        let all = || (0..sets.len() as u32).map(|position| (position, sets.get(position)));
        let mut starts = vec![0; tokens + 1];
        all().flat_map(|(_, set)| indexed(set)).for_each(|token| starts[*token as usize + 1] += 1);
        (0..tokens).for_each(|token| starts[token + 1] += starts[token]);
        let (mut postings, mut next) = (vec![Posting::default(); starts[tokens]], starts.clone());
        let mut first_of_size = Vec::new();
        for (position, set) in all() {
            first_of_size.resize(set.len() + 1, position);
            let signature = signature(set);
            for (place, &token) in indexed(set).iter().enumerate() {
                postings[next[token as usize]] =
                    Posting { signature, set: position, remaining: (set.len() - place) as u32 };
                next[token as usize] += 1;
            }
        }
        Index { sets, threshold, postings, starts, first_of_size }
    }

    /// Offers each similar pair once, to the collector of one of several threads. Nothing if one stopped the search.
    pub fn search<C: Collector>(&self, collector: impl Fn() -> C + Sync) -> Option<Vec<C>> {
        let (next, is_stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
        let work = || {
            let (mut collector, mut last_seen_by) = (collector(), vec![u32::MAX; self.sets.len()]);
            while let start = next.fetch_add(TASK, Ordering::Relaxed)
                && start < self.sets.len()
                && !is_stopped.load(Ordering::Relaxed)
            {
                let task = start as u32..self.sets.len().min(start + TASK) as u32;
                if !look_up_all(self, task, &mut last_seen_by, &mut collector) {
                    is_stopped.store(true, Ordering::Relaxed);
                }
            }
            collector
        };
        let threads = rayon::current_num_threads().min(self.sets.len().div_ceil(TASK));
        let collectors = side_by_side(0..threads, |_| work());
        (!is_stopped.into_inner()).then_some(collectors)
    }

    /// Finds the earlier sets that are similar to this one.
    #[inline(always)]
    fn look_up(&self, position: u32, last_seen_by: &mut [u32], collector: &mut impl Collector) -> bool {
        let (set, threshold) = (self.sets.get(position), self.threshold);
        let least_shared = at_least(threshold * set.len() as f64);
        let first_candidate = self.first_of_size[least_shared];
        // They differ in at most this many tokens, whatever the size of the other.
        let most_different = (2.0 * set.len() as f64 * (1.0 - threshold) / (1.0 + threshold) + 1e-6) as usize;
        let own = signature(set);
        for (place, &token) in set[..=set.len() - least_shared].iter().enumerate() {
            let postings = &self.postings[self.starts[token as usize]..self.starts[token as usize + 1]];
            let postings = &postings[postings.partition_point(|other| other.set < first_candidate)..];
            for other in postings.iter().take_while(|other| other.set < position) {
                if (own ^ other.signature).count_ones() as usize > most_different
                    || std::mem::replace(&mut last_seen_by[other.set as usize], position) == position
                    || !collector.wants(position, other.set)
                {
                    continue;
                }
                // This is the rarest token that they share, so they share none before it.
                let theirs = self.sets.get(other.set);
                let total = set.len() + theirs.len();
                let needed = at_least(threshold / (1.0 + threshold) * total as f64);
                let shared = shared(&set[place..], &theirs[theirs.len() - other.remaining as usize..], needed);
                let similarity = shared as f64 / (total - shared) as f64;
                if similarity >= threshold && !collector.take(position, other.set, similarity) {
                    return false;
                }
            }
        }
        true
    }
}

#[multiversion(targets("x86_64+popcnt"))]
fn look_up_all<C: Collector>(index: &Index, sets: Range<u32>, last_seen_by: &mut [u32], collector: &mut C) -> bool {
    for set in sets {
        if !index.look_up(set, last_seen_by, collector) {
            return false;
        }
    }
    true
}

/// The number of tokens in both, or 0 as soon as it cannot reach `needed`.
#[inline]
fn shared(ours: &[u32], theirs: &[u32], needed: usize) -> usize {
    let (mut our, mut their, mut count) = (0, 0, 0);
    while our < ours.len() && their < theirs.len() {
        if count + (ours.len() - our).min(theirs.len() - their) < needed {
            return 0;
        }
        let (our_token, their_token) = (ours[our], theirs[their]);
        count += usize::from(our_token == their_token);
        our += usize::from(our_token <= their_token);
        their += usize::from(their_token <= our_token);
    }
    count
}
