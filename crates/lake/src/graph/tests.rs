use super::*;

const PREFIXES: &str = "@prefix : <http://example.org/> . @prefix kpi: <http://w3id.org/kpionto/> . \
    @prefix om: <http://www.openmath.org/cd/arith1/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . \
    @prefix skos: <http://www.w3.org/2004/02/skos/core#> . \
    :Geo a kpi:Dimension . :Country kpi:inDimension :Geo . :City kpi:inDimension :Geo ; kpi:rollup :Country . \
    :A a kpi:Indicator . :Births a kpi:Indicator . :IT kpi:inLevel :Country . :FR kpi:inLevel :Country .\n";

fn graph(text: &str) -> Graph {
    let (graph, mistakes) = Graph::parse(&[format!("{PREFIXES}{text}")]);
    assert_eq!(mistakes, []);
    graph
}

/// Each with its line, counted from the first of `text`.
fn mistakes(text: &str) -> Vec<String> {
    let whole = format!("{PREFIXES}{text}");
    let describe = |mistake: &Mistake| {
        let line = whole[..mistake.place.span.start].matches('\n').count();
        format!("{line} {}: {}", mistake.diagnostic().severity.name(), mistake.message)
    };
    Graph::parse(&[&whole]).1.iter().map(describe).collect()
}

fn member(graph: &Graph, text: &str) -> Vec<Name> {
    let lookup = Lookup::new(graph);
    lookup.members(text).map(|(level, member)| graph.levels[level].members[member as usize].clone()).collect()
}

#[test]
fn a_value_matches_a_name_or_a_label_however_it_is_spaced_and_cased() {
    let graph =
        graph(":San_Marino kpi:inLevel :Country . :C%C3%B4te kpi:inLevel :Country ; rdfs:label \"Ivory Coast\"@en .");
    for (text, name) in [("SAN  marino", "San_Marino"), ("ivory_coast", "Côte"), ("CO\u{302}TE", "Côte")] {
        assert_eq!(member(&graph, text), [name]);
    }
    assert!(member(&graph, "SanMarino").is_empty());
}

#[test]
fn a_name_outranks_a_label_and_a_tie_matches_nothing() {
    let text = ":IT skos:altLabel \"FR\", \"Alps\" .\n:FR skos:altLabel \"alps\" .";
    assert_eq!(mistakes(text), ["1 warning: \"Alps\" could be `FR` or `IT`, so it matches neither"]);
    let (graph, _) = Graph::parse(&[format!("{PREFIXES}{text}")]);
    assert_eq!((member(&graph, "fr"), member(&graph, "Alps")), (vec!["FR".into()], vec![]));
}

#[test]
fn a_prefix_need_not_end_with_a_slash() {
    let graph = graph("@prefix t: <http://example.org/terms> . t:Deaths a kpi:Indicator .");
    assert!(graph.indicator("Deaths").is_some());
}

#[test]
fn a_member_may_skip_a_level() {
    let graph = graph(
        ":Region kpi:inDimension :Geo . :Lazio kpi:inLevel :Region ; kpi:mRollup :IT .
         :Rome kpi:inLevel :City ; kpi:rollup :Lazio . :Paris kpi:inLevel :City ; kpi:rollup :FR . :Ur kpi:inLevel :City .",
    );
    let [city, country] = ["Geo.City", "country"].map(|name| graph.find_level(name).unwrap());
    assert_eq!(graph.ancestors(city, country), [0, 1, NO_MEMBER]);
    assert_eq!(graph.distance(country, city), None);
}

