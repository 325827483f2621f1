//! What the index finds in files, and how it keeps up with them.

use std::fs;

use serde_json::json;

use super::{GRAPH, SETTINGS, answer, lake, solutions};

const BIRTHS: &str = "country,year,births\nIT,2020,4\nFR,2020,7\n";

#[test]
fn columns_are_mapped_by_their_values_and_measures_by_their_names() {
    let text = "code,name,note,when,BIRTHS,death,postcode\n\
        IT,italy,NA,31/01/2020,2001,1,4020\nFR,FRANCE,NA,01/02/2020,2002,1,8001\n,Germany,NA,02/02/2020,2003,1,1010\n";
    let source = &answer(&lake(&[("in/a.csv", text)]), &["index"])["sources"][0];
    let expected = json!({
        "file": "in/a.csv", "rows": 3, "levels": {"name": "Geo.Country", "when": "Time.Day"},
        "measures": {"BIRTHS": "Births"}, "suggestions": {"death": "Deaths"}, "notes": [],
    });
    assert_eq!(*source, expected);
}

#[test]
fn the_threshold_counts_distinct_values() {
    let project = lake(&[
        ("four.csv", &format!("c,births\nIT,1\nFR,1\nNA,1\nDE,1\n{}", "World,1\n".repeat(50))),
        ("three.csv", &format!("c,births\nFR,1\nDE,1\nWorld,1\n{}", "IT,1\n".repeat(50))),
    ]);
    let sources = answer(&project, &["index"])["sources"].take();
    assert_eq!((&sources[0]["levels"], &sources[1]["levels"]), (&json!({"c": "Geo.Country"}), &json!({})));
    assert!(sources[1]["notes"][0].as_str().unwrap().contains("only 3 of its 4 values are in Geo.Country"));
    project.write("exl.toml", format!("{SETTINGS}threshold = 0.75\n"));
    assert_eq!(solutions(&project, "Births", "Geo.Country"), ["Births; four.csv; 4", "Births; three.csv; 3"]);
}

#[test]
fn of_two_levels_under_a_low_threshold_the_one_with_more_rows_counts() {
    let project = lake(&[("a.csv", &format!("c,births\n1999,1\n2003,1\n2010,1\n{}", "IT,1\n".repeat(50)))]);
    project.write("exl.toml", format!("{SETTINGS}threshold = 0.2\n"));
    assert_eq!(answer(&project, &["index"])["sources"][0]["levels"], json!({"c": "Geo.Country"}));
}

#[test]
fn the_users_word_outranks_names_and_values() {
    let project = lake(&[("a.csv", "country,unit,births,born\nIT,DE,1,2\n,DE,1,2\n")]);
    let rules = "[lake.measures]\n\"*.csv:born\" = \"Births\"\n\"a.csv:unit\" = \"\"\n\"a.csv:died\" = \"Deaths\"\n";
    project.write("exl.toml", format!("{SETTINGS}{rules}"));
    assert!(project.succeeds(&["lake", "index"]).stderr.contains("\"a.csv:died\" in [lake.measures] names no column"));
    let source = &answer(&project, &["index"])["sources"][0];
    assert_eq!(
        (&source["levels"], &source["measures"]),
        (&json!({"country": "Geo.Country"}), &json!({"born": "Births"}))
    );

    project.write("exl.toml", format!("{SETTINGS}[lake.measures]\n\"a.csv:born\" = \"Birth\"\n"));
    let said = project.fails(&["lake", "index"]).stderr;
    assert!(said.contains("exl.toml:4:") && said.contains("did you mean `Births`?"), "{said}");
}

