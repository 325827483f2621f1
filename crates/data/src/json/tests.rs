use std::io::Read;

use exl_model::wrangle::Step;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Gives a few bytes at a time, as a slow pipe does.
struct Trickle(std::io::Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

fn records(mut frames: Frames) -> Result<Vec<(u64, String)>, String> {
    let mut found = vec![];
    while let Some(block) = frames.next_block().map_err(|error| error.message())? {
        let mut records = block.records();
        while records.advance().map_err(|error| error.message())? {
            records.cursor.skip().map_err(|broken| records.explain(broken).message())?;
            found.push((records.line(), records.text().to_owned()));
        }
    }
    Ok(found)
}

fn frames(text: impl AsRef<[u8]>, at: &str, step: usize) -> Frames {
    let at: Vec<Step> = at.split_terminator('.').map(|key| Step::Key(key.into())).collect();
    Frames::new(Box::new(Trickle(std::io::Cursor::new(text.as_ref().to_vec()), step)), &at)
}

fn texts(text: &str, at: &str) -> Vec<String> {
    let whole = records(frames(text, at, usize::MAX)).unwrap();
    assert_eq!(records(frames(text, at, 3).eager()).unwrap(), whole);
    whole.into_iter().map(|(_, text)| text).collect()
}

#[test]
fn every_layout_gives_its_records() {
    assert_eq!(texts("{\"a\":1}\r\n\r\n{\"a\":\"é}\"}", ""), ["{\"a\":1}", "{\"a\":\"é}\"}"]);
    assert_eq!(texts("{}{\n}1 null", ""), ["{}", "{\n}", "1", "null"]);
    assert_eq!(texts(" [ {}, 2 ,[3] ] ", ""), ["{}", "2", "[3]"]);
    assert_eq!(texts("{}\n\u{feff}{}", ""), ["{}", "{}"]);
    assert_eq!(texts("{\"a\":[\n]}\n{\"a\":[1]}\n{\"a\":[]}\n\n{\"a\":[\n2,3]}", "a"), ["1", "2", "3"]);
    assert_eq!(texts("[1]\n[2]\n", ""), ["[1]", "[2]"]);
    assert_eq!(
        texts(r#"{"b":[[0],{"b":[9]}],"a":{"b":[1,2],"c":3}} {"a":{"b":null}} {"a":{"b":[4]}}"#, "a.b"),
        ["1", "2", "4"]
    );
    assert!(texts("[]", "").is_empty() && texts(" ", "").is_empty());
}

#[test]
fn long_streams_keep_their_records_and_lines() {
    let record = |n: u64| format!(r#"{{"n":{n},"s":"\\\"]{}"}}"#, "é".repeat(if n == 9 { 400_000 } else { 7 }));
    let expected: Vec<(u64, String)> = (1..=20_000).map(|n| (n, record(n))).collect();
    let lines: Vec<&str> = expected.iter().map(|(_, text)| text.as_str()).collect();
    let array = format!("[{}]", lines.join(",\n"));
    for (text, at) in [(lines.join("\n"), ""), (format!(r#"{{"rows":{array}}}"#), "rows"), (array, "")] {
        assert!(records(frames(text, at, 100_001)).unwrap() == expected);
    }
}

#[test]
fn faults_name_their_line_and_path() {
    for (text, at, message) in [
        ("{}\n{\"a\":[1,{\"b\":NaN}]}", "", "line 2, at t\"a.[1].b\": broken JSON: expected a value, found `NaN`"),
        ("{\"a\":1\n{}", "", "line 1, at t\"a\": broken JSON: expected `,` or `}`, found `{`"),
        ("[{},\n{\"a\":\"x},\n{}]", "", "line 2, at t\"a\": broken JSON: the string is not closed"),
        ("[{},\n]", "", "line 2: broken JSON: expected a value, but the text ends"),
        ("[{}\n{}]", "", "line 2: broken JSON: expected `,` or `]`, found `{`"),
        ("[{},\n{}\n", "", "line 2: broken JSON: the array is not closed"),
        (
            "{\"a\":[],\n\"b\":01}",
            "a",
            "line 2, at t\"b\": broken JSON: the number has a leading zero, or lacks a digit",
        ),
        ("{\"rows\":[]}", "row", "there is no t\"row\"; did you mean `rows`?"),
        ("{\"rows\":{}}", "rows", "line 1: `at` needs an array, and t\"rows\" is not one"),
    ] {
        assert_eq!(records(frames(text, at, usize::MAX)).unwrap_err(), message);
    }
    assert_eq!(records(frames(b"1\n\"\xe9\"", "", 2)).unwrap_err(), "line 2: the text is not UTF-8");
    assert!(records(frames("[".repeat(1 << 20), "", 1 << 20)).unwrap_err().contains("limit of 512 levels"));
}

#[test]
fn numbers_are_exact() {
    let number = |text| Cursor::new(text).number();
    assert_eq!(number("-9223372036854775808"), Ok(Number::Int(i64::MIN)));
    assert_eq!(number("9223372036854775808"), Ok(Number::Huge("9223372036854775808")));
    assert_eq!(number("-1.5E+2,"), Ok(Number::Double(-150.0)));
    for text in ["-", "01", "1.", "1.e3", "1e"] {
        assert_eq!(number(text), Err(Broken::Number), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

    #[test]
    fn decimals_are_correctly_rounded(text in "-?[1-9][0-9]{0,9}\\.[0-9]{1,9}") {
        prop_assert_eq!(Cursor::new(&text).number(), Ok(Number::Double(text.parse().unwrap())));
    }

    #[test]
    fn texts_read_back_and_hide_their_brackets(values in prop::collection::vec("[\\\\\"\\]},\n\u{1}é😀a]{0,70}", 1..6)) {
        let written: Vec<String> = values.iter().map(|value| {
            let mut out = vec![];
            write_text(value, &mut out);
            String::from_utf8(out).unwrap()
        }).collect();
        prop_assert_eq!(&texts(&format!("{{\"a\":[{}]}}", written.join(",")), "a"), &written);
        prop_assert_eq!(Cursor::new(&written[0]).text().unwrap().decoded(), values[0].as_str());
    }
}
