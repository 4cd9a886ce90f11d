//! Python's own collections as a list column.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::StringViewBuilder;
use basketry_core::Instruction;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyString};

use crate::arrow::{Table, integers, lists};
use crate::job::{InputError, to_python};

/// After so many bytes of cells, other threads and Ctrl-C get a turn, and memory is checked.
const BYTES_PER_PAUSE: usize = 16 << 20;

/// The items of Python baskets, which are all integers or all strings.
#[derive(Default)]
struct Cells {
    integers: Vec<i64>,
    strings: StringViewBuilder,
    len: i64,
    missing: usize,
    /// Whether an empty string is a cell, and not a missing item.
    keep_empty: bool,
    /// The memory that the cells and the offsets of their lists take.
    bytes: usize,
}

impl Cells {
    /// Adds an item, or says what is wrong with it.
    fn push(&mut self, item: &Bound<PyAny>) -> Result<(), &'static str> {
        const MIXED: &str = "mixes strings and integers; convert the items to one type";
        let all_integers = self.integers.len() as i64 == self.len;
        if let Ok(text) = item.cast::<PyString>() {
            let text = text.to_str().map_err(|_| "is not valid Unicode; decode it anew")?;
            if text.is_empty() && !self.keep_empty {
                self.missing += 1;
                return Ok(());
            } else if !self.integers.is_empty() {
                return Err(MIXED);
            }
            self.strings.try_append_value(text).map_err(|_| "is too long")?;
            self.bytes += size_of::<u128>() + text.len();
        } else {
            let Some(number) = integer(item)? else {
                self.missing += 1;
                return Ok(());
            };
            if !all_integers {
                return Err(MIXED);
            }
            self.integers.push(number);
            self.bytes += size_of::<i64>();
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

/// The integer that an item stands for, or `None` for `None`, NaN and pandas' own nulls.
fn integer(item: &Bound<PyAny>) -> Result<Option<i64>, &'static str> {
    const OTHER: &str = "is neither a string nor an integer; convert it to one";
    if item.is_exact_instance_of::<PyInt>() {
        return item
            .extract()
            .map(Some)
            .map_err(|_| "does not fit in 64 bits; convert the items to strings");
    } else if item.is_none() {
        return Ok(None);
    } else if item.is_instance_of::<PyBool>() || item.get_type().name().is_ok_and(|it| it == "bool")
    {
        return Err("is a truth value; for a table of them, pass layout=\"onehot\"");
    } else if !item.is_instance_of::<PyFloat>()
        && let Ok(number) = item.extract()
    {
        return Ok(Some(number));
    }
    // Padding with NaN turns a column of integers into floats.
    match item.extract::<f64>() {
        Ok(number) if number.is_nan() => Ok(None),
        Ok(number) if number.fract() == 0.0 && number.abs() < 9e15 => Ok(Some(number as i64)),
        _ if item.get_type().name().is_ok_and(|name| name == "NAType" || name == "NaTType") => {
            Ok(None)
        }
        _ => Err(OTHER),
    }
}

/// Answers Ctrl-C, and raises `MemoryError` unless lists of `bytes` could double.
fn pause(py: Python, bytes: usize) -> PyResult<()> {
    let afford = || {
        basketry_core::run(Some(1), |_| Instruction::Go, |control| control.afford(2 * bytes as u64))
    };
    py.detach(afford).map_err(to_python)?;
    py.check_signals()
}

#[pyfunction]
#[pyo3(signature = (baskets, keep_empty = false))]
pub fn to_list_column(baskets: &Bound<PyAny>, keep_empty: bool) -> PyResult<(Table, usize)> {
    let (mut offsets, mut cells) = (vec![0], Cells { keep_empty, ..Cells::default() });
    let mut next_pause = BYTES_PER_PAUSE;
    let mut pause_if_due = |cells: &Cells| {
        // Missing items take no memory, but they take time.
        let done = cells.bytes + size_of::<i64>() * cells.missing;
        if done < next_pause {
            return Ok(());
        }
        next_pause = done + BYTES_PER_PAUSE;
        pause(baskets.py(), cells.bytes)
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
            pause_if_due(&cells)?;
        }
        offsets.push(cells.len);
        cells.bytes += size_of::<i64>();
        pause_if_due(&cells)?;
    }
    let missing = cells.missing;
    Ok((Table::new([("items", lists(offsets, cells.finish()))]), missing))
}
