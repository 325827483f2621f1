//! What the analysis needs to know about the world outside the text. It asks, and the workspace answers when it can.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use exl_model::diagnostic::{Diagnostic, Namespace, Span};
use exl_model::names;
use exl_model::schema::DimType;
use exl_model::source::{Inspection, Source, SourceProblem};
use exl_model::wrangle::{FileSource, Sample};
use exl_syntax::ast::StatementKind;
use exl_syntax::scan::Head;
use salsa::Setter;

use crate::{Analysis, ChunkId, ProjectId, Role, exl};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    /// A sample of a declaration's files.
    Inspect(Arc<Source>),
    /// A sample of a wrangle file's source.
    Sample(Arc<FileSource>),
    /// The columns of the files that an ATLaS file reads.
    Headings(Arc<[Source]>),
    /// The files of user functions.
    Files(Arc<[PathBuf]>),
}

/// An answer, with the request that it answers.
#[derive(Clone, Debug, PartialEq)]
pub enum Facts {
    Inspection(Arc<Source>, Inspection),
    Sample(Arc<FileSource>, Sample),
    /// For each file that is there, its text if it is a script, and else an empty one.
    Files(Arc<[PathBuf]>, Vec<Option<Arc<str>>>),
    Headings(Arc<[Source]>, Vec<Inspection>),
    /// A parameter's value from the command line.
    Argument(String),
}

impl Facts {
    pub fn request(&self) -> Option<Request> {
        match self {
            Facts::Inspection(source, _) => Some(Request::Inspect(source.clone())),
            Facts::Sample(source, _) => Some(Request::Sample(source.clone())),
            Facts::Files(paths, _) => Some(Request::Files(paths.clone())),
            Facts::Headings(sources, _) => Some(Request::Headings(sources.clone())),
            Facts::Argument(_) => None,
        }
    }

    /// What is known of one of the `Files`.
    pub(crate) fn file(&self, path: &Path) -> Option<&Option<Arc<str>>> {
        let Facts::Files(paths, texts) = self else { return None };
        texts.get(paths.iter().position(|known| known == path)?)
    }
}

impl Analysis {
    /// What the chunks checked so far need to know, and have not asked for.
    pub fn take_requests(&mut self) -> Vec<(ChunkId, Request)> {
        let wanting = std::mem::take(&mut self.state.get_mut().wanting);
        wanting
            .into_iter()
            .filter_map(|chunk| Some((chunk, self.settled(chunk, |state, _| state.summary(chunk).wants.clone())?)))
            .collect()
    }

    pub fn facts(&self, chunk: ChunkId) -> Option<Arc<Facts>> {
        let state = self.state.borrow();
        state.chunks[chunk].made_input.get()?.facts(&state.db).clone()
    }

    /// Every chunk that has been answered.
    pub fn answered(&self) -> Vec<(ChunkId, Arc<Facts>)> {
        let chunks = (0..self.state.borrow().chunks.items.len() as u32).map(ChunkId);
        chunks.filter_map(|chunk| Some((chunk, self.facts(chunk)?))).collect()
    }

    /// Answers a request, or renews an answer. One that the chunk no longer needs is dropped.
    pub fn provide(&mut self, chunk: ChunkId, facts: Facts) {
        let current = self.facts(chunk);
        if self.state.get_mut().chunks.free.contains(&chunk.0) || current.as_deref() == Some(&facts) {
            return;
        }
        let wanted = self.settled(chunk, |state, _| state.summary(chunk).wants.clone());
        // While a declaration is typed, a sample for its earlier text is better than none.
        let is_declaration = matches!(self.chunk(chunk).role, Role::Statement(Head::Cube | Head::Mapping));
        let is_first = is_declaration && current.is_none() && matches!(facts, Facts::Inspection(..));
        if is_first || facts.request() == wanted.or_else(|| current?.request()) {
            let state = self.state.get_mut();
            state.input(&state.chunks[chunk]).set_facts(&mut state.db).to(Some(Arc::new(facts)));
            state.revise(chunk);
            state.recount();
        }
    }

    /// Sets a parameter from the command line.
    pub fn set_parameter(&mut self, project: ProjectId, name: &str, value: &str) -> Result<(), String> {
        let name = &exl_syntax::lexer::normalized(name);
        let state = self.state.get_mut();
        let is_parameter = |chunk: &ChunkId| state.has_head(*chunk, Head::Param);
        let Some(chunk) = state.definition(project, Namespace::Cube, name).filter(is_parameter) else {
            let parameters = state.chunks_of(project).into_iter().filter(is_parameter);
            let known = parameters.flat_map(|chunk| &state.chunks[chunk].defines).map(|id| &*state.names[*id].name);
            let near = names::nearest(name, known).map(|near| format!("; did you mean `{near}`?"));
            return Err(format!("there is no parameter `{name}`{}", near.unwrap_or_default()));
        };
        if let StatementKind::Param { ty, .. } = &self.statement(chunk).kind {
            exl::parameter_value(value, DimType::from_name(&ty.name))?;
        }
        self.provide(chunk, Facts::Argument(value.to_owned()));
        Ok(())
    }
}

/// What the reader found wrong with a source, as yet without its fixes.
pub(crate) fn diagnostic(problem: &SourceProblem, span: Span) -> Diagnostic {
    Diagnostic { help: problem.help.clone(), ..Diagnostic::new(problem.code, span, &problem.message) }
}
