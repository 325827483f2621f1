//! The types of a source's records, from its first megabytes or from all of it.

use exl_model::wrangle::{Extent, FileSource, Sample, Type};

use super::shape::{KEYS_IN_ALL, Shape};
use super::{Content, Piece, Stream};
use crate::json::Block;
use crate::{Cell, DataFile, Error, Progress, Result, parallel};

/// What a bounded sample reads. A piece counts as at least `PIECE_BYTES`, since it may be a file of its own.
const BOUNDED_BYTES: usize = 2 << 20;
const PIECE_BYTES: usize = 4 << 10;

pub fn sample(source: &FileSource, extent: Extent) -> Sample {
    match super::files(source) {
        Ok(files) => Survey::of_files(source, files, extent),
        Err(error) => Sample { problem: Some(error.into_problem(0)), ..Sample::default() },
    }
}

/// The shape of the records that it has been shown.
pub struct Survey {
    shape: Shape,
    keys_left: usize,
    bytes: usize,
}

impl Default for Survey {
    fn default() -> Survey {
        Survey { shape: Shape::default(), keys_left: KEYS_IN_ALL, bytes: 0 }
    }
}

impl Survey {
    /// A sample of other files than the source's own. A pipe is left unread, and its records are of unknown type.
    pub fn of_files(source: &FileSource, files: Vec<DataFile>, extent: Extent) -> Sample {
        let paths = files.iter().filter_map(|file| file.path.clone()).collect();
        if files.iter().any(DataFile::is_pipe) {
            return Sample { files: paths, ..Sample::default() };
        }
        let mut stream = Stream::new(source, files, extent, &Progress::default());
        let mut survey = Survey::default();
        let sample = match survey.read(&mut stream, extent) {
            Ok(is_complete) => survey.sample(is_complete),
            Err(_) if stream.is_cut_short() => survey.sample(false),
            Err(error) => {
                let is_named = |path: &String| error.file.as_ref() == Some(path);
                let input = source.paths.iter().position(is_named).unwrap_or(0);
                Sample { problem: Some(error.into_problem(input)), ..Sample::default() }
            }
        };
        Sample { files: paths, format: stream.format(sample.records), ..sample }
    }

    /// Tells whether it read everything.
    fn read(&mut self, stream: &mut Stream, extent: Extent) -> Result<bool> {
        if extent == Extent::Whole {
            let look = |_: &mut (), piece: Piece| {
                let mut part = Survey::default();
                part.add(piece.content).map(|()| part.shape).map_err(|error| error.in_file(&piece.file))
            };
            let merge = |shape| {
                self.shape.merge(shape, &mut self.keys_left);
                Ok(())
            };
            return parallel::ordered(|_| stream.next_piece(), look, merge).map(|()| true);
        }
        while let Some(Piece { file, content }) = stream.next_piece()? {
            if self.bytes >= BOUNDED_BYTES {
                return Ok(false);
            }
            self.add(content).map_err(|error| error.in_file(&file))?;
        }
        Ok(true)
    }

    fn add(&mut self, content: Content) -> Result<()> {
        let piece = match content {
            Content::Json(block) => return self.add_json(&block),
            Content::Table(piece) => piece,
        };
        let (columns, mut bytes) = (piece.columns.clone(), 0);
        piece.read_leniently(&Vec::from_iter(0..columns.len()), |rows| {
            for row in rows.rows() {
                let object = self.shape.add_object();
                for (column, cell) in columns.iter().zip(rows.cells(row)) {
                    bytes += if let Cell::Text(text) | Cell::Nested(text) = cell { text.len() + 4 } else { 8 };
                    let added = object.field(&column.name, &mut self.keys_left).add_cell(cell, &mut self.keys_left);
                    added
                        .map_err(|_| Error::new(format!("`{}` cannot be read", column.name)).at_line(rows.line(row)))?;
                }
            }
            Ok(())
        })?;
        self.bytes += PIECE_BYTES.max(bytes);
        Ok(())
    }

    pub fn add_json(&mut self, block: &Block) -> Result<()> {
        self.bytes += PIECE_BYTES.max(block.size());
        let mut records = block.records();
        while records.advance()? {
            self.shape.add_json(&mut records.cursor, &mut self.keys_left).map_err(|broken| records.explain(broken))?;
        }
        Ok(())
    }

    pub fn sample(&self, is_complete: bool) -> Sample {
        let records = self.shape.values();
        let record = if records == 0 { Type::default() } else { self.shape.to_type(!is_complete) };
        Sample { record, records, is_complete, ..Sample::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sampled(name: &str, text: &str, extent: Extent) -> Sample {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        sample(&FileSource { folder: folder.path().into(), paths: vec![name.into()], ..FileSource::default() }, extent)
    }

    #[test]
    fn the_order_of_records_does_not_change_their_type() {
        let mut lines = [r#"{"a":1,"b":[]}"#, r#"{"a":2.5,"b":[1,"x"]}"#, r#"{"a":null}"#];
        for _ in 0..3 {
            lines.rotate_left(1);
            let record = sampled("in", &lines.join("\n"), Extent::Whole).record;
            assert_eq!(record.to_string(), "struct<a: double?, b: array<varies<int, string>>?>");
        }
    }

    #[test]
    fn a_whole_column_settles_the_type_of_its_cells() {
        let text = "n;zip;price;big;iso;ok\n1;01234;1,5;1,234;NA;true\nNA;99999;2;5,678;IT;FALSE\n";
        let record = sampled("in.csv", text, Extent::Bounded).record;
        assert_eq!(
            record.to_string(),
            "struct<n: int?, zip: string, price: double, big: string, iso: string, ok: boolean>"
        );
    }

    #[test]
    fn a_bounded_sample_says_that_it_is_partial() {
        let text = format!("{}{{\"late\":1}}", format!("{{\"a\":\"{}\"}}\n", "x".repeat(1000)).repeat(3000));
        let [bounded, whole] = [Extent::Bounded, Extent::Whole].map(|extent| sampled("in", &text, extent));
        assert!(!bounded.is_complete && bounded.record.fields().unwrap().is_partial && bounded.records < 3000);
        assert_eq!((whole.is_complete, whole.record.to_string().as_str()), (true, "struct<a: string?, late: int?>"));
    }
}
