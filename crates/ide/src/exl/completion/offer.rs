//! A list of completions while it is made, and the items that come from the project and its data.

use exl_analysis::Chunk;
use exl_analysis::meaning::Meaning;
use exl_model::diagnostic::Namespace;
use exl_model::names;
use exl_model::schema::{DimType, Member};
use exl_syntax::lexer::{self, Kind as TokenKind};
use exl_syntax::scan::Head;

use crate::completing::inside_string;
use crate::exl::describe::{detail, documentation, kind, own_name, parameters};
use crate::exl::spot::Spot;
use crate::exl::{Document, head};
use crate::project::matching;
use crate::types::{Completion, Completions, Kind};

/// The editor filters a list of up to this many itself. A longer one is cut down to what has been typed.
const MOST_ITEMS: usize = 200;

pub(super) struct Offer<'a> {
    pub document: Document<'a>,
    pub spot: &'a Spot<'a>,
    pub list: Completions,
}

impl<'a> Offer<'a> {
    pub fn new(document: Document<'a>, spot: &'a Spot<'a>) -> Offer<'a> {
        let string = spot.current.filter(|_| spot.is_in_string());
        let span = string.map_or(spot.span(), |string| inside_string(string, spot.site.offset));
        Offer { document, spot, list: Completions { span, ..Completions::default() } }
    }

    pub fn finish(self) -> Completions {
        Completions { span: self.list.span.shifted(self.spot.site.chunk.start), ..self.list }
    }

    /// Adds items that are code, which has no place inside a string.
    pub fn add(&mut self, items: impl IntoIterator<Item = Completion>) {
        if !self.spot.is_in_string() {
            self.list.items.extend(items);
        }
    }

    /// Adds texts to be written in double quotes, whether or not the cursor is already in some.
    pub fn strings(&mut self, texts: impl IntoIterator<Item = impl Into<String>>, kind: Kind) {
        let is_inside = self.spot.is_in_string();
        let closing = if is_closed_string(self.spot) { "" } else { "\"" };
        let item = |text: String| match is_inside {
            true => Completion::new(&text, kind).with_insert(text.replace('"', "\"\"") + closing),
            false => Completion::new(names::quoted(&text), kind),
        };
        let texts = self.narrowed(texts.into_iter().map(Into::into).collect());
        self.list.items.extend(texts.into_iter().map(item));
    }

    /// The texts that fit on one line, cut down if there are many.
    pub fn narrowed(&mut self, mut texts: Vec<String>) -> Vec<String> {
        texts.retain(|text| !text.contains(['\n', '\r']));
        if texts.len() > MOST_ITEMS {
            let typed = self.spot.typed().to_lowercase();
            texts.retain(|text| text.to_lowercase().contains(&typed));
            texts.sort_by_cached_key(|text| !text.to_lowercase().starts_with(&typed));
            texts.truncate(MOST_ITEMS);
            self.list.is_incomplete = true;
        }
        texts
    }

    /// Periods come latest first.
    pub fn members(&mut self, members: &[Member], ty: DimType) {
        let mut texts: Vec<String> = members.iter().map(Member::to_string).collect();
        if ty.frequency().is_some() {
            texts.reverse();
        }
        if members.first().is_some_and(|first| !first.written().starts_with('"')) && !self.spot.is_in_string() {
            let numbers = self.narrowed(texts);
            self.add(numbers.into_iter().map(|number| Completion::new(number, Kind::Member)));
        } else if let (DimType::Time(frequency), []) = (ty, members) {
            self.strings([frequency.example()], Kind::Member);
        } else {
            self.strings(texts, Kind::Member);
        }
    }

    /// Adds the definitions that pass the test, but for the statement's own.
    pub fn definitions(&mut self, namespace: Namespace, test: impl Fn(&Chunk, &Meaning) -> bool) {
        if !self.spot.is_in_string() {
            let items = self.defined(namespace, self.spot.typed(), test);
            self.add(items);
        }
    }

    pub fn defined(
        &mut self,
        namespace: Namespace,
        typed: &str,
        test: impl Fn(&Chunk, &Meaning) -> bool,
    ) -> Vec<Completion> {
        let Document { analysis, project, .. } = self.document;
        let mut chunks = analysis.defined(project, namespace, "", MOST_ITEMS + 1, |_| true);
        if chunks.len() > MOST_ITEMS {
            chunks = matching(analysis, project, namespace, typed, MOST_ITEMS);
            self.list.is_incomplete = true;
        } else if namespace != Namespace::Cube {
            analysis.settle(&chunks);
        }
        let own = self.spot.site.chunk.id;
        let item = |chunk: Chunk| {
            let meaning = if self.list.is_incomplete {
                analysis.last_meaning(chunk.id)
            } else {
                self.document.meaning(namespace, own_name(&chunk)?)
            };
            test(&chunk, &meaning).then(|| self.definition(&chunk, &meaning))?
        };
        chunks.into_iter().filter(|chunk| *chunk != own).filter_map(|chunk| item(analysis.chunk(chunk))).collect()
    }

    fn definition(&self, chunk: &Chunk, meaning: &Meaning) -> Option<Completion> {
        let name = own_name(chunk)?;
        let item = Completion { detail: detail(meaning), ..Completion::new(name.as_str(), kind(chunk)) };
        let item =
            item.with_documentation(documentation(self.document.analysis, chunk)).with_insert(names::written(name));
        Some(match parameters(meaning) {
            Some(parameters) => self.called(item, parameters.iter().map(|it| it.split(':').next().unwrap_or(it)), ""),
            None => item,
        })
    }

    /// Gives a function a snippet with a stop for each argument, unless its brackets are already written.
    pub fn called<'p>(&self, item: Completion, arguments: impl Iterator<Item = &'p str>, more: &str) -> Completion {
        if self.is_before("(") {
            return item;
        }
        let stop = |(index, argument)| format!("${{{}:{}}}", index + 1, in_snippet(argument));
        let stops: Vec<String> = arguments.enumerate().map(stop).collect();
        let snippet =
            format!("{}({}{more})", in_snippet(item.insert.as_ref().unwrap_or(&item.label)), stops.join(", "));
        item.with_snippet(snippet)
    }

