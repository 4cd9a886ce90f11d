//! Reads the columns that describe baskets and items, beside the codes of a batch.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, StringViewArray, UInt32Array};
use basketry_core::MISSING;
use basketry_core::encode::{self, TextTally};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrow::{Table, integers};
use crate::job::Job;

/// The rows of a batch that were encoded: their positions in it, their baskets and their items.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub positions: &'a [u32],
    pub baskets: &'a [u32],
    pub items: &'a [u32],
}

/// The positions in `rows` that a Boolean column marks, or with none all of `len`.
pub fn positions(rows: Option<&Table>, len: usize) -> Vec<u32> {
    let Some(rows) = rows else { return (0..len as u32).collect() };
    let (mask, mut positions) = (rows.0.column(0).as_boolean().values(), Vec::with_capacity(len));
    mask.set_slices().for_each(|(start, end)| positions.extend(start as u32..end as u32));
    assert_eq!(positions.len(), len);
    positions
}

/// Marks each row whose cell differs from that of the row before. A few equal ones may be marked.
fn mark_changes(column: &dyn Array, positions: &[u32], changed: &mut [bool]) {
    let nulls = column.nulls();
    let valid = |at: usize| nulls.is_none_or(|nulls| nulls.is_valid(at));
    let pairs = positions.windows(2).map(|pair| (pair[0] as usize, pair[1] as usize));
    let cells = changed[1..].iter_mut().zip(pairs);
    let data = column.to_data();
    if let Some(texts) = column.as_string_view_opt() {
        let views = texts.views();
        let same = |a: usize, b: usize| {
            views[a] == views[b] || (valid(a) && valid(b) && texts.value(a) == texts.value(b))
        };
        cells.for_each(|(changed, (a, b))| *changed |= valid(a) != valid(b) || !same(a, b));
    } else if data.data_type().primitive_width() == Some(8) {
        let values = data.buffer::<u64>(0);
        cells.for_each(|(changed, (a, b))| {
            *changed |= (valid(a) != valid(b)) | (values[a] != values[b])
        });
    } else {
        changed.fill(true);
    }
}

/// The `position` and `basket` of the first row of each run of equal rows of one basket.
pub fn runs(rows: Rows, columns: &Table) -> Table {
    const CHUNK: usize = 1 << 14;
    let chunks = rows.positions.par_chunks(CHUNK).zip(rows.baskets.par_chunks(CHUNK));
    let starts = chunks.flat_map_iter(|(positions, baskets)| {
        let others = baskets.windows(2).map(|pair| pair[0] != pair[1]);
        let mut changed: Vec<bool> = [true].into_iter().chain(others).collect();
        columns.0.columns().iter().for_each(|column| mark_changes(column, positions, &mut changed));
        let starts = (0..baskets.len()).filter(move |&at| changed[at] && baskets[at] != MISSING);
        starts.map(|at| (positions[at], baskets[at]))
    });
    let (positions, baskets): (Vec<u32>, Vec<u32>) = starts.unzip();
    Table::new([("position", numbers(positions)), ("basket", numbers(baskets))])
}

/// Counts the texts of some columns by item. Each column has a tally per thread.
#[derive(Default)]
pub struct Texts(Vec<Vec<TextTally>>);

impl Texts {
    pub fn add(&mut self, rows: Rows, columns: &Table) {
        self.0.resize_with(columns.0.num_columns(), Vec::new);
        self.0.par_iter_mut().zip(columns.0.columns()).for_each(|(tallies, column)| {
            tallies.resize_with(
                tallies.len().max(rayon::current_num_threads().min(4)),
                TextTally::default,
            );
            let (texts, share) =
                (column.as_string_view(), rows.items.len().div_ceil(tallies.len()));
            tallies.par_iter_mut().enumerate().for_each(|(part, tally)| {
                tally.forget_keys();
                for row in part * share..rows.items.len().min((part + 1) * share) {
                    let (at, item) = (rows.positions[row] as usize, rows.items[row]);
                    if item != MISSING && rows.baskets[row] != MISSING && texts.is_valid(at) {
                        tally.add(item, texts.views()[at], || texts.value(at));
                    }
                }
            });
        });
    }

    /// Each `item` with each `text` and its `rows`. A pair may come several times.
    pub fn counts(&self, column: usize) -> Table {
        let counts: Vec<_> = self.0[column].iter().flat_map(TextTally::counts).collect();
        let texts = StringViewArray::from_iter_values(counts.iter().map(|&(_, text, _)| text));
        Table::new([
            ("item", numbers(counts.iter().map(|&(item, ..)| item).collect())),
            ("text", Arc::new(texts)),
            ("rows", integers(counts.iter().map(|&(.., rows)| rows as i64).collect())),
        ])
    }
}

pub fn numbers(values: Vec<u32>) -> ArrayRef {
    Arc::new(UInt32Array::from(values))
}

#[pyfunction]
pub fn whole_units(amounts: Table, job: Job) -> PyResult<(Table, u32)> {
    let amounts = amounts.0.column(0).as_primitive::<Float64Type>().values();
    job.run(|control| {
        control.afford(8 * amounts.len() as u64)?;
        let (units, decimals) = encode::whole_units(amounts);
        Ok((Table::new([("units", integers(units))]), decimals))
    })
}
