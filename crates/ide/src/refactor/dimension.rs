//! Follows a dimension through the cubes that it comes from, that are derived from it, and that are joined on it.

use std::rc::Rc;

use exl_analysis::meaning::Meaning;
use exl_analysis::{Analysis, Chunk, ChunkId, FileId, ProjectId, Role};
use exl_model::diagnostic::{Edit, Span};
use exl_model::{Name, names};
use exl_syntax::ast::StatementKind;
use exl_syntax::scan::Head;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::Changes;
use super::meaning::{rehearse, title};
use super::scopes::{self, Scope, Scopes, Site};
use super::{Occurrence, columns};

pub(super) fn occurrences(
    analysis: &Analysis,
    chunk: &Chunk,
    span: Span,
    name: &Name,
    only: Option<FileId>,
) -> Vec<Occurrence> {
    let mut found = Vec::new();
    for (chunk, sites) in follow(analysis, chunk, span, name, only) {
        found.extend(sites.into_iter().filter_map(|site| match site {
            Site::Written { span, is_definition } => Some(Occurrence { chunk: chunk.clone(), span, is_definition }),
            Site::Implied { function, .. } => {
                Some(Occurrence { chunk: chunk.clone(), span: function, is_definition: true })
            }
            Site::Spread(_) => None,
        }));
    }
    found
}

pub(super) fn rename(
    analysis: &Analysis,
    chunk: &Chunk,
    span: Span,
    old: &Name,
    new: &Name,
) -> Result<Changes, String> {
    if new.eq_ignore_ascii_case("value") {
        return Err("a dimension cannot be called `value`, which is the column of the measure".into());
    }
    let mut changes = Changes::default();
    for (chunk, sites) in follow(analysis, chunk, span, old, None) {
        match analysis.statement(chunk.id).kind {
            StatementKind::Broken(_) => {
                return Err(format!(
                    "{} has a syntax error, so the dimension cannot be followed",
                    title(analysis, chunk.id)
                ));
            }
            StatementKind::Declaration(_) => changes.add(&chunk, columns::keep_key_column(analysis, &chunk, old, new)?),
            _ => {}
        }
        let edits = |site| match site {
            Site::Written { span, .. } => vec![Edit::replace(span, names::written(new))],
            Site::Implied { group_end, .. } => vec![Edit::insert(group_end, format!(" as {}", names::written(new)))],
            Site::Spread(operand) => scopes::renaming(operand, new, old).into(),
        };
        changes.add(&chunk, sites.into_iter().flat_map(edits));
    }
    rehearse(analysis, &changes, None)?;
    Ok(changes)
}

/// Each scope that has the dimension written at `span`. With `only`, users in other files are left out.
fn follow(
    analysis: &Analysis,
    chunk: &Chunk,
    span: Span,
    name: &Name,
    only: Option<FileId>,
) -> Vec<(Chunk, Vec<Site>)> {
    let project = analysis.project(chunk.file);
    let mut search = Search { analysis, project, name, scopes: FxHashMap::default(), carriers: FxHashMap::default() };
    let is_start = |site: &Site| matches!(site, Site::Written { span: written, .. } if *written == span);
    let start =
        search.scopes(chunk.id).sites.iter().find(|(_, site)| is_start(site)).map(|(scope, _)| (chunk.id, *scope));
    let mut pending: Vec<(ChunkId, Scope)> = start.into_iter().collect();
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    while let Some((id, scope)) = pending.pop() {
        if !seen.insert((id, scope)) {
            continue;
        }
        let (chunk, scopes) = (analysis.chunk(id), search.scopes(id));
        let links = scopes.links.iter().filter(|(own, ..)| *own == scope);
        let definitions = links.filter_map(|(_, namespace, name)| analysis.definition(project, *namespace, name));
        pending.extend(definitions.filter(|used| search.carries(*used)).map(|used| (used, 0)));
        if scope == 0 && search.carries(id) {
            pending.extend(search.users(&chunk, only));
        }
        found.push((chunk, scopes.sites.iter().filter(|(own, _)| *own == scope).map(|(_, site)| *site).collect()));
    }
    found
}

struct Search<'a> {
    analysis: &'a Analysis,
    project: ProjectId,
    name: &'a Name,
    scopes: FxHashMap<ChunkId, Rc<Scopes>>,
    carriers: FxHashMap<ChunkId, bool>,
}

impl Search<'_> {
    fn scopes(&mut self, chunk: ChunkId) -> Rc<Scopes> {
        let of = || Rc::new(scopes::of(self.analysis, &self.analysis.chunk(chunk), self.name));
        self.scopes.entry(chunk).or_insert_with(of).clone()
    }

    /// Whether a statement passes the dimension between its users. A broken cube may.
    fn carries(&mut self, id: ChunkId) -> bool {
        if let Some(known) = self.carriers.get(&id) {
            return *known;
        }
        let chunk = self.analysis.chunk(id);
        let Some((namespace, own)) = &chunk.name else { return false };
        let carries = match self.analysis.meaning(self.project, *namespace, own) {
            Meaning::Cube(dims) => dims.named(self.name).is_some(),
            Meaning::Mapping(mapping) => mapping.dims.named(self.name).is_some(),
            Meaning::Unknown => matches!(chunk.role, Role::Statement(Head::Assignment | Head::Cube)),
            Meaning::Def(_) => exl_syntax::deeper(|| self.is_in_body(id)),
            _ => false,
        };
        self.carriers.insert(id, carries);
        carries
    }

    fn is_in_body(&mut self, def: ChunkId) -> bool {
        let scopes = self.scopes(def);
        let (analysis, project) = (self.analysis, self.project);
        let mut used =
            scopes.links.iter().filter_map(|(_, namespace, name)| analysis.definition(project, *namespace, name));
        !scopes.sites.is_empty() || used.any(|used| self.carries(used))
    }

    /// The scopes in which a statement's name stands.
    fn users(&mut self, chunk: &Chunk, only: Option<FileId>) -> Vec<(ChunkId, Scope)> {
        let Some((namespace, own)) = &chunk.name else { return Vec::new() };
        let mut users = match chunk.role {
            Role::Statement(Head::Mapping) => self.analysis.spreaders(self.project),
            _ => self.analysis.mentioners(self.project, *namespace, own),
        };
        users.retain(|user| {
            let user = self.analysis.chunk(*user);
            let holds_cubes =
                matches!(user.role, Role::Statement(Head::Assignment | Head::Def | Head::Assertion | Head::Test));
            holds_cubes && only.is_none_or(|file| user.file == file)
        });
        self.analysis.settle(&users);
        let mut found = Vec::new();
        for user in users {
            if matches!(self.analysis.statement(user).kind, StatementKind::Broken(_)) {
                found.push((user, 0));
            }
            let scopes = self.scopes(user);
            let links = scopes.links.iter().filter(|(_, other, name)| other == namespace && name == own);
            found.extend(links.map(|(scope, ..)| (user, *scope)));
        }
        found
    }
}
