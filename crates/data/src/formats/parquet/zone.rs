//! The time zones of timestamp columns. Parquet stores instants in UTC, so midnight in Rome would fall on the day
//! before; Arrow, pandas and Polars keep the zone in a schema of their own among the file's metadata.

use base64::Engine;
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use parquet::file::metadata::FileMetaData;

use crate::error::shown;
use crate::{Error, Result};

/// The zone of a top-level field, if it has one other than UTC.
pub fn of_field(metadata: &FileMetaData, field: usize) -> Result<Option<TimeZone>> {
    let entry = metadata.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "ARROW:schema");
    let schema = entry.and_then(|entry| base64::prelude::BASE64_STANDARD.decode(entry.value.as_ref()?).ok());
    let Some(name) = schema.as_deref().and_then(|schema| zone_name(schema, field)) else { return Ok(None) };
    if name.is_empty() || name == "UTC" {
        return Ok(None);
    }
    let zone = DateTimeParser::new().parse_time_zone(name);
    zone.map(Some).map_err(|_| Error::new(format!("the time zone {} is not known on this computer", shown(name))))
}

/// An instant as the zone's clocks showed it, in the same units.
pub fn local(instant: i64, units_per_second: i64, zone: &TimeZone) -> i64 {
    let offset = Timestamp::from_second(instant.div_euclid(units_per_second)).map(|moment| zone.to_offset(moment));
    instant.saturating_add(offset.map_or(0, |offset| i64::from(offset.seconds()) * units_per_second))
}

/// Follows `Message.header`, `Schema.fields`, `Field.type` and `Timestamp.timezone` in Arrow's flatbuffer.
fn zone_name(framed: &[u8], field: usize) -> Option<&str> {
    const TIMESTAMP: u8 = 10;
    let bytes = framed.strip_prefix(&[0xff; 4]).unwrap_or(framed).get(4..)?;
    let word = |at: usize| Some(i32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as isize);
    let half = |at: usize| Some(usize::from(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?)));
    let follow = |at: usize| at.checked_add_signed(word(at)?);
    let member = |table: usize, number: usize| {
        let (layout, slot) = (table.checked_add_signed(-word(table)?)?, 4 + 2 * number);
        let offset = if slot < half(layout)? { half(layout + slot)? } else { 0 };
        (offset > 0).then_some(table + offset)
    };
    let schema = follow(member(follow(0)?, 2)?)?;
    let fields = follow(member(schema, 1)?)?;
    let field = follow(fields + 4 + 4 * field)?;
    if *bytes.get(member(field, 2)?)? != TIMESTAMP {
        return None;
    }
    let name = follow(member(follow(member(field, 3)?)?, 1)?)?;
    str::from_utf8(bytes.get(name + 4..)?.get(..usize::try_from(word(name)?).ok()?)?).ok()
}
