//! The knowledge graph and the lake's index, in the editor.

use serde_json::{Value, json};

use super::client::{Editor, applied};
use crate::lake::{GRAPH, SETTINGS, lake};

const MAIN: &str = "cube POP(country: text, year: year) -> n from values ((\"IT\", 2020, 100))\nRATE := Growth / POP\n";

fn titles(fixes: &Value) -> Vec<&str> {
    fixes.as_array().unwrap().iter().map(|fix| fix["title"].as_str().unwrap()).collect()
}

#[test]
fn an_indicator_is_completed_explained_and_defined() {
    let project = lake(&[
        ("born.csv", "city,month,births\nRoma,2020-01,9\nParis,2020-02,4\n"),
        ("died.csv", "country,day,deaths\nItaly,2020-01-05,4\n"),
    ]);
    project.write("main.exl", MAIN);
    project.succeeds(&["lake", "index"]);
    let mut editor = Editor::new(&project);
    editor.await_loading();
    editor.open("main.exl");
    let found = editor.expect("main.exl", &["unknown-name"]);

    let hover = editor.ask("hover", "main.exl", "Gro$wth", json!({})).to_string();
    assert!(hover.contains("Growth = Births - Deaths") && hover.contains("rolls up by `sum`"), "{hover}");
    let items = editor.ask("completion", "main.exl", "/ $POP", json!({}))["items"].take();
    let births = items.as_array().unwrap().iter().find(|item| item["label"] == "Births").unwrap().to_string();
    assert!(births.contains("Live births.") && births.contains("born.csv"), "{births}");

    let asked = json!({"range": found[0]["range"], "context": {"diagnostics": found, "only": ["quickfix"]}});
    let fixes = editor.ask("codeAction", "main.exl", "", asked);
    let title = |period| {
        format!("Define Growth by Country and {period} as Births - Deaths, from born.csv and died.csv (1 row)")
    };
    assert_eq!(titles(&fixes), [title("Year"), title("Month")]);
    project.write("main.exl", applied(MAIN, &fixes[0]["edit"]["changes"][editor.uri("main.exl")]));
    project.succeeds(&["run"]);
    assert_eq!(project.read("out/RATE.csv"), "country,year,value\nIT,2020,0.05\n");
}

#[test]
fn mistakes_in_the_graph_and_the_settings_follow_the_disk() {
    let project = lake(&[]);
    let mut editor = Editor::new(&project);
    editor.await_loading();
    project.write("graph.ttl", format!("{GRAPH}:Nice kpi:inLevel :Cty .\n"));
    assert_eq!(editor.expect("graph.ttl", &["unknown-name"])[0]["range"]["start"]["line"], GRAPH.lines().count());
    project.write("graph.ttl", GRAPH);
    editor.expect("graph.ttl", &[]);
    project.write("exl.toml", SETTINGS.replace("graph", "other"));
    editor.expect("exl.toml", &["missing-source"]);
    project.write("other.ttl", ":oops");
    editor.expect("other.ttl", &["syntax"]);
    editor.expect("exl.toml", &[]);
    project.write("exl.toml", "");
    editor.expect("other.ttl", &[]);
}
