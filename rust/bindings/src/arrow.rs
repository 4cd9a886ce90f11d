//! Tables to and from Python, through the Arrow stream interface and without copies.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{
    Array, ArrayRef, Float64Array, Int64Array, LargeListArray, RecordBatch, RecordBatchIterator,
    RecordBatchReader, make_array,
};
use arrow_buffer::{ArrowNativeType, Buffer, OffsetBuffer};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, Field};
use basketry_core::Lists;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

const STREAM: &std::ffi::CStr = c"arrow_array_stream";

fn to_python(error: ArrowError) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Columns that `polars.DataFrame` takes as they are. As an argument: a frame of one chunk.
#[pyclass(frozen, module = "basketry._core")]
pub struct Table(pub RecordBatch);

impl Table {
    /// # Panics
    /// If the columns differ in length.
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> Self {
        Self(RecordBatch::try_from_iter(columns).expect("columns of one length"))
    }
}

#[pymethods]
impl Table {
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        #[expect(unused_variables, reason = "the interface lets a producer ignore it")]
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let batches = RecordBatchIterator::new([Ok(self.0.clone())], self.0.schema());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(batches)), STREAM)
    }
}

impl<'py> FromPyObject<'_, 'py> for Table {
    type Error = PyErr;

    fn extract(frame: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let capsule = frame.call_method0("__arrow_c_stream__")?;
        let stream = capsule.cast::<PyCapsule>()?.pointer_checked(Some(STREAM))?;
        // SAFETY: a capsule of that name holds a valid stream, which its consumer may move out.
        let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) };
        let mut reader = reader.map_err(to_python)?;
        let batch = reader.next().transpose().map_err(to_python)?;
        if reader.next().is_some() {
            return Err(PyValueError::new_err("the frame must be rechunked first"));
        }
        Ok(Self(batch.unwrap_or_else(|| RecordBatch::new_empty(reader.schema()))))
    }
}

pub fn integers(values: Vec<i64>) -> ArrayRef {
    Arc::new(Int64Array::from(values))
}

pub fn floats(values: Vec<f64>) -> ArrayRef {
    Arc::new(Float64Array::from(values))
}

/// A list column with these offsets, which rise from 0 to the length of `values`.
pub fn lists(offsets: Vec<i64>, values: ArrayRef) -> ArrayRef {
    assert_eq!(offsets.last(), Some(&(values.len() as i64)));
    let field = Arc::new(Field::new_list_field(values.data_type().clone(), true));
    // SAFETY: every caller counts the offsets up from 0, and their end was just checked.
    let offsets = unsafe { OffsetBuffer::new_unchecked(offsets.into()) };
    Arc::new(LargeListArray::new(field, offsets, values, None))
}

/// The offsets, from 0, and the cells of a list column.
pub fn unlist(column: &dyn Array) -> PyResult<(Vec<usize>, ArrayRef)> {
    let column = column.as_list_opt::<i64>();
    let column = column.ok_or_else(|| PyValueError::new_err("expected a list column"))?;
    let (offsets, first) = (column.value_offsets(), column.value_offsets()[0]);
    let offsets: Vec<_> = offsets.iter().map(|end| (end - first) as usize).collect();
    let cells = column.values().slice(first as usize, offsets[column.len()]);
    Ok((offsets, cells))
}

/// Integers or string views with no nulls, seen as plain values of their width.
#[derive(Clone)]
pub struct Labels(ArrayData);

/// Evaluates `$body` with `$values` as the [`Typed`] view of `$labels`.
macro_rules! with_labels {
    ($labels:expr, $values:ident => $body:expr) => {
        with_labels!(@match $labels, $values, $body, u8 u16 u32 u64)
    };
    (@match $labels:expr, $values:ident, $body:expr, $($type:ty)*) => {
        match $labels.width() {
            $(width if width == size_of::<$type>() => {
                let $values = $labels.typed::<$type>();
                $body
            })*
            _ => {
                let $values = $labels.typed::<u128>();
                $body
            }
        }
    };
}
pub(crate) use with_labels;

impl Labels {
    pub fn new(array: &dyn Array) -> Self {
        assert_eq!(array.null_count(), 0);
        Self(array.to_data())
    }

    pub fn array(&self) -> ArrayRef {
        make_array(self.0.clone())
    }

    pub fn width(&self) -> usize {
        self.0.data_type().primitive_width().unwrap_or(size_of::<u128>())
    }

    pub fn typed<T: ArrowNativeType>(&self) -> Typed<'_, T> {
        assert_eq!(size_of::<T>(), self.width());
        Typed { values: &self.0.buffer(0)[..self.0.len()], labels: &self.0 }
    }

    /// A column of the labels of `codes`.
    pub fn take(&self, codes: &[u32]) -> ArrayRef {
        with_labels!(self, labels => {
            labels.column(codes.iter().map(|&code| labels.values[code as usize]).collect())
        })
    }
}

pub struct Typed<'a, T> {
    pub values: &'a [T],
    labels: &'a ArrayData,
}

impl<T: ArrowNativeType> Typed<'_, T> {
    /// A column of the labels' type. `values` are copies of `self.values`.
    pub fn column(&self, values: Vec<T>) -> ArrayRef {
        let column = ArrayData::builder(self.labels.data_type().clone()).len(values.len());
        let text = self.labels.buffers()[1..].iter().cloned();
        let column = column.add_buffer(Buffer::from_vec(values)).add_buffers(text);
        // SAFETY: each value is one of a valid array, and the text that views point to is shared.
        make_array(unsafe { column.build_unchecked() })
    }

    /// The same for lists of them.
    pub fn lists(&self, Lists { offsets, values }: Lists<T>) -> ArrayRef {
        lists(offsets, self.column(values))
    }
}
