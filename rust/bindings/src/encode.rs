//! Baskets from Arrow columns and from Python's own collections.

use std::sync::Arc;

use arrow_array::builder::StringViewBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::ArrowPrimitiveType;
use arrow_array::{Array, ArrayRef, PrimitiveArray, StringViewArray, downcast_integer_array};
use basketry_core::encode::{Coded, Order, group, intern, intern_integers};
use basketry_core::{Baskets, Control, Flow, MISSING};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyString};

use crate::arrow::{Labels, Table, integers, lists, unlist};
use crate::baskets::Encoded;
use crate::job::{InputError, Job};

#[pymodule(submodule)]
pub mod encode {
    #[pymodule_export]
    use super::{from_lists, from_long, to_list_column};
}

/// A column of integers or strings as codes, and the label of each code.
struct Column {
    codes: Vec<u32>,
    labels: Labels,
}

impl Column {
    fn check(cells: &dyn Array) -> PyResult<()> {
        match cells.data_type().is_integer() || cells.as_string_view_opt().is_some() {
            true => Ok(()),
            false => Err(PyTypeError::new_err("expected integers or strings")),
        }
    }

    /// Nulls and empty strings are missing.
    fn new(cells: &dyn Array, order: Order, control: &Control) -> Flow<Self> {
        control.afford(4 * cells.len() as u64)?;
        downcast_integer_array!(
            cells => Self::of_integers(cells, order, control),
            _ => {
                let cells = cells.as_string_view();
                let cell = |at| cells.is_valid(at).then(|| cells.value(at)).filter(|it| !it.is_empty());
                let Coded { codes, labels } = intern(cells.len(), cell, order, control)?;
                Ok(Self { codes, labels: Labels::new(&StringViewArray::from_iter_values(labels)) })
            }
        )
    }

    fn of_integers<T>(cells: &PrimitiveArray<T>, order: Order, control: &Control) -> Flow<Self>
    where
        T: ArrowPrimitiveType<Native: std::hash::Hash + Ord + Into<i128> + TryFrom<i128>>,
    {
        let cell = |at| cells.is_valid(at).then(|| cells.value(at));
        let Coded { codes, labels } = match cells.null_count() == 0 && order == Order::Ascending {
            true => intern_integers(cells.values(), control)?,
            false => intern(cells.len(), cell, order, control)?,
        };
        Ok(Self { codes, labels: Labels::new(&PrimitiveArray::<T>::from_iter_values(labels)) })
    }

    /// The baskets that lie between the offsets, and the numbers of missing and repeated cells.
    fn into_baskets(self, offsets: Vec<usize>, control: &Control) -> Flow<(Encoded, usize, usize)> {
        let cells = self.codes.len();
        let (baskets, found) =
            Baskets::new(offsets, self.codes, self.labels.array().len(), control)?;
        let repeats = cells - found.missing - baskets.codes().len();
        let labels = Labels::new(&self.labels.take(&found.codes));
        Ok((Encoded { baskets: Arc::new(baskets), labels }, found.missing, repeats))
    }
}

#[pyfunction]
fn from_lists(frame: Table, job: Job) -> PyResult<(Encoded, usize, usize)> {
    let (offsets, cells) = unlist(frame.0.column(0))?;
    Column::check(&cells)?;
    job.run(|control| {
        Column::new(&cells, Order::Ascending, control)?.into_baskets(offsets, control)
    })
}

#[pyfunction]
fn from_long(frame: Table, job: Job) -> PyResult<(Encoded, Table, usize)> {
    let (keys, cells) = (frame.0.column(0), frame.0.column(1));
    Column::check(keys).and(Column::check(cells))?;
    job.run(|control| {
        let keys = Column::new(keys, Order::FirstSeen, control)?;
        assert!(!keys.codes.contains(&MISSING));
        let Column { codes, labels } = Column::new(cells, Order::Ascending, control)?;
        let ids = keys.labels.array();
        let (offsets, codes) = group(&keys.codes, ids.len(), &codes, control)?;
        let (baskets, _, repeats) = Column { codes, labels }.into_baskets(offsets, control)?;
        Ok((baskets, Table::new([("basket", ids)]), repeats))
    })
}

