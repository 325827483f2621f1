//! The checked program for a run: its results, and all that they need.

use exl_model::Name;
use exl_model::diagnostic::Namespace;
use exl_model::program::{Assertion, Cube, Definition, Mapping, Origin, Program, Test};
use exl_syntax::scan::Head;
use rustc_hash::FxHashSet;

use crate::exl::Product;
use crate::graph::rings;
use crate::meaning::{Literal, Meaning};
use crate::state::{ChunkId, ProjectId, Role, State};
use crate::{Analysis, database, wrangle};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The project's results, with every assertion.
    Results,
    /// Those, and every wrangle table.
    ResultsAndTables,
    /// Every derived cube, with every assertion.
    All,
    Cubes(Vec<String>),
    /// The results downstream of these cubes.
    Changed(Vec<String>),
    Tests,
    /// One cube, assertion, test or table, and nothing else.
    Only(ChunkId),
}

/// Why there is no program to run.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    /// A needed statement has an error, or waits for its data.
    Broken(ChunkId),
    /// With a value of its type.
    UnsetParameter(Name, Literal),
    /// The selection names no cube.
    Unknown(String),
}

impl Analysis {
    pub fn program(&self, project: ProjectId, selection: &Selection) -> Result<Program, Obstacle> {
        match selection {
            Selection::Only(chunk) => self.settle(&[*chunk]),
            _ => self.settle_project(project),
        }
        let state = self.state.borrow();
        let all = if matches!(selection, Selection::Only(_)) { Vec::new() } else { state.chunks_of(project) };
        let with_role =
            |role| all.iter().copied().filter(|chunk| state.chunks[*chunk].role == role).collect::<Vec<_>>();
        let mut roots = match selection {
            Selection::Results => state.results(project, &all),
            Selection::ResultsAndTables => [state.results(project, &all), with_role(Role::Wrangle)].concat(),
            Selection::All => with_role(Role::Statement(Head::Assignment)),
            Selection::Cubes(names) => state.cubes_named(project, names)?,
            Selection::Changed(names) => state.downstream(&state.named(project, names)?, state.results(project, &all)),
            Selection::Tests => with_role(Role::Statement(Head::Test)),
            Selection::Only(chunk) => vec![*chunk],
        };
        let assertions = with_role(Role::Statement(Head::Assertion));
        match selection {
            Selection::Results | Selection::ResultsAndTables | Selection::All => roots.extend(assertions),
            Selection::Cubes(_) | Selection::Changed(_) => roots.extend(state.reading_no_more(&roots, assertions)),
            Selection::Tests | Selection::Only(_) => {}
        }
        let mut seen = FxHashSet::default();
        roots.retain(|root| seen.insert(*root));
        state.assemble(project, &roots, &seen)
    }
}

impl State {
    fn results(&self, project: ProjectId, all: &[ChunkId]) -> Vec<ChunkId> {
        let with_head = |head| all.iter().copied().filter(move |chunk| self.has_head(*chunk, head));
        if self.projects[project].outputs > 0 {
            let mut named: Vec<ChunkId> = with_head(Head::Output).flat_map(|output| self.used_chunks(output)).collect();
            named.sort_by_key(|chunk| self.text_order(*chunk));
            return named;
        }
        let used: FxHashSet<ChunkId> = with_head(Head::Assignment).flat_map(|cube| self.used_chunks(cube)).collect();
        with_head(Head::Assignment).filter(|cube| !used.contains(cube)).collect()
    }

    fn cubes_named(&self, project: ProjectId, names: &[String]) -> Result<Vec<ChunkId>, Obstacle> {
        let chunks = self.named(project, names)?;
        for (chunk, name) in chunks.iter().zip(names) {
            let kind = match self.chunks[*chunk].role {
                Role::Statement(Head::Assignment | Head::Cube) | Role::Wrangle => continue,
                Role::Statement(Head::Param) => "a parameter",
                Role::Statement(Head::Mapping) => "a mapping",
                _ => "a function",
            };
            return Err(Obstacle::Unknown(format!("`{name}` is {kind}, not a cube")));
        }
        Ok(chunks)
    }

    fn named(&self, project: ProjectId, names: &[String]) -> Result<Vec<ChunkId>, Obstacle> {
        let find = |name: &String| {
            let name = &exl_syntax::lexer::name_of(name);
            let namespaces = [Namespace::Cube, Namespace::Function, Namespace::Table];
            namespaces.into_iter().find_map(|namespace| self.definition(project, namespace, name)).ok_or_else(|| {
                let near = self.nearest_cube(project, name);
                let suggestion = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                Obstacle::Unknown(format!("there is no cube `{name}`{suggestion}"))
            })
        };
        names.iter().map(find).collect()
    }

    /// These chunks and all that they use, each after what it uses.
    fn needed(&self, roots: &[ChunkId]) -> Vec<ChunkId> {
        rings(roots, |chunk| self.used_chunks(chunk)).into_iter().flatten().collect()
    }

