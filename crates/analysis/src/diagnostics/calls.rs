//! Where a mistake in a `def` shows: at its call, or in the `def` itself.

use exl_model::diagnostic::{Code, Diagnostic, Namespace, Place};
use exl_syntax::scan::Head;

use super::Collector;
use crate::meaning::Meaning;
use crate::state::{ChunkId, Role, State};

impl<'a> Collector<'a> {
    /// A `def` is checked at each call, and its mistakes show there. One that would show at several shows once, in it.
    pub(super) fn in_text(&mut self, chunk: ChunkId) -> Vec<Diagnostic> {
        let state = self.state;
        let mut found = Vec::new();
        for own in &state.summary(chunk).diagnostics {
            match self.origin_in_def(own) {
                Some((def, _)) if state.sole_caller(def).is_none() => {}
                Some((def, original)) => {
                    let explained = self.explain_unknown(def, original.clone());
                    let message = own.message.replace(&original.message, &explained.message);
                    found.push(Diagnostic { message, help: explained.help, ..own.clone() });
                }
                None if state.is_called_def(chunk) && (state.sole_caller(chunk).is_some() || !fails_any_call(own)) => {}
                None => found.push(self.explain_unknown(chunk, own.clone())),
            }
        }
        found
    }

    /// The `def` in which a mistake at a call lies, whatever the arguments, and that mistake as the `def` has it.
    fn origin_in_def(&self, at_call: &Diagnostic) -> Option<(ChunkId, &'a Diagnostic)> {
        let Place::Definition(Namespace::Function, name) = &at_call.related.last()?.place else { return None };
        let cause = at_call.message.strip_prefix(&format!("in `{name}`: "))?;
        let def = self.state.definition(self.project, Namespace::Function, name)?;
        let original =
            self.state.summary(def).diagnostics.iter().find(|own| own.message == cause && fails_any_call(own))?;
        Some((def, original))
    }
}

impl State {
    fn is_called_def(&self, chunk: ChunkId) -> bool {
        let slot = &self.chunks[chunk];
        let is_sound = || self.summary(chunk).meanings.iter().any(|(_, meaning)| matches!(meaning, Meaning::Def(_)));
        let is_called = slot.defines.first().is_some_and(|own| !self.names[*own].mentioners.is_empty());
        slot.role == Role::Statement(Head::Def) && is_called && !slot.is_in_ring && is_sound()
    }

    fn sole_caller(&self, def: ChunkId) -> Option<ChunkId> {
        let [caller] = self.names[self.chunks[def].defines[0]].mentioners[..] else { return None };
        Some(caller).filter(|caller| !self.has_head(*caller, Head::Def))
    }
}

/// Whether a mistake that shows in a `def` by itself holds for any arguments.
fn fails_any_call(mistake: &Diagnostic) -> bool {
    matches!(mistake.code, Code::UnknownName | Code::BadArgument)
}