/// The items of Python baskets, which are all integers or all strings.
#[derive(Default)]
struct Cells {
    integers: Vec<i64>,
    strings: StringViewBuilder,
    len: i64,
    missing: usize,
}

impl Cells {
    /// Adds an item, or says what is wrong with it.
    fn push(&mut self, item: &Bound<PyAny>) -> Result<(), &'static str> {
        const MIXED: &str = "mixes strings and integers; convert the items to one type";
        let all_integers = self.integers.len() as i64 == self.len;
        if let Ok(text) = item.cast::<PyString>() {
            let text = text.to_str().map_err(|_| "is not valid Unicode; decode it anew")?;
            if text.is_empty() {
                self.missing += 1;
                return Ok(());
            } else if !self.integers.is_empty() {
                return Err(MIXED);
            }
            self.strings.try_append_value(text).map_err(|_| "is too long")?;
        } else {
            let Some(number) = integer(item)? else {
                self.missing += 1;
                return Ok(());
            };
            if !all_integers {
                return Err(MIXED);
            }
            self.integers.push(number);
        }
        self.len += 1;
        Ok(())
    }

    fn finish(mut self) -> ArrayRef {
        match self.integers.is_empty() {
            true => Arc::new(self.strings.finish()),
            false => integers(self.integers),
        }
    }
}

/// The integer that an item stands for, or `None` for `None` and NaN.
fn integer(item: &Bound<PyAny>) -> Result<Option<i64>, &'static str> {
    const OTHER: &str = "is neither a string nor an integer; convert it to one";
    if item.is_exact_instance_of::<PyInt>() {
        return item
            .extract()
            .map(Some)
            .map_err(|_| "does not fit in 64 bits; convert the items to strings");
    } else if item.is_none() {
        return Ok(None);
    } else if item.is_instance_of::<PyBool>() {
        return Err("is a truth value; for a table of them, pass a frame with a column per item");
    } else if !item.is_instance_of::<PyFloat>()
        && let Ok(number) = item.extract()
    {
        return Ok(Some(number));
    }
    // Padding with NaN turns a column of integers into floats.
    match item.extract::<f64>() {
        Ok(number) if number.is_nan() => Ok(None),
        Ok(number) if number.fract() == 0.0 && number.abs() < 9e15 => Ok(Some(number as i64)),
        _ => Err(OTHER),
    }
}

#[pyfunction]
fn to_list_column(baskets: &Bound<PyAny>) -> PyResult<(Table, usize)> {
    let py = baskets.py();
    let (mut offsets, mut cells, mut steps) = (vec![0], Cells::default(), 0u32);
    let mut pause = || {
        steps = steps.wrapping_add(1);
        if !steps.is_multiple_of(1 << 20) {
            return Ok(());
        }
        py.detach(|| ());
        py.check_signals()
    };
    for (row, basket) in baskets.try_iter()?.enumerate() {
        let basket = basket?;
        let shown = |value: &Bound<PyAny>| value.repr().map(|it| format!("{:.60}", it.to_string()));
        let not_a_basket = |remedy: &str| -> PyResult<PyErr> {
            let message =
                format!("basket {row} is {}, not a list of items. {remedy}", shown(&basket)?);
            Ok(InputError::new_err(message))
        };
        if basket.is_instance_of::<PyString>() || basket.is_instance_of::<PyBytes>() {
            return Err(not_a_basket(
                "For one basket, wrap the strings: [data]. For a basket per string, split them: \
                 [line.split(\",\") for line in data].",
            )?);
        } else if basket.is_instance_of::<PyDict>() {
            return Err(not_a_basket(
                "If its keys are the items, pass [list(basket) for basket in data]. If it is a \
                 row of a table, pass polars.DataFrame(data).",
            )?);
        }
        let Ok(items) = basket.try_iter() else {
            return Err(not_a_basket("Give a list of baskets, such as [[1, 2], [], [2]].")?);
        };
        for item in items {
            let item = item?;
            if let Err(fault) = cells.push(&item) {
                return Err(InputError::new_err(format!(
                    "basket {row}: the item {} {fault}.",
                    shown(&item)?
                )));
            }
            pause()?;
        }
        offsets.push(cells.len);
        pause()?;
    }
    let missing = cells.missing;
    Ok((Table::new([("items", lists(offsets, cells.finish()))]), missing))
}
