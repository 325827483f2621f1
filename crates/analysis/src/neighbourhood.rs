//! The few statements that decide how some given ones compose, so that a hover need not compose the project.

use std::collections::VecDeque;

use exl_model::program::Program;
use exl_syntax::scan::Head;
use rustc_hash::FxHashSet;

use crate::Analysis;
use crate::state::{ChunkId, Role, State};

/// A project with no more definitions than this is composed as a whole.
const WHOLE: usize = 600;

/// The statements taken beside the given ones in a larger project, where they may have to be parsed again.
const REACH: usize = 150;

/// The users of one cube that are taken, to count its uses and to find the tgds that they share.
const USERS: usize = 12;

impl Analysis {
    /// A program of the sound statements among these and around them. Its results are the project's, and the cubes
    /// that statements outside it use.
    pub fn neighbourhood(&self, centre: &[ChunkId]) -> Program {
        let Some(first) = centre.first() else { return Program::default() };
        let mut state = self.state.borrow_mut();
        let members = state.around(centre);
        let mut ordered: Vec<ChunkId> = members.iter().copied().collect();
        state.settle(&ordered);
        ordered.sort_by_key(|chunk| state.chunks[*chunk].settled_at);
        let mut program = state.empty_program(state.project_of(*first));
        for chunk in ordered.into_iter().filter(|chunk| state.earlier_definition(*chunk).is_none()) {
            state.add_to(&mut program, chunk, state.is_kept(chunk, &members));
        }
        program
    }

    /// Whether a derived cube is one of its project's results, as far as the names in the text tell.
    pub fn is_result(&self, chunk: ChunkId) -> bool {
        self.state.borrow().is_result(chunk)
    }

    /// The number of derived cubes and `def`s that name a statement.
    pub fn user_count(&self, chunk: ChunkId) -> usize {
        self.state.borrow().users(chunk).count()
    }
}

impl State {
    fn users(&self, chunk: ChunkId) -> impl Iterator<Item = ChunkId> {
        let mentioners = self.chunks[chunk].defines.iter().take(1).flat_map(|own| &self.names[*own].mentioners);
        mentioners.copied().filter(|user| self.has_head(*user, Head::Assignment) || self.has_head(*user, Head::Def))
    }

    fn around(&self, centre: &[ChunkId]) -> FxHashSet<ChunkId> {
        let mut members: FxHashSet<ChunkId> = centre.iter().copied().collect();
        let is_small = self.projects[self.project_of(centre[0])].defined.len() <= WHOLE;
        let (limit, users) = if is_small { (usize::MAX, WHOLE) } else { (members.len() + REACH, USERS) };
        // Only a derived cube's tgd depends on other statements.
        let mut queue: VecDeque<ChunkId> =
            centre.iter().copied().filter(|it| self.has_head(*it, Head::Assignment)).collect();
        while let Some(chunk) = queue.pop_front() {
            for next in self.mentioned_chunks(chunk).chain(self.users(chunk).take(users)) {
                if members.len() < limit && matches!(self.chunks[next].role, Role::Statement(_)) && members.insert(next)
                {
                    queue.push_back(next);
                }
            }
        }
        members
    }

    fn is_result(&self, chunk: ChunkId) -> bool {
        let Some(own) = self.chunks[chunk].defines.first().map(|own| &self.names[*own]) else { return false };
        match self.projects[own.project].outputs {
            0 => self.has_head(chunk, Head::Assignment) && self.users(chunk).next().is_none(),
            _ => own.mentioners.iter().any(|user| self.has_head(*user, Head::Output)),
        }
    }

    fn is_kept(&self, chunk: ChunkId, members: &FxHashSet<ChunkId>) -> bool {
        let is_used_outside = || self.users(chunk).any(|user| !members.contains(&user));
        self.has_head(chunk, Head::Assignment)
            && (self.users(chunk).next().is_none() || is_used_outside() || self.is_result(chunk))
    }
}
