//! Results as Parquet. Days are dates, ints are 64-bit, and the other members are text, as CSV spells them.
//!
//! Row groups are encoded in parallel. Keys already come as codes, so their pages are written here; the library would
//! hash every text again.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use exl_model::period::Frequency;
use exl_model::schema::DimType;
use parquet::basic::{Compression, Encoding, LogicalType, Repetition, Type as Physical};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, Type};
use rustc_hash::FxHashMap;

use super::Output;
use crate::parallel;

const GROUP_ROWS: usize = 1 << 17;

pub fn write(output: &Output<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
    let properties =
        WriterProperties::builder().set_created_by(format!("exl version {}", env!("CARGO_PKG_VERSION"))).build();
    let mut file = SerializedFileWriter::new(out, Arc::new(schema(output)?), Arc::new(properties))?;
    let columns = file.schema_descr().columns().to_vec();
    let mut groups = output.blocks(GROUP_ROWS);
    parallel::ordered(
        |_| Ok(groups.next()),
        |members: &mut Vec<i64>, rows| {
            let chunk = |(position, column): (usize, &ColumnDescPtr)| {
                let pages = match position.checked_sub(output.dimensions.len()) {
                    None => key_pages(output, position, rows.clone(), members),
                    Some(measure) => {
                        vec![measure_page(&output.measures[measure].1[rows.clone()], column.max_def_level() > 0)]
                    }
                };
                column_chunk(column, pages, rows.len())
            };
            columns.iter().enumerate().map(chunk).collect::<Result<Vec<_>>>()
        },
        |chunks| {
            let mut group = file.next_row_group()?;
            chunks.into_iter().try_for_each(|(bytes, summary)| group.append_column(&bytes, summary))?;
            group.close().map(drop)
        },
    )?;
    file.close().map(drop)
}