#[test]
fn arguments_follow_their_positions_and_may_be_formulas() {
    let graph = graph(
        ":Rate kpi:hasFormula [ kpi:hasFunction om:divide ; kpi:hasArgument
           [ kpi:hasArgumentPosition 2 ; kpi:hasArgumentValue [ kpi:hasFunction om:times ;
             kpi:hasArgument [ kpi:hasArgumentValue :A ], [ kpi:hasArgumentValue 1e-3 ] ] ],
           [ kpi:hasArgumentPosition \"1\" ; kpi:hasArgumentName \"dividend\" ; kpi:hasArgumentValue :Births ] ] .",
    );
    assert_eq!(graph.text_of(&graph.indicators[2].formulas[0]), "Births / (A * 0.001)");
}

#[test]
fn each_mistake_is_told_once_on_its_line() {
    let formula = |function: &str, arguments: &str| {
        format!(":B kpi:hasFormula [ kpi:hasFunction om:{function} ;\n kpi:hasArgument {arguments} ] .")
    };
    let cases = [
        ("\n:X kpi:inLevel :Contry .".into(), "2 error: `Contry` is not declared as a level; did you mean `Country`?"),
        (
            ":X kpi:inLevel :City ;\n kpi:rollup :ITA .".into(),
            "2 error: `ITA` is not declared as a member; did you mean `IT`?",
        ),
        (":X kpi:inLevel :City ; kpi:rollup :IT,\n :FR .".into(), "2 error: `X` rolls up to both `IT` and `FR`"),
        (
            ":Country kpi:rollup :City .".into(),
            "1 error: `Geo.Country` cannot roll up to `Geo.City`: that closes a cycle",
        ),
        (":X a kpi:Member .".into(), "1 error: the member `X` lacks `inLevel`"),
        (":IT kpi:rolup :FR .".into(), "1 warning: `rolup` is not a known term; did you mean `rollup`?"),
        (
            formula("plus", "[ kpi:hasArgumentValue :Birth ]"),
            "2 error: `Birth` is not declared as an indicator; did you mean `Births`?",
        ),
        (
            formula("minus", "[ kpi:hasArgumentValue :A ]"),
            "2 error: an argument of `minus` needs `hasArgumentPosition`",
        ),
        (
            formula("power", "[ kpi:hasArgumentPosition 1 ; kpi:hasArgumentValue :A ]"),
            "1 error: `power` takes two arguments, but has 1",
        ),
        (
            ":B kpi:hasFormula _:f . _:f kpi:hasFunction om:plus ;\n kpi:hasArgument [ kpi:hasArgumentValue _:f ] ."
                .into(),
            "2 error: the formula holds itself, or has more than 32 levels or 1000 operands",
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(mistakes(&text), [expected]);
    }
}

#[test]
fn a_syntax_error_hides_what_follows_from_it() {
    for (text, line) in
        [(":X kpi:inLevel :Town .\n:Town kpy:inDimension :Geo .\n", "2"), ("\n:X a kpi:Indicator\n\n", "2")]
    {
        let found = mistakes(text);
        assert!(found.len() == 1 && found[0].starts_with(&format!("{line} error")), "{found:?}");
    }
}

#[test]
fn no_damage_to_a_file_makes_the_reader_panic() {
    let text =
        format!("{PREFIXES}:É kpi:inLevel :City ; rdfs:label \"\"\"é\r\n\"\"\"@fr ; kpi:rollup <IT> . [] :p (1 2.5) .");
    for at in PREFIXES.len() - 60..text.len() {
        let (before, after) = text.as_bytes().split_at(at);
        for damaged in [before.to_vec(), [before, &after[1..]].concat(), [before, b"\"", after].concat()] {
            let (_, mistakes) = Graph::parse(&[&damaged]);
            assert!(mistakes.iter().all(|mistake| mistake.place.span.end <= damaged.len()));
        }
    }
}

#[test]
fn unknown_names_get_near_ones() {
    let graph = graph(":Births_per_Woman a kpi:Indicator .");
    assert_eq!(graph.find_indicator("births"), Ok(1));
    assert_eq!(
        graph.find_indicator("woman births").unwrap_err(),
        "there is no indicator `woman births`; did you mean `Births_per_Woman`?"
    );
    assert_eq!(graph.find_level("Date.Mnth").unwrap_err(), "there is no level `Date.Mnth`; did you mean `Time.Month`?");
}
