//! The programs that `--emit` writes check and run as they stand.

use super::{computed, lake, solutions};

#[test]
fn spellings_are_joined_and_what_is_unmatched_is_named() {
    let project = lake(&[
        (
            "born.csv",
            "Country,Day,day of week,Births\nitalia,1/31/2020,5,9\nNamibia,2/1/2020,6,-\nFR,2/1/2020,6,7\n\
            Germany,2/1/2020,6,3\n,2/1/2020,6,1\nWorld,2/1/2020,6,1\n",
        ),
        ("died.csv", "geo;date;deaths\nIT;2020-01-31T10:00;1,5\nIT;2020-01-31T18:00;2,5\nFrance;2020-02-01;1\n"),
    ]);
    assert_eq!(computed(&project, "Growth", "Geo.Country,Time.Day"), ["FR,2020-02-01,6", "IT,2020-01-31,5"]);
    let program = project.read("main.exl").replace("\n// ", " ");
    assert!(
        program.contains("unmatched in Geo.Country: the empty cell and \"World\".")
            && program.contains("numbers: \"-\".")
    );
    computed(&project, "Births", "Time.Month");
    assert!(project.read("main.exl").contains("All the rows of born.csv are merged over \"Country\""));
}

#[test]
fn an_average_is_over_the_rows_and_a_member_without_a_parent_is_left_out() {
    let project = lake(&[("a.csv", "city,age\nRome,10\nroma,20\nRome,30\nla spezia,60\nAtlantis,5\nAtlantis,6\n")]);
    assert_eq!(computed(&project, "Age", "Geo.Country"), ["IT,30"]);
    assert!(project.read("main.exl").contains("no member of Geo.Country: \"Atlantis\""));
}

#[test]
fn notes_totals_and_other_frequencies_are_left_out() {
    let months = String::from_iter((1..=12).map(|month| format!("2020M{month:02},IT,1\n")));
    let text = format!("Births in Italy\n\nperiod,c,births\n{months}2020,IT,12\nTotal,IT,12\n\nSource: the registry\n");
    let project = lake(&[("a {b}.csv", &text)]);
    assert_eq!(computed(&project, "Births", "Time.Semester,Geo.Country"), ["2020-S1,IT,6", "2020-S2,IT,6"]);
    assert!(project.read("main.exl").contains("all that follows line 18"));
}

#[test]
fn more_unmatched_values_than_a_program_lists_are_filtered() {
    let strangers = String::from_iter((0..300).map(|number| format!("x{},1\n", number % 150)));
    let project = lake(&[("a.csv", &format!("c,price\nItaly,4\n\"two\nlines\",1\n,1\n{strangers}"))]);
    project.write("exl.toml", format!("{}threshold = 0\n", super::SETTINGS));
    assert_eq!(computed(&project, "Price", "Geo.Country"), ["IT,4"]);
}

#[test]
fn sdmx_labels_and_multipliers_are_understood() {
    let text = "DATAFLOW,REF_AREA: Area,TIME_PERIOD,OBS_VALUE,UNIT_MULT\nA:B(1.0),IT: Italy,2020,4,3\nA:B(1.0),FR: France,2020,700,0\n";
    let project = lake(&[("a.csv", text)]);
    project.write("exl.toml", format!("{}[lake.measures]\n\"a.csv:OBS_VALUE\" = \"Births\"\n", super::SETTINGS));
    assert_eq!(computed(&project, "Births", "Time.Year"), ["2020,4700"]);
}

#[test]
fn an_odd_root_keeps_its_sign() {
    let project = lake(&[("a.csv", "c,volume,area\nIT,-8,4\nFR,1,1\n")]);
    assert_eq!(computed(&project, "Side", "Geo.Country"), ["FR,1", "IT,-2"]);
}

