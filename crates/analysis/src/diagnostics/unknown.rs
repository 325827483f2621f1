//! What the rest of the project can tell about a name that a statement does not know.

use exl_model::diagnostic::{Code, Diagnostic, Namespace};
use exl_model::{Name, names};
use exl_syntax::lexer;
use exl_syntax::scan::Head;

use super::Collector;
use crate::state::{ChunkId, NameId, Role};

impl Collector<'_> {
    /// Any other diagnostic is returned as it is.
    pub(super) fn explain_unknown(&mut self, chunk: ChunkId, diagnostic: Diagnostic) -> Diagnostic {
        if !matches!(diagnostic.code, Code::UnknownName | Code::UnknownDimension) {
            return diagnostic;
        }
        let (state, project) = (self.state, self.project);
        let Some(unknown) = self.undefined_at(chunk, &diagnostic) else { return diagnostic };
        let (namespace, typed) = (state.names[unknown].namespace, &state.names[unknown].name);
        let is_called = namespace == Namespace::Function;
        if is_called && let Some(message) = state.why_not_callable(project, typed) {
            return Diagnostic::new(diagnostic.code, diagnostic.span, message);
        }
        if diagnostic.message.contains("did you mean") {
            return diagnostic;
        }
        if is_called && state.chunks[chunk].role == Role::Wrangle {
            let near = names::nearest(typed, state.user_function_names(project).map(Name::as_str));
            return diagnostic.with_near(near.map(names::written));
        }
        match state.other_meaning(project, typed, is_called) {
            Some(help) if namespace != Namespace::Table => diagnostic.with_help(help),
            _ if diagnostic.code == Code::UnknownDimension => diagnostic,
            _ => self.with_near_name(chunk, unknown, diagnostic),
        }
    }

    /// The undefined name that a diagnostic points at.
    fn undefined_at(&self, chunk: ChunkId, diagnostic: &Diagnostic) -> Option<NameId> {
        let (state, slot) = (self.state, &self.state.chunks[chunk]);
        let typed = lexer::name_of(&slot.text[diagnostic.span.range()]);
        let (before, after) = (&slot.text[..diagnostic.span.start], &slot.text[diagnostic.span.end..]);
        let is_piped = slot.role == Role::Wrangle && before.trim_end().ends_with("->");
        let is_called = is_piped || after.trim_start().starts_with('(');
        slot.mentions.iter().copied().find(|id| {
            let name = &state.names[*id];
            name.name == typed && name.definitions.is_empty() && (name.namespace == Namespace::Function) == is_called
        })
    }

    fn with_near_name(&mut self, chunk: ChunkId, unknown: NameId, diagnostic: Diagnostic) -> Diagnostic {
        let state = self.state;
        let Some(near) = self.near.entry(unknown).or_insert_with(|| state.nearest(unknown)) else { return diagnostic };
        let is_own = state.chunks[chunk].defines.iter().any(|own| state.names[*own].name == *near);
        // A cube cannot stand where a parameter is needed.
        let is_cube =
            state.definition(self.project, Namespace::Cube, near).is_some_and(|it| state.has_head(it, Head::Cube));
        if is_own || is_cube && diagnostic.message.starts_with("there is no parameter") {
            return diagnostic;
        }
        diagnostic.with_near(Some(names::written(near)))
    }
}
