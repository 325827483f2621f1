//! From an attribute's uses to its definition and back, and renaming it.

use exl_model::diagnostic::{Edit, Namespace, Span};
use exl_model::wrangle::{Root, Step};
use exl_model::{Name, names};
use exl_syntax::wrangle::ast::{Argument, ExprKind, Statement, StatementKind};

use super::{Document, inside_quotes};
use crate::types::{Location, Reference};
use crate::{project, udf};

/// One place where an attribute's name is written.
#[derive(Clone, Copy)]
struct Mention {
    attribute: usize,
    /// Without the double quotes.
    span: Span,
    is_step: bool,
}

impl Document<'_> {
    fn mentions(self) -> Vec<Mention> {
        let label = |attribute: usize, span: Span| Mention { attribute, span: inside_quotes(span), is_step: false };
        let definitions =
            self.checked.definitions.iter().enumerate().filter(|(_, span)| self.text[span.range()].starts_with('"'));
        let steps = self.selectors().filter_map(|(selector, selection)| match selection.root {
            Root::Attribute(attribute) => Some(Mention { attribute, span: selector.steps[0].1, is_step: true }),
            Root::Record | Root::Element => None,
        });
        let exploded = self.file.statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Explode(name) => {
                Some(label(self.attributes().position(|(known, ..)| known.name == name.text)?, name.span))
            }
            _ => None,
        });
        definitions.map(|(attribute, span)| label(attribute, *span)).chain(steps).chain(exploded).collect()
    }

    fn mention_at(self, offset: usize) -> Option<Mention> {
        let with_quotes = |span: Span| Span::new(span.start - 1, span.end + 1);
        let written = |mention: &Mention| if mention.is_step { mention.span } else { with_quotes(mention.span) };
        self.mentions().into_iter().find(|mention| written(mention).touches(offset))
    }

    fn mentions_like(self, offset: usize) -> Vec<Mention> {
        let attribute = self.mention_at(offset).map(|mention| mention.attribute);
        self.mentions().into_iter().filter(|mention| Some(mention.attribute) == attribute).collect()
    }

    pub fn definition(self, offset: usize) -> Option<Location> {
        if let Some(called) = self.called_at(offset) {
            return udf::definition(self.analysis, self.project, &called.text);
        }
        if let Some(mention) = self.mention_at(offset) {
            let span = inside_quotes(self.checked.definitions[mention.attribute]);
            return Some(Location { file: self.path.to_owned(), span });
        }
        let inputs = &self.checked.draft.inputs;
        if let Some(path) = self.file.from()?.paths.iter().find(|path| path.span.touches(offset)) {
            let exact = inputs.iter().find(|input| input.ends_with(path.text.as_str()));
            return exact.or(inputs.first()).map(Location::start_of);
        }
        let is_on_field = self
            .selectors()
            .any(|(_, selection)| selection.root == Root::Record && self.file[selection.expr].span.touches(offset));
        let table = self.file.tables().iter().find(|name| name.span.touches(offset) || is_on_field)?;
        let chunk = self.analysis.definition(self.project, Namespace::Table, &table.text)?;
        Some(project::name_location(self.analysis, chunk))
    }

    /// Where the target's column of this name is defined: as an attribute, or as a field of the exploded structs.
    pub fn column(self, name: &str) -> Option<Span> {
        let attribute = self.attributes().find(|(attribute, ..)| attribute.is_in_target && attribute.name == name);
        let arguments = self.file.calls().rev().flat_map(|call| &call.arguments);
        let field = || arguments.filter_map(|argument| argument.name.as_ref()).find(|label| label.text == name);
        attribute.map(|(_, span, _)| span).or_else(|| Some(field()?.span)).map(inside_quotes)
    }

    pub fn references(self, offset: usize) -> Vec<Reference> {
        let reference = |mention: &Mention| Reference {
            location: Location { file: self.path.to_owned(), span: mention.span },
            is_definition: self.checked.definitions[mention.attribute].covers(mention.span),
        };
        self.mentions_like(offset).iter().map(reference).collect()
    }

    /// The span and the name of the attribute at the offset.
    pub fn renamable(self, offset: usize) -> Option<(Span, Name)> {
        self.mention_at(offset)
            .map(|mention| (mention.span, self.checked.draft.attributes[mention.attribute].name.clone()))
    }

    /// The edits in this file, or why the name will not do.
    pub fn rename(self, offset: usize, name: &str) -> Result<Vec<Edit>, String> {
        let attribute = self.mention_at(offset).ok_or("only an attribute can be renamed")?.attribute;
        let old = &self.checked.draft.attributes[attribute].name;
        let defined_at =
            self.file.statement_at(self.checked.definitions[attribute].end).map_or(0, |statement| statement.span.end);
        let step = Step::Key(name.into());
        let would_hide = self.selectors().any(|(selector, selection)| {
            selection.root == Root::Record
                && selector.steps.first().is_some_and(|(first, span)| *first == step && span.start > defined_at)
        });
        let is_broken_and_later = |it: &Statement| it.error().is_some() && it.span.start > defined_at;
        if name.is_empty() || name.contains(['\n', '\r']) {
            return Err("a name is one line of text".into());
        } else if name != old && self.attributes().any(|(other, ..)| other.name == name) {
            return Err(format!("there is already an attribute `{name}`"));
        } else if would_hide {
            return Err(format!("it would hide the source's field `{name}`, which a later statement selects"));
        } else if self.file.statements.iter().any(is_broken_and_later) {
            return Err("a later statement has a syntax error, so its uses cannot be found".into());
        }
        let edits = |mention: Mention| match mention.is_step {
            true => self.rename_step(mention.span, old, name),
            false => vec![Edit::replace(mention.span, name.replace('"', "\"\""))],
        };
        Ok(self.mentions_like(offset).into_iter().flat_map(edits).collect())
    }

    pub fn rename_step(self, step: Span, old: &str, new: &str) -> Vec<Edit> {
        let field = self.unnamed_field(step).map(|start| Edit::insert(start, format!("{} << ", names::quoted(old))));
        field.into_iter().chain([Edit::replace(step, Step::Key(new.into()).to_string())]).collect()
    }

    /// The start of the struct's field that takes its name from this step, and must keep it.
    fn unnamed_field(self, step: Span) -> Option<usize> {
        let structs = self.file.calls().filter(|call| call.function.text.eq_ignore_ascii_case("struct"));
        structs.flat_map(|call| &call.arguments).find_map(|Argument { name, value }| match &self.file[*value].kind {
            ExprKind::Select(selector) if name.is_none() && selector.steps.last()?.1 == step => {
                Some(self.file[*value].span.start)
            }
            _ => None,
        })
    }
}
