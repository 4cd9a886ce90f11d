//! Tables to and from Python, through the Arrow stream interface and without copies.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{
    Array, ArrayRef, Float64Array, Int64Array, LargeListArray, RecordBatch, RecordBatchIterator,
    RecordBatchReader, make_array,
};
use arrow_buffer::{ArrowNativeType, Buffer, OffsetBuffer};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, Field};
use basketry_core::Lists;
use generativity::{Guard, Id};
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

/// A list column with these offsets.
///
/// # Panics
/// If they are negative, fall, or do not end at the length of `values`.
pub fn lists(offsets: Vec<i64>, values: ArrayRef) -> ArrayRef {
    assert_eq!(offsets.last(), Some(&(values.len() as i64)));
    let field = Arc::new(Field::new_list_field(values.data_type().clone(), true));
    let offsets = OffsetBuffer::new(offsets.into());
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
                generativity::make_guard!(guard);
                let $values = $labels.typed::<$type>(guard);
                $body
            })*
            _ => {
                generativity::make_guard!(guard);
                let $values = $labels.typed::<u128>(guard);
                $body
            }
        }
    };
}
pub(crate) use with_labels;

impl Labels {
    pub fn new(array: &dyn Array) -> Self {
        assert_eq!(array.null_count(), 0);
        assert!(array.data_type().is_integer() || *array.data_type() == DataType::Utf8View);
        Self(array.to_data())
    }

    pub fn array(&self) -> ArrayRef {
        make_array(self.0.clone())
    }

    pub fn width(&self) -> usize {
        self.0.data_type().primitive_width().unwrap_or(size_of::<u128>())
    }

    pub fn typed<'id, T: ArrowNativeType>(&self, _unique: Guard<'id>) -> Typed<'_, 'id, T> {
        assert_eq!(size_of::<T>(), self.width());
        let values: &[T] = &self.0.buffer(0)[..self.0.len()];
        // SAFETY: a `Label` is laid out as its value.
        let values = unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) };
        Typed { values, labels: &self.0 }
    }

    /// A column of the labels of `codes`.
    pub fn take(&self, codes: &[u32]) -> ArrayRef {
        with_labels!(self, labels => {
            labels.column(codes.iter().map(|&code| labels.values[code as usize]).collect())
        })
    }
}

/// A value of the one [`Typed`] that has this `'id`. It can only be copied, so a string view always
/// points into the text of its own labels.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Label<'id, T>(T, PhantomData<Id<'id>>);

pub struct Typed<'a, 'id, T> {
    pub values: &'a [Label<'id, T>],
    labels: &'a ArrayData,
}

impl<'id, T: ArrowNativeType> Typed<'_, 'id, T> {
    /// A column of the labels' type.
    pub fn column(&self, values: Vec<Label<'id, T>>) -> ArrayRef {
        let mut values = ManuallyDrop::new(values);
        let (len, capacity) = (values.len(), values.capacity());
        // SAFETY: a `Label` is laid out as its value, and the old vector is never dropped.
        let values = unsafe { Vec::from_raw_parts(values.as_mut_ptr().cast::<T>(), len, capacity) };
        let column = ArrayData::builder(self.labels.data_type().clone()).len(len);
        let text = self.labels.buffers()[1..].iter().cloned();
        let column = column.add_buffer(Buffer::from_vec(values)).add_buffers(text);
        // SAFETY: by its type each value is one of these labels, and their text is shared.
        make_array(unsafe { column.build_unchecked() })
    }

    /// The same for lists of them.
    pub fn lists(&self, Lists { offsets, values }: Lists<Label<'id, T>>) -> ArrayRef {
        lists(offsets, self.column(values))
    }
}