#[test]
fn nested_json_is_taken_apart_at_any_depth() {
    let text = r#"{"year": 2020, "countries": [
        {"cities": [{"city": {"name": "Roma", "deaths": "2"}, "by": [{"births": 3, "sex": "F"}, {"births": 4, "sex": "M"}]},
                    {"city": {"name": "La Spezia", "deaths": "n/a"}, "by": [{"births": 1, "sex": "F"}]}], "country": "Italy"},
        {"country": "France", "cities": []}, {"cities": [{"city": {"name": "Paris", "deaths": 5}}]}]}"#;
    let project = lake(&[("a.json", text)]);
    assert_eq!(computed(&project, "Births", "People.Sex,Time.Year"), ["F,2020,4", "M,2020,4"]);
    assert_eq!(computed(&project, "Deaths", "Geo.City"), ["Paris,5", "Rome,2"]);
    assert_eq!(computed(&project, "Growth", "Geo.Country"), ["IT,6"]);
    assert_eq!(computed(&project, "Deaths", "Time.Year"), ["2020,7"]);
    assert!(!project.path("births_a.wrangle").exists());
}

#[test]
fn programs_fit_beside_each_other_and_replace_only_their_own() {
    let project = lake(&[("a.csv", "c,births,deaths\nItaly,3,1\n")]);
    let emit = |indicator, file| ["lake", "query", indicator, "--by", "Geo.Country", "--emit", file];
    project.write("mine.exl", "births_a := 1\n");
    project.succeeds(&emit("Births", "reports/births.exl"));
    assert_eq!(computed(&project, "Growth", "Geo.Country"), ["IT,2"]);
    assert!(project.fails(&emit("Deaths", "mine.exl")).stderr.contains("was not written by this command"));
    assert!(project.fails(&emit("Births", "again.exl")).stderr.contains("births.exl already defines `Births`"));
    project.exits(2, &emit("Deaths", "deaths.txt"));

    project.write("lake/a.csv", "c,births,deaths\nItalia,3,1\nFR,2,2\n");
    std::fs::remove_dir_all(project.path("reports")).unwrap();
    assert_eq!(computed(&project, "Growth", "Geo.Country"), ["FR,0", "IT,2"]);
}

#[test]
fn a_wide_table_gives_the_indicator_that_its_file_is_named_after() {
    let project = lake(&[
        (
            "births.csv",
            "geo,updated,2019,2020,note\nItaly,2024-01-05,4,-,x\nFR,2024-01-05,\"1.5\",7,\nDE,2024-02-01,,1,\n",
        ),
        ("codes/deaths.csv", "geo,1011,2020\nIT,1,2\n"),
    ]);
    let rows = ["DE,2020,1", "FR,2019,1.5", "FR,2020,7", "IT,2019,4"];
    assert_eq!(computed(&project, "Births", "Geo.Country,Time.Year"), rows);
    assert_eq!(computed(&project, "Births", "Geo.Country"), ["DE,1", "FR,8.5", "IT,4"]);
    assert!(solutions(&project, "Births", "Time.Day").is_empty());
    assert!(solutions(&project, "Deaths", "Geo.Country").is_empty());
}

#[test]
fn a_wide_table_may_have_totals_flags_and_measures_of_its_own() {
    let project = lake(&[
        ("a.csv", "city,deaths,2020-Q1,2020-Q2,2020\nRome,9,10,20,15\nLa Spezia,1,60,,60\n"),
        ("low.tsv", "sex,geo\\TIME_PERIOD\t2019 \t2020 \nF,IT\t3 p\t: \nM,IT\t2 \t5 e\n"),
        ("x/births 2020.csv", "geo,UNIT_MULT,2020\nIT,3,2\nFR,0,5\n"),
    ]);
    let suggested = r#""x/births 2020.csv:(cells)" = "Births""#;
    assert!(project.succeeds(&["lake", "index"]).stdout.contains(suggested));
    project.write("exl.toml", format!("{}[lake.measures]\n\"a.csv:(cells)\" = \"Age\"\n{suggested}", super::SETTINGS));
    assert_eq!(computed(&project, "Age", "Geo.Country,Time.Year"), ["IT,2020,30"]);
    assert!(project.read("main.exl").contains("the periods of other frequencies"));
    assert_eq!(computed(&project, "Deaths", "Geo.Country"), ["IT,10"]);
    assert_eq!(computed(&project, "Low", "Geo.Country,Time.Year"), ["IT,2019,2", "IT,2020,5"]);
    assert_eq!(computed(&project, "Births", "Time.Year"), ["2020,2005"]);
}
