//! Reading a column of text as positions in its dictionary, so that each distinct text is looked at once.
//!
//! The library only hands out values. Given the same pages with a dictionary of the numbers 0, 1, 2…, its values are
//! the positions.

use std::collections::VecDeque;
use std::sync::Arc;

use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{ByteArrayType, Int32Type};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, Type};

pub enum TextReader {
    Coded(ColumnReaderImpl<Int32Type>, Vec<bytes::Bytes>),
    /// Some pages hold the texts themselves.
    Plain(ColumnReaderImpl<ByteArrayType>),
}

pub fn text_reader(column: ColumnDescPtr, mut rest: Box<dyn PageReader>, is_sample: bool) -> Result<TextReader> {
    let is_coded = |page: &Page| {
        page.is_dictionary_page() || matches!(page.encoding(), Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY)
    };
    let mut taken = VecDeque::new();
    while !is_sample
        && taken.back().is_none_or(is_coded)
        && let Some(page) = rest.get_next_page()?
    {
        taken.push_back(page);
    }
    let is_all_coded = taken.back().is_some_and(is_coded);
    let Some(Page::DictionaryPage { buf, num_values, .. }) = taken.front_mut().filter(|_| is_all_coded) else {
        return Ok(TextReader::Plain(ColumnReaderImpl::new(column, Box::new(Pages { taken, rest }))));
    };
    let mut texts = vec![];
    for _ in 0..*num_values {
        let length = buf.first_chunk().map(|length| u32::from_le_bytes(*length) as usize);
        let length = length.filter(|length| length + 4 <= buf.len());
        let length = length.ok_or_else(|| ParquetError::EOF("a dictionary is cut short".into()))?;
        texts.push(buf.split_to(length + 4).slice(4..));
    }
    *buf = (0..*num_values).flat_map(u32::to_le_bytes).collect();
    let numbers = Arc::new(Type::primitive_type_builder(column.name(), Physical::INT32).build()?);
    let column = ColumnDescriptor::new(numbers, column.max_def_level(), 0, column.path().clone());
    Ok(TextReader::Coded(ColumnReaderImpl::new(Arc::new(column), Box::new(Pages { taken, rest })), texts))
}

/// The pages already taken from a reader, then its others.
struct Pages {
    taken: VecDeque<Page>,
    rest: Box<dyn PageReader>,
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.taken.pop_front().map_or_else(|| self.rest.get_next_page(), |page| Ok(Some(page)))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        let Some(page) = self.taken.front() else { return self.rest.peek_next_page() };
        let num_levels = Some(page.num_values() as usize);
        Ok(Some(PageMetadata { num_rows: None, num_levels, is_dict: page.is_dictionary_page() }))
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }
}
