//! Reads samples of data in the background.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use exl_analysis::ChunkId;
use exl_analysis::facts::{Facts, Request};
use exl_workspace::{Depth, Footprint};
use rustc_hash::FxHashMap;

use crate::queue;
use crate::server::Server;

/// Enough that one slow file holds up no other.
const READERS: usize = 3;

#[derive(Default)]
pub struct Samples {
    /// The newest is read first, since it is what the user is looking at.
    waiting: Vec<(ChunkId, Request)>,
    /// With the chunks that wait for each.
    reading: FxHashMap<Request, Vec<ChunkId>>,
}

impl Samples {
    pub fn is_busy(&self) -> bool {
        !self.waiting.is_empty() || !self.reading.is_empty()
    }

    /// For when the chunks' ids mean nothing any more.
    pub fn forget(&mut self) {
        self.waiting.clear();
        self.reading.values_mut().for_each(Vec::clear);
    }
}

impl Server {
    pub fn request_samples(&mut self) {
        let Samples { waiting, reading } = &mut self.samples;
        for (chunk, request) in self.workspace.analysis.take_requests() {
            // What it asked for a keystroke ago is of no use now.
            waiting.retain(|(other, _)| *other != chunk);
            if reading.get(&request).is_none_or(|chunks| !chunks.contains(&chunk)) {
                waiting.push((chunk, request));
            }
        }
        while let Some(request) = self.next_to_read() {
            let same = self.samples.waiting.extract_if(.., |(_, other)| *other == request);
            self.samples.reading.insert(request.clone(), same.map(|(chunk, _)| chunk).collect());
            self.read(request);
        }
    }

    fn next_to_read(&self) -> Option<Request> {
        let Samples { waiting, reading } = &self.samples;
        let mut requests = waiting.iter().rev().map(|(_, request)| request).take_while(|_| reading.len() < READERS);
        requests.find(|request| !reading.contains_key(request)).cloned()
    }

    fn read(&mut self, request: Request) {
        // Watching starts first, so that no change falls between the two.
        self.watch(|watcher, _| Footprint::of(&request).watch(watcher));
        let queue = self.queue.clone();
        queue::spawn("sample", move || {
            let facts = panic::catch_unwind(AssertUnwindSafe(|| exl_workspace::answer(request.clone(), Depth::Sample)));
            queue.tell(move |server| server.receive(&request, facts.ok()));
        });
    }

    fn receive(&mut self, request: &Request, facts: Option<Facts>) {
        let chunks = self.samples.reading.remove(request).unwrap_or_default();
        if let Some(facts) = facts {
            chunks.into_iter().for_each(|chunk| self.workspace.analysis.provide(chunk, facts.clone()));
            self.refresh_soon();
        }
    }

    /// Reads again the samples that these changes on the disk may have made wrong.
    pub fn renew_samples(&mut self, changed: &[PathBuf]) {
        let Samples { waiting, reading } = &mut self.samples;
        let answered = self.workspace.analysis.answered();
        let held = answered.iter().filter_map(|(chunk, facts)| Some((*chunk, facts.request()?)));
        let coming = reading.iter().flat_map(|(request, chunks)| chunks.iter().map(|chunk| (*chunk, request.clone())));
        for sample in held.chain(coming) {
            let footprint = Footprint::of(&sample.1);
            if changed.iter().any(|path| footprint.includes(path)) && !waiting.contains(&sample) {
                waiting.push(sample);
            }
        }
    }
}
