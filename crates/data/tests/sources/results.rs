//! Results read back as sources exactly.

use exl_data::write::{Output, OutputFormat, write};
use exl_model::Name;
use exl_model::period::{Frequency, Period};
use exl_model::schema::{DimType, Dimension};

use super::{Tuple, read};

const TEXTS: [&str; 14] =
    ["=1+1", "'=x", "'s", "-5", "@a", "007", "NA", "a,b", "a: b", "a;b|c", "q\"q", "x\r\ny", "<é&>", "_x0041_"];

fn written(format: OutputFormat, dimensions: &[Dimension], keys: &[Vec<i64>], measures: &[(&str, &[f64])]) -> Vec<u8> {
    let texts = TEXTS.map(Name::from);
    let output = Output {
        name: "X",
        dimensions,
        dictionaries: vec![&texts; dimensions.len()],
        rows: measures[0].1.len(),
        keys: &|dimension, rows, members| members.extend(&keys[dimension][rows]),
        measures: measures.to_vec(),
    };
    let mut bytes = vec![];
    write(&output, format, &mut bytes).unwrap();
    bytes
}

#[test]
fn every_format_reads_back_exactly() {
    let mut random = fastrand::Rng::with_seed(7);
    for (format, frequency) in
        OutputFormat::ALL.into_iter().flat_map(|format| Frequency::ALL.map(|frequency| (format, frequency)))
    {
        let rows =
            if frequency == Frequency::Day && format != OutputFormat::Xlsx { 17_000 } else { random.usize(1..300) };
        let run = random.usize(1..40);
        let keys = [
            Vec::from_iter((0..rows).map(|_| random.i64(frequency.ordinals()))),
            Vec::from_iter((0..rows).map(|row| (row / run % TEXTS.len()) as i64)),
            Vec::from_iter((0..rows).map(|_| random.i64(..) >> random.u32(..64))),
        ];
        let values = Vec::from_iter((0..rows).map(|row| match row % 3 {
            0 => f64::from_bits(random.u64(..f64::MAX.to_bits())),
            1 => f64::from(random.i32(..) / 1000) / 1000.0,
            _ => f64::from(random.i32(..)),
        }));
        let dimensions = [("t", DimType::Time(frequency)), ("k", DimType::Text), ("n", DimType::Int)]
            .map(|(name, ty)| Dimension::new(name, ty));
        let key = |row: usize| {
            format!("{}|{}|{}", Period::new(frequency, keys[0][row]), TEXTS[keys[1][row] as usize], keys[2][row])
        };
        let expected: Vec<Tuple> = (0..rows).map(|row| (key(row), values[row])).collect();

        let bytes = written(format, &dimensions, &keys, &[("value", &values)]);
        let found =
            read(&format!("x.{}", format.extension()), bytes, &format!("t: {}, k: text, n: int", frequency.name()))
                .unwrap();
        assert_eq!(found.len(), rows, "{format:?}");
        assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None, "{format:?}");
    }
}

#[test]
fn a_number_alone_reads_back() {
    for format in OutputFormat::ALL {
        let bytes = written(format, &[], &[], &[("value", &[1.234])]);
        assert_eq!(
            read(&format!("x.{}", format.extension()), bytes, ""),
            Ok(vec![(String::new(), 1.234)]),
            "{format:?}"
        );
    }
}

#[test]
fn text_formats_are_spelled_as_documented() {
    let dimensions = [Dimension::new("year", DimType::Time(Frequency::Year)), Dimension::new("k", DimType::Text)];
    let text = |format| {
        String::from_utf8(written(format, &dimensions, &[vec![2020, 2021], vec![0, 7]], &[("value", &[3.0, 1e-7])]))
            .unwrap()
    };
    assert_eq!(text(OutputFormat::Csv), "year,k,value\n2020,'=1+1,3\n2021,\"a,b\",1e-7\n");
    assert_eq!(
        text(OutputFormat::SdmxCsv),
        "DATAFLOW,k,TIME_PERIOD,OBS_VALUE\nEXL:X(1.0),'=1+1,2020,3\nEXL:X(1.0),\"a,b\",2021,1e-7\n"
    );
    assert_eq!(text(OutputFormat::Jsonl).lines().next(), Some(r#"{"year":"2020","k":"=1+1","value":3}"#));
}

#[test]
fn nan_is_an_empty_cell() {
    for format in OutputFormat::ALL {
        let bytes = written(
            format,
            &[Dimension::new("n", DimType::Int)],
            &[vec![1, 2, 3]],
            &[("value", &[5.0, f64::NAN, 6.0])],
        );
        let found = read(&format!("x.{}", format.extension()), bytes, "n: int");
        assert_eq!(found, Ok(vec![("1".into(), 5.0), ("3".into(), 6.0)]), "{format:?}");
    }
}
