//! Seeded damage to files of every format gives tuples or an error, and never a panic.

use std::path::Path;

use exl_data::census::{self, Interest};
use exl_data::{DataFile, Progress};
use exl_model::source::Column;
use fastrand::Rng;

use super::{cube, tuples};

const ROUNDS: u64 = 150;

const JSON: &str = r#"[{"k": "é\ud83d\ude00", "d": "2020-01-31", "v": 1.5e2, "n": {"x": [1, {"y": [2]}], "z": [{"v": "3"}]}},
    {"k": "b", "d": 20200102, "v": null}]"#;
const CSV: &str = "Title\n\nk;d;v\n\"é \"\"x\"\"\";31/01/2020;1.234,5\r\nb;1/2/2020 10:00;:\nNote\n";

struct Everything;

impl Interest for Everything {
    fn is_key(&self, _: &str) -> bool {
        true
    }

    fn has_numeric_keys(&self) -> bool {
        true
    }

    fn most_texts(&self) -> usize {
        100
    }

    fn is_measure(&self, heading: &str, _: bool) -> bool {
        heading == "v"
    }
}

fn damaged(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    // Binary files are mostly padding.
    let telling = Vec::from_iter((0..bytes.len()).filter(|&at| !matches!(bytes[at], 0 | 255)));
    for _ in 0..random.usize(1..4) {
        let at = (*random.choice(&telling).unwrap() + random.usize(..2)).min(bytes.len() - 1);
        bytes[at] = *random.choice(&[0, 1, 127, 128, 255, b'"', b'\n', b'[', b'9', bytes[at] ^ 1]).unwrap();
    }
    bytes
}

#[test]
fn no_damaged_file_makes_a_reader_panic() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/e2e/sources/files");
    let binary =
        ["titled.xls", "plain.ods", "epoch-1904.xlsx", "decimals.parquet", "delta-encoded.parquet", "int96.parquet"];
    let binary = binary.map(|name| (name, std::fs::read(fixtures.join(name)).unwrap()));
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in binary.into_iter().chain([("x.json", JSON.into()), ("x.csv", CSV.into())]) {
        let (path, mut source, mut refusals) = (folder.path().join(name), cube(folder.path(), name, "k: text"), 0);
        let structure = source.structure.as_mut().unwrap();
        (structure.keys[0].column, structure.measure.column) = (Column::Position(1), Column::Position(3));
        for seed in 0..ROUNDS {
            std::fs::write(&path, damaged(&bytes, &mut Rng::with_seed(seed))).unwrap();
            let file = DataFile { path: Some(path.clone()), name: name.into() };
            let census = census::take(&file, &source.options, &Everything, &Progress::default());
            for error in [tuples(&source).err(), census.err()].into_iter().flatten() {
                assert!(error.message().contains(name), "seed {seed}: {error}");
                refusals += 1;
            }
        }
        assert!(refusals > 0, "no damage to {name} was noticed");
    }
}
