//! What can be written at the cursor.

mod cubes;
mod declaration;
mod expectation;
mod expression;
mod offer;
mod words;

use exl_syntax::lexer::Kind;
use exl_syntax::scan::Head;

use self::offer::Offer;
use super::spot::{Site, Spot};
use super::{Document, head};
use crate::types::Completions;

pub(super) fn completions(document: Document, offset: usize) -> Option<Completions> {
    let site = Site::at(document, offset)?;
    let spot = site.spot();
    let mut offer = Offer::new(document, &spot);
    if spot.is_in_comment {
        offer.lints();
    } else if spot.before.is_empty() {
        offer.statements();
    } else if matches!(head(&site.chunk), Head::Cube | Head::Mapping) {
        declaration::complete(&mut offer);
    } else if is_in_header(&spot) {
        header(&mut offer);
    } else if spot.current.is_none_or(|token| token.kind != Kind::Number) {
        expression::complete(&mut offer);
    }
    if spot.is_past_statement() && !spot.is_in_comment {
        offer.statements();
    }
    Some(offer.finish())
}

/// Whether the cursor is before the statement's first expression.
fn is_in_header(spot: &Spot) -> bool {
    let openers: &[&str] = match head(&spot.site.chunk) {
        Head::Assignment | Head::Def => &[":="],
        Head::Param => &["="],
        Head::Assertion | Head::Test => &[":", "for"],
        _ => &[],
    };
    spot.before.iter().all(|token| !openers.contains(&token.text))
}

fn header(offer: &mut Offer) {
    let spot = offer.spot;
    match (head(&spot.site.chunk), spot.back(1)) {
        (Head::Output, "output" | ",") => offer.results(),
        (Head::Param, ":") => offer.types(true),
        (Head::Assertion, _) if spot.before.len() == 2 => offer.keywords(&["for"]),
        _ => {}
    }
}
