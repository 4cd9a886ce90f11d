//! Columns of integers or strings as codes.

use std::sync::Arc;

use arrow_array::builder::StringViewBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::ArrowPrimitiveType;
use arrow_array::{Array, ArrayRef, PrimitiveArray, downcast_integer_array, make_array};
use arrow_buffer::MutableBuffer;
use arrow_data::ArrayData;
use arrow_schema::DataType;
use basketry_core::encode::{Coded, Dictionary, code_by_distance, ranked, ranked_texts, recode};
use basketry_core::{Baskets, Control, Flow, MISSING};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::arrow::Labels;
use crate::baskets::Encoded;

/// Refuses a column that is not of integers or strings, which all else here takes for granted.
pub fn check(cells: &dyn Array) -> PyResult<()> {
    match cells.data_type().is_integer() || cells.as_string_view_opt().is_some() {
        true => Ok(()),
        false => Err(PyTypeError::new_err("expected integers or strings")),
    }
}

/// Codes a column that comes in batches. Nulls and empty strings are missing.
pub struct Coder {
    dictionary: Dictionary,
    data_type: DataType,
    trim: bool,
}

impl Coder {
    pub fn new(data_type: &DataType, trim: bool) -> Self {
        Self { dictionary: Dictionary::default(), data_type: data_type.clone(), trim }
    }

    pub fn len(&self) -> usize {
        self.dictionary.len()
    }

    pub fn takes(&self, cells: &dyn Array) -> bool {
        *cells.data_type() == self.data_type
    }

    /// Appends the codes of cells that it [takes](Self::takes).
    pub fn code(&mut self, cells: &dyn Array, codes: &mut Vec<u32>, control: &Control) -> Flow {
        let (len, nulls, trim) = (cells.len(), cells.nulls(), self.trim);
        let valid = |at| nulls.is_none_or(|it| it.is_valid(at));
        downcast_integer_array!(
            cells => {
                let values = &cells.values()[..];
                let cell = |at: usize| valid(at).then(|| bytemuck::bytes_of(&values[at]));
                let key = |at: usize| valid(at).then(|| i128::from(values[at]) as u128);
                self.dictionary.code(len, cell, key, codes, control)
            }
            _ => {
                let (cells, views) = (cells.as_string_view(), &cells.as_string_view().views()[..]);
                let cell = |at| {
                    let text = valid(at).then(|| cells.value(at))?;
                    Some(if trim { text.trim() } else { text }.as_bytes()).filter(|it| !it.is_empty())
                };
                self.dictionary.code(len, cell, |at| valid(at).then(|| views[at]), codes, control)
            }
        )
    }

    /// The label of each code.
    pub fn labels(&self) -> ArrayRef {
        let labels = self.dictionary.labels();
        if self.data_type == DataType::Utf8View {
            let mut text = StringViewBuilder::with_capacity(self.dictionary.len());
            labels.for_each(|it| text.append_value(str::from_utf8(it).expect("it was a string")));
            return Arc::new(text.finish());
        }
        let mut bytes = MutableBuffer::new(0);
        labels.for_each(|it| bytes.extend_from_slice(it));
        let array = ArrayData::builder(self.data_type.clone()).len(self.dictionary.len());
        make_array(array.add_buffer(bytes.into()).build().expect("they were of this type"))
    }
}

/// A column as codes, and the label of each code, in ascending order.
pub struct Column {
    pub codes: Vec<u32>,
    pub labels: Labels,
}

impl Column {
    pub fn new(cells: &dyn Array, control: &Control) -> Flow<Self> {
        control.afford(4 * cells.len() as u64)?;
        let close = downcast_integer_array!(
            cells => Self::of_close_integers(cells, control)?,
            _ => None
        );
        if let Some(column) = close {
            return Ok(column);
        }
        let (mut coder, mut codes) = (Coder::new(cells.data_type(), false), Vec::new());
        coder.code(cells, &mut codes, control)?;
        let labels = coder.labels();
        let labels = labels.as_ref();
        let (order, ranks) = downcast_integer_array!(
            labels => ranked(labels.values().iter()),
            _ => ranked_texts(labels.as_string_view().iter().flatten())
        );
        recode(&mut codes, &ranks);
        Ok(Self { codes, labels: Labels::new(&Labels::new(labels).take(&order)) })
    }

    fn of_close_integers<T>(cells: &PrimitiveArray<T>, control: &Control) -> Flow<Option<Self>>
    where
        T: ArrowPrimitiveType<Native: Ord + Into<i128> + TryFrom<i128>>,
    {
        if cells.null_count() > 0 {
            return Ok(None);
        }
        Ok(code_by_distance(cells.values(), control)?.map(|Coded { codes, labels }| Self {
            codes,
            labels: Labels::new(&PrimitiveArray::<T>::from_iter_values(labels)),
        }))
    }

    /// The baskets that lie between the offsets, and the numbers of missing and repeated cells.
    /// `values` has one for each cell.
    pub fn into_baskets(
        self,
        offsets: Vec<usize>,
        values: Option<&[i64]>,
        control: &Control,
    ) -> Flow<(Encoded, usize, usize)> {
        let (cells, items) = (self.codes.len(), self.labels.array().len());
        let given = values.map(|values| (offsets.clone(), self.codes.clone(), values));
        let (mut baskets, found) = Baskets::new(offsets, self.codes, items, control)?;
        if let Some((offsets, mut codes, values)) = given {
            let mut renumbered = vec![MISSING; items];
            (0..).zip(&found.codes).for_each(|(new, &old)| renumbered[old as usize] = new);
            recode(&mut codes, &renumbered);
            baskets = baskets.with_values(&offsets, &codes, values, control)?;
        }
        let repeats = cells - found.missing - baskets.codes().len();
        let labels = Labels::new(&self.labels.take(&found.codes));
        Ok((Encoded { baskets: Arc::new(baskets), labels }, found.missing, repeats))
    }
}