fn schema(output: &Output<'_>) -> Result<Type> {
    let keys = output.dimensions.iter().map(|dimension| {
        let (physical, logical) = match dimension.ty {
            DimType::Int => (Physical::INT64, None),
            DimType::Time(Frequency::Day) => (Physical::INT32, Some(LogicalType::Date)),
            DimType::Text | DimType::Time(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        Type::primitive_type_builder(&dimension.name, physical)
            .with_logical_type(logical)
            .with_repetition(Repetition::REQUIRED)
            .build()
    });
    let measures = output.measures.iter().map(|(heading, values)| {
        let has_gaps = values.iter().fold(false, |found, value| found | value.is_nan());
        let repetition = if has_gaps { Repetition::OPTIONAL } else { Repetition::REQUIRED };
        Type::primitive_type_builder(heading, Physical::DOUBLE).with_repetition(repetition).build()
    });
    let fields = keys.chain(measures).map(|field| field.map(Arc::new)).collect::<Result<_>>()?;
    Type::group_type_builder("schema").with_fields(fields).build()
}

fn data_page(bytes: Vec<u8>, rows: usize, encoding: Encoding) -> Page {
    let levels = Encoding::RLE;
    Page::DataPage {
        buf: bytes.into(),
        num_values: rows as u32,
        encoding,
        def_level_encoding: levels,
        rep_level_encoding: levels,
        statistics: None,
    }
}

fn measure_page(values: &[f64], is_optional: bool) -> Page {
    let mut bytes = Vec::with_capacity(8 * values.len());
    if is_optional {
        let mut levels = vec![];
        pack(&Vec::from_iter(values.iter().map(|value| u32::from(!value.is_nan()))), 1, &mut levels);
        bytes.extend((levels.len() as u32).to_le_bytes().into_iter().chain(levels));
        bytes.extend(values.iter().filter(|value| !value.is_nan()).flat_map(|value| value.to_le_bytes()));
    } else {
        bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }
    data_page(bytes, values.len(), Encoding::PLAIN)
}

/// A dictionary of the members in these rows, and each row's position in it.
fn key_pages(output: &Output<'_>, dimension: usize, rows: Range<usize>, members: &mut Vec<i64>) -> Vec<Page> {
    output.fill(dimension, rows.clone(), members);
    let (mut dictionary, mut entries) = (vec![], 0u32);
    let mut add = |member: i64| {
        match output.dimensions[dimension].ty {
            DimType::Int => dictionary.extend(member.to_le_bytes()),
            DimType::Time(Frequency::Day) => dictionary.extend((member as i32).to_le_bytes()),
            DimType::Text | DimType::Time(_) => {
                let text = output.spelling(dimension, member);
                dictionary.extend((text.len() as u32).to_le_bytes());
                dictionary.extend_from_slice(text.as_bytes());
            }
        }
        entries += 1;
        entries - 1
    };
    let (least, most) =
        members.iter().fold((i64::MAX, i64::MIN), |(least, most), &member| (least.min(member), most.max(member)));
    let positions: Vec<u32> = if most.abs_diff(least) < GROUP_ROWS as u64 {
        let mut known = vec![None; most.abs_diff(least) as usize + 1];
        members.iter().map(|&member| *known[(member - least) as usize].get_or_insert_with(|| add(member))).collect()
    } else {
        let mut known = FxHashMap::default();
        members.iter().map(|&member| *known.entry(member).or_insert_with(|| add(member))).collect()
    };
    let width = (u32::BITS - (entries - 1).leading_zeros()).max(1);
    let mut bytes = vec![width as u8];
    pack(&positions, width, &mut bytes);
    let dictionary = Page::DictionaryPage {
        buf: dictionary.into(),
        num_values: entries,
        encoding: Encoding::PLAIN,
        is_sorted: false,
    };
    vec![dictionary, data_page(bytes, rows.len(), Encoding::RLE_DICTIONARY)]
}

/// Parquet's hybrid of runs and bit-packing, for values of `width` bits.
fn pack(values: &[u32], width: u32, out: &mut Vec<u8>) {
    /// Many readers expect no more groups of eight after one header.
    const MOST_GROUPS: usize = 63;
    let starts_run = |values: &[u32]| values.len() >= 16 && values[..16].iter().all(|value| *value == values[0]);
    let mut rest = values;
    while let Some(&first) = rest.first() {
        let count;
        if starts_run(rest) {
            count = rest.iter().take_while(|&&value| value == first).count();
            write_varint(count << 1, out);
            out.extend(&first.to_le_bytes()[..width.div_ceil(8) as usize]);
        } else {
            let groups = (1..MOST_GROUPS)
                .find(|groups| rest.get(8 * groups..).is_none_or(|later| later.is_empty() || starts_run(later)))
                .unwrap_or(MOST_GROUPS);
            count = rest.len().min(8 * groups);
            write_varint(groups << 1 | 1, out);
            let end = out.len() + groups * width as usize;
            let (mut bits, mut filled) = (0u64, 0);
            for &value in &rest[..count] {
                bits |= u64::from(value) << filled;
                filled += width;
                if filled >= 32 {
                    out.extend((bits as u32).to_le_bytes());
                    (bits, filled) = (bits >> 32, filled - 32);
                }
            }
            out.extend(bits.to_le_bytes());
            out.resize(end, 0);
        }
        rest = &rest[count..];
    }
}

fn write_varint(mut value: usize, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

fn column_chunk(column: &ColumnDescPtr, pages: Vec<Page>, rows: usize) -> Result<(Bytes, ColumnCloseResult)> {
    let mut sink = TrackedWrite::new(vec![]);
    let mut writer = SerializedPageWriter::new(&mut sink);
    let mut encodings = vec![Encoding::RLE];
    let mut metadata =
        ColumnChunkMetaData::builder(column.clone()).set_compression(Compression::SNAPPY).set_num_values(rows as i64);
    let mut uncompressed = 0;
    for mut page in pages {
        let (Page::DataPage { buf, .. } | Page::DataPageV2 { buf, .. } | Page::DictionaryPage { buf, .. }) = &mut page;
        let size = buf.len();
        *buf = snap::raw::Encoder::new().compress_vec(buf)?.into();
        encodings.push(page.encoding());
        let is_dictionary = page.is_dictionary_page();
        let written = writer.write_page(CompressedPage::new(page, size))?;
        uncompressed += written.uncompressed_size;
        metadata = match is_dictionary {
            true => metadata.set_dictionary_page_offset(Some(written.offset as i64)),
            false => metadata.set_data_page_offset(written.offset as i64),
        };
    }
    let bytes = Bytes::from(sink.into_inner()?);
    let metadata = metadata
        .set_encodings(encodings)
        .set_total_compressed_size(bytes.len() as i64)
        .set_total_uncompressed_size(uncompressed as i64)
        .build()?;
    let (bytes_written, rows_written) = (bytes.len() as u64, rows as u64);
    Ok((
        bytes,
        ColumnCloseResult {
            bytes_written,
            rows_written,
            metadata,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        },
    ))
}
