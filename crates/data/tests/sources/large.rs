//! Files of several chunks.

use exl_data::{NoTables, Reader};
use exl_model::schema::Member;

use super::{batches, cube, read};

/// Enough to pass the first chunk, which is the sample.
const ROWS: usize = 12_000;

fn rows(row: impl Fn(usize) -> String) -> String {
    (0..ROWS).map(|number| row(number) + "\n").collect()
}

#[test]
fn a_late_cell_settles_the_decimal_mark_for_the_whole_column() {
    for (delimiter, last, first_value) in
        [(';', "0,5", 1250.0), (';', "0.5", 1.25), ('\t', "0,5", 1250.0), ('\t', "7", 1.25)]
    {
        let text =
            format!("k{delimiter}value\n{}-1{delimiter}{last}\n", rows(|number| format!("{number}{delimiter}1.250")));
        assert_eq!(read("x.csv", text, "k: int").unwrap()[0].1, first_value, "{last}");
    }
}

#[test]
fn a_late_cell_settles_the_order_of_day_and_month() {
    let text = format!("k,day,value\n{}", rows(|number| format!("{number},01/02/2020,1")));
    assert_eq!(read("x.csv", format!("{text}0,13/02/2020,1"), "k: int, day: day").unwrap()[0].0, "0|2020-02-01");
    assert_eq!(read("x.csv", format!("{text}0,02/13/2020,1"), "k: int, day: day").unwrap()[0].0, "0|2020-01-02");
    assert!(read("x.csv", text, "k: int, day: day").unwrap_err().message().contains("line 2, column \"day\""));
}

#[test]
fn a_late_cell_that_contradicts_its_column_names_both_lines() {
    let text = format!("k;value\n{}-1;2,5\n", rows(|number| format!("{number};1.5")));
    let message = read("x.csv", text, "k: int").unwrap_err().message();
    let cause = "\"2,5\" can only be read with a decimal comma, but \"1.5\" at line 2 has a decimal point";
    assert_eq!(message, format!("x.csv, line {}, column \"value\": {cause}", ROWS + 2));
}

#[test]
fn lines_are_counted_through_quoted_line_breaks() {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = format!("k,value\n{}z,oops\n", rows(|number| format!("\"a\n{number}\",1"))).replace('\n', line_end);
        let error = read("x.csv", text, "k: text").unwrap_err();
        assert_eq!(error.place[0], format!("line {}", 2 * ROWS + 2));
    }
}

#[test]
fn a_repeated_key_is_found_across_chunks_and_files() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), format!("k,value\n{}", rows(|number| format!("k{number},1")))).unwrap();
    std::fs::write(folder.path().join("b.csv"), "value;k\n\n2;k11000\n").unwrap();
    let source = cube(folder.path(), "*.csv", "k: text");
    let error = Reader::new(&source, &NoTables).unwrap().repeated_key(&[Member::Text("k11000".into())]);
    assert_eq!(error.message(), "b.csv, line 3: the key (k = \"k11000\") is repeated: it is also at a.csv, line 11002");
}

#[test]
fn batches_do_not_depend_on_the_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let text = rows(|number| format!("\"{}\n,{number}\",{number}", "x".repeat(200)));
    std::fs::write(folder.path().join("x.csv"), format!("k,value\n{text}")).unwrap();
    let source = cube(folder.path(), "x.csv", "k: text");
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| batches(&source, &NoTables).unwrap())
    });
    assert!(one == many && one.len() > 2);
    assert!(one.concat().iter().map(|(_, value)| *value as usize).eq(0..ROWS));
}

#[test]
fn texts_keep_their_codes_when_there_are_very_many() {
    let folder = tempfile::tempdir().unwrap();
    let keys = || (0..200_000).chain(0..50_000);
    std::fs::write(
        folder.path().join("x.csv"),
        format!("k,value\n{}", String::from_iter(keys().map(|key| format!("{key},1\n")))),
    )
    .unwrap();
    let source = cube(folder.path(), "x.csv", "k: text");
    let (reader, mut codes) = (Reader::new(&source, &NoTables).unwrap(), vec![]);
    let collect = |more: Vec<i64>| {
        codes.extend(more);
        Ok::<(), exl_data::Error>(())
    };
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    one_thread
        .install(|| reader.read(&Default::default(), |_: &mut (), batch| Ok(batch.keys[0].clone()), collect))
        .unwrap();
    let texts = reader.dictionary(0).texts_from(0);
    assert_eq!(texts.len(), 200_000);
    assert!(codes.iter().map(|&code| texts[code as usize].parse::<i32>().unwrap()).eq(keys()));
}

#[test]
fn a_json_field_may_first_appear_late() {
    let text = rows(|number| format!("{{\"k\": {number}, \"note\": \"no value yet\"}}")) + r#"{"Value": 2, "K": 7}"#;
    assert_eq!(read("x.json", text, "k: int"), Ok(vec![("7".into(), 2.0)]));
}
