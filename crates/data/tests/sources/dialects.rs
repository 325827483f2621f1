//! However a table is saved, it gives the same tuples.

use std::io::Write;

use exl_model::period::{Frequency, Period};
use fastrand::Rng;

use super::{Tuple, cube, read, tuples};

const PLACES: [&str; 8] =
    ["NA", "Forlì", "Reggio; Emilia", "Bonaire, Saba", "a|b", "two\nlines", "say \"hi\"", "TV 32\""];
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn spell_day(day: Period, style: u8) -> String {
    let (year, month, day) = day.date();
    match style {
        0 => format!("{year}-{month:02}-{day:02}"),
        1 => format!("{year}-{month:02}-{day:02}T23:59:00-11:00"),
        2 => format!("{year}{month:02}{day:02}"),
        3 => format!("{day:02}.{month:02}.{year}"),
        4 => format!("{day} {} {year}", MONTHS[month as usize - 1]),
        5 => format!("{day:02}/{month:02}/{year}"),
        _ => format!("{month}/{day}/{year} 0:00"),
    }
}

fn spell_cents(cents: u32, (mark, separator): (&str, &str)) -> String {
    match cents / 100 {
        whole @ ..1000 => format!("{whole}{mark}{:02}", cents % 100),
        whole => format!("{}{separator}{:03}{mark}{:02}", whole / 1000, whole % 1000, cents % 100),
    }
}

/// A random table in a random dialect, and its tuples.
fn saved_table(random: &mut Rng) -> (String, Vec<Tuple>) {
    let delimiter = pick(random, &[",", ";", "\t", "|"]);
    let line_end = pick(random, &["\n", "\r\n", "\r", "\r\r\n"]);
    let marks = pick(random, &[(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u{a0}")]);
    let (day_style, quotes_all, trailing) = (random.u8(..7), random.bool(), pick(random, &["", delimiter]));
    let line = |cells: &[&str]| {
        let cells = cells.iter().map(|cell| {
            let needs_quotes = cell.contains(delimiter) || cell.contains('\n') || cell.contains("\"h");
            if quotes_all || needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_string() }
        });
        Vec::from_iter(cells).join(delimiter) + trailing + line_end
    };

    let mut text = String::from(pick(random, &["", "\u{feff}"]));
    if random.u8(..5) == 0 {
        text += &format!("sep={delimiter}{line_end}");
    }
    for _ in 0..random.usize(..3) {
        text += &line(pick(random, &[&["Sales, by place; in euros"][..], &["Exported", "2024-05-01"], &["", "", ""]]));
    }
    text += &line(pick(random, &[&["place", "day", "value"], &["PLACE", " Day ", "Value"]]));
    let mut expected = vec![];
    let count = random.i64(1..40);
    for position in (0..count).rev() {
        // The last day is a 31st, which settles the order of day and month.
        let day = Period::new(Frequency::Day, 18_292 + 17 * position);
        let (place, cents) = (pick(random, &PLACES), random.u32(..10_000_000));
        text += &line(&[place, &spell_day(day, day_style), &spell_cents(cents, marks)]);
        expected.push((format!("{place}|{day}"), f64::from(cents) / 100.0));
        match random.u8(..12) {
            0 => text += line_end,
            1 => text += &line(&["", " ", ""]),
            2 => text += &line(&["Atlantis", &spell_day(day, day_style), pick(random, &["", "NA", "..", ":"])]),
            _ => {}
        }
    }
    text.truncate(text.len() - pick(random, &[0, line_end.len()]));
    (text, expected)
}

#[test]
fn every_dialect_gives_the_same_tuples() {
    let mut random = Rng::with_seed(3);
    for _ in 0..400 {
        let (text, expected) = saved_table(&mut random);
        assert_eq!(read("x.csv", &text, "place: text, day: day"), Ok(expected), "{text:?}");
    }
}

#[test]
fn every_dialect_gives_the_same_inferred_structure() {
    let (mut random, folder) = (Rng::with_seed(4), tempfile::tempdir().unwrap());
    let declared = cube(folder.path(), "x.csv", "place: text, day: day");
    for _ in 0..400 {
        let (text, _) = saved_table(&mut random);
        std::fs::write(folder.path().join("x.csv"), &text).unwrap();
        let inspection = exl_data::inspect(&exl_model::source::Source { structure: None, ..declared.clone() });
        assert_eq!((inspection.inferred, inspection.problems), (declared.structure.clone(), vec![]), "{text:?}");
    }
}

#[test]
fn compressed_and_utf16_files_read_like_plain_ones() {
    let (text, expected) = saved_table(&mut Rng::with_seed(5));
    let mut gzip = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let gzip = gzip.finish().unwrap();
    let zstd = zstd::encode_all(text.as_bytes(), 1).unwrap();
    let utf16 =
        format!("\u{feff}{}", text.trim_start_matches('\u{feff}')).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [("x.CSV.gz", &gzip), ("x.zst", &zstd), ("x.txt", &utf16)] {
        assert_eq!(read(name, bytes, "place: text, day: day").as_ref(), Ok(&expected), "{name}");
    }
    for (name, bytes) in [("x.csv.gz", &gzip), ("x.zst", &zstd)] {
        let error = read(name, &bytes[..bytes.len() - 9], "place: text, day: day").unwrap_err();
        assert!(error.to_string().starts_with(&format!("{name}: cannot be read")), "{error}");
    }
}

#[test]
fn damaged_text_never_panics() {
    let (mut random, folder) = (Rng::with_seed(6), tempfile::tempdir().unwrap());
    let declared = cube(folder.path(), "x.csv", "place: text, day: day");
    for _ in 0..600 {
        let mut bytes = saved_table(&mut random).0.into_bytes();
        for _ in 0..random.usize(1..6) {
            let at = random.usize(..bytes.len());
            bytes[at] = pick(&mut random, b"\"\"\n\r,;\t 0:-\\\xff\xc3");
        }
        bytes.truncate(random.usize(..2 * bytes.len()));
        std::fs::write(folder.path().join("x.csv"), &bytes).unwrap();
        let inferred = exl_data::inspect(&exl_model::source::Source { structure: None, ..declared.clone() });
        assert!(inferred.inferred.is_some() || !inferred.problems.is_empty());
        if let Err(error) = tuples(&declared) {
            assert_eq!(error.file.as_deref(), Some("x.csv"), "{error}");
        }
    }
}
