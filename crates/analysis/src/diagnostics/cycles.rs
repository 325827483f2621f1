//! The error at the first statement of a cycle.

use exl_model::diagnostic::{Code, Diagnostic, Place};
use exl_syntax::scan::Head;

use crate::graph::shortest_way;
use crate::state::{ChunkId, State};

/// A longer cycle shows its whole path, but points at this many statements only.
const RELATED: usize = 12;

impl State {
    pub(super) fn cycle(&self, chunk: ChunkId) -> Option<Diagnostic> {
        let steps = &self.chunks[chunk].cycle;
        let steps =
            steps.iter().zip(steps.iter().cycle().skip(1)).flat_map(|(from, to)| self.way_through_defs(*from, *to));
        let path: Vec<_> = steps.map(|step| &self.names[self.chunks[step].defines[0]]).collect();
        let first = path.first()?;
        let names: Vec<&str> = path.iter().chain([first]).map(|step| step.name.as_str()).collect();
        let message = format!("`{}` depends on itself, in the cycle {}", first.name, names.join(" → "));
        let mut error = Diagnostic::new(Code::Cycle, self.own_name_span(chunk), message);
        for (step, next) in path.iter().zip(&names[1..]).skip(1).take(RELATED) {
            error = error.with_related(
                Place::Definition(step.namespace, step.name.clone()),
                format!("`{}` uses `{next}`", step.name),
            );
        }
        Some(error)
    }

    /// A statement, then the `def`s through which it uses another.
    fn way_through_defs(&self, from: ChunkId, to: ChunkId) -> Vec<ChunkId> {
        let is_step = |chunk: &ChunkId| *chunk == to || self.has_head(*chunk, Head::Def);
        shortest_way(from, to, |chunk| self.mentioned_chunks(chunk).filter(is_step).collect()).unwrap_or(vec![from])
    }
}
