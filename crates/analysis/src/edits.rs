//! From an edit of a file to new text for the few chunks that it touches.

use std::ops::Range;

use exl_model::diagnostic::Span;
use exl_model::settings::Settings;
use exl_syntax::scan;
use ropey::Rope;

use crate::files::Language;
use crate::state::{ChunkId, FileId, State};

/// A chunk's end depends on the two tokens after it, which lie in at most this many chunks.
const MARGIN: usize = 2;

impl State {
    pub fn edit(&mut self, id: FileId, span: Span, inserted: &str) {
        let file = &mut self.files[id];
        let old_length = file.text.len_bytes();
        let is_whole = span == Span::new(0, old_length);
        if is_whole {
            file.text = Rope::from_str(inserted);
        } else {
            let (start, end) = (file.text.byte_to_char(span.start), file.text.byte_to_char(span.end));
            file.text.remove(start..end);
            file.text.insert(start, inserted);
        }
        file.faults.clear();
        self.touched.insert(id);
        self.has_changed = true;
        let all = 0..file.chunks.len();
        match file.language {
            Language::Exl if is_whole => self.replace_chunks(id, all, &scan::split(inserted)),
            Language::Exl => self.rescan(id, span, old_length),
            Language::Wrangle | Language::Atlas => {
                let text = file.text.to_string();
                self.replace_chunks(id, all, &[&text]);
            }
            Language::Settings => {
                let text = file.text.to_string();
                self.read_settings(id);
                self.replace_chunks(id, all, &[&text]);
            }
            Language::Turtle => {}
        }
    }

    fn read_settings(&mut self, id: FileId) {
        let file = &mut self.files[id];
        let project = &mut self.projects[file.project];
        let settings = Settings::parse(&file.text.to_string()).unwrap_or_else(|fault| {
            file.faults.push(*fault);
            Settings::default()
        });
        if settings != project.settings {
            project.settings = settings;
            self.touched.extend(project.files.values());
        }
    }

    /// Splits the text around an edit again, in a window that widens until the new chunks fall in step with the old.
    fn rescan(&mut self, id: FileId, edited: Span, old_length: usize) {
        let file = &self.files[id];
        let holder = |offset: usize| file.starts.partition_point(|start| *start <= offset).saturating_sub(1);
        let first = holder(edited.start).saturating_sub(MARGIN);
        let (start, new_length) = (file.starts[first], file.text.len_bytes());
        let moved_start = |index: usize| file.starts[index] + new_length - old_length;
        let mut resumed = holder(edited.end) + 1;
        loop {
            if resumed + MARGIN >= file.starts.len() {
                let text = file.text.byte_slice(start..).to_string();
                return self.replace_chunks(id, first..file.starts.len(), &scan::split(&text));
            }
            let window = file.text.byte_slice(start..moved_start(resumed + MARGIN)).to_string();
            let pieces = scan::split(&window);
            let mut end = start;
            let in_step = pieces.iter().position(|piece| {
                end += piece.len();
                end == moved_start(resumed)
            });
            if let Some(last) = in_step {
                return self.replace_chunks(id, first..resumed, &pieces[..=last]);
            }
            resumed += 2 * (resumed - first);
        }
    }

    pub fn replace_chunks(&mut self, id: FileId, old: Range<usize>, pieces: &[&str]) {
        let is_same = |(chunk, piece): &(&ChunkId, &&str)| *self.chunks[**chunk].text == ***piece;
        let window = &self.files[id].chunks[old.clone()];
        let before = window.iter().zip(pieces).take_while(is_same).count();
        let after = window[before..].iter().rev().zip(pieces[before..].iter().rev()).take_while(is_same).count();
        let changed = old.start + before..old.end - after;
        let pieces = &pieces[before..pieces.len() - after];
        let count = changed.len().min(pieces.len());

        // A statement that stays keeps its chunk, or all its users would be looked at again.
        let last = self.files[id].chunks[changed.clone()].last().zip(pieces.last());
        let keeps_last =
            changed.len() != pieces.len() && last.is_some_and(|(chunk, piece)| self.defines_alike(*chunk, piece));
        let (surplus, inserted, kept) = match keeps_last {
            true => (changed.start..changed.end - count, 0..pieces.len() - count, pieces.len() - count..pieces.len()),
            false => (changed.start + count..changed.end, count..pieces.len(), 0..count),
        };
        for position in surplus.clone() {
            self.free_chunk(self.files[id].chunks[position]);
        }
        let added: Vec<_> = pieces[inserted].iter().map(|piece| self.new_chunk(id, piece)).collect();
        self.files[id].chunks.splice(surplus, added.iter().map(|(chunk, _)| *chunk));
        self.lay_out(id, changed.clone(), pieces);
        for (chunk, names) in added {
            self.register(chunk, names);
        }
        for index in kept {
            self.rewrite_chunk(self.files[id].chunks[changed.start + index], pieces[index]);
        }
        self.recount();
    }

    fn defines_alike(&self, chunk: ChunkId, text: &str) -> bool {
        let own = self.chunks[chunk].defines.first().map(|own| &self.names[*own].name);
        scan::outline(text).defines.is_some_and(|defined| own == Some(&defined.name))
    }

    /// Updates starts and positions, now that the chunks in `changed` have become `pieces`.
    fn lay_out(&mut self, id: FileId, changed: Range<usize>, pieces: &[&str]) {
        let file = &mut self.files[id];
        let new_length: usize = pieces.iter().map(|piece| piece.len()).sum();
        let first =
            file.starts.get(changed.start).copied().unwrap_or_else(|| file.text.len_bytes().saturating_sub(new_length));
        if let Some(old_end) = file.starts.get(changed.end).copied() {
            file.starts[changed.end..].iter_mut().for_each(|start| *start = *start - old_end + first + new_length);
        }
        let starts = pieces.iter().scan(first, |next, piece| Some(std::mem::replace(next, *next + piece.len())));
        file.starts.splice(changed.clone(), starts);
        if changed.len() != pieces.len() {
            for (position, chunk) in file.chunks.iter().enumerate().skip(changed.start) {
                self.chunks[*chunk].position = position as u32;
            }
        }
    }
}
