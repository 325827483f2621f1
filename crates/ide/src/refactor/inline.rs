//! Writes a derived cube's expression in the places that use it.

use exl_analysis::{Analysis, Chunk, FileId, Role};
use exl_model::Name;
use exl_model::diagnostic::{Edit, Namespace, Span};
use exl_model::function::Binary;
use exl_syntax::ast::{ExprId, ExprKind, Statement, StatementKind};
use exl_syntax::scan::Head;

use super::changes::{Changes, applied, removal};
use super::meaning::{by_name, fingerprint};
use super::named;
use super::subject::Subject;
use crate::types::{Action, ActionKind};

/// Actions are asked for at each move of the cursor, and each user has to be checked again.
const MOST_USERS: usize = 50;

pub(super) fn actions(analysis: &Analysis, file: FileId, offset: usize) -> Vec<Action> {
    let Some((chunk, span, Subject::Named(Namespace::Cube, name))) = Subject::at(analysis, file, offset) else {
        return Vec::new();
    };
    let project = analysis.project(file);
    let Some(inlined) =
        analysis.definition(project, Namespace::Cube, &name).and_then(|id| Inlined::of(analysis, id, &name))
    else {
        return Vec::new();
    };
    let users = analysis.mentioners(project, Namespace::Cube, &name);
    let is_derived = |user| analysis.chunk(user).role == Role::Statement(Head::Assignment);
    // A cube that no other uses any more would become a result.
    let stays_used = users.iter().any(|user| *user != chunk.id && is_derived(*user));
    let here = (stays_used && chunk.id != inlined.chunk.id).then(|| inlined.edits(&chunk, &[span])).flatten();
    let here = here.map(|edits| (format!("Inline `{name}` here"), Changes::of(&chunk, edits)));
    let everywhere = (users.len() <= MOST_USERS).then(|| inlined.everywhere()).flatten();
    let everywhere = everywhere.map(|changes| (format!("Inline `{name}` and remove it"), changes));
    here.into_iter()
        .chain(everywhere)
        .map(|(title, changes)| changes.into_action(analysis, ActionKind::Inline, title))
        .collect()
}

struct Inlined<'a> {
    analysis: &'a Analysis,
    chunk: Chunk,
    name: &'a Name,
    expression: Span,
    tightness: u8,
    fingerprint: u64,
}

impl<'a> Inlined<'a> {
    fn of(analysis: &'a Analysis, id: exl_analysis::ChunkId, name: &'a Name) -> Option<Inlined<'a>> {
        let chunk = Some(analysis.chunk(id)).filter(|chunk| chunk.role == Role::Statement(Head::Assignment))?;
        let statement = analysis.statement(id);
        let StatementKind::Assignment { value, .. } = statement.kind else { return None };
        let value = &statement[statement.unbracketed(value)];
        let fingerprint = fingerprint(analysis.checked(id).product.as_ref()?, &by_name);
        Some(Inlined { analysis, chunk, name, expression: value.span, tightness: tightness(&value.kind), fingerprint })
    }

    fn everywhere(&self) -> Option<Changes> {
        let analysis = self.analysis;
        if analysis.is_result(self.chunk.id) {
            return None;
        }
        let mut uses =
            named::occurrences(analysis, analysis.project(self.chunk.file), Namespace::Cube, self.name, None);
        uses.retain(|found| !found.is_definition);
        let mut changes = Changes::of(&self.chunk, [removal(analysis, &self.chunk)]);
        for uses in uses.chunk_by(|left, right| left.chunk.id == right.chunk.id) {
            let spans: Vec<Span> = uses.iter().map(|found| found.span).collect();
            changes.add(&uses[0].chunk, self.edits(&uses[0].chunk, &spans)?);
        }
        (!uses.is_empty()).then_some(changes)
    }

    /// Nothing if the user's meaning would change, as inside `outer`, or where a dimension hides one of the cubes.
    fn edits(&self, user: &Chunk, spans: &[Span]) -> Option<Vec<Edit>> {
        if !matches!(user.role, Role::Statement(Head::Assignment | Head::Assertion | Head::Test)) {
            return None;
        }
        let (statement, expression) = (self.analysis.statement(user.id), &self.chunk.text[self.expression.range()]);
        let edit = |span: &Span| match self.tightness < needed_tightness(&statement, *span) {
            true => Edit::replace(*span, format!("({expression})")),
            false => Edit::replace(*span, expression),
        };
        let edits: Vec<Edit> = spans.iter().map(edit).collect();
        let others = |namespace, name: &Name| match namespace == Namespace::Cube && name == self.name {
            true => self.fingerprint,
            false => by_name(namespace, name),
        };
        let before = fingerprint(self.analysis.checked(user.id).product.as_ref()?, &others);
        let after = self.analysis.check_text(user.id, &applied(&user.text, &edits))?.product?;
        (fingerprint(&after, &others) == before).then_some(edits)
    }
}

/// How tightly an expression holds together.
fn tightness(kind: &ExprKind) -> u8 {
    match kind {
        ExprKind::If { .. } => 0,
        ExprKind::Arithmetic(Binary::Add | Binary::Subtract, ..) => 2,
        ExprKind::Arithmetic(Binary::Power, ..) => 5,
        ExprKind::Arithmetic(..) => 3,
        ExprKind::Negate(_) => 4,
        condition if condition.is_condition() => 1,
        _ => 6,
    }
}

/// What an expression needs to stand without brackets in the place of a name.
fn needed_tightness(statement: &Statement, name: Span) -> u8 {
    let is_name = |id: &ExprId| statement[*id].span == name;
    let around = statement.exprs.iter().filter(|expr| expr.span.covers(name));
    match around.map(|expr| &expr.kind).find(|kind| kind.children().iter().any(is_name)) {
        None | Some(ExprKind::Call(_) | ExprKind::Tuple(_)) => 0,
        Some(parent @ ExprKind::Arithmetic(operator, left, _)) => {
            let is_associated_side = is_name(left) != (*operator == Binary::Power);
            tightness(parent) + u8::from(!is_associated_side)
        }
        Some(parent) => tightness(parent) + 1,
    }
}