    /// The candidates that are, or use by any route, a chunk that passes the test.
    fn reaching(&self, candidates: &[ChunkId], test: impl Fn(ChunkId) -> bool) -> FxHashSet<ChunkId> {
        let mut reaching = FxHashSet::default();
        for chunk in self.needed(candidates) {
            if test(chunk) || self.used_chunks(chunk).iter().any(|used| reaching.contains(used)) {
                reaching.insert(chunk);
            }
        }
        reaching
    }

    fn downstream(&self, changed: &[ChunkId], mut results: Vec<ChunkId>) -> Vec<ChunkId> {
        let reaching = self.reaching(&results, |chunk| changed.contains(&chunk));
        results.retain(|result| reaching.contains(result));
        results
    }

    /// The assertions that read no source beyond those of the results.
    fn reading_no_more(&self, results: &[ChunkId], mut assertions: Vec<ChunkId>) -> Vec<ChunkId> {
        let read: FxHashSet<ChunkId> = self.needed(results).into_iter().collect();
        let is_unread =
            |chunk| (self.has_head(chunk, Head::Cube) || self.has_head(chunk, Head::Mapping)) && !read.contains(&chunk);
        let reading_more = self.reaching(&assertions, is_unread);
        assertions.retain(|assertion| !reading_more.contains(assertion));
        assertions
    }

    fn assemble(
        &self,
        project: ProjectId,
        roots: &[ChunkId],
        is_root: &FxHashSet<ChunkId>,
    ) -> Result<Program, Obstacle> {
        let mut program = self.empty_program(project);
        program.files = self.projects[project].files.keys().map(|path| path.to_path_buf()).collect();
        let needed: FxHashSet<ChunkId> = self.needed(roots).into_iter().collect();
        let mut in_text_order: Vec<ChunkId> = needed.into_iter().collect();
        in_text_order.sort_by_key(|chunk| self.text_order(*chunk));
        for chunk in self.needed(&in_text_order) {
            if let Some(own) = self.chunks[chunk].defines.first().map(|own| &self.names[*own])
                && let Meaning::Parameter(parameter) = self.entry(own).meaning(&self.db)
            {
                if !parameter.is_set {
                    return Err(Obstacle::UnsetParameter(own.name.clone(), parameter.value.clone()));
                }
                program.parameters.push((own.name.clone(), parameter.value.to_string()));
            }
            self.add_to(&mut program, chunk, is_root.contains(&chunk)).ok_or(Obstacle::Broken(chunk))?;
        }
        Ok(program)
    }

    pub(crate) fn empty_program(&self, project: ProjectId) -> Program {
        let project = &self.projects[project];
        Program { root: project.root.clone(), settings: project.settings.clone(), ..Program::default() }
    }

    /// Nothing if the chunk is broken.
    pub(crate) fn add_to(&self, program: &mut Program, chunk: ChunkId, is_result: bool) -> Option<()> {
        let slot = &self.chunks[chunk];
        if slot.role.defines_user_functions() {
            // Each call holds its function.
            return Some(());
        }
        if slot.role == Role::Wrangle {
            program.tables.push(wrangle::file::check(&self.db, self.input(slot)).checked.table.clone()?);
            return Some(());
        }
        let (checked, statement) =
            (database::check(&self.db, self.input(slot)), database::parse(&self.db, self.input(slot)));
        let own = &self.names[*slot.defines.first()?];
        let (name, documentation) = (own.name.clone(), statement.documentation.clone());
        let file = &self.files[slot.file];
        let line = file.text.byte_to_line(file.starts[slot.position as usize] + statement.span.start) as u32 + 1;
        let origin = Origin { file: file.path.to_path_buf(), line };
        let mut add_cube = |dims, definition| {
            program.results.extend(is_result.then(|| name.clone()));
            let (name, documentation, origin) = (name.clone(), documentation.clone(), origin.clone());
            program.cubes.push(Cube { name, documentation, origin, dims, definition });
        };
        match checked.product.clone()? {
            // Its users hold its value.
            Product::Derived(_)
                if !is_result
                    && matches!(self.entry(own).meaning(&self.db), Meaning::Constant(_) | Meaning::UnsetConstant) => {}
            Product::Derived(expr) => add_cube(expr[expr.root()].dims.clone(), Definition::Derived(expr)),
            Product::Source(source) => add_cube(source.structure.as_ref()?.dims(), Definition::Source(source)),
            Product::Mapping(source) => program.mappings.push(Mapping { name, documentation, origin, source }),
            Product::Assertion { is_fatal, check } => {
                program.assertions.push(Assertion { name, origin, is_fatal, check })
            }
            Product::Test(equality) => program.tests.push(Test { name, origin, equality }),
            Product::Nothing => {}
        }
        Some(())
    }
}
