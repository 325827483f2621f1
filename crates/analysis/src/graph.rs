//! Searches among chunks.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::state::ChunkId;

/// The strongly connected components that the roots reach, each after those that it points to. This is Tarjan's
/// algorithm without recursion, since a chain may be as long as the project.
pub(crate) fn rings(roots: &[ChunkId], edges: impl Fn(ChunkId) -> Vec<ChunkId>) -> Vec<Vec<ChunkId>> {
    const DONE: usize = usize::MAX;
    struct Visit {
        place: usize,
        lowest: usize,
        edges: std::vec::IntoIter<ChunkId>,
    }
    let mut places: FxHashMap<ChunkId, usize> = FxHashMap::default();
    let (mut components, mut open) = (Vec::new(), Vec::new());
    let mut path = vec![Visit { place: DONE, lowest: DONE, edges: Vec::from(roots).into_iter() }];
    while let Some(visit) = path.last_mut() {
        if let Some(next) = visit.edges.next() {
            match places.get(&next) {
                Some(place) => visit.lowest = visit.lowest.min(*place),
                None => {
                    places.insert(next, open.len());
                    path.push(Visit { place: open.len(), lowest: open.len(), edges: edges(next).into_iter() });
                    open.push(next);
                }
            }
            continue;
        }
        let (place, lowest) = (visit.place, visit.lowest);
        path.pop();
        let Some(parent) = path.last_mut() else { break };
        if lowest < place {
            parent.lowest = parent.lowest.min(lowest);
        } else {
            let component: Vec<ChunkId> = open.drain(place..).rev().collect();
            places.extend(component.iter().map(|chunk| (*chunk, DONE)));
            components.push(component);
        }
    }
    components
}

/// The shortest way of at least one step, with its start and without its goal.
pub(crate) fn shortest_way(
    start: ChunkId,
    goal: ChunkId,
    edges: impl Fn(ChunkId) -> Vec<ChunkId>,
) -> Option<Vec<ChunkId>> {
    let mut reached_from = FxHashMap::default();
    let mut queue = VecDeque::from([start]);
    while let Some(chunk) = queue.pop_front() {
        for next in edges(chunk) {
            if next == goal {
                let mut way: Vec<ChunkId> =
                    std::iter::successors(Some(chunk), |step| reached_from.get(step).copied()).collect();
                way.reverse();
                return Some(way);
            }
            if next != start && !reached_from.contains_key(&next) {
                reached_from.insert(next, chunk);
                queue.push_back(next);
            }
        }
    }
    None
}
