//! The fields that a selector can go on with, and the types of what is written before the cursor.

use exl_analysis::wrangle::{Checked, check_like};
use exl_model::diagnostic::Span;
use exl_model::wrangle::{Function, Kind as TypeKind, Op, Root, Step, Type};
use exl_model::{Name, names};
use exl_syntax::lexer::{Kind as TokenKind, Token};
use exl_syntax::wrangle::parse;

use super::{MAX_FIELDS, Spot};
use crate::types::{Completion, Completions, Kind};
use crate::wrangle::Document;
use crate::wrangle::hover::examples;

impl Document<'_> {
    /// Checks the file up to the cursor's token, with `inserted` there and whatever closes the statement after it.
    fn mended(self, before: &[Token], inserted: &str) -> Option<Checked> {
        let mut closers: Vec<&str> = Vec::new();
        for token in before {
            match token.text {
                "(" => closers.push(")"),
                "if" => closers.extend([" else null", " then null"]),
                ")" | "then" | "else" => drop(closers.pop()),
                _ => {}
            }
        }
        closers.reverse();
        let end = before.last()?.end();
        // A call's arguments are checked only if they are of the right number.
        ["", ", null", ", null, null"].into_iter().find_map(|more| {
            let text = format!("{} {inserted}{more}{}", &self.text[..end], closers.concat());
            let file = parse(&text);
            let checked = check_like(&file, self.checked);
            let is_new = |id| file[id].span.start > end;
            let has_selector = checked.selections.last().is_some_and(|last| is_new(last.expr));
            (has_selector || !inserted.starts_with("t\"")).then_some(checked)
        })
    }

    /// The fields after a path, and the attributes too if the path is empty and starts at the record.
    pub(super) fn fields(self, before: &[Token], path: &str) -> Option<Vec<(Step, Type)>> {
        let checked = self.mended(before, &format!("t\"{}\"", if path.is_empty() { "." } else { path }))?;
        let selection = checked.selections.last()?;
        let table = &checked.draft;
        let mut fields: Vec<(Name, Type)> = Vec::new();
        if selection.root == Root::Record && selection.types.len() == 1 {
            let is_own = |name: &Name| before.iter().take(2).any(|token| token.text == names::quoted(name));
            let earlier = table.attributes.iter().filter(|attribute| !is_own(&attribute.name));
            fields.extend(earlier.map(|attribute| (attribute.name.clone(), table[attribute.value].ty.clone())));
        }
        let attributes = fields.len();
        let parent = selection.types.last()?;
        for field in
            parent.struct_variant().as_ref().unwrap_or(parent).fields().into_iter().flat_map(|known| &known.named)
        {
            if !fields[..attributes].iter().any(|(name, _)| *name == field.name) {
                fields.push((field.name.clone(), field.ty.clone()));
            }
        }
        fields.rotate_left(attributes);
        let mut steps: Vec<(Step, Type)> = fields.into_iter().map(|(name, ty)| (Step::Key(name), ty)).collect();
        if let TypeKind::Array(element) = &selection.types.last()?.kind {
            steps.extend([0, -1].map(|index| (Step::Index(index), Type::clone(element))));
        }
        Some(steps)
    }

    pub(super) fn in_selector(self, spot: &Spot, token: Token) -> Option<Completions> {
        let start = token.start + 2;
        let typed = self.text.get(start..spot.offset)?;
        let mut is_quoted = false;
        let mut step_start = 0;
        for (at, character) in typed.char_indices() {
            is_quoted ^= character == '\'' && (is_quoted || at == step_start || typed[..at].ends_with('\''));
            step_start = if character == '.' && !is_quoted { at + 1 } else { step_start };
        }
        let path = &typed[..step_start.saturating_sub(1)];
        let rest = &self.text[spot.offset..token.end()];
        let end = spot.offset + if token.kind == TokenKind::String { rest.find(['.', '"']).unwrap_or(0) } else { 0 };
        let items = self.fields(&spot.before, path)?;
        Some(narrowed(items, &typed[step_start..], Span::new(start + step_start, end)))
    }

    /// The type of the operand that these tokens end with.
    pub(super) fn operand_type(self, before: &[Token]) -> Option<Type> {
        let table = self.mended(before, "-> defined")?.draft;
        table.nodes.iter().rev().find_map(|node| match &node.op {
            Op::Call(Function::Defined, operands) => Some(table[*operands.first()?].ty.clone()),
            _ => None,
        })
    }
}

pub(super) fn field(step: &Step, ty: &Type) -> Completion {
    let written = step.to_string();
    let label = if let Step::Key(key) = step { key.to_string() } else { written.clone() };
    Completion {
        insert: (written != label).then_some(written),
        documentation: Some(examples(ty)).filter(|examples| !examples.is_empty()),
        ..Completion::new(label, Kind::Field).with_detail(ty.abridged(40))
    }
}

/// The editor filters a short list itself. A long one is cut down to what has been typed.
fn narrowed(fields: Vec<(Step, Type)>, typed: &str, span: Span) -> Completions {
    let is_incomplete = fields.len() > MAX_FIELDS;
    let typed = typed.trim_start_matches('\'').to_lowercase();
    let fitting = fields.iter().filter(|(step, _)| !is_incomplete || step.to_string().to_lowercase().contains(&typed));
    Completions {
        span,
        items: fitting.take(MAX_FIELDS).map(|(step, ty)| field(step, ty)).collect(),
        is_incomplete,
        folder: None,
    }
}
