//! Brings chunks up to date in dependency order, publishes what their names mean, and finds cycles.

use std::sync::{Arc, mpsc};

use exl_model::diagnostic::{Code, Namespace};
use exl_model::expr::Aggregate;
use exl_syntax::scan::Head;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use crate::database::{self, Summary};
use crate::graph::{rings, shortest_way};
use crate::meaning::Meaning;
use crate::state::{ChunkId, NameId, Role, State};
use crate::{atlas, udf, wrangle};

/// Past so many groups of chunks, another thread parses them, a batch of this size at a time.
const BATCH: usize = 128;

/// The batches by which parsing may be ahead.
const AHEAD: usize = 16;

impl State {
    pub fn summary(&self, chunk: ChunkId) -> &Summary {
        let slot = &self.chunks[chunk];
        match slot.role {
            Role::Statement(_) => database::summarize_statement(&self.db, self.input(slot)),
            Role::Wrangle => wrangle::file::summarize(&self.db, self.input(slot)),
            Role::Atlas => atlas::file::summarize(&self.db, self.input(slot)),
            Role::Settings => udf::summarize_settings(&self.db, self.input(slot)),
        }
    }

    /// The chunks whose meanings a name has: its first definition, or all the mappings.
    pub fn definers(&self, name: NameId) -> &[ChunkId] {
        let slot = &self.names[name];
        if slot.definitions.len() < 2 || slot.is_all_mappings() { &slot.definitions } else { &slot.definitions[..1] }
    }

    pub fn mentioned_chunks(&self, chunk: ChunkId) -> impl Iterator<Item = ChunkId> {
        self.chunks[chunk].mentions.iter().flat_map(|name| self.definers(*name)).copied()
    }

    /// The chunks that a settled one really refers to.
    pub fn used_chunks(&self, chunk: ChunkId) -> Vec<ChunkId> {
        let names = &self.projects[self.project_of(chunk)].names;
        // A name in a `def` may turn out to be a dimension. Its callers find out, and use what it uses.
        let is_def = self.has_head(chunk, Head::Def);
        let uses =
            self.summary(chunk).uses.iter().filter(|(namespace, _)| !is_def || *namespace == Namespace::Function);
        uses.filter_map(|key| self.names[*names.get(key)?].definitions.first().copied()).collect()
    }

    /// Marks these chunks, and all that mention them by any route, as stale.
    pub fn unsettle(&mut self, mut pending: Vec<ChunkId>) {
        while let Some(chunk) = pending.pop() {
            if self.chunks[chunk].settled_at.take().is_some() {
                self.touch(chunk);
                pending.extend(self.chunks[chunk].defines.iter().flat_map(|name| &self.names[*name].mentioners));
            }
        }
    }

    /// After a change to a chunk's own inputs. If it cannot have closed a cycle it is checked at once, and its users
    /// stay settled unless its meaning has changed.
    pub fn revise(&mut self, chunk: ChunkId) {
        self.touch(chunk);
        let Some(own) = self.chunks[chunk].settled_at else { return };
        let is_earlier = |other: ChunkId| self.chunks[other].settled_at.is_some_and(|time| time < own);
        if !self.chunks[chunk].is_in_ring && self.mentioned_chunks(chunk).all(is_earlier) {
            self.publish(chunk, true);
        } else {
            self.unsettle(vec![chunk]);
        }
    }

    pub fn settle(&mut self, wanted: &[ChunkId]) {
        loop {
            let is_stale = |chunk: &ChunkId| self.chunks[*chunk].settled_at.is_none();
            let stale: Vec<ChunkId> = wanted.iter().copied().filter(is_stale).collect();
            if stale.is_empty() {
                return;
            }
            let groups = rings(&stale, |chunk| self.mentioned_chunks(chunk).filter(is_stale).collect());
            if groups.len() > BATCH {
                self.settle_while_parsing(&groups);
            } else {
                groups.iter().for_each(|group| self.settle_group(group));
            }
            self.recount();
        }
    }

