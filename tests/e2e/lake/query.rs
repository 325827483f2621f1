//! Which solutions a query finds, and in what order.

use super::{GRAPH, answer, lake, solutions};

#[test]
fn solutions_rank_by_rows_then_sources_then_names() {
    let project = lake(&[
        ("all.csv", "c,births,deaths\nIT,1,1\nFR,1,1\nDE,1,\n"),
        ("born.csv", "c,births\nIT,1\nFR,1\nCI,1\n"),
        ("died.csv", "c,deaths\nIT,1\nFR,1\nCI,1\n"),
        ("net.csv", "c,growth\nIT,1\nDE,2\n"),
    ]);
    let expected = [
        "Births - Deaths; born.csv died.csv; 3",
        "Births - Deaths; all.csv; 2",
        "Growth; net.csv; 2",
        "Births - Deaths; all.csv born.csv; 2",
        "Births - Deaths; all.csv died.csv; 2",
    ];
    assert_eq!(solutions(&project, "Growth", "Geo.Country"), expected);
    assert!(solutions(&project, "Deaths", "Geo.Country").contains(&"Births - Growth; all.csv net.csv; 2".into()));
}

#[test]
fn a_query_opens_no_data_file() {
    let project = lake(&[("a.csv", "city,day,births\nRoma,2020-01-31,1\nParis,2020-03-01,1\nLyon,2020-03-02,1\n")]);
    project.succeeds(&["lake", "index"]);
    std::fs::remove_dir_all(project.path("lake")).unwrap();
    let expected = "1. Births
   rows         2
   Births       a.csv, column \"births\"
   Geo.Country  2 of 5 members: FR (1), IT (1)
   Time.Month   2 of 3 months from 2020-01 to 2020-03
";
    assert_eq!(project.succeeds(&["lake", "query", "Births", "--by", "Geo.Country,Time.Month"]).stdout, expected);
}

#[test]
fn without_an_aggregation_function_nothing_is_merged() {
    let project = lake(&[
        ("cities.csv", "city,price\nRoma,1\n"),
        ("countries.csv", "c,price\nIT,1\nFR,2\nFR,\n"),
        ("repeated.csv", "c,price\nIT,1\nItaly,2\n"),
        ("years.csv", "c,year,price\nIT,2020,1\n"),
    ]);
    assert_eq!(solutions(&project, "Price", "Geo.Country"), ["Price; countries.csv; 2"]);
}

#[test]
fn a_query_without_a_solution_says_what_is_missing() {
    let project = lake(&[("a.csv", "c,births,area\nIT,1,4\n"), ("b.csv", "c,year,deaths\nFR,2020,1\n")]);
    let missing = |indicator, levels| answer(&project, &["query", indicator, "--by", levels])["missing"].to_string();
    assert!(missing("Growth", "Time.Year").contains("which lacks Births\",\"Births is in a.csv, but not by Time.Year"));
    assert!(missing("Growth", "Geo.Country").contains("have no key in common"));
    assert!(missing("Side", "Geo.Country").contains("no file has Volume"));
    assert!(
        project
            .fails(&["lake", "query", "Side", "--by", "Geo.Country", "--emit", "a.exl"])
            .stderr
            .contains("no solution 1")
    );
    assert!(project.fails(&["lake", "query", "Age", "--by", "Geo.City,Geo.Country"]).stderr.contains("one dimension"));
}

#[test]
fn the_best_hundred_are_those_of_a_search_that_tries_everything() {
    let (project, mut random) = (lake(&[]), fastrand::Rng::with_seed(7));
    let arguments = "[ kpi:hasArgumentValue :Births ], [ kpi:hasArgumentValue :Age ], [ kpi:hasArgumentValue :Low ]";
    project.write(
        "graph.ttl",
        format!("{GRAPH}:All kpi:hasFormula [ kpi:hasFunction om:plus ; kpi:hasArgument {arguments} ] ."),
    );
    let years: [[u16; 3]; 9] = std::array::from_fn(|_| std::array::from_fn(|_| random.u16(..256) | random.u16(..256)));
    for (file, sets) in years.iter().enumerate() {
        let row = |year: u16| {
            format!("200{year},{}\n", sets.map(|set| if set >> year & 1 == 1 { "1" } else { "" }).join(","))
        };
        project
            .write(&format!("lake/{file}.csv"), format!("year,births,age,low\n{}", String::from_iter((0..8).map(row))));
    }
    let mut all = Vec::from_iter((0..9 * 9 * 9).map(|choice| {
        let mut files = vec![choice % 9, choice / 9 % 9, choice / 81];
        let rows = (years[files[0]][0] & years[files[1]][1] & years[files[2]][2]).count_ones();
        files.sort_unstable();
        files.dedup();
        (std::cmp::Reverse(rows), files.len(), Vec::from_iter(files.iter().map(|file| format!("{file}.csv"))).join(" "))
    }));
    all.sort();
    let expected = all[..100].iter().map(|(rows, _, files)| format!("Births + Age + Low; {files}; {}", rows.0));
    assert_eq!(solutions(&project, "All", "Time.Year"), Vec::from_iter(expected));
}

#[test]
fn a_dense_web_of_formulas_gets_an_answer() {
    let mut graph = format!("{GRAPH}:N0 a kpi:Indicator . :N1 a kpi:Indicator .\n");
    for number in 2..40 {
        let arguments = format!("[ kpi:hasArgumentValue :N{} ], [ kpi:hasArgumentValue :N{} ]", number - 1, number - 2);
        graph += &format!(":N{number} kpi:hasFormula [ kpi:hasFunction om:plus ; kpi:hasArgument {arguments} ] .\n");
    }
    let project = lake(&[("a.csv", "c,N0,N1\nIT,1,1\n")]);
    project.write("graph.ttl", graph);
    assert_eq!(super::computed(&project, "N10", "Geo.Country"), ["IT,89"]);
}
