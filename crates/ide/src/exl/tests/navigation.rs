use super::Fixture;
use crate::types::{Call, Location};

impl Fixture {
    /// The file's name, and the line and the text of the span.
    fn shown(&self, location: &Location) -> String {
        let name = location.file.file_name().unwrap().to_string_lossy();
        let Some(text) = self.analysis.file(&location.file).map(|file| self.analysis.text(file)) else {
            return name.into();
        };
        format!("{name}:{} {}", text.byte_to_line(location.span.start) + 1, text.byte_slice(location.span.range()))
    }
}

#[test]
fn names_lead_to_their_definitions_and_sources_to_their_data() {
    for (fixture, expected) in [
        ("X := 2 * PO|P", "sources.exl:2 POP"),
        ("X := gro|wth(POP,", "sources.exl:7 growth"),
        ("def f(A, B) := A + |B", "main.exl:1 B"),
        ("cube A(d: day) -> v from \"|data.csv\"", "data.csv"),
        ("cube |A(d: day) -> v from \"data.csv\"", "data.csv"),
        ("cube A(d: day) -> v from \"{R|EF}.csv\"", "sources.exl:5 REF"),
        ("cube A(|k: text) -> v from feed//- feed.wrangle\n\"v\" << 1\n\"k\" << \"a\"\n", "feed.wrangle:2 k"),
        ("cube A(k: text) -> |v from feed//- feed.wrangle\n\"v\" << 1\n", "feed.wrangle:1 v"),
        ("A := POP * 2\nX := sum(A, group by year(|d))", "sources.exl:2 d"),
        ("A := sum(POP, group by year(d))\nX := filter(A, ye|ar > 2000)", "main.exl:1 year(d)"),
        ("X := sum(rename(POP, region as geo), group by g|eo)", "main.exl:1 geo"),
        ("X := sum(POP, group by region) * sum(INCOME, group by re|gion)", "sources.exl:3 region"),
        ("X := s|um(POP)", ""),
    ] {
        let at = Fixture::new(fixture);
        let found = crate::definition(&at.analysis, at.file, at.offset);
        assert_eq!(found.iter().map(|it| at.shown(it)).collect::<Vec<_>>().join("; "), expected, "{fixture}");
    }
}

#[test]
fn a_search_puts_the_closest_names_first() {
    let at = Fixture::new("TOP_UP := 1\nPOPULAR := 1\nPER_SHOP := 1\nassert pop_known: POP > 0");
    let found: Vec<String> = crate::search(&at.analysis, "pop").into_iter().map(|(_, symbol)| symbol.name).collect();
    assert_eq!(found, ["POP", "POPULAR", "pop_known", "PER_SHOP"]);
}

#[test]
fn calls_are_what_a_statement_reads() {
    let text = "S := sum(POP, group by area(region))\nA := spread(S, POP) / POP\nB := growth(|A, 1)\nassert a: A > 0";
    let at = Fixture::new(text);
    let shown = |calls: Vec<Call>| -> Vec<String> {
        calls.iter().map(|call| format!("{} {}", call.symbol.name, call.sites.len())).collect()
    };
    assert_eq!(crate::call_item(&at.analysis, at.file, at.offset).unwrap().1.name, "A");
    assert_eq!(shown(crate::callers(&at.analysis, at.file, at.offset)), ["B 1", "a 1"]);
    assert_eq!(shown(crate::callees(&at.analysis, at.file, at.offset)), ["area 1", "S 1", "POP 2"]);
    assert_eq!(shown(crate::callers(&at.analysis, at.file, text.find("area").unwrap())), ["S 1", "A 1"]);
}

#[test]
fn lineage_shows_what_is_composed_together() {
    let at = Fixture::new("|M := avg(POP, group by quarter(d), region)\nT := sum(INCOME * M, group by area(region))\n");
    let lineage = crate::lineage(&at.analysis, at.file, Some(at.offset));
    let name = |id: usize| lineage.nodes.iter().find(|node| node.id == id).unwrap().name.as_str();
    let nodes = lineage.nodes.iter().map(|it| format!("{} {} {:?}", it.name, it.kind, it.composed_into.map(name)));
    assert_eq!(
        nodes.collect::<Vec<_>>(),
        ["M derived Some(\"T\")", "POP source None", "T result None", "INCOME source None", "area mapping None"]
    );
    let edges: Vec<_> = lineage.edges.iter().map(|(from, to)| (name(*from), name(*to))).collect();
    assert_eq!(edges, [("POP", "M"), ("INCOME", "T"), ("M", "T"), ("area", "T")]);
    assert_eq!((lineage.focus.map(name), lineage.is_truncated), (Some("M"), false));
}