    fn settle_while_parsing(&mut self, groups: &[Vec<ChunkId>]) {
        let unparsed = |batch: &[Vec<ChunkId>]| {
            let slots = batch.iter().flatten().map(|chunk| (*chunk, &self.chunks[*chunk]));
            let new = slots.filter(|(_, slot)| slot.is_new && matches!(slot.role, Role::Statement(_)));
            Vec::from_iter(new.map(|(chunk, slot)| (chunk, slot.text.clone())))
        };
        let texts = Vec::from_iter(groups.chunks(BATCH).map(unparsed));
        let (sender, trees) = mpsc::sync_channel(AHEAD);
        std::thread::scope(|scope| {
            let parse = |(chunk, text): (ChunkId, Arc<str>)| (chunk, Arc::new(exl_syntax::parse(&text)));
            scope.spawn(move || {
                texts.into_iter().all(|batch| sender.send(Vec::from_iter(batch.into_iter().map(parse))).is_ok())
            });
            for (batch, trees) in groups.chunks(BATCH).zip(trees) {
                for (chunk, tree) in trees {
                    self.db.keep_tree(self.input(&self.chunks[chunk]), tree);
                }
                batch.iter().for_each(|group| self.settle_group(group));
            }
        });
    }

    fn settle_group(&mut self, group: &[ChunkId]) {
        let is_ring = group.len() > 1 || self.mentioned_chunks(group[0]).any(|other| other == group[0]);
        group.iter().for_each(|chunk| self.chunks[*chunk].cycle.clear());
        let stuck = if is_ring { self.untangle(group) } else { FxHashSet::default() };
        for chunk in group {
            self.publish(*chunk, !stuck.contains(chunk));
        }
        for chunk in group {
            self.clock += 1;
            let slot = &mut self.chunks[*chunk];
            (slot.settled_at, slot.is_in_ring, slot.is_new) = (Some(self.clock), is_ring, false);
        }
    }

    /// Chunks that mention each other need not use each other: a dimension may be named like a cube. This publishes
    /// those that can be checked, records the true cycles, and returns the chunks on or behind one.
    fn untangle(&mut self, ring: &[ChunkId]) -> FxHashSet<ChunkId> {
        let mut stuck: FxHashSet<ChunkId> = ring.iter().copied().collect();
        ring.iter().for_each(|chunk| self.publish_meanings(*chunk, false));
        loop {
            let before = stuck.len();
            for chunk in ring {
                if stuck.contains(chunk) && self.used_chunks(*chunk).iter().all(|used| !stuck.contains(used)) {
                    stuck.remove(chunk);
                    self.publish_meanings(*chunk, true);
                }
            }
            if stuck.len() == before {
                break;
            }
        }
        let stuck_uses =
            |chunk: &ChunkId| self.used_chunks(*chunk).into_iter().filter(|used| stuck.contains(used)).collect();
        let uses: FxHashMap<ChunkId, Vec<ChunkId>> = stuck.iter().map(|chunk| (*chunk, stuck_uses(chunk))).collect();
        for cycle in rings(&stuck.iter().copied().collect::<Vec<_>>(), |chunk| uses[&chunk].clone()) {
            let Some(first) = cycle.into_iter().min_by_key(|chunk| self.text_order(*chunk)) else { continue };
            self.chunks[first].cycle = shortest_way(first, first, |chunk| uses[&chunk].clone()).unwrap_or_default();
        }
        stuck
    }

    fn publish(&mut self, chunk: ChunkId, is_known: bool) {
        let summary = self.summary(chunk);
        let has_diagnostics = !summary.diagnostics.is_empty();
        let is_misspelt = summary.diagnostics.iter().any(|diagnostic| diagnostic.code == Code::UnknownName);
        let (is_wanting, fingerprints) = (summary.wants.is_some(), summary.fingerprints.clone());
        self.chunks[chunk].has_diagnostics = has_diagnostics;
        let project = self.project_of(chunk);
        let misspelt = &mut self.projects[project].misspelt;
        self.has_changed |= if is_misspelt { misspelt.insert(chunk) } else { misspelt.remove(&chunk) };
        if is_wanting {
            self.wanting.insert(chunk);
        }
        self.set_fingerprints(chunk, &fingerprints);
        self.publish_meanings(chunk, is_known);
    }