#[test]
fn a_column_that_cannot_be_read_says_why() {
    let project = lake(&[("a.csv", "day;births;deaths\n01/02/2020;1.234;1,5\n03/04/2020;5.678;2.5\n")]);
    let said = project.succeeds(&["lake", "index"]).stdout;
    for cause in ["the day or the month first", "could be 1.234 or 1234", "\"2.5\" has a decimal point and \"1,5\""] {
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn an_unreadable_file_is_named_and_the_rest_go_on() {
    let project = lake(&[("a.csv", BIRTHS), ("empty.csv", ""), ("broken.json", "{\"a\":\n["), ("README.md", "\0")]);
    project.write("lake/latin.csv", b"country,births\nC\xf4te d'Ivoire,3\n");
    let said = project.succeeds(&["lake", "index"]).stderr;
    for part in ["empty.csv: the file is empty", "broken.json, line 2", "\"latin.csv\" = 'encoding = ", "3 unreadable"]
    {
        assert!(said.contains(part), "{said}");
    }
    project.write("exl.toml", format!("{SETTINGS}[lake.options]\n\"latin.csv\" = 'encoding = \"latin1\"'\n"));
    assert_eq!(solutions(&project, "Births", "Geo.Country"), ["Births; a.csv; 2", "Births; latin.csv; 1"]);
}

#[test]
fn only_what_changed_is_read_again() {
    let project = lake(&[("a.csv", BIRTHS), ("b.csv", BIRTHS), ("c.csv", "country,born\nItalie,1\n")]);
    let read = || answer(&project, &["index"])["read"].as_u64().unwrap();
    assert_eq!([read(), read()], [3, 0]);
    project.write("lake/a.csv", format!("{BIRTHS}DE,2020,1\n"));
    fs::remove_file(project.path("lake/b.csv")).unwrap();
    assert_eq!(read(), 1);
    project.write("exl.toml", format!("{SETTINGS}[lake.measures]\n\"c.csv:born\" = \"Births\"\n"));
    assert_eq!(read(), 1);
    project.write("graph.ttl", format!("{GRAPH}:Added a kpi:Indicator .\n"));
    assert_eq!(read(), 0);
    project.write("graph.ttl", format!("{GRAPH}:IT skos:altLabel \"Italie\" .\n"));
    assert_eq!(solutions(&project, "Births", "Geo.Country"), ["Births; a.csv; 3", "Births; c.csv; 1"]);
}

#[test]
fn a_partial_or_damaged_index_is_used_and_completed() {
    let project = lake(&[("a.csv", BIRTHS), ("b.csv", BIRTHS), ("c.csv", BIRTHS)]);
    project.succeeds(&["lake", "index"]);
    let entries =
        Vec::from_iter(fs::read_dir(project.path(".exl/lake/files")).unwrap().map(|entry| entry.unwrap().path()));
    let whole = fs::read(&entries[0]).unwrap();
    fs::write(&entries[0], &whole[..whole.len() - 1]).unwrap();
    fs::write(&entries[1], "exl lake 0").unwrap();
    project.write(".exl/lake/graph", "");
    let outcome = project.succeeds(&["lake", "query", "Births", "--by", "Geo.Country"]);
    assert!(
        outcome.stdout.starts_with("1. Births") && outcome.stderr.contains("and 1 other file; run `exl lake index`")
    );
    assert_eq!(answer(&project, &["index"])["read"], 2);
}

#[test]
fn keys_that_look_like_numbers_for_a_long_while_are_found() {
    let project = lake(&[("a.csv", &format!("c,births\n{}IT,1\nFR,1\nDE,1\nCI,1\n", "0,1\n".repeat(600_000)))]);
    assert_eq!(solutions(&project, "Births", "Geo.Country"), ["Births; a.csv; 4"]);
}

#[test]
fn a_mistake_in_the_graph_stops_the_lake_but_not_a_run() {
    let project = lake(&[("a.csv", BIRTHS)]);
    project.write("main.exl", "X := 1\n");
    project.write("graph.ttl", format!("{GRAPH}:Nice kpi:inLevel :Cty .\n"));
    let place = format!("graph.ttl:{}:1", GRAPH.lines().count() + 1);
    assert!(project.fails(&["lake", "index"]).stderr.contains(&place));
    assert!(project.fails(&["check"]).stdout.contains(&place));
    project.succeeds(&["run"]);
}