    /// Whether this is the next token on the cursor's line.
    pub fn is_before(&self, text: &str) -> bool {
        let next = lexer::tokens(&self.spot.site.text[self.spot.span().end..]).next();
        next.is_some_and(|next| next.text == text && next.breaks_before == 0)
    }

    /// The indicators of the knowledge graph that the project has yet to define.
    pub fn indicators(&mut self) {
        let Document { analysis, project, .. } = self.document;
        let Some(lake) = crate::lake::of(analysis, project) else { return };
        let names = lake.graph.indicators.iter().map(|indicator| indicator.name.to_string());
        let names =
            self.narrowed(names.filter(|name| analysis.definition(project, Namespace::Cube, name).is_none()).collect());
        self.add(names.iter().map(|name| crate::lake::completion(&lake, name)));
    }

    /// The cubes that an `output` statement does not list yet.
    pub fn results(&mut self) {
        let listed: Vec<_> = self.spot.before.iter().map(|token| lexer::name_of(token.text)).collect();
        self.definitions(Namespace::Cube, |chunk, _| {
            head(chunk) != Head::Param && own_name(chunk).is_some_and(|name| !listed.contains(name))
        });
    }

    /// The parameters that can stand for a member of this type, or for any literal.
    pub fn parameters(&mut self, ty: Option<DimType>) {
        self.definitions(Namespace::Cube, |_, meaning| match meaning {
            Meaning::Parameter(parameter) => ty.is_none_or(|ty| parameter.value.type_name() == ty.name()),
            _ => false,
        });
    }
}

fn is_closed_string(spot: &Spot) -> bool {
    spot.current.is_some_and(|token| token.kind == TokenKind::String)
}

fn in_snippet(text: &str) -> String {
    text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}")
}