    fn publish_meanings(&mut self, chunk: ChunkId, is_known: bool) {
        for index in 0..self.chunks[chunk].defines.len() {
            let name = self.chunks[chunk].defines[index];
            let slot = &self.names[name];
            if slot.is_all_mappings() {
                let own_names = slot.definitions.iter().map(|mapping| &self.names[self.chunks[*mapping].defines[0]]);
                let mappings: Arc<[_]> =
                    own_names.map(|own| (own.name.clone(), self.entry(own).meaning(&self.db).clone())).collect();
                self.set_meaning(name, Meaning::Mappings(mappings), None);
            } else if slot.definitions[0] == chunk && !is_known {
                self.set_meaning(name, Meaning::Unknown, None);
            } else if slot.definitions[0] == chunk {
                let meaning = self.summary(chunk).meaning(&slot.name).map_or(Meaning::Unknown, Meaning::clone);
                self.set_meaning(name, meaning, self.composable_aggregate(name, chunk));
            }
        }
    }

    pub fn set_meaning(&mut self, name: NameId, meaning: Meaning, aggregate: Option<Aggregate>) {
        let entry = self.entry(&self.names[name]);
        let (is_new_meaning, is_new_aggregate) =
            (*entry.meaning(&self.db) != meaning, *entry.aggregate(&self.db) != aggregate);
        if is_new_meaning {
            entry.set_meaning(&mut self.db).to(meaning);
        }
        if is_new_aggregate {
            entry.set_aggregate(&mut self.db).to(aggregate);
        }
        if is_new_meaning || is_new_aggregate {
            self.unsettle(self.names[name].mentioners.to_vec());
        }
    }

    /// The only statement that a cube can be composed into: nothing else uses it, and it is not a result.
    pub fn sole_user(&self, name: NameId) -> Option<ChunkId> {
        let counts = |chunk: &&ChunkId| {
            matches!(self.chunks[**chunk].role, Role::Statement(Head::Assignment | Head::Def | Head::Output))
        };
        let mut users = self.names[name].mentioners.iter().filter(counts);
        let user = users.next().filter(|user| self.has_head(**user, Head::Assignment))?;
        users.next().is_none().then_some(*user)
    }

    fn composable_aggregate(&self, name: NameId, chunk: ChunkId) -> Option<Aggregate> {
        let aggregate = self.summary(chunk).aggregate.clone()?;
        let holders = &self.projects[self.names[name].project].aggregates;
        let is_shared = self.chunks[chunk].fingerprints.last().is_some_and(|own| holders[own].len() > 1);
        self.sole_user(name).filter(|_| !is_shared).map(|_| aggregate)
    }

    pub fn set_fingerprints(&mut self, chunk: ChunkId, fingerprints: &[u64]) {
        if self.chunks[chunk].fingerprints == fingerprints {
            return;
        }
        let project = self.project_of(chunk);
        let holders = &mut self.projects[project].aggregates;
        let mut now_or_once_alone = Vec::new();
        for old in std::mem::replace(&mut self.chunks[chunk].fingerprints, fingerprints.to_vec()) {
            let others = holders.entry(old).or_default();
            others.retain(|holder| *holder != chunk);
            match others.as_slice() {
                [] => drop(holders.remove(&old)),
                [only] => now_or_once_alone.push(*only),
                _ => {}
            }
        }
        for new in fingerprints {
            let others = holders.entry(*new).or_default();
            now_or_once_alone.extend(others.first().filter(|_| others.len() == 1));
            others.push(chunk);
        }
        self.recounted.extend(now_or_once_alone.iter().flat_map(|other| &self.chunks[*other].defines));
    }

    /// Acts on the names whose users have changed.
    pub fn recount(&mut self) {
        while let Some(name) = self.recounted.pop() {
            let slot = &self.names[name];
            match slot.definitions.first() {
                None => self.release_if_unused(name),
                Some(chunk) if self.chunks[*chunk].settled_at.is_some() && slot.namespace == Namespace::Cube => {
                    let meaning = self.entry(slot).meaning(&self.db).clone();
                    let aggregate = self.composable_aggregate(name, *chunk).filter(|_| meaning != Meaning::Unknown);
                    self.set_meaning(name, meaning, aggregate);
                }
                Some(_) => {}
            }
        }
    }
}
