//! The job that runs the transformations.

use super::xml::{Element, element};
use super::{diagram, steps};

/// The entries in each row of the job's diagram.
const ENTRIES_IN_A_ROW: usize = 6;

/// Each transformation runs once the one before it has succeeded.
pub fn document(titles: &[String], notes: &str) -> String {
    let placed = |entry: Element, position: usize| {
        let (x, y) = (50 + position % ENTRIES_IN_A_ROW * 150, 150 + position / ENTRIES_IN_A_ROW * 100);
        entry.set_all(&[("parallel", "N"), ("draw", "Y"), ("nr", "0")]).set("xloc", x).set("yloc", y)
    };
    let start = element("entry").set_all(&[
        ("name", "Start"),
        ("type", "SPECIAL"),
        ("start", "Y"),
        ("dummy", "N"),
        ("repeat", "N"),
    ]);
    let (mut entries, mut hops, mut previous) = (vec![placed(start, 0)], Vec::new(), "Start");
    for title in titles {
        let entry = element("entry")
            .set_all(&[("name", title), ("type", "TRANS"), ("specification_method", "filename")])
            .set("filename", steps::location(&format!("{title}.ktr")))
            .set_all(&[("exec_per_row", "N"), ("loglevel", "Basic"), ("wait_until_finished", "Y")]);
        let hop = element("hop").set_all(&[("from", previous), ("to", title), ("from_nr", "0"), ("to_nr", "0")]);
        hops.push(hop.set_all(&[("enabled", "Y"), ("evaluation", "Y")]).flag("unconditional", entries.len() == 1));
        entries.push(placed(entry, entries.len()));
        previous = title;
    }
    element("job")
        .set_all(&[("name", "program"), ("description", notes), ("directory", "/")])
        .with(element("entries").with_all(entries))
        .with(element("hops").with_all(hops))
        .with(diagram::notepads(notes))
        .document()
}
