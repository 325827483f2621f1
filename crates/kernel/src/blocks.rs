//! Splits work by rows. Every cut depends on the data alone, so the number of threads changes no digit.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use multiversion::multiversion;
use rayon::prelude::*;

/// Rows that are worked on at once: several columns of them fit in the fastest cache.
pub const BLOCK: usize = 512;

/// Rows that are worth handing to another thread.
pub const TASK: usize = 32 * BLOCK;

pub fn ranges(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = rows.end;
    rows.step_by(size).map(move |start| start..end.min(start + size))
}

/// Runs `task` on consecutive ranges of `0..rows`, and gives the answers in order.
pub fn map<T: Send>(rows: usize, task: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    if rows <= TASK {
        return vec![task(0..rows)];
    }
    (0..rows).into_par_iter().step_by(TASK).map(|start| task(start..rows.min(start + TASK))).collect()
}

/// Runs `task` on consecutive parts of `out`, each with its first row, and gives the answers in order.
pub fn fill<V: Send, T: Send>(out: &mut [V], task: impl Fn(usize, &mut [V]) -> T + Sync) -> Vec<T> {
    if out.len() <= TASK {
        return vec![task(0, out)];
    }
    out.par_chunks_mut(TASK).enumerate().map(|(index, part)| task(index * TASK, part)).collect()
}

/// The blocks of a part that begins at row `start`, each with its own first row.
pub fn of<V>(start: usize, part: &mut [V]) -> impl Iterator<Item = (usize, &mut [V])> {
    (start..).step_by(BLOCK).zip(part.chunks_mut(BLOCK))
}

/// The rows that pass a test, in order.
pub fn rows_where(rows: usize, test: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
    map(rows, |range| range.filter(|&row| test(row)).map(|row| row as u32).collect::<Vec<u32>>()).concat()
}

pub fn select<V: Copy + Default + Send + Sync>(items: &[V], rows: &[u32]) -> Vec<V> {
    let mut selected = vec![V::default(); rows.len()];
    fill(&mut selected, |start, part| {
        for (slot, &row) in part.iter_mut().zip(&rows[start..]) {
            *slot = items[row as usize];
        }
    });
    selected
}

/// The least and the greatest.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
pub fn extremes(numbers: &[i64]) -> (i64, i64) {
    // A `fold` may be compiled apart from this function, and then without its vector instructions.
    let (mut least, mut greatest) = (i64::MAX, i64::MIN);
    for &number in numbers {
        (least, greatest) = (least.min(number), greatest.max(number));
    }
    (least, greatest)
}

/// Cuts a slice into consecutive pieces of the given lengths.
pub fn split<V>(mut items: &mut [V], lengths: impl Iterator<Item = usize>) -> Vec<&mut [V]> {
    lengths.map(|length| items.split_off_mut(..length).expect("the lengths fit in the slice")).collect()
}

/// Moves each value of the consecutive pieces to its place. `places` holds every place once.
pub fn scatter(pieces: Vec<impl AsRef<[f64]> + Send>, mut places: &[u32]) -> Vec<f64> {
    let slots: Vec<AtomicU64> = vec![0u64; places.len()].into_iter().map(AtomicU64::new).collect();
    let with_places = |piece: &dyn AsRef<[f64]>| places.split_off(..piece.as_ref().len()).expect("a place for each");
    let places: Vec<&[u32]> = pieces.iter().map(|piece| piece as _).map(with_places).collect();
    pieces.into_par_iter().zip(places).for_each(|(piece, places)| {
        let piece = piece.as_ref();
        map(piece.len(), |rows| {
            for (value, &place) in piece[rows.clone()].iter().zip(&places[rows]) {
                slots[place as usize].store(value.to_bits(), Ordering::Relaxed);
            }
        });
    });
    slots.into_iter().map(|slot| f64::from_bits(slot.into_inner())).collect()
}

/// The standard library's sort is quicker than rayon's, so this only halves the items until it can take over.
pub fn sort_by_key<V: Send, K: Ord>(items: &mut [V], key: impl Fn(&V) -> K + Copy + Sync) {
    if items.len() <= 8 * TASK {
        return items.sort_unstable_by_key(key);
    }
    let (lower, _, upper) = items.select_nth_unstable_by_key(items.len() / 2, key);
    rayon::join(|| sort_by_key(lower, key), || sort_by_key(upper, key));
}
